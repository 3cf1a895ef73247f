/* Which packets have arrived: the replay window, the acks that report it, and the loss that it shows. */
#ifndef LINK_ARRIVALS_H
#define LINK_ARRIVALS_H

#include "link/wire.h"

enum { ARRIVALS_WINDOW = 1024, ARRIVALS_REPEATS = 8 };

typedef struct arrivals {
    uint64_t first, next; /* `next` is one past the highest counter so far. */
    uint64_t latest;      /* The last to arrive, which the ack's delay refers to. */
    double latest_time, ack_time;
    /* The lowest counter with news, for each of the last few acks; [0] is for the coming one. */
    uint64_t news[ARRIVALS_REPEATS];
    bool has_news;
    uint64_t seen[ARRIVALS_WINDOW / 64], accepted[ARRIVALS_WINDOW / 64];

    /* A gap counts as loss only after a whole period in which its packet could still turn up. */
    uint64_t period_start[2];
    uint32_t period_missed[2];
    double weighted_expected, weighted_missed;
} arrivals;

void arrivals_init(arrivals *self, uint64_t first_counter);
/* False for a counter that has been seen, or is too old to tell. */
bool arrivals_is_new(const arrivals *self, uint64_t counter);
void arrivals_note(arrivals *self, uint64_t counter, double time, link_stats *stats);
/* Lets a noted packet be acknowledged. */
void arrivals_accept(arrivals *self, uint64_t counter);

bool arrivals_wants_ack(const arrivals *self, double now);
/* Writes an ack of at most `room` bytes, and returns its size: 0 when there is too little room. */
uint32_t arrivals_write_ack(arrivals *self, double now, uint8_t *ack, uint32_t room);

/* Ends a period, and updates `loss_in`. */
void arrivals_settle(arrivals *self, link_stats *stats);
uint64_t arrivals_settled_missed(const arrivals *self, const link_stats *stats);

#endif
