/* Which snapshots one client has acknowledged, for every ordinal. Neighbours with the same answer share a span, so
 * a client that is keeping up has one or two spans, whatever the size of the world. */
#ifndef REPLICATE_SERVER_ACKS_H
#define REPLICATE_SERVER_ACKS_H

#include "replicate/server/capture_log.h"

/* Ordinals with the same acks, from `first` up to the next span's. */
typedef struct span {
    uint32_t first;
    snapshot_number newest;
    rtk_tick newest_tick;
    uint64_t acked;                    /* Bit i stands for snapshot `newest - i`. */
    snapshot_number sent, sent_before; /* The last two snapshots that covered it. */
} span;

typedef struct ack_table {
    const rtk_allocator *allocator;
    ARRAY(span) spans;
} ack_table;

typedef struct baselines {
    snapshot_number numbers[MAX_BASELINES]; /* The newest first; 0 for those that are lacking. */
    rtk_tick newest_tick;
} baselines;

/* The acknowledged snapshot before the newest; 0 when there is none among the 63 before. */
static inline snapshot_number span_previous(const span *self) {
    return self->acked >> 1 ? self->newest - 1 - (unsigned)__builtin_ctzll(self->acked >> 1) : 0;
}

/* Changes up to this snapshot need not be sent. One in the last two goes out even if it is acknowledged, so that a
 * record soon shows the entity to have stopped. */
static inline snapshot_number known_until(snapshot_number acked, snapshot_number current) {
    return acked < current - 2 ? acked : current - 2;
}

/* The client holds nothing yet, which is all that it need hold of snapshot `current`. */
bool acks_init(ack_table *self, const rtk_allocator *allocator, snapshot_number current, rtk_tick tick);
void acks_free(ack_table *self);
const span *acks_find(const ack_table *self, uint32_t ordinal);

/* Which snapshots the two older baselines are taken from, where there is a choice. */
typedef enum beat { BEAT_EVEN, BEAT_ODD, BEAT_NONE } beat;

/* The baselines for the ordinals from `first`. Lowers `*end` to where they stop being the same. Only the newest may be
 * older than `oldest`. */
baselines acks_baselines(const ack_table *self, uint32_t first, uint32_t *end, snapshot_number oldest, beat preferred);

/* When memory runs out these three may forget a range, which only costs bytes. */
void acks_ack(ack_table *self, uint32_t first, uint32_t end, snapshot_number number, rtk_tick tick);
/* Nothing in the range has changed since its newest baseline, so the client holds every snapshot up to `current`. */
void acks_rest(ack_table *self, uint32_t first, uint32_t end, snapshot_number current, rtk_tick tick);
void acks_sent(ack_table *self, uint32_t first, uint32_t end, snapshot_number current);

/* The earliest span_previous in the range. */
snapshot_number acks_previous(const ack_table *self, uint32_t first, uint32_t end);

#endif
