/* Plain HTTP on the WebSocket's port: the page's files, and the directions that tell it how to connect.
 * A connection gets one answer, and is closed. */
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "state.h"

enum { DIRECTIONS_BYTES = 2000, REPLY_BYTES = 3072, REQUEST_HEADER_BYTES = 512 };
/* Each time that the sockets are served, all downloads share the first, so that they can't hold up a tick. */
enum { ROUND_BYTES = 256 << 10, LEAST_PIECE_BYTES = 1 << 10, MOST_PIECE_BYTES = 64 << 10 };

static const char COMMON_HEADERS[] = "x-content-type-options: nosniff\r\nconnection: close\r\n";

static bool wants_body(struct lws *socket) { return lws_hdr_total_length(socket, WSI_TOKEN_HEAD_URI) == 0; }

static int reply(struct lws *socket, const char *status, const char *headers, const char *body) {
    char text[LWS_PRE + REPLY_BYTES];
    const int size = snprintf(text + LWS_PRE, REPLY_BYTES,
                              "HTTP/1.1 %s\r\ncache-control: no-cache\r\n%s%scontent-length: %zu\r\n\r\n%s", status,
                              COMMON_HEADERS, headers, strlen(body), wants_body(socket) ? body : "");
    if (size > 0 && size < REPLY_BYTES)
        lws_write(socket, (uint8_t *)text + LWS_PRE, (size_t)size, LWS_WRITE_HTTP_FINAL);
    return WEBSOCKET_CLOSE;
}

static int reply_text(struct lws *socket, const char *status, const char *body) {
    return reply(socket, status, "content-type: text/plain\r\n", body);
}

static int serve_directions(websocket *self, websocket_connection *connection) {
    char origin[ORIGIN_BYTES];
    if (!websocket_origin_is_allowed(self, connection->socket, origin)) {
        websocket_explain(self, connection, RTK_LOG_WARNING,
                          "the origin \"%s\" isn't allowed; add it to the allowed origins", origin);
        return reply_text(connection->socket, "403 Forbidden", "This origin isn't allowed.\n");
    }
    const char *text = self->directions ? self->directions(self->user) : "{}";
    if (!text || strlen(text) > DIRECTIONS_BYTES)
        return reply_text(connection->socket, "500 Internal Server Error", "The directions are missing or too long.\n");
    return reply(connection->socket, "200 OK", "content-type: application/json\r\naccess-control-allow-origin: *\r\n",
                 text);
}

/* The header is a list such as "br, gzip;q=0.5", where a weight of 0 refuses. */
static bool accepts_gzip(struct lws *socket) {
    char list[REQUEST_HEADER_BYTES], *rest = NULL;
    if (lws_hdr_copy(socket, list, sizeof list, WSI_TOKEN_HTTP_ACCEPT_ENCODING) <= 0) return false;
    for (const char *item = strtok_r(list, ",", &rest); item; item = strtok_r(NULL, ",", &rest)) {
        item += strspn(item, " \t");
        if (strcspn(item, "; \t") != strlen("gzip") || strncasecmp(item, "gzip", strlen("gzip")) != 0) continue;
        const char *weight = strchr(item, '=');
        return !weight || strpbrk(weight, "123456789");
    }
    return false;
}

static bool has_already(struct lws *socket, const char *version) {
    char tags[REQUEST_HEADER_BYTES], tag[WEBSOCKET_VERSION_BYTES + 2];
    (void)snprintf(tag, sizeof tag, "\"%s\"", version);
    return version[0] && lws_hdr_copy(socket, tags, sizeof tags, WSI_TOKEN_HTTP_IF_NONE_MATCH) > 0 && strstr(tags, tag);
}

static bool names_version(struct lws *socket, const char *version) {
    char query[REQUEST_HEADER_BYTES];
    return version[0] && lws_hdr_copy(socket, query, sizeof query, WSI_TOKEN_HTTP_URI_ARGS) > 0 &&
           strncmp(query, "v=", 2) == 0 && strcmp(query + 2, version) == 0;
}

