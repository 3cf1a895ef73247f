/* Predicted sets: exact records for one client, coded against the newest set that it has acknowledged whole. */
#ifndef REPLICATE_SET_CODING_H
#define REPLICATE_SET_CODING_H

#include "codec/exact.h"
#include "replicate/details.h"

enum { SET_HISTORY = 32, SET_MAX_MEMBERS = 4096, SET_MAX_BYTES = 4 << 20, SET_DELAY_STEPS = 1024 };

/* Its details follow it. */
typedef struct set_entry {
    uint32_t ordinal;
    uint32_t delay; /* In SET_DELAY_STEPS. */
    exact_motion motion;
} set_entry;

/* Entries end to end, by ascending ordinal. */
typedef struct set_image {
    const uint8_t *data;
    uint32_t size;
} set_image;

typedef struct set_slot {
    bool used;
    rtk_tick tick;
    uint32_t size;
} set_slot;

/* The latest sets, in one block that grows with the largest. All zero is an empty one. */
typedef struct set_history {
    set_slot slots[SET_HISTORY];
    uint8_t *data;
    uint32_t stride;
} set_history;

typedef struct set_coding {
    const rtk_world *world;
    const residual_tables *tables;
    set_image before; /* Empty when there is no baseline. */
    uint32_t age_ticks;
    replicate_bytes *bytes;
} set_coding;

static inline const details *entry_details(const set_entry *self) { return (const details *)(self + 1); }
/* The entry at `*offset`, which moves on to the next; null at the end. */
const set_entry *set_next(set_image image, uint32_t *offset);
void set_append(byte_writer *image, const record *state, entity_ref ref, uint32_t delay);
entity_ref set_entry_to_record(const set_entry *self, record *state);

void set_history_free(set_history *self, const rtk_allocator *allocator);
/* Keeps a copy in place of the oldest set. False when memory runs out, or all that it holds are newer. */
bool set_history_put(set_history *self, const rtk_allocator *allocator, rtk_tick tick, set_image image);
bool set_history_find(const set_history *self, rtk_tick tick, set_image *image);

/* The baseline's age isn't part of these. */
void set_put(range_encoder *coder, const set_coding *with, set_image image);
bool set_take(range_decoder *coder, const set_coding *with, byte_writer *image);

#endif
