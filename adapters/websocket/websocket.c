/* The WebSocket transport's table: making it, and moving datagrams between the peer and the connections. */
#include <string.h>
#include <unistd.h>

#include "state.h"

enum { READ_BYTES = 16 << 10, HEADER_BYTES = 8 << 10, CLIENT_DESCRIPTORS = 16, PATIENCE_SECONDS = 120 };

static const rtk_websocket_def DEFAULTS = {
    .size = sizeof DEFAULTS, .address = "127.0.0.1", .max_connections = DEFAULT_CONNECTIONS};

static const struct lws_protocols PROTOCOLS[] = {
    {.name = WEBSOCKET_PROTOCOL, .callback = websocket_on_event, .rx_buffer_size = READ_BYTES}, {0}};

void rtk_websocket_def_init(rtk_websocket_def *def, size_t size) { sized_write(def, size, &DEFAULTS, sizeof DEFAULTS); }

static void service(websocket *self) { lws_service(self->context, -1); }

/* The data is copied, since a send reads the sockets too. */
static uint32_t collect(websocket *self, rtk_datagram *datagrams, uint32_t capacity) {
    uint32_t count = 0;
    for (uint32_t asked = 0; asked < self->extent && count < capacity; asked++) {
        self->turn = (self->turn + 1) % self->extent;
        const websocket_connection *connection = &self->connections[self->turn];
        datagram_backlog *incoming = connection->buffers ? &connection->buffers->incoming : NULL;
        for (; incoming && incoming->count > 0 && count < capacity; count++, backlog_pop(incoming)) {
            const waiting_datagram *next = backlog_peek(incoming);
            memcpy(self->received[count], next->data, next->size);
            datagrams[count] = (rtk_datagram){connection->address, self->received[count], next->size,
                                              (float)(self->support.seconds - next->since_seconds)};
        }
    }
    return count;
}

/* A closed connection's last datagrams, such as the link's farewell, have been collected by now. */
static void free_spent_buffers(websocket *self) {
    for (websocket_connection *it = self->connections; it < self->connections + self->extent; it++) {
        if (it->phase != WEBSOCKET_FREE || !it->buffers) continue;
        memory_free(&self->support.allocator, it->buffers);
        it->buffers = NULL;
    }
}

static uint32_t receive_datagrams(void *user, double now, rtk_datagram *datagrams, uint32_t capacity) {
    websocket *self = user;
    adapter_advance(&self->support, now);
    if (capacity > WEBSOCKET_RECEIVE_BATCH) capacity = WEBSOCKET_RECEIVE_BATCH;
    const uint32_t count = collect(self, datagrams, capacity);
    if (count > 0 || capacity == 0) return count;
    free_spent_buffers(self);
    websocket_check_time_outs(self);
    if (self->listener >= 0) websocket_accept(self);
    service(self);
    return collect(self, datagrams, capacity);
}

static websocket_connection *find(websocket *self, const rtk_address *address) {
    const uint32_t slot = connection_address_slot(address);
    return slot < self->extent && memcmp(&self->connections[slot].address, address, sizeof *address) == 0
               ? &self->connections[slot]
               : NULL;
}

static void send_datagrams(void *user, double now, const rtk_datagram *datagrams, uint32_t count) {
    websocket *self = user;
    adapter_advance(&self->support, now);
    for (const rtk_datagram *datagram = datagrams; datagram < datagrams + count; datagram++) {
        websocket_connection *connection = find(self, &datagram->address);
        if (connection && connection->phase == WEBSOCKET_FREE && self->listener < 0) websocket_dial(self);
        if (!connection || connection->phase != WEBSOCKET_OPEN) continue;
        datagram_backlog *outgoing = &connection->buffers->outgoing;
        connection->active_seconds = self->support.seconds;
        backlog_push(outgoing, self->support.seconds, datagram->data, datagram->size);
        lws_callback_on_writable(connection->socket);
        /* A burst that the socket could take mustn't push its own start out. */
        if (outgoing->count == BACKLOG_DATAGRAMS - 1) service(self);
    }
    service(self);
}

static void describe(void *user, const rtk_address *address, char *text, size_t capacity) {
    const websocket_connection *connection = find(user, address);
    (void)snprintf(text, capacity, "%s over WebSocket", connection ? connection->name : "a closed connection");
}

static void destroy(void *user) {
    websocket *self = user;
    const adapter_support support = self->support;
    self->support.logger.write = NULL;
    if (self->context) lws_context_destroy(self->context);
    if (self->listener >= 0) close(self->listener);
    for (uint32_t i = 0; i < self->extent; i++) memory_free(&support.allocator, self->connections[i].buffers);
    origin_list_destroy(&self->origins, &support);
    memory_free(&support.allocator, self->page_folder);
    memory_free(&support.allocator, self->connections);
    memory_free(&support.allocator, self);
}

