/* The dialler's side of the handshake. */
#include <stdio.h>

#include "base/error.h"
#include "link/state.h"
#include "link/transport.h"

#define RETRY_SECONDS 0.15

static peer_link *link_in_phase(const endpoint *self, link_phase phase) {
    for (uint32_t i = 0; i < self->link_count; i++)
        if (self->links[i]->phase == phase) return self->links[i];
    return NULL;
}

static void write_hello(endpoint *self, bool is_scout) {
    dial_state *dial = &self->dial;
    dial->retry_time = 0;
    dial->answered = false;
    endpoint_random(self, dial->ephemeral.secret_key, sizeof dial->ephemeral.secret_key);
    cipher_public_key(dial->ephemeral.public_key, dial->ephemeral.secret_key);
    memset(dial->hello, 0, sizeof dial->hello);
    byte_writer writer = writer_on(dial->hello, sizeof dial->hello);
    write_u8(&writer, WIRE_HELLO);
    write_bytes(&writer, dial->ephemeral.public_key, CIPHER_KEY_BYTES);
    write_u16(&writer, WIRE_VERSION);
    write_bytes(&writer, self->game_tag, GAME_TAG_BYTES);
    write_u64(&writer, self->def.first_counter | (is_scout ? HELLO_IS_SCOUT : 0));
    dial->noise = noise_after_first(&self->noise, dial->ephemeral.public_key, dial->hello + HELLO_PAYLOAD_AT,
                                    HELLO_PAYLOAD_BYTES);
}

/* A closed link that has been reported only repeats its reason, which matters less than a new dial. */
static void make_room(endpoint *self) {
    for (uint32_t i = 0; i < self->link_count && self->link_count == self->link_capacity; i++)
        if (!self->links[i]->owes_closed) endpoint_remove_link(self, self->links[i]);
}

rtk_result endpoint_dial(endpoint *self, const char *host, uint16_t port, peer_link **link, rtk_error *error) {
    const rtk_transport *transport = self->def.transport;
    const uint32_t tape_number = ++self->tape.last_number;
    if (tape_plays(&self->tape)) {
        *link = tape_add_stand_in(self, tape_number);
        return *link ? RTK_OK : error_no_memory(error, "the link");
    }
    if (self->def.listens || !transport_whole(transport).resolve)
        return error_set(error, RTK_NOT_ALLOWED, "only a client, on a transport that resolves names, can connect");
    rejoin_recall_scout(self);
    if (link_in_phase(self, LINK_DIALLING) || link_in_phase(self, LINK_OPEN))
        return error_set(error, RTK_NOT_ALLOWED, "already connected or connecting to %s; disconnect first",
                         self->dial.name);
    if (!host) return error_set(error, RTK_INVALID, "the server's host name is null");
    dial_state *dial = &self->dial;
    dial->address_count = DIAL_ADDRESSES;
    const rtk_result found =
        transport->resolve(transport->self, host, port, dial->addresses, &dial->address_count, error);
    if (found != RTK_OK) return found;
    if (dial->address_count == 0) return error_set(error, RTK_NOT_FOUND, "the host \"%s\" has no address", host);

    make_room(self);
    if (self->link_count == self->link_capacity)
        return error_set(error, RTK_LIMIT, "earlier connections are still closing; update once, then connect");
    peer_link *dialled = endpoint_add_link(self, LINK_DIALLING);
    if (!dialled) return error_no_memory(error, "the link");
    dialled->address = dial->addresses[0];
    dialled->owes_closed = true;
    dialled->tape_number = tape_number;
    const bool is_ipv6 = strchr(host, ':') && host[0] != '[';
    (void)snprintf(dial->name, sizeof dial->name, "%s%.255s%s:%u", is_ipv6 ? "[" : "", host, is_ipv6 ? "]" : "", port);
    memcpy(dial->resolved, dial->addresses, sizeof dial->resolved);
    dial->resolved_count = dial->address_count;
    write_hello(self, false);
    if (link) *link = dialled;
    return RTK_OK;
}

/* The name isn't resolved again, since that may block, above all while the network is down. */
void dial_scout(endpoint *self) {
    dial_state *dial = &self->dial;
    make_room(self);
    peer_link *scout = endpoint_add_link(self, LINK_DIALLING);
    if (!scout) return;
    memcpy(dial->addresses, dial->resolved, sizeof dial->addresses);
    dial->address_count = dial->resolved_count;
    scout->address = dial->addresses[0];
    scout->is_scout = true;
    write_hello(self, true);
}

void dial_flush(peer_link *link) {
    endpoint *self = link->owner;
    dial_state *dial = &self->dial;
    if (self->time < dial->retry_time) return;
    dial->retry_time = self->time + RETRY_SECONDS;
    pace_advance(&link->pace, self->time, 0);
    const uint32_t cost = dial->address_count * (HELLO_BYTES + LINK_IP_UDP_HEADER_BYTES);
    if (cost > pace_cap_room(&link->pace)) return;
    pace_spend(&link->pace, 0, cost);
    for (uint32_t i = 0; i < dial->address_count; i++)
        outbox_copy(&self->outbox, &dial->addresses[i], dial->hello, sizeof dial->hello);
}

