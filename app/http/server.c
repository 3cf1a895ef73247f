/* A small HTTP server that answers between frames. It owns the listening socket, so that it can say why a port can't
 * be had and limit its connections; libwebsockets does the rest. */
#include "http/server.h"

#include "http/loop.h"
#include "process.h"
#include "text.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 5 };

struct http_server {
    http_loop loop;
    int listener;
    uint16_t port;
    unsigned connections;
    bool has_answered; /* In this frame. */
    http_handler handler;
    void *user;
};

/* A connection carries one request. */
typedef struct connection {
    http_request request;
    enum { READING, WAITING, ANSWERED } stage;
    bool is_head;     /* Answered as a GET is, without the body. */
    unsigned refusal; /* A status, when the handler isn't to see the request. */
} connection;

const char *http_argument(const http_request *request, const char *name) {
    const size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(request->arguments); i++)
        if (strncmp(request->arguments[i], name, length) == 0 && request->arguments[i][length] == '=')
            return request->arguments[i] + length + 1;
    return "";
}

void http_refuse(http_reply *reply, unsigned status, const char *why) {
    reply->status = status;
    (void)fprintf(reply->body, "%s\n", why);
}

static void copy_header(struct lws *socket, enum lws_token_indexes header, char *text, size_t capacity) {
    if (lws_hdr_copy(socket, text, (int)capacity, header) < 0) (void)snprintf(text, capacity, "?");
}

static void read_head(struct lws *socket, connection *state, const char *path, size_t path_length) {
    http_request *request = &state->request;
    request->is_post = lws_hdr_total_length(socket, WSI_TOKEN_POST_URI) > 0;
    state->is_head = lws_hdr_total_length(socket, WSI_TOKEN_HEAD_URI) > 0;
    if (!request->is_post && !state->is_head && lws_hdr_total_length(socket, WSI_TOKEN_GET_URI) == 0)
        state->refusal = 405;
    if (request->is_post && lws_hdr_total_length(socket, WSI_TOKEN_HTTP_CONTENT_LENGTH) == 0) state->refusal = 411;
    if (path_length < sizeof request->path) memcpy(request->path, path, path_length);
    copy_header(socket, WSI_TOKEN_HOST, request->host, sizeof request->host);
    copy_header(socket, WSI_TOKEN_ORIGIN, request->origin, sizeof request->origin);
    copy_header(socket, WSI_TOKEN_HTTP_CONTENT_TYPE, request->content_type, sizeof request->content_type);
    for (int i = 0; i < (int)COUNT_OF(request->arguments); i++) {
        if (lws_hdr_fragment_length(socket, WSI_TOKEN_HTTP_URI_ARGS, i) >= (int)sizeof request->arguments[i])
            state->refusal = 414;
        lws_hdr_copy_fragment(socket, request->arguments[i], sizeof request->arguments[i], WSI_TOKEN_HTTP_URI_ARGS, i);
    }
}

static void read_body(connection *state, const void *bytes, size_t size) {
    http_request *request = &state->request;
    if (size > sizeof request->body - request->body_size) state->refusal = 413;
    if (state->refusal || size == 0) return;
    memcpy(request->body + request->body_size, bytes, size);
    request->body_size += size;
}

static const char *explain(unsigned refusal) {
    if (refusal == 405) return "use GET, HEAD or POST";
    if (refusal == 411) return "a POST needs a Content-Length";
    return refusal == 413 ? "the body is too long; keep it to 2,048 bytes" : "an argument is too long; shorten it";
}

static bool write_head(struct lws *socket, const http_reply *reply, size_t body_size) {
    static const char *const HEADERS[][2] = {
        {"connection:", "close"},
        {"cache-control:", "no-store"},
        {"x-content-type-options:", "nosniff"},
        {"cross-origin-resource-policy:", "same-origin"},
        /* A page loads nothing from outside, can't be framed, and can't turn a string into markup. */
        {"content-security-policy:", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'; "
                                     "require-trusted-types-for 'script'"},
    };
    uint8_t buffer[LWS_PRE + 1024];
    uint8_t *start = buffer + LWS_PRE, *at = start, *end = buffer + sizeof buffer;
    if (lws_add_http_common_headers(socket, reply->status, reply->content_type, body_size, &at, end)) return false;
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++)
        if (lws_add_http_header_by_name(socket, (const uint8_t *)HEADERS[i][0], (const uint8_t *)HEADERS[i][1],
                                        (int)strlen(HEADERS[i][1]), &at, end))
            return false;
    return lws_finalize_write_http_header(socket, start, &at, end) == 0;
}

