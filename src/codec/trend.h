/* What a body's baselines say about where it is now, in integers. Every predictor is a mix of these terms. */
#ifndef CODEC_TREND_H
#define CODEC_TREND_H

#include "codec/motion.h"

enum {
    TREND_BITS = 6,   /* Terms are in 64ths of a step. */
    WEIGHT_BITS = 6,  /* And a predictor's weights in 64ths. */
    FACTOR_BITS = 20, /* The fixed point of ratios of time. */
    ARC_TERMS = 4
};

typedef enum predictor {
    PREDICT_REST,    /* Where it was. */
    PREDICT_STEADY,  /* The velocity or spin from the oldest baseline to the newest: the least noise. */
    PREDICT_RECENT,  /* That from the middle baseline to the newest. */
    PREDICT_CURVE,   /* Constant acceleration through all three. */
    PREDICT_SLOWING, /* Half as far as PREDICT_RECENT. */
    PREDICT_FALL,    /* Gravity alone. This and the next two are for positions only. */
    PREDICT_CARRIED, /* Fixed to the body coded before it, like a rider, or a limb whose origin is its joint. */
    PREDICT_JOINTED, /* Hinged to that body halfway between them. */
    PREDICTORS
} predictor;

/* sin(k a) / sin(a) as a polynomial in 1 - cos(a), which is what a slerp needs. */
typedef struct arc_series {
    int64_t terms[ARC_TERMS];
} arc_series;

/* Everything that depends only on the baselines' ages. */
typedef struct trend_plan {
    int64_t ahead, middle; /* Now, and the middle baseline, as fractions of the newest's distance from the oldest. */
    arc_series ahead_newest, ahead_oldest, middle_newest, middle_oldest;
    int32_t travel_weights[PREDICTORS], bend_weights[PREDICTORS];
    int32_t fall[3], fall_bend[3]; /* What gravity adds to `travel`, and the `bend` that it causes. */
    int64_t unit_inverse;          /* 2^40 over a quaternion's length. */
} trend_plan;

typedef struct trend {
    int32_t travel[4]; /* From the newest baseline to now, at a steady velocity or spin. */
    int32_t bend[4];   /* How far the middle baseline lies off that path. */
} trend;

/* For bodies with `depth` baselines. */
void trend_plan_init(trend_plan *plan, const codec *shared, const uint32_t ages[MAX_BASELINES], uint32_t depth);

CODEC_INLINE void trend_of_position(trend *out, const trend_plan *plan, const coded_pose *newest,
                                    const coded_pose *middle, const coded_pose *oldest) {
#pragma GCC unroll 3
    for (unsigned i = 0; i < 3; i++) {
        const int64_t far = wrapped_difference(newest->position[i], oldest->position[i]);
        const int64_t near = wrapped_difference(newest->position[i], middle->position[i]);
        out->travel[i] = (int32_t)(far * plan->ahead >> (FACTOR_BITS - TREND_BITS));
        out->bend[i] = (int32_t)((far * plan->middle >> (FACTOR_BITS - TREND_BITS)) - near * (1 << TREND_BITS));
    }
}

CODEC_INLINE int64_t arc_at(const arc_series *series, const int64_t powers[ARC_TERMS]) {
    const int64_t *terms = series->terms;
    return terms[0] + ((terms[1] * powers[1] + terms[2] * powers[2] + terms[3] * powers[3]) >> FACTOR_BITS);
}

CODEC_INLINE int64_t rotation_dot(const int32_t a[4], const int32_t b[4]) {
    return (int64_t)a[0] * b[0] + (int64_t)a[1] * b[1] + (int64_t)a[2] * b[2] + (int64_t)a[3] * b[3];
}

/* A constant spin is a great circle through the two quaternions. */
CODEC_INLINE void trend_of_rotation(trend *out, const trend_plan *plan, const int32_t newest[4],
                                    const int32_t middle[4], const int32_t oldest[4]) {
    const int64_t oldest_sign = rotation_dot(newest, oldest) >> 63 | 1;
    const int64_t middle_sign = rotation_dot(newest, middle) >> 63 | 1;
    int64_t chord = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++)
        chord += (newest[i] - oldest_sign * oldest[i]) * (newest[i] - oldest_sign * oldest[i]);
    const int64_t versine = (chord * plan->unit_inverse >> 21) * plan->unit_inverse >> 40;
    const int64_t square = versine * versine >> FACTOR_BITS;
    const int64_t powers[ARC_TERMS] = {0, versine, square, square * versine >> FACTOR_BITS};

    const int64_t ahead_newest = arc_at(&plan->ahead_newest, powers) - (1 << FACTOR_BITS);
    const int64_t ahead_oldest = arc_at(&plan->ahead_oldest, powers) * oldest_sign;
    const int64_t middle_newest = arc_at(&plan->middle_newest, powers);
    const int64_t middle_oldest = arc_at(&plan->middle_oldest, powers) * oldest_sign;
    const int64_t middle_factor = middle_sign * (1 << FACTOR_BITS);
    const unsigned shift = FACTOR_BITS + ROTATION_FRACTION_BITS - TREND_BITS;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++) {
        out->travel[i] = (int32_t)((ahead_newest * newest[i] - ahead_oldest * oldest[i]) >> shift);
        out->bend[i] =
            (int32_t)((middle_factor * middle[i] - middle_newest * newest[i] - middle_oldest * oldest[i]) >> shift);
    }
}

/* How far a body moves, in a trend's units, if it is carried by another or jointed to it. Its own rotation is known. */
void trend_of_attachment(int32_t carried[3], int32_t jointed[3], const trend_plan *plan, const coded_pose *body,
                         const coded_pose *body_before, const coded_pose *carrier, const coded_pose *carrier_before);

#endif