/* The tag is weak, as it stands for the file both plain and compressed. */
static int start_file(websocket_connection *connection, const websocket_file *file) {
    struct lws *socket = connection->socket;
    connection->body = file->body;
    const bool is_known = has_already(socket, file->version);
    char text[LWS_PRE + REPLY_BYTES], tag[WEBSOCKET_VERSION_BYTES + 16] = "";
    if (file->version[0]) (void)snprintf(tag, sizeof tag, "etag: W/\"%s\"\r\n", file->version);
    const int size =
        snprintf(text + LWS_PRE, REPLY_BYTES,
                 "HTTP/1.1 %s\r\ncache-control: %s\r\n%s%svary: accept-encoding\r\n%scontent-type: %s\r\n"
                 "content-length: %zu\r\n\r\n",
                 is_known ? "304 Not Modified" : "200 OK",
                 names_version(socket, file->version) ? "max-age=31536000, immutable" : "no-cache", COMMON_HEADERS, tag,
                 file->is_gzipped && !is_known ? "content-encoding: gzip\r\n" : "", file->type, file->body.size);
    if (lws_write(socket, (uint8_t *)text + LWS_PRE, (size_t)size, LWS_WRITE_HTTP_HEADERS) < 0 || is_known ||
        !wants_body(socket))
        return WEBSOCKET_CLOSE;
    /* A slow link may take as long as it needs. */
    lws_set_timeout(socket, NO_PENDING_TIMEOUT, 0);
    lws_callback_on_writable(socket);
    return 0;
}

int websocket_serve_page(websocket *self, websocket_connection *connection, const char *path) {
    struct lws *socket = connection->socket;
    if (connection->phase != WEBSOCKET_HANDSHAKING) return WEBSOCKET_CLOSE;
    connection->phase = WEBSOCKET_SERVING_PAGE;
    connection->body = (websocket_body){.descriptor = -1};
    if (lws_hdr_total_length(socket, WSI_TOKEN_GET_URI) == 0 && wants_body(socket))
        return reply_text(socket, "405 Method Not Allowed", "Only GET and HEAD are served.\n");
    if (strcmp(path, "/retick.json") == 0) return serve_directions(self, connection);
    websocket_file file;
    if (websocket_find_file(self, path, accepts_gzip(socket), &file)) return start_file(connection, &file);
    return reply_text(socket, "404 Not Found",
                      self->page_folder ? "There is no such file.\n" : "This Retick server has no page.\n");
}

static bool send_record(websocket *self, websocket_connection *connection, size_t size) {
    websocket_body *body = &connection->body;
    uint8_t *record = self->record + LWS_PRE;
    if (body->descriptor < 0) {
        memcpy(record, body->data + body->sent, size);
    } else if (pread(body->descriptor, record, size, (off_t)body->sent) != (ssize_t)size) {
        websocket_explain(self, connection, RTK_LOG_WARNING, "its file shrank, or can't be read");
        return false;
    }
    body->sent += size;
    return lws_write(connection->socket, record, size, LWS_WRITE_HTTP) >= 0;
}

static size_t least(size_t first, size_t second) { return first < second ? first : second; }

/* It closes only in the call after the last piece, when libwebsockets holds none of it back. */
int websocket_send_piece(websocket *self, websocket_connection *connection) {
    const websocket_body *body = &connection->body;
    if (connection->phase != WEBSOCKET_SERVING_PAGE || body->sent == body->size) return WEBSOCKET_CLOSE;
    const size_t share = ROUND_BYTES / (self->downloads > 0 ? self->downloads : 1);
    const size_t piece = share < LEAST_PIECE_BYTES ? LEAST_PIECE_BYTES : least(share, MOST_PIECE_BYTES);
    const size_t end = body->sent + least(piece, body->size - body->sent);
    do {
        if (!send_record(self, connection, least(WEBSOCKET_RECORD_BYTES, end - body->sent))) return WEBSOCKET_CLOSE;
    } while (body->sent < end && !lws_send_pipe_choked(connection->socket));
    connection->active_seconds = self->support.seconds;
    lws_callback_on_writable(connection->socket);
    return 0;
}