/* The first of the host's addresses to answer is the one that is used. */
static bool take_cookie(peer_link *link, const rtk_datagram *datagram) {
    dial_state *dial = &link->owner->dial;
    for (uint32_t i = 0; i < dial->address_count; i++) {
        if (!same_address(&dial->addresses[i], &datagram->address)) continue;
        link->address = dial->addresses[0] = datagram->address;
        dial->address_count = 1;
    }
    if (dial->answered && !same_address(&link->address, &datagram->address)) return true;
    memcpy(dial->hello + HELLO_COOKIE_AT, datagram->data + HANDSHAKE_BODY_AT, COOKIE_BYTES);
    if (!dial->answered) dial->retry_time = 0;
    dial->answered = true;
    return true;
}

static bool take_refusal(peer_link *link, const rtk_datagram *datagram) {
    byte_reader reader = reader_on(datagram->data + HANDSHAKE_BODY_AT, REFUSAL_BYTES - HANDSHAKE_BODY_AT);
    const uint8_t cause = read_u8(&reader);
    const unsigned version = read_u16(&reader);
    const char *name = link->owner->dial.name;
    char reason[REASON_BYTES];
    if (cause == REFUSED_FULL && version == WIRE_VERSION)
        (void)snprintf(reason, sizeof reason, "refused by %s: the server is full", name);
    else if (cause == REFUSED_VERSION && version != WIRE_VERSION)
        (void)snprintf(reason, sizeof reason,
                       "refused by %s: it speaks protocol version %u, and this client version %d", name, version,
                       WIRE_VERSION);
    else if (cause == REFUSED_GAME && version == WIRE_VERSION)
        (void)snprintf(reason, sizeof reason, "refused by %s: it runs another game; the game id must match", name);
    else
        return false;
    if (link->is_scout)
        rejoin_meet_stranger(link);
    else
        link_abandon(link, reason);
    return true;
}

static bool check_server_key(peer_link *link, const uint8_t *key) {
    endpoint *self = link->owner;
    if (self->has_pin && !cipher_equal(key, self->pinned_key, LINK_KEY_BYTES)) {
        char reason[REASON_BYTES];
        (void)snprintf(reason, sizeof reason, "the server at %s has a key that isn't the pinned key, or the token's",
                       self->dial.name);
        link_abandon(link, reason);
        return false;
    }
    if (!self->has_pin && !self->dial.has_warned && !self->def.in_process)
        log_line(&self->logger, RTK_LOG_WARNING,
                 "the link to %s is encrypted, but the server is unverified; pin its public key to verify it",
                 self->dial.name);
    memcpy(self->dial.server_key, key, LINK_KEY_BYTES);
    self->dial.has_warned |= !self->has_pin;
    return true;
}

static bool take_welcome(peer_link *link, const rtk_datagram *datagram) {
    endpoint *self = link->owner;
    uint8_t payload[WELCOME_PAYLOAD_BYTES];
    uint8_t key[LINK_KEY_BYTES];
    if (!noise_read_reply(&self->dial.noise, &self->dial.ephemeral, datagram->data + HANDSHAKE_BODY_AT, sizeof payload,
                          payload, key, &link->session))
        return false;
    byte_reader reader = reader_on(payload, sizeof payload);
    const uint16_t id = read_u16(&reader);
    const uint64_t first_counter = read_u64(&reader);
    if (id >= WIRE_CONNECTION_IDS || first_counter >> WIRE_FIRST_COUNTER_BITS) return false;
    cipher_wipe(self->dial.ephemeral.secret_key, CIPHER_KEY_BYTES);
    if (!link->is_scout && !check_server_key(link, key)) return true;

    link->id = id;
    link->phase = LINK_OPEN;
    link->heard_awake = link->acked_awake = self->awake;
    link_start_receiving(link, first_counter);
    link_admit(link);
    if (link->is_scout)
        rejoin_show_ticket(link, key);
    else if (self->def.handlers.opened)
        self->def.handlers.opened(self->def.handlers.user, link);
    return true;
}

/* Only someone who saw the hello can echo its key. A late answer to a retry is harmless, and isn't counted. */
bool dial_receive(endpoint *self, const rtk_datagram *datagram) {
    if (datagram->size < REFUSAL_BYTES ||
        memcmp(datagram->data + HANDSHAKE_KEY_AT, self->dial.ephemeral.public_key, CIPHER_KEY_BYTES) != 0)
        return false;
    peer_link *link = link_in_phase(self, LINK_DIALLING);
    if (!link) return true;
    switch (datagram->data[0]) {
    case WIRE_COOKIE: return datagram->size == COOKIE_REPLY_BYTES && take_cookie(link, datagram);
    case WIRE_WELCOME: return datagram->size == WELCOME_BYTES && take_welcome(link, datagram);
    case WIRE_REFUSAL: return datagram->size == REFUSAL_BYTES && take_refusal(link, datagram);
    default: return false;
    }
}