static rtk_result start_library(websocket *self, const rtk_websocket_def *def, rtk_error *error) {
    const bool tls = def->listens ? def->certificate != NULL : def->tls;
    /* The empty proxy keeps it from following the http_proxy variable. Its own time-outs come after ours. */
    struct lws_context_creation_info info = {
        .port = def->listens ? CONTEXT_PORT_NO_LISTEN_SERVER : CONTEXT_PORT_NO_LISTEN,
        .protocols = PROTOCOLS,
        .user = self,
        .gid = -1,
        .uid = -1,
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_SKIP_SERVER_CANONICAL_NAME,
        .http_proxy_address = "",
        .alpn = "http/1.1",
        .ssl_cert_filepath = def->listens ? def->certificate : NULL,
        .ssl_private_key_filepath = def->listens ? def->private_key : NULL,
        .client_ssl_ca_filepath = def->listens ? NULL : def->trusted_certificate,
        .max_http_header_data = HEADER_BYTES,
        .max_http_header_pool2 = self->capacity + 1,
        .pt_serv_buf_size = READ_BYTES,
        .fd_limit_per_thread = def->listens ? 0 : CLIENT_DESCRIPTORS,
        .timeout_secs = PATIENCE_SECONDS,
        .timeout_secs_ah_idle = PATIENCE_SECONDS};
    lws_set_log_level(0, NULL);
    self->context = lws_create_context(&info);
    /* Only the vhost is told of TLS. A context would replace global keys that earlier ones need to free their memory.
     */
    if (tls) info.options |= LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT;
    self->vhost = self->context ? lws_create_vhost(self->context, &info) : NULL;
    if (self->vhost) return RTK_OK;
    if (self->context && info.ssl_cert_filepath)
        return error_set(error, RTK_INVALID,
                         "can't use the certificate %.200s with the key %.200s; give PEM files that belong together",
                         def->certificate, def->private_key);
    return error_set(error, RTK_IO, "libwebsockets could not start");
}

static rtk_result start_server(websocket *self, const rtk_websocket_def *def, rtk_error *error) {
    rtk_result result = adapter_check_certificate(def->certificate, def->private_key, error);
    if (result == RTK_OK) result = adapter_check_file("page folder", def->page_folder, error);
    if (result == RTK_OK)
        result = origin_list_create(&self->origins, &self->support, def->origins, def->origin_count, error);
    if (result != RTK_OK) return result;
    if (def->page_folder) self->page_folder = memory_copy_text(&self->support.allocator, def->page_folder);
    if (def->page_folder && !self->page_folder)
        return error_set(error, RTK_NO_MEMORY, "out of memory for the WebSocket transport");
    ip_address bound;
    result = ip_listen(def->address ? def->address : DEFAULTS.address, def->port, SOCK_STREAM, &self->listener, &bound,
                       error);
    if (result != RTK_OK) return result;
    self->port = ip_address_port(&bound);
    self->origins.on_loopback = ip_address_is_loopback(&bound);
    self->directions = def->directions;
    self->find_file = def->find_file;
    self->allows_file = def->allows_file;
    self->user = def->user;
    return RTK_OK;
}

static rtk_result start(websocket *self, const rtk_websocket_def *def, rtk_error *error) {
    self->capacity = def->listens ? def->max_connections : 1;
    if (self->capacity == 0 || self->capacity > MOST_CONNECTIONS)
        return error_set(error, RTK_INVALID, "max_connections is %u; use 1 to %d", self->capacity, MOST_CONNECTIONS);
    self->connections = memory_new(&self->support.allocator, self->capacity, sizeof *self->connections);
    if (!self->connections) return error_set(error, RTK_NO_MEMORY, "out of memory for the WebSocket transport");
    self->dialler.tls = def->tls;
    const rtk_result result = def->listens ? start_server(self, def, error)
                                           : adapter_check_file("certificate", def->trusted_certificate, error);
    return result == RTK_OK ? start_library(self, def, error) : result;
}

rtk_result rtk_websocket_create(const rtk_websocket_def *def, rtk_transport **transport, rtk_error *error) {
    if (transport) *transport = NULL;
    rtk_websocket_def full = DEFAULTS;
    if (!transport || !sized_read(&full, def))
        return error_set(error, RTK_INVALID,
                         "rtk_websocket_create needs a def from rtk_websocket_def_init, and a place for the result");
    const adapter_support support = adapter_support_make(full.allocator, full.logger);
    websocket *self = memory_new(&support.allocator, 1, sizeof *self);
    if (!self) return error_set(error, RTK_NO_MEMORY, "out of memory for the WebSocket transport");
    self->transport = (rtk_transport){.size = sizeof(rtk_transport),
                                      .self = self,
                                      .receive = receive_datagrams,
                                      .send = send_datagrams,
                                      .resolve = full.listens ? NULL : websocket_resolve,
                                      .describe = describe,
                                      .destroy = destroy};
    self->support = support;
    self->listener = -1;
    const rtk_result result = start(self, &full, error);
    if (result == RTK_OK)
        *transport = &self->transport;
    else
        destroy(self);
    return result;
}

uint16_t rtk_websocket_port(const rtk_transport *transport) {
    return transport && transport->send == send_datagrams ? ((const websocket *)transport->self)->port : 0;
}
