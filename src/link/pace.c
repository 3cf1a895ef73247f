/* Decides how much a link may send. */
#include "link/pace.h"

/* Just under what the window lets through, so that the window seldom binds and sending stays even. */
#define SHARE_OF_CAP 0.96
#define STARVED_SECONDS 0.25
/* A sender that is offered room and doesn't use it isn't starved, and isn't offered it again for this long. */
#define OFFER_SECONDS 4.0
#define LEAST_BURST_SECONDS 0.04
/* On a link so narrow that a packet takes longer than this, messages are sent in smaller ones. */
#define LONGEST_BURST_SECONDS 0.15
#define SHORT_SECONDS 1.0

/* Comfortably more than a full packet, after the headers that a budget sets aside. */
enum { FULL_PACKET_TOKENS = 1700 };

void pace_init(pace *self, uint32_t max_kbps, double now) {
    *self = (pace){.cap_bytes = least_u32(max_kbps, PACE_UNLIMITED / 125) * 125,
                   .time = now,
                   .asked_time = now - 1,
                   .short_time = now - SHORT_SECONDS,
                   .payload_time = now,
                   .payload_tokens = FULL_PACKET_TOKENS,
                   .message_tokens = FULL_PACKET_TOKENS,
                   .bin = (uint64_t)(now * PACE_BINS_A_SECOND)};
}

static void slide_window(pace *self, double now) {
    const uint64_t bin = (uint64_t)(now * PACE_BINS_A_SECOND);
    for (; self->bin < bin && self->window_bytes > 0; self->bin++) {
        uint32_t *expired = &self->bins[(self->bin + 1) % PACE_BINS];
        self->window_bytes -= *expired;
        *expired = 0;
    }
    self->bin = bin;
}

/* The payload bucket holds what builds up between two snapshots, at whatever rate they are sent. */
static void refill(pace *self, double seconds) {
    const double gap = most(least(self->asked_gaps[0], self->asked_gaps[1]), LEAST_BURST_SECONDS);
    const double payload_depth = FULL_PACKET_TOKENS + self->rate_bytes * gap;
    const double message_depth = self->rate_bytes * LEAST_BURST_SECONDS;
    const double half = self->rate_bytes * seconds / 2;
    const double payload = self->payload_tokens + half;
    const double message = self->message_tokens + half;
    self->payload_tokens = least(payload + most(message - message_depth, 0), payload_depth);
    self->message_tokens = least(message + most(payload - payload_depth, 0), message_depth);
}

double pace_rate_bytes(const pace *self, double path_rate_bytes) {
    const double capped = self->cap_bytes * SHARE_OF_CAP;
    return capped > 0 && (path_rate_bytes <= 0 || capped < path_rate_bytes) ? capped : path_rate_bytes;
}

double pace_message_burst_bytes(double rate_bytes) {
    return least(rate_bytes * LEAST_BURST_SECONDS + RTK_MAX_DATAGRAM, rate_bytes * LONGEST_BURST_SECONDS);
}

bool pace_payloads_are_short(const pace *self, double now) { return now - self->short_time < SHORT_SECONDS; }

void pace_advance(pace *self, double now, double path_rate_bytes) {
    self->rate_bytes = pace_rate_bytes(self, path_rate_bytes);
    if (now <= self->time) return;
    if (self->cap_bytes > 0) slide_window(self, now);
    if (self->rate_bytes > 0) refill(self, now - self->time);
    self->time = now;
}

uint32_t pace_cap_room(const pace *self) {
    if (self->cap_bytes == 0) return PACE_UNLIMITED;
    return self->cap_bytes - least_u32(self->window_bytes, self->cap_bytes);
}

/* Keeps room in the window for the other bucket's next packet, which small ones would else crowd out forever. */
static uint32_t room_after_reserve(const pace *self, bool reserves) {
    const uint32_t room = pace_cap_room(self);
    return reserves ? room - least_u32(room, least_u32(FULL_PACKET_TOKENS, self->cap_bytes / 8 * 5)) : room;
}

uint32_t pace_payload_room(pace *self, bool messages_wait) {
    if (self->time > self->asked_time) {
        self->asked_gaps[1] = self->asked_gaps[0];
        self->asked_gaps[0] = least(self->time - self->asked_time, 1);
        self->asked_time = self->time;
    }
    if (self->rate_bytes <= 0) return PACE_UNLIMITED;
    const uint32_t room = room_after_reserve(self, messages_wait && self->message_tokens > 0 &&
                                                       self->time - self->message_time > STARVED_SECONDS);
    const uint32_t offer = (uint32_t)least(most(self->payload_tokens, 0), room);
    if (offer >= FULL_PACKET_TOKENS) self->offered_time = self->time;
    return offer;
}

/* Messages may overdraw their bucket by a packet, so that they go out in full ones. */
uint32_t pace_message_room(const pace *self) {
    if (self->rate_bytes <= 0) return PACE_UNLIMITED;
    if (self->message_tokens <= 0) return 0;
    return room_after_reserve(
        self, self->time - self->asked_time < STARVED_SECONDS && self->time - self->payload_time > STARVED_SECONDS &&
                  (self->payload_time >= self->offered_time || self->time - self->offered_time > OFFER_SECONDS));
}

void pace_spend(pace *self, uint32_t payload_bytes, uint32_t message_bytes) {
    if (payload_bytes > 0) self->payload_time = self->time;
    if (self->rate_bytes <= 0) return;
    /* Debt is bounded, since acks and a client's inputs are sent whatever the buckets hold. */
    self->payload_tokens = most(self->payload_tokens - payload_bytes, -FULL_PACKET_TOKENS);
    if (payload_bytes > 0 && self->payload_tokens < FULL_PACKET_TOKENS / 2.0) self->short_time = self->time;
    self->message_tokens = most(self->message_tokens - message_bytes, -FULL_PACKET_TOKENS);
    if (self->cap_bytes == 0) return;
    self->bins[self->bin % PACE_BINS] += payload_bytes + message_bytes;
    self->window_bytes += payload_bytes + message_bytes;
}
