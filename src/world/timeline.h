/* One entity's records through time. A record holds until the next, so an entity at rest costs nothing. */
#ifndef WORLD_TIMELINE_H
#define WORLD_TIMELINE_H

#include "world/pool.h"
#include "world/record.h"

/* One record of a timeline, which follows this in the same block. */
typedef struct version {
    struct version *older, *newer;
    rtk_tick tick;
    rtk_tick held_until; /* The last tick at which the older record is known to have still held. */
} version;

/* A list in tick order. It gains a version only when the state changes, and loses those that no rollback or
 * interpolation can reach. Searches start from the newest, since nearly all are for a recent tick. */
typedef struct timeline {
    version *oldest, *newest;
} timeline;

static inline const record *version_record(const version *self) { return (const record *)(self + 1); }

/* Stores a copy in tick order, in place of any of the same tick. False when memory runs out. */
bool timeline_put(timeline *self, pool *blocks, rtk_tick tick, rtk_tick held_until, const record *state);
/* Whether `state` can follow the newest version at `tick`, in the block of the oldest, which isn't in force from
 * `horizon` on. */
static inline bool timeline_can_roll(const timeline *self, rtk_tick horizon, rtk_tick tick, const record *state) {
    const version *oldest = self->oldest;
    return oldest && oldest->newer && oldest->newer->tick <= horizon && self->newest->tick < tick &&
           version_record(oldest)->word_count == state->word_count;
}
/* Does that. An entity that keeps moving thus goes round a ring of its own blocks, and needs nothing of the pool. */
void timeline_roll(timeline *self, rtk_tick tick, const record *state);
/* The version in force at `tick`; null before the first. */
static inline const version *timeline_version_at(const timeline *self, rtk_tick tick) {
    const version *found = self->newest;
    while (found && found->tick > tick) found = found->older;
    return found;
}
static inline const record *timeline_at(const timeline *self, rtk_tick tick) {
    const version *found = timeline_version_at(self, tick);
    return found ? version_record(found) : NULL;
}
void timeline_drop_after(timeline *self, pool *blocks, rtk_tick tick);
/* Keeps the version in force at `tick`. */
void timeline_drop_before(timeline *self, pool *blocks, rtk_tick tick);
void timeline_clear(timeline *self, pool *blocks);

/* The motion at a fractional tick, between the versions around it and never across a teleport or a change of parent.
 * Velocities that the records lack come from the two poses. Returns the record in force, or null before the first. */
const record *timeline_sample(const timeline *self, rtk_tick tick, float fraction, float dt, rtk_motion *motion);
/* The tick from which a version that has a newer one is blended toward it. */
rtk_tick version_span_start(const version *from);
/* The pair that timeline_sample blends, and how far along it is; `*to` is `*from` where nothing is blended. */
float timeline_span(const timeline *self, rtk_tick tick, float fraction, const version **from, const version **to);

#endif
