/* Decides how much a link may send. A sliding window makes the cap absolute; two token buckets, one for payloads
 * and one for messages, spread the sending out and share the rate. What one bucket can't hold goes to the other. */
#ifndef LINK_PACE_H
#define LINK_PACE_H

#include "link/wire.h"

/* The window is two bins longer than a second, so it covers any second however that falls. */
enum { PACE_BINS_A_SECOND = 64, PACE_BINS = PACE_BINS_A_SECOND + 2, PACE_UNLIMITED = 1 << 30 };

typedef struct pace {
    uint32_t cap_bytes; /* A second; 0 for none. */
    uint32_t window_bytes;
    double rate_bytes; /* A second; 0 for none. */
    double time, payload_tokens, message_tokens;
    double asked_time, asked_gaps[2];
    double payload_time, message_time; /* When each was last sent. */
    double offered_time;               /* When a budget last had room for a full packet. */
    double short_time;                 /* When payloads last used up their budget. */
    uint64_t bin;
    uint32_t bins[PACE_BINS];
} pace;

void pace_init(pace *self, uint32_t max_kbps, double now);
/* `path_rate_bytes` is what congestion allows, or 0. Call this before the others. */
void pace_advance(pace *self, double now, double path_rate_bytes);

/* All of these count whole datagrams, with their IP and UDP headers. */
uint32_t pace_cap_room(const pace *self);
uint32_t pace_payload_room(pace *self, bool messages_wait);
uint32_t pace_message_room(const pace *self);
static inline void pace_note_messages(pace *self) { self->message_time = self->time; }
/* What pace_advance would take as the rate; the most that messages can send at once at that rate; and whether
 * payloads could lately have used more than they got. */
double pace_rate_bytes(const pace *self, double path_rate_bytes);
double pace_message_burst_bytes(double rate_bytes);
bool pace_payloads_are_short(const pace *self, double now);
void pace_spend(pace *self, uint32_t payload_bytes, uint32_t message_bytes);

#endif
