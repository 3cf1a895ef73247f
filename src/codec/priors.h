/* Where the model of poses starts in every chunk. These numbers are part of the wire format. */
#ifndef CODEC_PRIORS_H
#define CODEC_PRIORS_H

#include "codec/symbols.h"
#include "codec/trend.h"

typedef enum part { ROTATION, POSITION, PARTS } part;

/* What the baselines show, which is the context for the choice of predictor. */
typedef enum history { STILL, STRAIGHT, BENT, SHAKEN, FALLING, UNKNOWN } history;

/* The limits between those, summed over three axes. Rounding alone bends a path by up to about two steps. */
enum { STRAIGHT_BEND = 2 << TREND_BITS, SHAKEN_BEND = 4 << TREND_BITS, STILL_TRAVEL = 5 << (TREND_BITS - 1) };

/* An error's expected size is a bias, which is learned, plus these 64ths of other sizes. */
typedef struct size_weights {
    uint32_t axis_bend, axis_travel, bend;
    uint32_t second_axis, third_axis;        /* Of the errors on the axes before. */
    uint32_t first_rotation, later_rotation; /* Of the same body's rotation error, by the axis. */
} size_weights;

static const size_weights WEIGHTS[PARTS] = {{8, 7, 17, 18, 19, 0, 0}, {8, 3, 2, 24, 20, 35, 22}};

/* There is a bias for each predictor, and two for bodies that have too few baselines to show a trend. */
enum { NO_BASELINE = PREDICTORS, ONE_BASELINE, BIASES, BIAS_BITS = 6, BIAS_RATE = 3 };

/* Each axis has a bias too, and another for the bodies whose baselines show no motion on it. */
enum { AXIS_BIAS_RATE = 4, IDLE_BIAS_RATE = 6, FIRST_IDLE_BIAS = -16 };

static const int32_t FIRST_BIASES[PARTS][BIASES] = {{-10, -16, -4, -4, -6, 0, 0, 0, 90, 50},
                                                    {-15, -16, -7, -11, -12, -18, -32, -20, 90, 30}};

/* A row for each predictor, a column for each history. A choice that is made adds CHOICE_COUNT_STEP. */
static const choice_counts FIRST_COUNTS[PARTS] = {[ROTATION].counts = {[PREDICT_REST] = {64, 16, 24, 24, 1, 64},
                                                                       [PREDICT_STEADY] = {24, 80, 32, 8, 1, 16},
                                                                       [PREDICT_RECENT] = {16, 16, 48, 48, 1, 1},
                                                                       [PREDICT_CURVE] = {8, 8, 16, 24, 1, 1},
                                                                       [PREDICT_SLOWING] = {8, 8, 16, 16, 1, 1}},
                                                  [POSITION].counts = {[PREDICT_REST] = {64, 16, 24, 24, 8, 64},
                                                                       [PREDICT_STEADY] = {24, 80, 32, 8, 8, 16},
                                                                       [PREDICT_RECENT] = {16, 16, 48, 48, 8, 1},
                                                                       [PREDICT_CURVE] = {8, 8, 24, 32, 16, 1},
                                                                       [PREDICT_SLOWING] = {8, 8, 16, 16, 8, 1},
                                                                       [PREDICT_FALL] = {4, 4, 4, 4, 80, 4},
                                                                       [PREDICT_CARRIED] = {8, 8, 8, 8, 8, 8},
                                                                       [PREDICT_JOINTED] = {4, 4, 4, 4, 4, 4}}};

#endif
