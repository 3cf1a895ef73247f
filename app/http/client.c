/* HTTP calls to a port of this machine, which make progress between frames. */
#include "http/client.h"

#include <stdio.h>
#include <string.h>

enum { TIMEOUT_SECONDS = 2, MAX_JSON_BYTES = 256 };

static int add_headers(struct lws *socket, const http_call *call, uint8_t **at, size_t room) {
    static const char TYPE[] = "application/json";
    if (!call->json) return 0;
    uint8_t *end = *at + room;
    if (lws_add_http_header_by_token(socket, WSI_TOKEN_HTTP_CONTENT_TYPE, (const uint8_t *)TYPE, sizeof TYPE - 1, at,
                                     end) ||
        lws_add_http_header_content_length(socket, strlen(call->json), at, end))
        return -1;
    lws_client_http_body_pending(socket, 1);
    lws_callback_on_writable(socket);
    return 0;
}

static int write_body(struct lws *socket, const http_call *call) {
    char buffer[LWS_PRE + MAX_JSON_BYTES];
    if (!call->json) return 0;
    const int size = snprintf(buffer + LWS_PRE, MAX_JSON_BYTES, "%s", call->json);
    if (size >= MAX_JSON_BYTES) return -1;
    lws_client_http_body_pending(socket, 0);
    return lws_write(socket, (uint8_t *)buffer + LWS_PRE, (size_t)size, LWS_WRITE_HTTP_FINAL) < 0 ? -1 : 0;
}

static int read_some(struct lws *socket) {
    char buffer[LWS_PRE + 4096];
    char *at = buffer + LWS_PRE;
    int size = sizeof buffer - LWS_PRE;
    return lws_http_client_read(socket, &at, &size) < 0 ? -1 : 0;
}

static void keep(http_call *call, const void *bytes, size_t size) {
    if (size > call->capacity - call->size) size = call->capacity - call->size;
    if (size > 0) memcpy(call->body + call->size, bytes, size);
    call->size += size;
}

/* The socket may outlive its answer, and by then the call may be in use again. */
static void finish(struct lws *socket, http_call *call) {
    lws_set_opaque_user_data(socket, NULL);
    call->stage = CALL_DONE;
}

static int react(struct lws *socket, enum lws_callback_reasons reason, void *user, void *data, size_t size) {
    (void)user;
    http_call *call = lws_get_opaque_user_data(socket);
    if (!call) return 0;
    ((http_client *)lws_context_user(lws_get_context(socket)))->loop.busy = true;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER: return add_headers(socket, call, data, size);
    case LWS_CALLBACK_CLIENT_HTTP_WRITEABLE: return write_body(socket, call);
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        call->status = lws_http_client_http_response(socket);
        if (call->body) return 0;
        finish(socket, call);
        return -1;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP: return read_some(socket);
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ: keep(call, data, size); return 0;
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP: finish(socket, call); return -1;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
    case LWS_CALLBACK_WSI_DESTROY:
        call->status = 0;
        finish(socket, call);
        return 0;
    default: return 0;
    }
}

bool http_client_open(http_client *self, uint16_t port, rtk_error *error) {
    self->port = port;
    return http_loop_open(&self->loop, react, 0, TIMEOUT_SECONDS, self, error);
}

void http_client_start(http_client *self, http_call *call, const char *method, const char *path, const char *json) {
    *call = (http_call){.stage = CALL_RUNNING, .json = json, .body = call->body, .capacity = call->capacity};
    /* A numeric address, since looking a name up could block. */
    const struct lws_client_connect_info info = {.context = self->loop.context,
                                                 .address = "127.0.0.1",
                                                 .port = self->port,
                                                 .ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT,
                                                 .host = "localhost",
                                                 .path = path,
                                                 .method = method,
                                                 .local_protocol_name = self->loop.protocols[0].name,
                                                 .opaque_user_data = call};
    if (!lws_client_connect_via_info(&info)) call->stage = CALL_DONE;
}