/* What the socket doesn't take at once, libwebsockets keeps and sends later. */
static bool answer(http_server *self, struct lws *socket, const connection *state) {
    char *bytes = NULL;
    size_t size = 0;
    http_reply reply = {200, "text/plain; charset=utf-8", open_memstream(&bytes, &size)};
    if (!reply.body) return false;
    (void)fprintf(reply.body, "%*s", (int)LWS_PRE, "");
    if (state->refusal)
        http_refuse(&reply, state->refusal, explain(state->refusal));
    else
        self->handler(self->user, &state->request, &reply);
    const bool is_whole = !ferror(reply.body);
    const bool sent =
        fclose(reply.body) == 0 && is_whole && write_head(socket, &reply, size - LWS_PRE) &&
        (state->is_head || lws_write(socket, (uint8_t *)bytes + LWS_PRE, size - LWS_PRE, LWS_WRITE_HTTP_FINAL) >= 0);
    free(bytes);
    return sent;
}

static int when_writable(http_server *self, struct lws *socket, connection *state) {
    if (!state || state->stage == READING) return 0;
    if (state->stage == ANSWERED) return -1;
    /* However many ask at once, a frame pays for one answer, and then for what fits its share. */
    if (!self->has_answered || process_seconds() < self->loop.deadline) {
        self->has_answered = true;
        state->stage = ANSWERED;
        if (!answer(self, socket, state)) return -1;
    }
    lws_callback_on_writable(socket);
    return 0;
}

static void await_turn(struct lws *socket, connection *state) {
    if (state->stage != READING) return;
    state->stage = WAITING;
    lws_set_timeout(socket, PENDING_TIMEOUT_USER_OK, TIMEOUT_SECONDS);
    lws_callback_on_writable(socket);
}

static int react(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data, size_t size) {
    http_server *self = lws_context_user(lws_get_context(socket));
    connection *state = user;
    self->loop.busy = true;
    switch (reason) {
    case LWS_CALLBACK_WSI_CREATE: self->connections++; return 0;
    case LWS_CALLBACK_WSI_DESTROY: self->connections -= self->connections > 0; return 0;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return -1;
    case LWS_CALLBACK_HTTP:
        read_head(socket, state, data, size);
        if (!state->request.is_post || state->refusal == 411) await_turn(socket, state);
        return 0;
    case LWS_CALLBACK_HTTP_BODY: read_body(state, data, size); return 0;
    case LWS_CALLBACK_HTTP_BODY_COMPLETION: await_turn(socket, state); return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE: return when_writable(self, socket, state);
    default: return 0;
    }
}

static bool listen_on(http_server *self, const char *flag, const char *address, uint16_t port, rtk_error *error) {
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    char service[8];
    (void)snprintf(service, sizeof service, "%u", port);
    if (getaddrinfo(address, service, &hints, &found) != 0)
        return fail(error, "%s can't listen on \"%s\"; give an IP address, such as 0.0.0.0", flag, address);

    self->listener = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    const bool listens =
        self->listener >= 0 && setsockopt(self->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(self->listener, found->ai_addr, found->ai_addrlen) == 0 && listen(self->listener, SOMAXCONN) == 0 &&
        getsockname(self->listener, found->ai_addr, &found->ai_addrlen) == 0 &&
        getnameinfo(found->ai_addr, found->ai_addrlen, NULL, 0, service, sizeof service, NI_NUMERICSERV) == 0;
    const int cause = errno;
    freeaddrinfo(found);
    self->port = (uint16_t)strtoul(service, NULL, 10);
    if (!listens)
        error_write(error, RTK_IO, "%s can't listen on %s, port %u: %s; choose another %s", flag, address, port,
                    strerror(cause), cause == EADDRNOTAVAIL ? "address" : "port, or `any`");
    return listens;
}

http_server *http_server_open(const char *flag, const char *address, uint16_t port, http_handler handler, void *user,
                              rtk_error *error) {
    http_server *self = malloc(sizeof *self);
    if (!self) {
        fail_for_memory(error);
        return NULL;
    }
    *self = (http_server){.listener = -1, .handler = handler, .user = user};
    if (listen_on(self, flag, address, port, error) &&
        http_loop_open(&self->loop, react, sizeof(connection), TIMEOUT_SECONDS, self, error))
        return self;
    http_server_close(self);
    return NULL;
}

uint16_t http_server_port(const http_server *self) { return self->port; }

void http_server_run(http_server *self) {
    /* Those past the limit wait in the kernel's queue. */
    for (unsigned open = self->connections; open < HTTP_MAX_CONNECTIONS; open++) {
        const int accepted = accept4(self->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (accepted < 0) break;
        lws_adopt_socket(self->loop.context, accepted);
    }
    self->has_answered = false;
    if (self->connections > 0) http_loop_run(&self->loop);
}

void http_server_close(http_server *self) {
    if (!self) return;
    http_loop_close(&self->loop);
    if (self->listener >= 0) close(self->listener);
    free(self);
}
