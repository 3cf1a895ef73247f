/* Velocities go first, and the pose is predicted from their mean over the interval. What a prediction misses mostly
 * lies along a known line: friction shortens a velocity without turning it, and a push that came early or late leaves
 * the body further along that push. So a triple's first error foretells the other two. */
#include "codec/exact.h"

#include <math.h>

#include "codec/exact_priors.h"

enum { ONE = 1 << 16, LONGEST_AGE = 4 * ONE };
/* The encoder's: the sizes that a choice must save to be worth its flag, and below which a rotation's part is small. */
enum { ALONG_GAIN = SIZE_OCTAVE, ZERO_GAIN = SIZE_OCTAVE / 2, SMALL_PART = 512 };

/* What is known of three numbers before they are coded. */
typedef struct triple {
    int32_t predicted[3];
    int32_t line[3];  /* Along which the errors may lie. */
    int32_t hints[3]; /* Sizes that tell of each axis's error, */
    int32_t hint;     /* and of all three. */
    bool is_special;  /* A rate is coded from zero, or a pose is of a body that is still. */
} triple;

exact_model exact_model_make(const residual_tables *tables, uint32_t age_ticks, uint32_t tick_rate) {
    const int64_t age = (int64_t)age_ticks * ONE / tick_rate;
    exact_model model = FIRST_EXACT_MODEL;
    model.tables = tables;
    model.age = age < LONGEST_AGE ? age : LONGEST_AGE;
    return model;
}

CODEC_INLINE int32_t size_in(int32_t value) { return size_of(magnitude_of(value)); }
CODEC_INLINE int32_t smaller(int32_t a, int32_t b) { return a < b ? a : b; }
CODEC_INLINE int32_t larger(int32_t a, int32_t b) { return a > b ? a : b; }

/* The axes by descending magnitude, the first of equals first. */
CODEC_INLINE void order_axes(unsigned axes[3], const int32_t line[3]) {
    const uint32_t x = magnitude_of(line[0]), y = magnitude_of(line[1]), z = magnitude_of(line[2]);
    axes[(y > x) + (z > x)] = 0;
    axes[(x >= y) + (z > y)] = 1;
    axes[(x >= z) + (y >= z)] = 2;
}

/* Fills in what the first axis's miss means for the other two, and says whether to go by that. */
CODEC_INLINE bool code_along(duplex io, triple_model *model, const triple *known, const unsigned axes[3],
                             const int32_t values[3], int32_t predicted[3]) {
    const int32_t miss = wrapped_difference(values[axes[0]], predicted[axes[0]]);
    if (miss == 0 || known->line[axes[1]] == 0) return false;
    int32_t moved[3], gain = 0;
    for (unsigned i = 1; i < 3; i++) {
        const unsigned axis = axes[i];
        moved[i] = (int32_t)(predicted[axis] + (int64_t)miss * known->line[axis] / known->line[axes[0]]);
        if (io.out && values[axis])
            gain += size_in(wrapped_difference(values[axis], predicted[axis])) -
                    size_in(wrapped_difference(values[axis], moved[i]));
    }
    if (!duplex_flag(io, &model->along, gain > ALONG_GAIN)) return false;
    for (unsigned i = 1; i < 3; i++) predicted[axes[i]] = moved[i];
    return true;
}

/* Returns the size of the largest error. A rate's parts are often exactly 0, so each has a flag for that. */
static int32_t code_triple(duplex io, exact_model *exact, triple_kind kind, const triple *known, int32_t values[3]) {
    triple_model *model = &exact->triples[kind];
    const bool is_spin = kind == TRIPLE_SPIN || kind == TRIPLE_NEW_SPIN;
    const bool is_rate = is_spin || kind == TRIPLE_VELOCITY || kind == TRIPLE_NEW_VELOCITY;
    unsigned axes[3];
    order_axes(axes, known->line);
    int32_t predicted[3] = {known->predicted[0], known->predicted[1], known->predicted[2]}, last = 0, most = 0;
    const int32_t reach = size_in(known->line[axes[0]]);
    bool is_along = false;
    for (unsigned i = 0; i < 3; i++) {
        const unsigned axis = axes[i];
        if (i == 1 && !(is_rate && known->is_special)) is_along = code_along(io, model, known, axes, values, predicted);
        if (is_rate) {
            const bool hints_zero = is_spin ? known->hints[axis] < SMALL_HINT : model->was_zero[axis];
            model->was_zero[axis] =
                duplex_flag(io, &model->is_zero[known->line[axis] == 0][hints_zero], values[axis] == 0);
            if (model->was_zero[axis]) {
                values[axis] = 0;
                continue;
            }
        }
        const int32_t terms[EXACT_TERMS] = {size_in(known->line[axis]),
                                            reach,
                                            known->hints[axis],
                                            known->hint,
                                            last,
                                            model->by_axis[axis],
                                            known->is_special * FLAG_SIZE,
                                            is_along * FLAG_SIZE,
                                            FLAG_SIZE};
        int32_t sum = model->biases[i], surprise = 0;
#pragma GCC unroll 16
        for (unsigned term = 0; term < EXACT_TERMS; term++) sum += EXACT_WEIGHTS[kind][i][term] * terms[term];
        const int32_t error = duplex_error(io, exact->tables, sum >> EXACT_WEIGHT_BITS,
                                           wrapped_difference(values[axis], predicted[axis]), &surprise);
        values[axis] = wrapped_sum(predicted[axis], error);
        model->biases[i] += surprise;
        last = size_in(error);
        most = larger(most, last);
        model->by_axis[axis] += (last - model->by_axis[axis]) / 2;
    }
    return most;
}

