/* The listener's side of the handshake. It keeps nothing, and does no key exchange, until a cookie comes back. */
#include "link/state.h"

/* Key exchanges a second, and in a burst, for all diallers and for one machine. */
#define ALL_RATE 400.0
#define ALL_BURST 256.0
#define MACHINE_RATE 200.0
#define MACHINE_BURST 128.0
/* What an answer without a key exchange costs, in key exchanges. */
#define CHEAP_ANSWER 0.1

enum { COOKIE_SECONDS = 10 };

static byte_writer begin_answer(uint8_t *bytes, size_t size, uint32_t type, const rtk_datagram *hello) {
    byte_writer writer = writer_on(bytes, size);
    write_u8(&writer, type);
    write_bytes(&writer, hello->data + HANDSHAKE_KEY_AT, CIPHER_KEY_BYTES);
    return writer;
}

static void refuse(endpoint *self, const rtk_datagram *hello, uint32_t cause) {
    uint8_t bytes[REFUSAL_BYTES];
    byte_writer writer = begin_answer(bytes, sizeof bytes, WIRE_REFUSAL, hello);
    write_u8(&writer, cause);
    write_u16(&writer, WIRE_VERSION);
    outbox_copy(&self->outbox, &hello->address, bytes, sizeof bytes);
}

static void make_cookie(const endpoint *self, const rtk_datagram *hello, uint32_t second, uint8_t *cookie) {
    uint8_t bound[4 + sizeof(rtk_address) + HELLO_COOKIE_AT];
    byte_writer writer = writer_on(bound, sizeof bound);
    write_u32(&writer, second);
    write_bytes(&writer, &hello->address, sizeof hello->address);
    write_bytes(&writer, hello->data, HELLO_COOKIE_AT);
    memcpy(cookie, bound, 4);
    cipher_short_mac(cookie + 4, self->listen.cookie_key, bound, sizeof bound);
}

static uint32_t cookie_second(const endpoint *self) { return (uint32_t)(uint64_t)self->time + 1; }

static bool has_good_cookie(const endpoint *self, const rtk_datagram *hello) {
    byte_reader reader = reader_on(hello->data + HELLO_COOKIE_AT, COOKIE_BYTES);
    const uint32_t second = read_u32(&reader);
    if (second == 0 || cookie_second(self) - second > COOKIE_SECONDS) return false;
    uint8_t expected[COOKIE_BYTES];
    make_cookie(self, hello, second, expected);
    return cipher_equal(expected, reader.data, COOKIE_BYTES);
}

static void send_cookie(endpoint *self, const rtk_datagram *hello) {
    uint8_t bytes[COOKIE_REPLY_BYTES];
    begin_answer(bytes, sizeof bytes, WIRE_COOKIE, hello);
    make_cookie(self, hello, cookie_second(self), bytes + HANDSHAKE_BODY_AT);
    outbox_copy(&self->outbox, &hello->address, bytes, sizeof bytes);
}

/* The hash is keyed, so nobody can pick an address that shares another's bucket. */
static double *machine_bucket(endpoint *self, const rtk_address *address) {
    uint8_t hash[CIPHER_MAC_BYTES];
    cipher_short_mac(hash, self->listen.cookie_key + CIPHER_MAC_BYTES, address->bytes, MACHINE_BYTES);
    return &self->listen.machine_buckets[hash[0] % MACHINE_BUCKETS];
}

static void charge(endpoint *self, double *machine, double exchanges) {
    *machine = most(*machine, self->time) + exchanges / MACHINE_RATE;
    self->listen.all_bucket = most(self->listen.all_bucket, self->time) + exchanges / ALL_RATE;
}

typedef struct link_search {
    peer_link *same_hello, *oldest_welcomed;
    bool replaces_admitted;
} link_search;

static link_search search_links(const endpoint *self, const rtk_datagram *hello) {
    link_search found = {0};
    for (uint32_t i = 0; i < self->link_count; i++) {
        peer_link *link = self->links[i];
        if (link->phase == LINK_WELCOMED &&
            (!found.oldest_welcomed || link->born_awake < found.oldest_welcomed->born_awake))
            found.oldest_welcomed = link;
        if (!same_address(&link->address, &hello->address)) continue;
        if (memcmp(link->welcome + HANDSHAKE_KEY_AT, hello->data + HANDSHAKE_KEY_AT, CIPHER_KEY_BYTES) == 0)
            found.same_hello = link;
        found.replaces_admitted |= link->phase == LINK_OPEN && link->admitted;
    }
    return found;
}

static uint64_t payload_of(const rtk_datagram *hello) {
    byte_reader reader = reader_on(hello->data + HELLO_PAYLOAD_AT, HELLO_PAYLOAD_BYTES);
    return read_u64(&reader);
}

