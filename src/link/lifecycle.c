/* A link's life: its making, admission, time-outs and end, and the queueing of its messages. */
#include <stdio.h>

#include "base/error.h"
#include "link/state.h"
#include "link/transport.h"

#define AWAY_SECONDS 2.0

enum { FIRST_UNRELIABLE_BYTES = 512, UNRELIABLE_SLACK_BYTES = 256 * 1024 };

void link_destroy(peer_link *self) {
    const rtk_allocator *allocator = &self->owner->allocator;
    const link_tap *tap = self->owner->def.tap;
    if (tap) tap->ended(tap->user, self->session.send_key);
    if (tap) tap->ended(tap->user, self->session.receive_key);
    array_free(allocator, &self->parcel.bytes);
    array_free(allocator, &self->parcel.datagrams);
    departures_free(&self->sent, allocator);
    stream_sender_free(&self->reliable_out, allocator);
    stream_receiver_free(&self->reliable_in, allocator);
    memory_free(allocator, self->unreliable_out.queue.data);
    unreliable_receiver_clear(&self->unreliable_in, allocator);
    cipher_wipe(&self->session, sizeof self->session);
    cipher_wipe(self->ticket, sizeof self->ticket);
    memory_free(allocator, self);
}

static peer_link *link_create(endpoint *owner, link_phase phase) {
    const rtk_allocator *allocator = &owner->allocator;
    peer_link *self = memory_new(allocator, 1, sizeof *self);
    if (!self) return NULL;
    const uint64_t first_counter = owner->def.first_counter;
    self->owner = owner;
    self->phase = phase;
    self->ack_due_time = NEVER;
    self->born_awake = self->heard_awake = self->acked_awake = owner->awake;
    self->unreliable_out.message_id = (uint32_t)first_counter;
    pace_init(&self->pace, owner->def.max_kbps, owner->time);
    congestion_init(&self->path, owner->time);
    if (departures_init(&self->sent, allocator, first_counter) &&
        stream_sender_init(&self->reliable_out, allocator, first_counter, self->pace.cap_bytes) &&
        stream_receiver_init(&self->reliable_in, allocator) &&
        spool_reserve(&self->unreliable_out.queue, allocator, FIRST_UNRELIABLE_BYTES))
        return self;
    link_destroy(self);
    return NULL;
}

/* Ids go round, so that a closed link's last packets seldom reach its successor. */
peer_link *endpoint_add_link(endpoint *self, link_phase phase) {
    peer_link *link = self->link_count < self->link_capacity ? link_create(self, phase) : NULL;
    if (!link) return NULL;
    self->links[self->link_count++] = link;
    if (!self->def.listens) return link;
    while (self->by_id[self->next_id]) self->next_id = (self->next_id + 1) % self->link_capacity;
    link->id = (uint16_t)self->next_id;
    self->by_id[link->id] = link;
    self->next_id = (self->next_id + 1) % self->link_capacity;
    return link;
}

void endpoint_remove_link(endpoint *self, peer_link *link) {
    uint32_t index = 0;
    while (self->links[index] != link) index++;
    self->links[index] = self->links[--self->link_count];
    if (self->def.listens) self->by_id[link->id] = NULL;
    link_destroy(link);
}

void link_start_receiving(peer_link *self, uint64_t first_counter) {
    arrivals_init(&self->received, first_counter);
    stream_receiver_start(&self->reliable_in, first_counter);
}

bool link_admit(peer_link *self) {
    endpoint *owner = self->owner;
    if (tape_plays(&owner->tape)) return true;
    if (self->phase != LINK_OPEN || self->admitted) return self->phase == LINK_OPEN;
    if (owner->def.listens && owner->admitted_count >= owner->def.max_links) {
        link_close(self, "the server is full");
        return false;
    }
    self->admitted = true;
    owner->admitted_count++;
    return true;
}

void endpoint_note_end(endpoint *self, const peer_link *link) {
    self->admitted_count -= link->admitted;
    self->has_closures = true;
    if (!self->def.listens || !link_has_ticket(link)) return;
    ended_link *entry = &self->listen.ended[self->listen.ended_count++ % ENDED_LINKS_KEPT];
    memcpy(entry->ticket, link->ticket, LINK_TICKET_BYTES);
    memcpy(entry->reason, link->reason, REASON_BYTES);
}

static bool is_closed(const peer_link *self) {
    return tape_plays(&self->owner->tape) ? self->stand_in.is_closed : self->phase >= LINK_CLOSING;
}

/* The first reason stands. */
static void end_link(peer_link *self, link_phase phase, const char *reason) {
    endpoint *owner = self->owner;
    if (!is_closed(self)) (void)snprintf(self->reason, sizeof self->reason, "%s", reason ? reason : "");
    self->stand_in.is_closed = true;
    if (self->phase < LINK_CLOSING) {
        self->keep_alive_time = 0;
        if (owner->is_shared)
            self->parcel.has_ended = true;
        else
            endpoint_note_end(owner, self);
    }
    if (phase > self->phase) self->phase = phase;
    if (!owner->is_shared) owner->has_closures = true;
}

void link_abandon(peer_link *self, const char *reason) { end_link(self, LINK_CLOSED, reason); }

void link_close(peer_link *self, const char *reason) {
    end_link(self, self->phase == LINK_DIALLING ? LINK_CLOSED : LINK_CLOSING, reason);
}

