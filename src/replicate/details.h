/* On the wire a record is a pose, which changes often, and details, which seldom do. */
#ifndef REPLICATE_DETAILS_H
#define REPLICATE_DETAILS_H

#include "codec/duplex.h"
#include "codec/words.h"
#include "replicate/wire.h"

/* The words of `details.head`. */
enum {
    HEAD_FLAGS,
    HEAD_GENERATION,
    HEAD_BUILTIN_MASK,
    HEAD_GAME_MASK_LOW,
    HEAD_MOTION, /* A forecast entity's velocities, or what a sleeper's exact pose adds to its coded one. */
    HEAD_CARRIER = HEAD_MOTION + 7,
    HEAD_GAME_MASK_HIGH, /* Sent only if the schema has more than 32 components. */
    HEAD_WORDS
};

/* The parts of the word HEAD_FLAGS. */
enum { FLAG_DETAIL_MASK = 3, FLAG_ASLEEP = 4, FLAG_REST_SHIFT = 3 };

typedef struct details {
    uint32_t word_count;
    int32_t head[HEAD_WORDS];
    int32_t words[];
} details;

typedef union details_buffer {
    details details;
    uint8_t room[sizeof(details) + RECORD_MAX_WORDS * sizeof(int32_t)];
} details_buffer;

/* One chunk's or set's. */
typedef struct details_model {
    const residual_tables *tables;
    const rtk_schema *schema;
    flag_model flags_changed, sleep_toggled, motion_changed, other_largest, head_changed, slot_changed[SLOT_COUNT];
    int32_t sleeper_sizes[6];
    word_model words;
    uint32_t slot_bits[SLOT_COUNT]; /* Spent so far. */
} details_model;

static inline size_t details_size(const details *self) { return sizeof *self + self->word_count * sizeof(int32_t); }
static inline bool details_equal(const details *a, const details *b) {
    return a->word_count == b->word_count && memcmp(a, b, details_size(a)) == 0;
}
static inline uint32_t details_generation(const details *self) { return (uint32_t)self->head[HEAD_GENERATION]; }

/* Everything but the motion. */
void details_from_record(details *self, const record *state, entity_ref ref);
void details_to_record(const details *self, record *state);
/* The same with the motion, as shared chunks carry it. */
void shared_from_record(coded_pose *pose, details *self, const pose_grid *grid, const record *state, entity_ref ref);
void shared_to_record(const coded_pose *pose, const details *self, const pose_grid *grid, record *state);
/* Whether the details stay as they are when a record with this detail and sleep has only moved. */
bool details_ignore_motion(const details *self, record_detail detail, bool asleep);

void details_model_init(details_model *self, const residual_tables *tables, const rtk_schema *schema);
/* All but the head's flags and motion, which are decoded as 0. `before` may be null. */
void details_put(range_encoder *coder, details_model *model, const details *self, const details *before);
/* `self` has the room of a details_buffer. */
void details_take(range_decoder *coder, details_model *model, details *self, const details *before);
/* The same with the flags and motion, as shared chunks carry them. */
void shared_put(range_encoder *coder, details_model *model, const details *self, const details *before);
void shared_take(range_decoder *coder, details_model *model, details *self, const details *before);
/* Adds the model's slots to `bytes`, and returns their sum. */
uint32_t details_tally(const details_model *model, uint64_t bytes[SLOT_COUNT]);

#endif