static bool welcome(endpoint *self, const rtk_datagram *hello) {
    const uint64_t first_counter = payload_of(hello) & ~HELLO_IS_SCOUT;
    peer_link *link = first_counter >> WIRE_FIRST_COUNTER_BITS ? NULL : endpoint_add_link(self, LINK_WELCOMED);
    if (!link) return false;
    link->address = hello->address;
    link->is_scout = payload_of(hello) & HELLO_IS_SCOUT;
    link_start_receiving(link, first_counter);

    uint8_t payload[WELCOME_PAYLOAD_BYTES];
    byte_writer writer = writer_on(payload, sizeof payload);
    write_u16(&writer, link->id);
    write_u64(&writer, self->def.first_counter);
    noise_keypair ephemeral;
    endpoint_random(self, ephemeral.secret_key, sizeof ephemeral.secret_key);
    cipher_public_key(ephemeral.public_key, ephemeral.secret_key);
    const uint8_t *dialler_key = hello->data + HANDSHAKE_KEY_AT;
    const noise_state state =
        noise_after_first(&self->noise, dialler_key, hello->data + HELLO_PAYLOAD_AT, HELLO_PAYLOAD_BYTES);
    begin_answer(link->welcome, sizeof link->welcome, WIRE_WELCOME, hello);
    const bool agreed = noise_write_reply(&state, dialler_key, &ephemeral, &self->listen.identity, payload,
                                          sizeof payload, link->welcome + HANDSHAKE_BODY_AT, &link->session);
    cipher_wipe(&ephemeral, sizeof ephemeral);
    if (!agreed) {
        endpoint_remove_link(self, link);
        return false;
    }
    outbox_copy(&self->outbox, &link->address, link->welcome, sizeof link->welcome);
    pace_advance(&link->pace, self->time, 0);
    pace_spend(&link->pace, 0, COOKIE_REPLY_BYTES + WELCOME_BYTES + 2 * LINK_IP_UDP_HEADER_BYTES);
    return true;
}

static bool answer_proven_hello(endpoint *self, const rtk_datagram *hello) {
    double *machine = machine_bucket(self, &hello->address);
    if (*machine - self->time > MACHINE_BURST / MACHINE_RATE ||
        self->listen.all_bucket - self->time > ALL_BURST / ALL_RATE)
        return false;
    const link_search found = search_links(self, hello);
    /* A scout is never admitted, so it needs no place. */
    const bool is_full = self->admitted_count >= self->def.max_links && !found.replaces_admitted &&
                         !(payload_of(hello) & HELLO_IS_SCOUT);
    charge(self, machine, found.same_hello || is_full ? CHEAP_ANSWER : 1);
    if (found.same_hello) {
        if (found.same_hello->phase != LINK_WELCOMED) return true;
        outbox_copy(&self->outbox, &hello->address, found.same_hello->welcome, WELCOME_BYTES);
        pace_advance(&found.same_hello->pace, self->time, 0);
        pace_spend(&found.same_hello->pace, 0, WELCOME_BYTES + LINK_IP_UDP_HEADER_BYTES);
        return true;
    }
    if (is_full) {
        refuse(self, hello, REFUSED_FULL);
        return true;
    }
    if (self->link_count == self->link_capacity && found.oldest_welcomed)
        endpoint_remove_link(self, found.oldest_welcomed);
    return welcome(self, hello);
}

/* The cookie covers the game tag, so a hello that was damaged on its way isn't refused as another game's. */
bool listen_receive_hello(endpoint *self, const rtk_datagram *datagram) {
    if (datagram->data[0] != WIRE_HELLO || datagram->size < HELLO_BYTES) return false;
    byte_reader reader = reader_on(datagram->data + HANDSHAKE_BODY_AT, 2);
    if (read_u16(&reader) != WIRE_VERSION)
        refuse(self, datagram, REFUSED_VERSION);
    else if (!has_good_cookie(self, datagram))
        send_cookie(self, datagram);
    else if (memcmp(datagram->data + HELLO_GAME_AT, self->game_tag, GAME_TAG_BYTES) != 0)
        refuse(self, datagram, REFUSED_GAME);
    else
        return answer_proven_hello(self, datagram);
    return true;
}

/* A socket holds one connection, so an older link at the same address belongs to a client that has started over. */
void listen_confirm(peer_link *link) {
    endpoint *self = link->owner;
    for (uint32_t i = 0; i < self->link_count && !link->is_scout; i++) {
        peer_link *older = self->links[i];
        if (older->phase != LINK_OPEN || !same_address(&older->address, &link->address)) continue;
        link_abandon(older, "replaced by a new connection from the same address");
        if (older->owes_closed && self->def.handlers.closed)
            self->def.handlers.closed(self->def.handlers.user, older, older->reason);
        older->owes_closed = false;
    }
    link->phase = LINK_OPEN;
    link->owes_closed = !link->is_scout;
    link->born_awake = link->acked_awake = self->awake;
    if (!link->is_scout && self->def.handlers.opened) self->def.handlers.opened(self->def.handlers.user, link);
}
