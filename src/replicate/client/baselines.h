/* What a client has decoded of each ordinal, as baselines for later chunks. It is apart from the world, since a chunk
 * may come before its entity's spawn, or after its despawn. A sample holds until the next. */
#ifndef REPLICATE_CLIENT_BASELINES_H
#define REPLICATE_CLIENT_BASELINES_H

#include "replicate/details.h"

/* Its details follow it. */
typedef struct sample {
    struct sample *older, *newer;
    rtk_tick tick;
    coded_pose pose;
} sample;

typedef struct sample_list {
    sample *newest, *oldest;
    uint32_t count;
    bool trimmed; /* Then nothing is known of the ticks before `oldest`. */
} sample_list;

typedef struct samples {
    const rtk_allocator *allocator;
    pool blocks;
    ARRAY(sample_list) lists;     /* By ordinal; a multiple of 64. */
    ARRAY(rtk_tick) newest_ticks; /* Of each 64 ordinals, so that a search skips what rests. */
} samples;

static inline const details *sample_details(const sample *self) { return (const details *)(self + 1); }

void samples_free(samples *self);
/* The sample in force at `tick`; null when there is none, or it is no longer known. */
const sample *samples_at(const samples *self, uint32_t ordinal, rtk_tick tick);
/* A sample that belongs to no list yet. Null when memory runs out. */
sample *samples_make(samples *self, uint32_t ordinal, rtk_tick tick, const coded_pose *pose, const details *rest);
/* Lists it, and returns true; or returns false for one whose tick is there already, or lies in the trimmed part. */
bool samples_insert(samples *self, uint32_t ordinal, sample *added);
/* Lists it in place of one of the same tick that says something else. False when there is none. */
bool samples_replace(samples *self, uint32_t ordinal, sample *coming);
void samples_discard(samples *self, sample *unlisted);
/* Keeps the sample in force at `tick`, and a bounded number of later ones. */
void samples_trim(samples *self, uint32_t ordinal, rtk_tick tick);
/* Lists the ordinals of a range whose pose differs between two ticks. False when that can't be known, or there are
 * more than `*count`. */
bool samples_moved(const samples *self, uint32_t first, uint32_t end, rtk_tick from, rtk_tick to, uint32_t *ordinals,
                   uint32_t *count);

#endif