uint8_t link_presence(const peer_link *self) {
    if (!link_has_ticket(self)) return 0;
    const endpoint *owner = self->owner;
    const double limit = owner->def.timeout_seconds;
    /* Keep-alives come four times a second, so a shorter silence says nothing, however short the time-out. */
    const bool is_away = owner->awake - self->heard_awake > least(AWAY_SECONDS, most(limit, 0.5));
    const bool is_parked = owner->awake - self->acked_awake > limit + 1;
    return (uint8_t)((is_away ? LINK_AWAY : 0) | (is_parked ? LINK_PARKED : 0));
}

bool link_is_mute(const peer_link *self) {
    const endpoint *owner = self->owner;
    return owner->def.listens && link_has_ticket(self) &&
           owner->awake - self->heard_awake > owner->def.timeout_seconds + 1;
}

void link_check_time_outs(peer_link *self) {
    const endpoint *owner = self->owner;
    const double limit = link_has_ticket(self) ? self->patience_seconds : owner->def.timeout_seconds;
    const double age = owner->awake - self->born_awake;
    char reason[REASON_BYTES];
    if (self->phase == LINK_DIALLING && age > limit) {
        (void)snprintf(reason, sizeof reason, "the server at %s is unreachable: %s in %g s", owner->dial.name,
                       owner->dial.answered ? "it answered, but the handshake didn't finish" : "no answer", limit);
        link_abandon(self, reason);
    }
    if (self->phase == LINK_WELCOMED && age > PROBATION_SECONDS) link_abandon(self, "");
    if (self->phase != LINK_OPEN) return;

    if (owner->awake - self->heard_awake > limit)
        (void)snprintf(reason, sizeof reason, "timed out: nothing received for %g s", limit);
    else if (owner->awake - self->acked_awake > limit + 1)
        (void)snprintf(reason, sizeof reason, "timed out: nothing acknowledged for %g s", limit);
    else if (!self->admitted && age > PROBATION_SECONDS)
        (void)snprintf(reason, sizeof reason, "not admitted within %g s", PROBATION_SECONDS);
    else
        return;
    link_close(self, reason);
}

void link_set_user(peer_link *self, void *user) { self->user = user; }
void *link_user(const peer_link *self) { return self->user; }
const link_stats *link_statistics(const peer_link *self) { return &self->stats; }

const rtk_address *link_address(const peer_link *self) { return &self->address; }

void link_describe(const peer_link *self, char *text, size_t capacity) {
    const rtk_transport *transport = self->owner->def.transport;
    if (transport_whole(transport).describe)
        transport->describe(transport->self, &self->address, text, capacity);
    else
        (void)snprintf(text, capacity, "an unnamed address");
}

static rtk_result send_reliable(peer_link *self, const void *data, uint32_t size, rtk_error *error) {
    const endpoint_def *def = &self->owner->def;
    const bool plays = tape_plays(&self->owner->tape);
    if ((uint64_t)(plays ? self->stats.backlog_bytes : self->reliable_out.bytes.size) + size > def->max_backlog_bytes) {
        char reason[REASON_BYTES];
        (void)snprintf(reason, sizeof reason,
                       "the backlog of unacknowledged reliable data passed its limit of %u bytes",
                       def->max_backlog_bytes);
        link_close(self, reason);
        return error_set(error, RTK_LIMIT, "%s, so the link is closed", reason);
    }
    if (plays) {
        stand_in_queue_reliable(&self->stand_in, &self->stats, size);
        return RTK_OK;
    }
    const uint32_t before = self->reliable_out.bytes.size;
    if (!stream_sender_queue(&self->reliable_out, def->allocator, data, size))
        return error_no_memory(error, "a reliable message");
    self->message_bytes += self->reliable_out.bytes.size - self->stats.backlog_bytes;
    self->stats.backlog_bytes = self->reliable_out.bytes.size;
    self->stats.reliable_queued++;
    if (self->owner->is_shared)
        self->parcel.queued_bytes += self->reliable_out.bytes.size - before;
    else if (def->tap)
        def->tap->queued(def->tap->user, self->session.send_key, data, size);
    return RTK_OK;
}

static rtk_result send_unreliable(peer_link *self, const void *data, uint32_t size, rtk_error *error) {
    const endpoint *owner = self->owner;
    const uint32_t limit = owner->def.max_message_bytes + UNRELIABLE_SLACK_BYTES;
    const bool plays = tape_plays(&owner->tape);
    const uint32_t before = plays ? self->stand_in.left.unreliable_bytes : self->unreliable_out.queue.size;
    if (before + size > limit)
        return error_set(error, RTK_LIMIT, "over %u bytes of unreliable messages are waiting; send fewer", limit);
    if (plays) {
        stand_in_queue_unreliable(&self->stand_in, size);
        return RTK_OK;
    }
    if (!unreliable_queue(&self->unreliable_out, &owner->allocator, data, size, owner->time))
        return error_no_memory(error, "an unreliable message");
    self->message_bytes += self->unreliable_out.queue.size - before;
    return RTK_OK;
}

rtk_result link_send(peer_link *self, link_channel channel, const void *data, size_t size, rtk_error *error) {
    const uint32_t limit = self->owner->def.max_message_bytes;
    if (is_closed(self)) return error_set(error, RTK_NOT_CONNECTED, "the link is closed: %s", self->reason);
    if (size > limit)
        return error_set(error, RTK_LIMIT, "a message of %zu bytes is over the limit of %u; split it", size, limit);
    self->busy_awake = self->owner->awake;
    return channel == LINK_RELIABLE ? send_reliable(self, data, (uint32_t)size, error)
                                    : send_unreliable(self, data, (uint32_t)size, error);
}
