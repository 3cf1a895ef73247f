/* A chunk: the entities of a range of ordinals that changed since a baseline. Those that it leaves out did not. */
#ifndef REPLICATE_CHUNK_CODING_H
#define REPLICATE_CHUNK_CODING_H

#include "replicate/details.h"

typedef struct chunk {
    uint32_t first, end;          /* The range. */
    uint32_t ages[MAX_BASELINES]; /* In ticks; 0 for a baseline that it lacks. */
    /* Both sides can list the entities that moved between the two newest baselines, unless one has just come or gone.
     * The entries are then given by how they differ from that list. */
    bool has_expected;
    uint32_t expected_count, expected[CHUNK_MAX_ENTRIES];

    uint32_t count, ordinals[CHUNK_MAX_ENTRIES];
    pose_job jobs[CHUNK_MAX_ENTRIES];
    const details *details[CHUNK_MAX_ENTRIES];
    /* At the newest baseline; null at depth 0. The same pointer as in `details` means that they didn't change. */
    const details *details_before[CHUNK_MAX_ENTRIES];
} chunk;

/* What the bytes of a chunk went on. */
typedef struct chunk_cost {
    uint32_t motion_bytes;
    bool has_details; /* Only then is the model filled in. */
    details_model model;
} chunk_cost;

/* How a decoder gets baselines, and what it does with entries. */
typedef struct chunk_reader {
    void *user;
    /* Fills `expected`, given the range and the ages. False when the baselines are gone. */
    bool (*find_expected)(void *user, chunk *self);
    /* Fills the baselines and `details_before` of one entry, given its ordinal and depth. */
    bool (*find_baselines)(void *user, chunk *self, uint32_t index);
    /* Returns a lasting copy of the details, or null to stop. */
    const details *(*store)(void *user, uint32_t index, const coded_pose *pose, const details *entry);
} chunk_reader;

void chunk_put(const chunk *self, const codec *shared, const rtk_schema *schema, range_encoder *coder,
               chunk_cost *cost);
/* The entries alone, without the range and their ordinals. */
void chunk_put_entries(const chunk *self, const codec *shared, const rtk_schema *schema, range_encoder *coder,
                       chunk_cost *cost);
bool chunk_take(chunk *self, const codec *shared, const rtk_schema *schema, range_decoder *coder,
                const chunk_reader *reader, chunk_cost *cost);
/* `self` has its count, ages, depths and baselines. */
bool chunk_take_entries(chunk *self, const codec *shared, const rtk_schema *schema, range_decoder *coder,
                        const chunk_reader *reader, chunk_cost *cost);
/* Shares `size` bytes among the kinds. */
void chunk_tally(const chunk_cost *cost, uint32_t size, replicate_bytes *bytes);

#endif
