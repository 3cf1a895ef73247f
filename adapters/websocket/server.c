/* Takes new connections, and decides which may become WebSockets. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "state.h"

enum { ACCEPTS_AT_ONCE = 64 };

/* A full table gives up its oldest connection that isn't open, so stalled ones can't keep players out. */
static websocket_connection *find_slot(websocket *self) {
    websocket_connection *oldest = NULL;
    for (websocket_connection *it = self->connections; it < self->connections + self->extent; it++) {
        if (it->phase == WEBSOCKET_FREE && !it->buffers) return it;
        if (it->phase != WEBSOCKET_OPEN && !it->buffers && (!oldest || it->active_seconds < oldest->active_seconds))
            oldest = it;
    }
    if (self->extent < self->capacity) return &self->connections[self->extent++];
    if (oldest) websocket_drop(self, oldest, "the server is full, and it hadn't finished its handshake");
    return oldest;
}

static void adopt(websocket *self, int descriptor, const ip_address *from) {
    websocket_connection *connection = find_slot(self);
    if (!connection) {
        char name[ADDRESS_TEXT_BYTES];
        ip_address_text(from, name);
        adapter_log(&self->support, RTK_LOG_WARNING,
                    "closed the WebSocket connection with %s: all %u connections are in use", name, self->capacity);
        close(descriptor);
        return;
    }
    *connection = (websocket_connection){
        .phase = WEBSOCKET_HANDSHAKING,
        .address = connection_address(from, (uint32_t)(connection - self->connections), ++self->serial),
        .active_seconds = self->support.seconds};
    ip_address_text(from, connection->name);
    const lws_adopt_desc_t adoption = {.vh = self->vhost,
                                       .type = LWS_ADOPT_SOCKET | LWS_ADOPT_HTTP | LWS_ADOPT_ALLOW_SSL,
                                       .fd.sockfd = descriptor,
                                       .opaque = connection};
    /* It closes the descriptor when it fails. */
    connection->socket = lws_adopt_descriptor_vhost_via_info(&adoption);
    if (connection->socket) return;
    websocket_explain(self, connection, RTK_LOG_INFO, "its TLS or HTTP handshake was malformed, or broke off");
    connection->phase = WEBSOCKET_FREE;
}

void websocket_accept(websocket *self) {
    for (uint32_t i = 0; i < ACCEPTS_AT_ONCE; i++) {
        ip_address from = {0};
        socklen_t size = sizeof from;
        const int descriptor = accept(self->listener, &from.any, &size);
        if (descriptor < 0 && errno == EMFILE)
            adapter_log(&self->support, RTK_LOG_WARNING, "WebSocket connections wait for a file; raise ulimit -n");
        if (descriptor < 0) return;
        if (fcntl(descriptor, F_SETFL, O_NONBLOCK) == 0 && fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0)
            adopt(self, descriptor, &from);
        else
            close(descriptor);
    }
}

bool websocket_origin_is_allowed(const websocket *self, struct lws *socket, char origin[ORIGIN_BYTES]) {
    char host[ORIGIN_BYTES] = "";
    origin[0] = '\0';
    return lws_hdr_copy(socket, origin, ORIGIN_BYTES, WSI_TOKEN_ORIGIN) >= 0 &&
           lws_hdr_copy(socket, host, sizeof host, WSI_TOKEN_HOST) >= 0 &&
           origin_list_allows(&self->origins, origin, host);
}

int websocket_check_upgrade(websocket *self, websocket_connection *connection, const char *protocol) {
    char origin[ORIGIN_BYTES];
    if (!protocol || strcasecmp(protocol, "websocket") != 0)
        return websocket_explain(self, connection, RTK_LOG_WARNING, "it asked for a protocol other than WebSocket");
    if (websocket_origin_is_allowed(self, connection->socket, origin)) return 0;
    lws_return_http_status(connection->socket, HTTP_STATUS_FORBIDDEN, NULL);
    return websocket_explain(self, connection, RTK_LOG_WARNING,
                             "the origin \"%s\" isn't allowed; add it to the allowed origins", origin);
}
