/* An endpoint: owns the links and the clock, and routes each datagram. */
#include <math.h>

#include "base/error.h"
#include "link/state.h"
#include "link/transport.h"

#define WATCH_SECONDS 0.05
/* Bounds a clock that leaps, so that times keep their precision. */
#define MAX_STEP_SECONDS 3600.0

enum {
    SPARE_LINKS = 256,
    MAX_LINKS = (WIRE_CONNECTION_IDS - SPARE_LINKS) / 2,
    LEAST_KBPS = 16,
    MAX_MESSAGE_BYTES = 1 << 28,
    RECEIVE_BATCH = 64,
    /* A flood can't hold up the frame for longer than this many datagrams take. */
    RECEIVE_LIMIT = 8192,
    RECEIVE_LIMIT_A_LINK = 32,
    LISTENER_ARENA_BYTES = 192 * 1024,
    DIALLER_ARENA_BYTES = 32 * 1024,
    LAST_FAREWELLS = 5
};

static rtk_result check_def(const endpoint_def *def, rtk_error *error) {
    if (!transport_is_usable(def->transport))
        return error_set(error, RTK_INVALID, "the transport is missing, or lacks its size, send or receive");
    if (def->listens && def->max_links > MAX_LINKS)
        return error_set(error, RTK_INVALID, "%u clients are too many; use at most %d", def->max_links, MAX_LINKS);
    if (def->max_kbps > 0 && def->max_kbps < LEAST_KBPS)
        return error_set(error, RTK_INVALID, "max_kbps is %u; use at least %d, or 0 for no cap", def->max_kbps,
                         LEAST_KBPS);
    if (def->max_message_bytes > MAX_MESSAGE_BYTES)
        return error_set(error, RTK_INVALID, "max_message_bytes is %u; use at most %d", def->max_message_bytes,
                         MAX_MESSAGE_BYTES);
    if (def->tape && !def->tape->write == !def->tape->read)
        return error_set(error, RTK_INVALID, "a tape either records or plays; set one of write and read");
    if (!(def->timeout_seconds > 0))
        return error_set(error, RTK_INVALID, "timeout_seconds is %g; use a positive time", def->timeout_seconds);
    return cipher_start() ? RTK_OK : error_set(error, RTK_UNSUPPORTED, "libsodium could not start");
}

static void set_prologue(endpoint *self, const char *game_id) {
    uint8_t prologue[8 + CIPHER_HASH_BYTES] = {'r', 'e', 't', 'i', 'c', 'k', WIRE_VERSION & 0xff, WIRE_VERSION >> 8};
    cipher_hash_extend(prologue + 8, (const uint8_t *)game_id, strlen(game_id));
    memcpy(self->game_tag, prologue + 8, GAME_TAG_BYTES);
    self->noise = noise_begin(prologue, sizeof prologue);
}

void endpoint_pin(endpoint *self, const uint8_t *key) {
    self->has_pin = key != NULL;
    if (key) memcpy(self->pinned_key, key, LINK_KEY_BYTES);
}

static void set_keys(endpoint *self, const endpoint_def *def) {
    endpoint_pin(self, def->pinned_key);
    if (!def->listens) return;
    noise_keypair *identity = &self->listen.identity;
    if (def->secret_key)
        memcpy(identity->secret_key, def->secret_key, LINK_KEY_BYTES);
    else
        endpoint_random(self, identity->secret_key, LINK_KEY_BYTES);
    cipher_public_key(identity->public_key, identity->secret_key);
    endpoint_random(self, self->listen.cookie_key, sizeof self->listen.cookie_key);
}

static void free_endpoint(endpoint *self) {
    const rtk_allocator allocator = self->allocator;
    memory_free(&allocator, (void *)self->links);
    writer_free(&self->tape.written);
    memory_free(&allocator, self->outbox.arena);
    cipher_wipe(self, sizeof *self);
    memory_free(&allocator, self);
}

rtk_result endpoint_create(const endpoint_def *def, endpoint **created, rtk_error *error) {
    *created = NULL;
    const rtk_result checked = check_def(def, error);
    if (checked != RTK_OK) return checked;
    const rtk_allocator allocator = memory_allocator(def->allocator);
    endpoint *self = memory_new(&allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "the endpoint");
    self->allocator = allocator;
    if (def->logger) self->logger = *def->logger;
    self->def = *def;
    self->def.allocator = &self->allocator;
    self->def.logger = &self->logger;
    self->def.game_id = NULL;
    self->def.secret_key = self->def.pinned_key = NULL;
    self->def.first_counter &= ((uint64_t)1 << WIRE_FIRST_COUNTER_BITS) - 1;

    /* A dialler's second link is a scout, or one that is still closing. */
    self->link_capacity = def->listens ? 2 * def->max_links + SPARE_LINKS : 2;
    self->links = memory_new(&allocator, 2 * (size_t)self->link_capacity, sizeof(peer_link *));
    self->outbox.transport = def->transport;
    self->outbox.capacity = def->listens ? LISTENER_ARENA_BYTES : DIALLER_ARENA_BYTES;
    self->outbox.arena = memory_new(&allocator, self->outbox.capacity, 1);
    if (!self->links || !self->outbox.arena) {
        free_endpoint(self);
        return error_no_memory(error, "the endpoint");
    }
    self->by_id = self->links + self->link_capacity;
    set_prologue(self, def->game_id ? def->game_id : "");
    set_keys(self, def);
    if (def->tape) tape_start(self, def->tape);
    *created = self;
    return RTK_OK;
}

