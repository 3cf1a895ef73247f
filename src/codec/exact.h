/* Codes a body's exact state, velocities included, against one earlier state. */
#ifndef CODEC_EXACT_H
#define CODEC_EXACT_H

#include "codec/duplex.h"

enum { EXACT_STEPS = 4096, EXACT_ROTATION_STEPS = 32768 };

/* Positions, velocities and spins are in EXACT_STEPS a metre, m/s or rad/s. */
typedef struct exact_motion {
    int32_t position[3];
    int32_t rotation[3]; /* The parts other than `largest`, which is positive. */
    int32_t largest;     /* 0 to 3. */
    int32_t velocity[3], spin[3];
} exact_motion;

/* A motion is four triples. Those of a body with an earlier state are coded in another way than a new body's. */
typedef enum triple_kind {
    TRIPLE_VELOCITY,
    TRIPLE_SPIN,
    TRIPLE_POSITION,
    TRIPLE_ROTATION,
    TRIPLE_NEW_VELOCITY,
    TRIPLE_NEW_SPIN,
    TRIPLE_NEW_POSITION,
    TRIPLE_KINDS
} triple_kind;

typedef struct triple_model {
    flag_model from_zero, along, is_zero[2][2];
    int32_t biases[3];  /* For the first, second and third to be coded. */
    int32_t by_axis[3]; /* The size of recent errors. */
    bool was_zero[3];
} triple_model;

typedef struct exact_model {
    const residual_tables *tables;
    int64_t age; /* Of the earlier states, in 65,536ths of a second. */
    flag_model moved[2], still[4], other_largest, is_tilted, is_small[3][2];
    triple_model triples[TRIPLE_KINDS];
    int32_t last_position[3];
} exact_model;

static inline bool exact_is_still(const exact_motion *self) {
    return !(self->velocity[0] | self->velocity[1] | self->velocity[2] | self->spin[0] | self->spin[1] | self->spin[2]);
}

exact_model exact_model_make(const residual_tables *tables, uint32_t age_ticks, uint32_t tick_rate);
/* `before` is null for a body with no earlier state. */
void exact_put(range_encoder *coder, exact_model *model, const exact_motion *motion, const exact_motion *before);
void exact_take(range_decoder *coder, exact_model *model, exact_motion *motion, const exact_motion *before);

#endif
