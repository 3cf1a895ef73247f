/* What libwebsockets tells of a connection, on either side. */
#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>

#include "state.h"

/* What the kernel may hold unsent. It can't be taken back, so the rest waits in the backlog, where it can. */
enum { UNSENT_BYTES = 4 << 10, SEND_BUFFER_BYTES = 32 << 10 };

static int on_open(websocket *self, websocket_connection *connection) {
    if (!connection->buffers)
        connection->buffers = memory_new(&self->support.allocator, 1, sizeof *connection->buffers);
    if (!connection->buffers) return websocket_explain(self, connection, RTK_LOG_WARNING, "out of memory");
    connection->buffers->message_size = 0;
    connection->phase = WEBSOCKET_OPEN;
    connection->active_seconds = self->support.seconds;
    self->dialler.attempts = self->dialler.failures = 0;
    const int descriptor = lws_get_socket_fd(connection->socket);
    ip_set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
#ifdef TCP_NOTSENT_LOWAT
    ip_set_option(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
#else
    ip_set_option(descriptor, SOL_SOCKET, SO_SNDBUF, SEND_BUFFER_BYTES);
#endif
    return 0;
}

static int on_data(websocket *self, websocket_connection *connection, const uint8_t *data, size_t size) {
    websocket_buffers *buffers = connection->buffers;
    struct lws *socket = connection->socket;
    if (connection->is_explained || connection->phase != WEBSOCKET_OPEN) return WEBSOCKET_CLOSE;
    if (!lws_frame_is_binary(socket)) {
        lws_close_reason(socket, LWS_CLOSE_STATUS_UNACCEPTABLE_OPCODE, NULL, 0);
        return websocket_explain(self, connection, RTK_LOG_WARNING, "it sent text, and datagrams are binary");
    }
    const size_t room = RTK_MAX_DATAGRAM - buffers->message_size;
    if (size > room || lws_remaining_packet_payload(socket) > room - size) {
        lws_close_reason(socket, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, NULL, 0);
        return websocket_explain(self, connection, RTK_LOG_WARNING, "it sent a message of over %d bytes",
                                 RTK_MAX_DATAGRAM);
    }
    if (size > 0) memcpy(buffers->message + buffers->message_size, data, size);
    buffers->message_size += size;
    if (!lws_is_final_fragment(socket)) return 0;
    backlog_push(&buffers->incoming, self->support.seconds, buffers->message, buffers->message_size);
    buffers->message_size = 0;
    return 0;
}

static int on_writable(websocket *self, websocket_connection *connection) {
    if (connection->phase != WEBSOCKET_OPEN) return 0;
    datagram_backlog *outgoing = &connection->buffers->outgoing;
    backlog_drop_stale(outgoing, self->support.seconds);
    for (bool has_room = true; outgoing->count > 0 && has_room;) {
        const waiting_datagram *next = backlog_peek(outgoing);
        uint8_t frame[LWS_PRE + RTK_MAX_DATAGRAM];
        memcpy(frame + LWS_PRE, next->data, next->size);
        if (lws_write(connection->socket, frame + LWS_PRE, next->size, LWS_WRITE_BINARY) < 0)
            return websocket_explain(self, connection, RTK_LOG_DEBUG, "the other side went away");
        backlog_pop(outgoing);
        has_room = outgoing->count == 0 || !lws_send_pipe_choked(connection->socket);
    }
    if (outgoing->count > 0) lws_callback_on_writable(connection->socket);
    return 0;
}

/* For some faults it closes at once, and the only sign is that the other side is still there. */
static bool other_side_is_there(struct lws *socket) {
    uint8_t byte;
    const ssize_t size = recv(lws_get_socket_fd(socket), &byte, 1, MSG_PEEK | MSG_DONTWAIT);
    return size > 0 || (size < 0 && errno == EAGAIN);
}

static void on_closed(websocket *self, websocket_connection *connection) {
    websocket_note_library_close(self, connection);
    if (other_side_is_there(connection->socket))
        websocket_explain(self, connection, RTK_LOG_WARNING, "it sent a malformed frame");
    else
        websocket_explain(self, connection, RTK_LOG_DEBUG, "the other side went away");
}

static void on_destroyed(websocket *self, websocket_connection *connection) {
    if (connection->phase == WEBSOCKET_HANDSHAKING && self->listener >= 0)
        websocket_explain(self, connection, RTK_LOG_INFO, "its TLS or HTTP handshake was malformed, or broke off");
    websocket_release(connection);
}

int websocket_on_event(struct lws *socket, enum lws_callback_reasons event, void *session, void *data, size_t size) {
    (void)session;
    websocket_connection *connection = NULL;
    switch (event) {
    /* The others may come with no socket, or one that is only part of a struct. */
    case LWS_CALLBACK_HTTP:
    case LWS_CALLBACK_HTTP_WRITEABLE:
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
    case LWS_CALLBACK_ESTABLISHED:
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
    case LWS_CALLBACK_RECEIVE:
    case LWS_CALLBACK_CLIENT_RECEIVE:
    case LWS_CALLBACK_SERVER_WRITEABLE:
    case LWS_CALLBACK_CLIENT_WRITEABLE:
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_CLIENT_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY: connection = lws_get_opaque_user_data(socket); break;
    default: return 0;
    }
    if (!connection) return WEBSOCKET_CLOSE;
    websocket *self = lws_context_user(lws_get_context(socket));
    connection->socket = socket;
    switch (event) {
    case LWS_CALLBACK_HTTP: return websocket_serve_page(self, connection, data);
    case LWS_CALLBACK_HTTP_WRITEABLE: return websocket_send_piece(self, connection);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return websocket_check_upgrade(self, connection, data);
    case LWS_CALLBACK_ESTABLISHED:
    case LWS_CALLBACK_CLIENT_ESTABLISHED: return on_open(self, connection);
    case LWS_CALLBACK_RECEIVE:
    case LWS_CALLBACK_CLIENT_RECEIVE: return on_data(self, connection, data, size);
    case LWS_CALLBACK_SERVER_WRITEABLE:
    case LWS_CALLBACK_CLIENT_WRITEABLE: return on_writable(self, connection);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        websocket_explain(self, connection, RTK_LOG_DEBUG, "the other side closed it");
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR: websocket_note_dial_failure(self, data); return 0;
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_CLIENT_CLOSED: on_closed(self, connection); return 0;
    case LWS_CALLBACK_WSI_DESTROY: on_destroyed(self, connection); return 0;
    default: return WEBSOCKET_CLOSE;
    }
}