void endpoint_destroy(endpoint *self, const char *reason) {
    if (!self) return;
    for (uint32_t i = 0; i < self->link_count; i++) {
        peer_link *link = self->links[i];
        if (link->phase == LINK_OPEN) packet_flush(link);
        link_close(link, reason);
        /* There is no later chance, so these go at once, and past the cap if need be. */
        pace_init(&link->pace, 0, self->time);
        for (unsigned copy = 0; copy < LAST_FAREWELLS && link->phase == LINK_CLOSING; copy++)
            packet_send_frame(link, &link->address, FRAME_CLOSE, link->reason, (uint32_t)strlen(link->reason));
    }
    if (!tape_plays(&self->tape)) outbox_send(&self->outbox);
    for (uint32_t i = 0; i < self->link_count; i++) link_destroy(self->links[i]);
    free_endpoint(self);
}

/* A long step is this process's own stall, and mustn't count toward the other side's silence. */
static void advance_clock(endpoint *self, double now) {
    if (!isfinite(now)) return;
    const double step = self->has_time ? least(most(now - self->outbox.caller_time, 0), MAX_STEP_SECONDS) : 0;
    self->has_time = true;
    self->outbox.caller_time = now;
    self->time += step;
    self->awake += least(step, least(1, self->def.timeout_seconds / 4));
}

static bool route(endpoint *self, const rtk_datagram *datagram) {
    if (datagram->size < PACKET_OVERHEAD || datagram->size > RTK_MAX_DATAGRAM) return false;
    if (datagram->data[0] >= WIRE_HELLO)
        return self->def.listens ? listen_receive_hello(self, datagram) : dial_receive(self, datagram);
    const uint32_t id = (uint32_t)datagram->data[0] << 8 | datagram->data[1];
    if (self->def.listens)
        return id < self->link_capacity && self->by_id[id] && packet_receive(self->by_id[id], datagram);
    for (uint32_t i = 0; i < self->link_count; i++)
        if (self->links[i]->id == id && packet_receive(self->links[i], datagram)) return true;
    return false;
}

/* A stage of 0 is for the link itself, and the later ones are its user's too. */
static void fetch_for(const endpoint *self, const rtk_datagram *datagram, unsigned stage) {
    if (datagram->size < PACKET_OVERHEAD) return;
    const uint32_t id = (uint32_t)datagram->data[0] << 8 | datagram->data[1];
    const peer_link *link = id < self->link_capacity ? self->by_id[id] : NULL;
    if (!link) return;
    if (stage == 0) link_fetch_ahead(link);
    if (stage == 1) link_fetch_for_acks(link);
    if (stage > 0 && link->phase == LINK_OPEN && link->user) self->def.fetch_user(link->user, stage - 1);
}

/* Each datagram goes through the stages of fetching while earlier ones are read. */
static void route_batch(endpoint *self, const rtk_datagram *batch, uint32_t count) {
    const uint32_t stages = self->def.fetch_user ? 1 + LINK_FETCH_STAGES : 0;
    for (uint32_t front = 0; front < count + stages; front++) {
        for (uint32_t stage = 0; stage < stages; stage++)
            if (front - stage < count) fetch_for(self, &batch[front - stage], stage);
        if (front >= stages) self->dropped += !route(self, &batch[front - stages]);
    }
}

/* A handler may close more links, or dial, so the search starts over until it finds nothing. */
static void report_closures(endpoint *self) {
    while (self->has_closures) {
        self->has_closures = false;
        for (uint32_t i = 0; i < self->link_count;) {
            peer_link *link = self->links[i];
            if (link->phase >= LINK_CLOSING && link->owes_closed) {
                if (self->def.handlers.closed) self->def.handlers.closed(self->def.handlers.user, link, link->reason);
                link->owes_closed = false;
            }
            if (link->phase == LINK_CLOSED)
                endpoint_remove_link(self, link);
            else
                i++;
        }
    }
}

void endpoint_receive(endpoint *self, double now) {
    if (tape_plays(&self->tape)) {
        tape_play_frame(self);
        return;
    }
    advance_clock(self, now);
    report_closures(self);
    const rtk_transport *transport = self->def.transport;
    const uint32_t limit = RECEIVE_LIMIT + RECEIVE_LIMIT_A_LINK * self->admitted_count;
    rtk_datagram batch[RECEIVE_BATCH];
    for (uint32_t total = 0; total < limit;) {
        const uint32_t count = transport->receive(transport->self, self->outbox.caller_time, batch, RECEIVE_BATCH);
        if (count == 0) break;
        route_batch(self, batch, count);
        total += count;
    }
    if (self->awake >= self->watch_awake) {
        self->watch_awake = self->awake + WATCH_SECONDS;
        for (uint32_t i = 0; i < self->link_count; i++) link_check_time_outs(self->links[i]);
        if (!self->def.listens && rejoin_wants_scout(self)) dial_scout(self);
    }
    report_closures(self);
    for (uint32_t i = 0; i < self->link_count; i++) link_update_outlook(self->links[i]);
    tape_end_frame(self);
}

void endpoint_flush(endpoint *self, double now) {
    if (tape_plays(&self->tape)) return;
    advance_clock(self, now);
    for (uint32_t i = 0; i < self->link_count; i++) {
        if (self->links[i]->phase == LINK_DIALLING)
            dial_flush(self->links[i]);
        else
            packet_flush(self->links[i]);
    }
    outbox_send(&self->outbox);
    self->outbox.last_link = NULL;
}

uint64_t endpoint_dropped(const endpoint *self) { return self->dropped; }
uint64_t endpoint_refused_bytes(const endpoint *self) { return self->tape.refused_bytes; }
