/* The WebTransport server's table. */
#include <gnutls/crypto.h>
#include <string.h>
#include <unistd.h>

#include "state.h"

#define HANDSHAKE_SECONDS 5.0
/* A live link sends several times a second. */
#define UNUSED_SECONDS 30.0

/* A flood of packets that hold no datagram can't hold up the frame for longer than this many take. */
enum { PACKETS_AT_ONCE = 2048 };

static const rtk_webtransport_def DEFAULTS = {.size = sizeof DEFAULTS,
                                              .address = "127.0.0.1",
                                              .renewal_seconds = MAX_RENEWAL_SECONDS,
                                              .max_connections = DEFAULT_CONNECTIONS};

void rtk_webtransport_def_init(rtk_webtransport_def *def, size_t size) {
    sized_write(def, size, &DEFAULTS, sizeof DEFAULTS);
}

static void tend_connections(webtransport *self) {
    for (webtransport_slot *it = self->slots; it < self->slots + self->extent; it++) {
        if (!it->connection) continue;
        const double seconds = self->support.seconds - it->active_seconds;
        if (it->is_idle && seconds > HANDSHAKE_SECONDS)
            quic_close(it->connection, RTK_LOG_DEBUG, "it asked for no session in 5 s");
        else if (!it->is_open && seconds > HANDSHAKE_SECONDS)
            quic_close(it->connection, RTK_LOG_WARNING, "its handshake stalled for 5 s");
        else if (seconds > UNUSED_SECONDS)
            quic_close(it->connection, RTK_LOG_WARNING, "no link has used it for 30 s");
        else
            quic_flush(it->connection);
    }
}

/* One packet may hold many datagrams, so reading stops while half of the batch is still free. */
static uint32_t receive_datagrams(void *user, double now, rtk_datagram *datagrams, uint32_t capacity) {
    webtransport *self = user;
    adapter_advance(&self->support, now);
    certificates_renew_if_due(&self->certificates, &self->support);
    self->batch = datagrams;
    self->batch_count = 0;
    self->batch_capacity = capacity < WEBTRANSPORT_RECEIVE_BATCH ? capacity : WEBTRANSPORT_RECEIVE_BATCH;
    for (uint32_t i = 0; i < PACKETS_AT_ONCE && 2 * self->batch_count < self->batch_capacity; i++) {
        uint8_t packet[QUIC_PACKET_BYTES];
        quic_path from = {0};
        const ssize_t size = webtransport_receive(self, packet, &from);
        if (size < 0) break;
        if (size > 0) quic_read_packet(self, &from, packet, (size_t)size);
    }
    if (self->batch_count == 0) tend_connections(self);
    return self->batch_count;
}

static webtransport_slot *find(webtransport *self, const rtk_address *address) {
    const uint32_t index = connection_address_slot(address);
    return index < self->extent && memcmp(&self->slots[index].address, address, sizeof *address) == 0
               ? &self->slots[index]
               : NULL;
}

static void send_datagrams(void *user, double now, const rtk_datagram *datagrams, uint32_t count) {
    webtransport *self = user;
    adapter_advance(&self->support, now);
    for (uint32_t i = 0; i < count; i++) {
        webtransport_slot *slot = find(self, &datagrams[i].address);
        if (!slot || !slot->connection || !slot->is_open) continue;
        slot->active_seconds = self->support.seconds;
        const bool is_full = quic_queue(slot->connection, &datagrams[i]) == BACKLOG_DATAGRAMS;
        if (is_full || i + 1 == count || find(self, &datagrams[i + 1].address) != slot) quic_flush(slot->connection);
    }
}

static void describe(void *user, const rtk_address *address, char *text, size_t capacity) {
    const webtransport_slot *slot = find(user, address);
    (void)snprintf(text, capacity, "%s over WebTransport", slot ? slot->name : "a closed connection");
}

static void destroy(void *user) {
    webtransport *self = user;
    const adapter_support support = self->support;
    self->support.logger.write = NULL;
    for (uint32_t i = 0; i < self->extent; i++)
        if (self->slots[i].connection) quic_close(self->slots[i].connection, RTK_LOG_DEBUG, "the server stopped");
    if (self->descriptor >= 0) close(self->descriptor);
    certificates_destroy(&self->certificates, &support);
    origin_list_destroy(&self->origins, &support);
    memory_free(&support.allocator, self->slots);
    memory_free(&support.allocator, self);
}

static rtk_result start(webtransport *self, const rtk_webtransport_def *def, rtk_error *error) {
    self->capacity = def->max_connections;
    if (self->capacity == 0 || self->capacity > MOST_CONNECTIONS)
        return error_set(error, RTK_INVALID, "max_connections is %u; use 1 to %d", self->capacity, MOST_CONNECTIONS);
    self->slots = memory_new(&self->support.allocator, self->capacity, sizeof *self->slots);
    if (!self->slots) return error_set(error, RTK_NO_MEMORY, "out of memory for the WebTransport server");
    if (gnutls_rnd(GNUTLS_RND_KEY, self->token_secret, sizeof self->token_secret) != 0)
        return error_set(error, RTK_UNSUPPORTED, "GnuTLS has no random numbers");
    rtk_result result = origin_list_create(&self->origins, &self->support, def->origins, def->origin_count, error);
    if (result == RTK_OK) result = certificates_create(&self->certificates, &self->support, def, error);
    if (result == RTK_OK)
        result = webtransport_listen(self, def->address ? def->address : DEFAULTS.address, def->port, error);
    if (result != RTK_OK) return result;
    self->origins.on_loopback = ip_address_is_loopback(&self->local);
    return RTK_OK;
}

rtk_result rtk_webtransport_create(const rtk_webtransport_def *def, rtk_transport **transport, rtk_error *error) {
    if (transport) *transport = NULL;
    rtk_webtransport_def full = DEFAULTS;
    if (!transport || !sized_read(&full, def))
        return error_set(
            error, RTK_INVALID,
            "rtk_webtransport_create needs a def from rtk_webtransport_def_init, and a place for the result");
    const adapter_support support = adapter_support_make(full.allocator, full.logger);
    webtransport *self = memory_new(&support.allocator, 1, sizeof *self);
    if (!self) return error_set(error, RTK_NO_MEMORY, "out of memory for the WebTransport server");
    self->transport =
        (rtk_transport){sizeof(rtk_transport), self, receive_datagrams, send_datagrams, NULL, describe, destroy, 0};
    self->support = support;
    self->descriptor = -1;
    const rtk_result result = start(self, &full, error);
    if (result == RTK_OK)
        *transport = &self->transport;
    else
        destroy(self);
    return result;
}

static const webtransport *as_webtransport(const rtk_transport *transport) {
    return transport && transport->send == send_datagrams ? transport->self : NULL;
}

uint16_t rtk_webtransport_port(const rtk_transport *transport) {
    const webtransport *self = as_webtransport(transport);
    return self ? ip_address_port(&self->local) : 0;
}

uint32_t rtk_webtransport_hashes(const rtk_transport *transport,
                                 rtk_certificate_hash hashes[RTK_MAX_CERTIFICATE_HASHES]) {
    const webtransport *self = as_webtransport(transport);
    if (!self || !self->certificates.next) return 0;
    hashes[0] = self->certificates.current->hash;
    hashes[1] = self->certificates.next->hash;
    return 2;
}