/* A velocity or spin, from the earlier one or from zero. `hints` and `hint` are filled in already. */
CODEC_INLINE int32_t code_rate(duplex io, exact_model *model, triple_kind kind, triple *known, const int32_t before[3],
                               int32_t values[3]) {
    int32_t gain = 0;
    for (unsigned i = 0; io.out && i < 3; i++)
        if (values[i]) gain += size_in(wrapped_difference(values[i], before[i])) - size_in(values[i]);
    known->is_special =
        !(before[0] | before[1] | before[2]) || duplex_flag(io, &model->triples[kind].from_zero, gain > ZERO_GAIN);
    for (unsigned i = 0; i < 3; i++) {
        known->line[i] = before[i];
        known->predicted[i] = known->is_special ? 0 : before[i];
    }
    return code_triple(io, model, kind, known, values);
}

static int64_t within(int64_t value, int64_t most) { return value > most ? most : value < -most ? -most : value; }

/* The earlier rotation, turned by the mean spin. Sine and cosine are their series, good to a turn of about 4 rad. */
static void turn(int64_t turned[4], const exact_motion *before, const int32_t spin[3], int64_t age) {
    const unsigned largest = (unsigned)before->largest % 4;
    int64_t q[4], half[3], left = (int64_t)EXACT_ROTATION_STEPS * EXACT_ROTATION_STEPS, square = 0;
    for (unsigned i = 0; i < 3; i++) {
        const int64_t part = within(before->rotation[i], EXACT_ROTATION_STEPS);
        q[i + (i >= largest)] = part;
        left -= part * part;
        half[i] = within(((int64_t)before->spin[i] + spin[i]) * age / ((int64_t)4 * EXACT_STEPS), (int64_t)3 * ONE);
        square += half[i] * half[i] / ONE;
    }
    q[largest] = left > 0 ? (int64_t)(sqrt((double)left) + 0.5) : 0;
    int64_t cosine = ONE, sinc = ONE;
#pragma GCC unroll 4
    for (int64_t n = 8; n > 0; n -= 2) {
        cosine = ONE - cosine * square / (ONE * n * (n - 1));
        sinc = ONE - sinc * square / (ONE * n * (n + 1));
    }
    const int64_t x = half[0] * sinc / ONE, y = half[1] * sinc / ONE, z = half[2] * sinc / ONE;
    turned[0] = (cosine * q[0] + x * q[3] + y * q[2] - z * q[1]) / ONE;
    turned[1] = (cosine * q[1] - x * q[2] + y * q[3] + z * q[0]) / ONE;
    turned[2] = (cosine * q[2] + x * q[1] - y * q[0] + z * q[3]) / ONE;
    turned[3] = (cosine * q[3] - x * q[0] - y * q[1] - z * q[2]) / ONE;
}

CODEC_INLINE unsigned code_largest(duplex io, exact_model *model, const int64_t turned[4], unsigned largest) {
    unsigned likely = 0;
    for (unsigned i = 1; i < 4; i++) likely = turned[i] * turned[i] > turned[likely] * turned[likely] ? i : likely;
    return duplex_flag(io, &model->other_largest, largest != likely) ? duplex_bits(io, largest, 2) : likely;
}

/* Returns the size of the larger of their errors. A body that tips moves along both of the other axes. */
CODEC_INLINE int32_t code_rates(duplex io, exact_model *model, triple_kind first, exact_motion *motion,
                                const exact_motion *before) {
    triple known = {0};
    for (unsigned i = 0; i < 3; i++) {
        known.hints[i] = larger(size_in(before->spin[(i + 1) % 3]), size_in(before->spin[(i + 2) % 3]));
        known.hint = larger(known.hint, known.hints[i]);
    }
    known.hint = code_rate(io, model, first, &known, before->velocity, motion->velocity);
    for (unsigned i = 0; i < 3; i++)
        known.hints[i] = smaller(size_in(motion->velocity[(i + 1) % 3]), size_in(motion->velocity[(i + 2) % 3]));
    return larger(known.hint, code_rate(io, model, first + 1, &known, before->spin, motion->spin));
}

