/* Codes a body's exact state, velocities included, against one earlier state. */
#ifndef CODEC_EXACT_H
#define CODEC_EXACT_H

#include "codec/residual.h"

enum { EXACT_STEPS = 4096, EXACT_ROTATION_STEPS = 32768 };

/* Positions, velocities and spins are in EXACT_STEPS a metre, m/s or rad/s. */
typedef struct exact_motion {
    int32_t position[3];
    int32_t rotation[3]; /* The parts other than `largest`, which is positive. */
    int32_t largest;     /* 0 to 3. */
    int32_t velocity[3], spin[3];
} exact_motion;

typedef struct exact_model {
    const residual_tables *tables;
    int64_t age; /* Of the earlier states, in 65,536ths of a second. */
    flag_model moved, other_largest;
    int32_t biases[2][4];
} exact_model;

exact_model exact_model_make(const residual_tables *tables, uint32_t age_ticks, uint32_t tick_rate);
/* `before` is null for a body with no earlier state. */
void exact_put(range_encoder *coder, exact_model *model, const exact_motion *motion, const exact_motion *before);
void exact_take(range_decoder *coder, exact_model *model, exact_motion *motion, const exact_motion *before);

#endif
