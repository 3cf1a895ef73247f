/* Velocities go first. The pose is then predicted from their mean over the interval, and its error is expected to
 * grow with how much they changed. */
#include "codec/exact.h"

#include <math.h>

enum { VELOCITY, SPIN, POSITION, ROTATION };
enum { ONE = 1 << 16, LONGEST_AGE = 4 * ONE };

typedef struct stream {
    range_encoder *out; /* Null when decoding. */
    range_decoder *in;
} stream;

exact_model exact_model_make(const residual_tables *tables, uint32_t age_ticks, uint32_t tick_rate) {
    const int64_t age = (int64_t)age_ticks * ONE / tick_rate;
    return (exact_model){.tables = tables,
                         .age = age < LONGEST_AGE ? age : LONGEST_AGE,
                         .moved = {16000, 2},
                         .other_largest = {-24000, 6},
                         .biases = {{150, 150, 230, 210}, {120, 16, -70, -40}}};
}

/* Returns the size of the largest error. */
CODEC_INLINE int32_t code_triple(stream io, const residual_tables *tables, int32_t *bias, int32_t hint,
                                 const int32_t predicted[3], int32_t values[3]) {
    const int32_t expected = *bias + hint;
    uint32_t most = 0;
    for (unsigned i = 0; i < 3; i++) {
        const unsigned scale = residual_scale(i == 0 ? expected : (expected + 2 * size_of(most)) / 3 - SIZE_OCTAVE / 2);
        int32_t error = 0;
        if (io.out) {
            error = wrapped_difference(values[i], predicted[i]);
            residual_put(io.out, tables, scale, error);
        } else {
            residual_take(io.in, tables, scale, &error);
            values[i] = wrapped_sum(predicted[i], error);
        }
        most = magnitude_of(error) > most ? magnitude_of(error) : most;
    }
    *bias += (size_of(most) - SIZE_OCTAVE - expected) / 4;
    return size_of(most);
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

CODEC_INLINE bool code_flag(stream io, flag_model *model, bool value) {
    if (!io.out) return flag_take(io.in, model);
    flag_put(io.out, model, value);
    return value;
}

CODEC_INLINE unsigned code_largest(stream io, exact_model *model, const int64_t turned[4], unsigned largest) {
    unsigned likely = 0;
    for (unsigned i = 1; i < 4; i++) likely = turned[i] * turned[i] > turned[likely] * turned[likely] ? i : likely;
    if (!code_flag(io, &model->other_largest, largest != likely)) return likely;
    if (!io.out) return range_take_bits(io.in, 2);
    range_put_bits(io.out, largest, 2);
    return largest;
}

CODEC_INLINE void code_motion(stream io, exact_model *model, exact_motion *motion, const exact_motion *earlier) {
    static const exact_motion nothing = {.largest = 3};
    const exact_motion *before = earlier ? earlier : &nothing;
    if (earlier && !code_flag(io, &model->moved, io.out && memcmp(motion, before, sizeof *motion) != 0)) {
        *motion = *before;
        return;
    }
    const residual_tables *tables = model->tables;
    int32_t *biases = model->biases[earlier != NULL], predicted[3];
    const int32_t hinted = earlier != NULL;
    const int64_t age = earlier ? model->age : 0;
    const int32_t push = code_triple(io, tables, &biases[VELOCITY], 0, before->velocity, motion->velocity);
    const int32_t twist = code_triple(io, tables, &biases[SPIN], hinted * push, before->spin, motion->spin);

    for (unsigned i = 0; i < 3; i++) {
        const int64_t travel = ((int64_t)before->velocity[i] + motion->velocity[i]) * age / ((int64_t)2 * ONE);
        predicted[i] = (int32_t)(before->position[i] + travel);
    }
    code_triple(io, tables, &biases[POSITION], hinted * push, predicted, motion->position);

    int64_t turned[4];
    turn(turned, before, motion->spin, age);
    const unsigned largest = code_largest(io, model, turned, (unsigned)motion->largest % 4);
    motion->largest = (int32_t)largest;
    for (unsigned i = 0; i < 3; i++) predicted[i] = (int32_t)(turned[i + (i >= largest)] * (turned[largest] >> 63 | 1));
    code_triple(io, tables, &biases[ROTATION], hinted * twist, predicted, motion->rotation);
}

void exact_put(range_encoder *coder, exact_model *model, const exact_motion *motion, const exact_motion *before) {
    range_encoder out = *coder;
    exact_motion copy = *motion;
    code_motion((stream){.out = &out}, model, &copy, before);
    *coder = out;
}

void exact_take(range_decoder *coder, exact_model *model, exact_motion *motion, const exact_motion *before) {
    *motion = (exact_motion){0};
    code_motion((stream){.in = coder}, model, motion, before);
}