CODEC_INLINE void code_pose(duplex io, exact_model *model, exact_motion *motion, const exact_motion *before,
                            int32_t push) {
    triple known = {.hint = push, .is_special = exact_is_still(motion)};
    int64_t twist[3], turned[4];
    for (unsigned i = 0; i < 3; i++) {
        const int64_t travel = ((int64_t)before->velocity[i] + motion->velocity[i]) * model->age / ((int64_t)2 * ONE);
        known.predicted[i] = (int32_t)(before->position[i] + travel);
        known.line[i] = wrapped_difference(motion->velocity[i], before->velocity[i]);
        known.hints[i] = size_in((int32_t)travel);
        twist[i] = wrapped_difference(motion->spin[i], before->spin[i]);
    }
    known.hint = code_triple(io, model, TRIPLE_POSITION, &known, motion->position);

    turn(turned, before, motion->spin, model->age);
    const int64_t swing[4] = {twist[0] * turned[3] + twist[1] * turned[2] - twist[2] * turned[1],
                              twist[1] * turned[3] + twist[2] * turned[0] - twist[0] * turned[2],
                              twist[2] * turned[3] + twist[0] * turned[1] - twist[1] * turned[0],
                              -twist[0] * turned[0] - twist[1] * turned[1] - twist[2] * turned[2]};
    const unsigned largest = code_largest(io, model, turned, (unsigned)motion->largest % 4);
    motion->largest = (int32_t)largest;
    /* A body that slides keeps to its prediction on one axis, and one that tumbles doesn't. */
    int32_t least = INT32_MAX;
    for (unsigned i = 0; i < 3; i++)
        least = smaller(least, size_in(wrapped_difference(motion->position[i], known.predicted[i])));
    for (unsigned i = 0; i < 3; i++) {
        const unsigned part = i + (i >= largest);
        known.predicted[i] = (int32_t)(turned[part] * (turned[largest] >> 63 | 1));
        known.line[i] = (int32_t)(swing[part] / EXACT_ROTATION_STEPS);
        known.hints[i] = least;
    }
    code_triple(io, model, TRIPLE_ROTATION, &known, motion->rotation);
}

/* A new body is near the one before it. If it is about upright, some parts of its rotation are small. */
CODEC_INLINE void code_new_pose(duplex io, exact_model *model, exact_motion *motion, int32_t push) {
    triple known = {.hint = push,
                    .is_special = !(model->last_position[0] | model->last_position[1] | model->last_position[2])};
    for (unsigned i = 0; i < 3; i++) {
        known.predicted[i] = model->last_position[i];
        known.hints[i] = size_in(motion->velocity[i]);
    }
    code_triple(io, model, TRIPLE_NEW_POSITION, &known, motion->position);
    motion->largest = (int32_t)(duplex_flag(io, &model->is_tilted, motion->largest != 3)
                                    ? duplex_bits(io, (uint32_t)motion->largest, 2)
                                    : 3);
    unsigned large = 0;
    for (unsigned i = 0; i < 3; i++) {
        const bool is_small =
            duplex_flag(io, &model->is_small[i][large > 0], magnitude_of(motion->rotation[i]) < SMALL_PART);
        int32_t surprise = 0;
        motion->rotation[i] = duplex_error(io, model->tables, is_small ? SMALL_PART_SIZE : LARGE_PART_SIZE,
                                           motion->rotation[i], &surprise);
        large += !is_small;
    }
}

static void code_motion(duplex io, exact_model *model, exact_motion *motion, const exact_motion *earlier) {
    static const exact_motion nothing = {0};
    const exact_motion *before = earlier ? earlier : &nothing;
    const bool was_still = exact_is_still(before);
    if (earlier && !duplex_flag(io, &model->moved[was_still], io.out && memcmp(motion, before, sizeof *motion) != 0)) {
        *motion = *before;
    } else {
        const uint32_t fastest =
            magnitude_of(before->velocity[0]) | magnitude_of(before->velocity[1]) | magnitude_of(before->velocity[2]);
        const unsigned context = !earlier ? 0 : was_still ? 1 : fastest < EXACT_STEPS ? 2 : 3;
        const bool is_still = duplex_flag(io, &model->still[context], exact_is_still(motion));
        if (earlier)
            code_pose(io, model, motion, before, is_still ? 0 : code_rates(io, model, TRIPLE_VELOCITY, motion, before));
        else
            code_new_pose(io, model, motion, is_still ? 0 : code_rates(io, model, TRIPLE_NEW_VELOCITY, motion, before));
    }
    memcpy(model->last_position, motion->position, sizeof motion->position);
}

static void exact_put_any(range_encoder *coder, exact_model *model, const exact_motion *motion,
                          const exact_motion *before) {
    exact_motion copy = *motion;
    range_encoder out = *coder;
    code_motion((duplex){.out = &out}, model, &copy, before);
    *coder = out;
}

WIDE_OR_PLAIN(exact_put,
              (range_encoder * coder, exact_model *model, const exact_motion *motion, const exact_motion *before),
              (coder, model, motion, before))

void exact_take(range_decoder *coder, exact_model *model, exact_motion *motion, const exact_motion *before) {
    *motion = (exact_motion){0};
    code_motion((duplex){.in = coder}, model, motion, before);
}
