/* Finds the rate that the path can carry, from the delay that a queue adds. Loss alone is no signal: a radio loses
 * packets at any rate. Each decision waits a round: long enough to see packets that were sent after the last one. */
#ifndef LINK_CONGESTION_H
#define LINK_CONGESTION_H

#include "link/wire.h"

typedef struct congestion {
    double rate_bytes;                     /* A second; 0 while the path sets no limit. */
    double base_rtt_seconds[2], base_time; /* The least of this stretch of time, and of the one before. */
    double round_time, round_rtt_seconds, previous_rtt_seconds;
    uint64_t round_acked_bytes;
    uint32_t round_samples;
    double late_time; /* Since when every sample has shown a queue, while the path sets no limit. */
    uint64_t late_acked_bytes;
    uint32_t late_samples;
    uint32_t flat_rounds, clear_rounds;
    bool queued;
    double ceiling_bytes;     /* What the path delivered when it last queued. */
    double rate_before_bytes; /* To go back to, if the delay proves to be a longer route. */
} congestion;

void congestion_init(congestion *self, double now);
static inline void congestion_acked(congestion *self, uint32_t bytes) {
    self->round_acked_bytes += bytes;
    self->late_acked_bytes += bytes;
}
void congestion_sample(congestion *self, double now, double sent_time, double rtt_seconds, double jitter_seconds);

#endif
