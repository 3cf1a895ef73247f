/* Ending a connection, from either side, and telling the log why. */
#include <stdarg.h>
#include <unistd.h>

#include "state.h"

#define HANDSHAKE_SECONDS 5.0
#define CLOSING_SECONDS 1.0
#define PAGE_SECONDS 60.0
/* A live link sends several times a second. */
#define UNUSED_SECONDS 30.0

enum { CLOSE_CODE_BYTES = 2 };

int websocket_explain(websocket *self, websocket_connection *connection, rtk_log_level level, const char *format, ...) {
    char reason[400];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (!connection->is_explained)
        adapter_log(&self->support, level, "closed the WebSocket connection with %s: %s", connection->name, reason);
    connection->is_explained = true;
    return WEBSOCKET_CLOSE;
}

void websocket_release(websocket_connection *connection) {
    if (connection->socket) lws_set_opaque_user_data(connection->socket, NULL);
    if (connection->phase == WEBSOCKET_SERVING_PAGE && connection->body.descriptor >= 0)
        close(connection->body.descriptor);
    connection->socket = NULL;
    connection->phase = WEBSOCKET_FREE;
}

void websocket_drop(websocket *self, websocket_connection *connection, const char *reason) {
    struct lws *socket = connection->socket;
    if (reason) websocket_explain(self, connection, RTK_LOG_WARNING, "%s", reason);
    websocket_release(connection);
    if (socket) lws_set_timeout(socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

/* When libwebsockets finds fault with a frame it tells nobody, but starts to close with a code and a few words. */
void websocket_note_library_close(websocket *self, websocket_connection *connection) {
    if (connection->phase != WEBSOCKET_OPEN) return;
    const int size = lws_get_close_length(connection->socket);
    if (size < CLOSE_CODE_BYTES) return;
    websocket_explain(self, connection, RTK_LOG_WARNING, "it sent a malformed frame (%.*s)", size - CLOSE_CODE_BYTES,
                      (const char *)lws_get_close_payload(connection->socket) + CLOSE_CODE_BYTES);
    connection->phase = WEBSOCKET_CLOSING;
    connection->active_seconds = self->support.seconds;
}

void websocket_check_time_outs(websocket *self) {
    self->downloads = 0;
    for (websocket_connection *it = self->connections; it < self->connections + self->extent; it++) {
        self->downloads += it->phase == WEBSOCKET_SERVING_PAGE;
        websocket_note_library_close(self, it);
        const double seconds = self->support.seconds - it->active_seconds;
        if (it->phase == WEBSOCKET_HANDSHAKING && seconds > HANDSHAKE_SECONDS)
            websocket_drop(self, it, "its handshake stalled for 5 s");
        else if (it->phase == WEBSOCKET_CLOSING && seconds > CLOSING_SECONDS)
            websocket_drop(self, it, NULL);
        else if (it->phase == WEBSOCKET_SERVING_PAGE && seconds > PAGE_SECONDS)
            websocket_drop(self, it, "it took no more of its file for 60 s");
        else if (it->phase == WEBSOCKET_OPEN && seconds > UNUSED_SECONDS)
            websocket_drop(self, it, self->listener >= 0 ? "no link has used it for 30 s" : NULL);
    }
}
