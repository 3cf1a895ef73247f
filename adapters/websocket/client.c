/* The native client. It connects when the link has something to send, and again if the connection is lost. */
#include <string.h>

#include "state.h"

#define RETRY_SECONDS 0.25

/* The host's addresses stand behind one rtk_address, and are tried in turn. */
rtk_result websocket_resolve(void *user, const char *host, uint16_t port, rtk_address *addresses, uint32_t *count,
                             rtk_error *error) {
    websocket *self = user;
    websocket_connection *connection = self->connections;
    if (port == 0) return error_set(error, RTK_INVALID, "the server's port is 0; use 1 to 65535");
    websocket_dialler wanted = {.tls = self->dialler.tls, .address_count = WEBSOCKET_DIAL_ADDRESSES};
    const rtk_result result = ip_look_up(host, port, wanted.addresses, &wanted.address_count, error);
    if (result != RTK_OK || *count == 0) return result;
    (void)snprintf(wanted.host, sizeof wanted.host, "%s", host);

    /* A connection to the same server is kept, since it may hold the last link's farewell. */
    if (strcmp(wanted.host, self->dialler.host) != 0 || port != ip_address_port(self->dialler.addresses)) {
        websocket_drop(self, connection, NULL);
        memory_free(&self->support.allocator, connection->buffers);
        *connection = (websocket_connection){.address = connection_address(wanted.addresses, 0, ++self->serial)};
        ip_address_text(wanted.addresses, connection->name);
    }
    self->dialler = wanted;
    self->extent = 1;
    *addresses = connection->address;
    *count = 1;
    return RTK_OK;
}

void websocket_dial(websocket *self) {
    websocket_dialler *dialler = &self->dialler;
    websocket_connection *connection = self->connections;
    if (self->support.seconds < dialler->retry_seconds) return;
    dialler->retry_seconds = self->support.seconds + RETRY_SECONDS;
    const ip_address *to = &dialler->addresses[dialler->attempts++ % dialler->address_count];
    /* A numeric address, so that the library's own look-up can't block. */
    char numeric[INET6_ADDRSTRLEN];
    ip_address_host(to, numeric);
    ip_address_text(to, connection->name);
    connection->phase = WEBSOCKET_HANDSHAKING;
    connection->active_seconds = self->support.seconds;
    connection->is_explained = false;
    const struct lws_client_connect_info info = {.context = self->context,
                                                 .vhost = self->vhost,
                                                 .address = numeric,
                                                 .port = ip_address_port(to),
                                                 .host = dialler->host,
                                                 .path = "/",
                                                 .protocol = WEBSOCKET_PROTOCOL,
                                                 .alpn = "http/1.1",
                                                 .ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT |
                                                                   (dialler->tls ? LCCSCF_USE_SSL : 0),
                                                 .opaque_user_data = connection};
    connection->socket = lws_client_connect_via_info(&info);
    if (!connection->socket) connection->phase = WEBSOCKET_FREE;
}

/* Once, when every address has failed, with the cause of the likeliest. */
void websocket_note_dial_failure(websocket *self, const char *cause) {
    websocket_dialler *dialler = &self->dialler;
    if (dialler->failures == 0)
        (void)snprintf(dialler->failure, sizeof dialler->failure, "%s", cause ? cause : "no cause is known");
    if (++dialler->failures != dialler->address_count) return;
    adapter_log(&self->support, RTK_LOG_WARNING, "can't open a WebSocket to %s, port %u, %s TLS: %s", dialler->host,
                ip_address_port(dialler->addresses), dialler->tls ? "with" : "without", dialler->failure);
}
