/* The model of poses. One body of code serves the encoder and the decoder, so that they can't drift apart. */
#include "codec/motion.h"

#include <math.h>

#include "codec/trend.h"

#if defined(__x86_64__)
#define WIDE_TARGET __attribute__((target("avx2,bmi,bmi2,lzcnt")))
#endif
#ifndef TUNE
#define TUNE const
#endif

typedef enum part { ROTATION, POSITION, PARTS } part;

/* What the baselines show, which is the context for the choice of predictor. */
typedef enum history { STILL, STRAIGHT, BENT, SHAKEN, FALLING, UNKNOWN, HISTORIES } history;

enum { BIAS_BITS = 6, NO_BASELINE = PREDICTORS, ONE_BASELINE, BIASES };

/* An error's expected size is a bias plus these 64ths of other sizes. */
typedef struct size_weights {
    int32_t axis_bend, axis_travel, bend, earlier_axes, first_rotation, later_rotation;
} size_weights;

static TUNE size_weights WEIGHTS[PARTS] = {{10, 5, 17, 15, 0, 0}, {8, 3, 2, 18, 31, 20}};
static TUNE int32_t FIRST_BIASES[PARTS][BIASES] = {{-10, -16, -4, -4, -6, 0, 0, 0, 80, 40},
                                                   {-15, -16, -7, -11, -8, -18, -32, -20, 60, 30}};
static TUNE int32_t FIRST_ODDS[HISTORIES][PREDICTORS] = {{8, 3, 2, 1, 1, 1, 1, 1},  {2, 10, 2, 1, 1, 1, 1, 1},
                                                         {3, 4, 6, 3, 2, 1, 1, 1},  {3, 1, 6, 4, 2, 1, 1, 1},
                                                         {1, 1, 1, 2, 1, 10, 1, 1}, {8, 2, 0, 0, 1, 1, 1, 1}};
static TUNE int32_t KNOBS[] = {160, 352, 224, 160, 4, 4, 16};

typedef struct model {
    const codec *shared;
    trend_plan plans[MAX_BASELINES + 1]; /* By depth; made when first needed. */
    unsigned planned;
    choice_model predictors[PARTS][HISTORIES];
    int32_t biases[PARTS][BIASES];
    flag_model other_largest[2];
    const coded_pose *previous, *previous_before; /* The body coded last: now, and at its newest baseline. */
    uint32_t carrier_credit;                      /* The encoder's: trying a carrier is slow, so it must pay. */
} model;

/* Only one of the two is used, as `decoding` says. It is a constant wherever the code is inlined. */
typedef struct stream {
    range_encoder out;
    range_decoder *in;
    bool decoding;
} stream;

/* The three numbers of a position or rotation, as steps from `origin`. */
typedef struct triple {
    int32_t origin[3], travel[3], bend[3], value[3];
    int32_t carried[3], jointed[3];
    bool has_carrier;
} triple;

void codec_init(codec *self, double position_step, double rotation_error_radians, rtk_vec3 gravity,
                uint32_t tick_rate) {
    self->grid = pose_grid_make(position_step, rotation_error_radians);
    const float axes[3] = {gravity.x, gravity.y, gravity.z};
    for (unsigned i = 0; i < 3; i++) {
        const double steps = (double)axes[i] * 65536 / position_step / tick_rate / tick_rate;
        self->gravity[i] = fabs(steps) < 0x1p36 ? (int64_t)steps : 0;
    }
    self->reach = position_step > 1e-8 ? (uint32_t)(3 / position_step) : 0;
#ifdef WIDE_TARGET
    self->wide = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
    self->wide = false;
#endif
    residual_tables_init(&self->tables);
}

static void model_init(model *self, const codec *shared) {
    self->shared = shared;
    self->planned = 0;
    self->previous = self->previous_before = NULL;
    self->carrier_credit = 4;
    memset(self->other_largest, 0, sizeof self->other_largest);
    self->other_largest[0] = (flag_model){-32000, 28};
    self->other_largest[1] = (flag_model){-16000, 4};
    for (unsigned kind = 0; kind < PARTS; kind++) {
        for (unsigned i = 0; i < HISTORIES; i++)
            choice_init(&self->predictors[kind][i], FIRST_ODDS[i], kind == ROTATION ? PREDICT_FALL : PREDICTORS);
        for (unsigned i = 0; i < BIASES; i++) self->biases[kind][i] = FIRST_BIASES[kind][i] * (1 << BIAS_BITS);
    }
}

typedef int32_t lanes __attribute__((vector_size(4 * PREDICTORS)));
typedef uint32_t unsigned_lanes __attribute__((vector_size(4 * PREDICTORS)));
typedef float float_lanes __attribute__((vector_size(4 * PREDICTORS)));
typedef int16_t short_lanes __attribute__((vector_size(2 * PREDICTORS)));

/* Tries all predictors at once, one a lane, and takes the cheapest by the odds and the error. A float's bits serve
 * as its logarithm. */
CODEC_INLINE unsigned choose(const triple *self, const trend_plan *plan, const choice_model *odds, part kind) {
    unsigned_lanes travel, bend, error = {0};
    memcpy(&travel, plan->travel_weights, sizeof travel);
    memcpy(&bend, plan->bend_weights, sizeof bend);
    const lanes order = {0, 1, 2, 3, 4, 5, 6, 7};
    const unsigned_lanes fall = (unsigned_lanes)(order == PREDICT_FALL);
    const unsigned_lanes carried = (unsigned_lanes)(order == PREDICT_CARRIED);
    const unsigned_lanes jointed = (unsigned_lanes)(order == PREDICT_JOINTED);
#pragma GCC unroll 3
    for (unsigned i = 0; i < 3; i++) {
        const unsigned_lanes mix = travel * (uint32_t)self->travel[i] + bend * (uint32_t)self->bend[i];
        unsigned_lanes guess = (unsigned_lanes)((lanes)mix >> WEIGHT_BITS);
        if (kind == POSITION) guess += fall & (uint32_t)plan->fall[i];
        if (self->has_carrier) guess += (carried & (uint32_t)self->carried[i]) + (jointed & (uint32_t)self->jointed[i]);
        const uint32_t target = (uint32_t)self->value[i] - (uint32_t)self->origin[i];
        const lanes miss = (lanes)(target - (unsigned_lanes)((lanes)(guess + (1 << (TREND_BITS - 1))) >> TREND_BITS));
        error += (unsigned_lanes)(miss ^ miss >> 31) - (unsigned_lanes)(miss >> 31);
    }
    short_lanes packed;
    memcpy(&packed, odds->below, sizeof packed);
    const lanes below = __builtin_convertvector(packed, lanes);
    const lanes width = below - __builtin_shufflevector(below, (lanes){0}, 8, 0, 1, 2, 3, 4, 5, 6) + CHOICE_FLOOR;
    const lanes size = (lanes)(__builtin_convertvector((lanes)(error & INT32_MAX), float_lanes) + 1.5f) >> 12;
    lanes cost = 3 * size - ((lanes) __builtin_convertvector(width, float_lanes) >> 12);
    const int32_t usable = kind == ROTATION ? PREDICT_FALL : self->has_carrier ? PREDICTORS : PREDICT_CARRIED;
    cost = cost << 3 | order | ((order >= usable) & 1 << 30);
    int32_t best = INT32_MAX;
    for (unsigned i = 0; i < PREDICTORS; i++) best = cost[i] < best ? cost[i] : best;
    return (unsigned)best % PREDICTORS;
}

CODEC_INLINE uint64_t total_magnitude(const int32_t values[3]) {
    return (uint64_t)magnitude_of(values[0]) + magnitude_of(values[1]) + magnitude_of(values[2]);
}

CODEC_INLINE history history_of(const triple *self, const trend_plan *plan, part kind, uint32_t depth) {
    if (depth < MAX_BASELINES) return UNKNOWN;
    const uint64_t bend = total_magnitude(self->bend);
    unsigned seen = (unsigned)STRAIGHT + (bend >= (uint64_t)KNOBS[0]) + (bend >= (uint64_t)KNOBS[1]);
    seen -= (seen == STRAIGHT) & (total_magnitude(self->travel) < (uint64_t)KNOBS[2]);
    if (kind == ROTATION) return (history)seen;
    const int32_t unexplained[3] = {wrapped_difference(self->bend[0], plan->fall_bend[0]),
                                    wrapped_difference(self->bend[1], plan->fall_bend[1]),
                                    wrapped_difference(self->bend[2], plan->fall_bend[2])};
    const uint64_t left = total_magnitude(unexplained);
    return (left < bend) & (left < (uint64_t)KNOBS[3]) ? FALLING : (history)seen;
}

/* Gives the predicted values. It leaves in `bend` what the predictor doesn't explain, and in `travel` how far it
 * reaches: both tell how wrong it may be. */
CODEC_INLINE void predict(triple *self, const trend_plan *plan, unsigned chosen, part kind, int32_t predicted[3]) {
    const int32_t falls = kind == POSITION && chosen == PREDICT_FALL ? -1 : 0;
    const bool attached = kind == POSITION && chosen >= PREDICT_CARRIED;
#pragma GCC unroll 3
    for (unsigned i = 0; i < 3; i++) {
        int64_t guess = ((int64_t)plan->travel_weights[chosen] * self->travel[i] +
                         (int64_t)plan->bend_weights[chosen] * self->bend[i]) >>
                        WEIGHT_BITS;
        guess += plan->fall[i] & falls;
        self->bend[i] = wrapped_difference(self->bend[i], plan->fall_bend[i] & falls);
        if (attached) {
            guess = chosen == PREDICT_CARRIED ? self->carried[i] : self->jointed[i];
            self->bend[i] = self->travel[i] = 1 << TREND_BITS;
        }
        predicted[i] = wrapped_sum(self->origin[i], (int32_t)((guess + (1 << (TREND_BITS - 1))) >> TREND_BITS));
    }
}

/* Codes the three errors, each in the light of those before it, and returns their size. */
CODEC_INLINE int32_t code_errors(stream *io, const residual_tables *tables, triple *self, const int32_t predicted[3],
                                 int32_t *bias, part kind, int32_t rotation_size, int32_t learning_rate) {
    const size_weights *weights = &WEIGHTS[kind];
    const int32_t common = *bias + weights->bend * size_of(total_magnitude(self->bend) >> (TREND_BITS - 1));
    uint64_t total = 0;
    int32_t surprise = 0;
#pragma GCC unroll 3
    for (unsigned i = 0; i < 3; i++) {
        int32_t size = common + weights->axis_bend * size_of(magnitude_of(self->bend[i]) >> (TREND_BITS - 2)) +
                       weights->axis_travel * size_of(magnitude_of(self->travel[i]) >> (TREND_BITS - 1));
        if (kind == POSITION) size += (i == 0 ? weights->first_rotation : weights->later_rotation) * rotation_size;
        if (i > 0) size += weights->earlier_axes * size_of(total * 3 / i);
        const unsigned scale = residual_scale(size >> BIAS_BITS);
        int32_t error = 0;
        if (io->decoding) {
            surprise += residual_take(io->in, tables, scale, &error);
            self->value[i] = wrapped_sum(predicted[i], error);
        } else {
            error = wrapped_difference(self->value[i], predicted[i]);
            surprise += residual_put(&io->out, tables, scale, error);
        }
        total += magnitude_of(error);
    }
    *bias += surprise * learning_rate;
    return size_of(total);
}

CODEC_INLINE unsigned code_predictor(stream *io, model *self, const triple *values, const trend_plan *plan, part kind,
                                     uint32_t depth) {
    choice_model *odds = &self->predictors[kind][history_of(values, plan, kind, depth)];
    if (io->decoding) return choice_take(io->in, odds);
    const unsigned chosen = choose(values, plan, odds, kind);
    choice_put(&io->out, odds, chosen);
    return chosen;
}

CODEC_INLINE int32_t code_values(stream *io, model *self, triple *values, const trend_plan *plan, unsigned chosen,
                                 part kind, uint32_t depth, int32_t rotation_size) {
    int32_t predicted[3];
    predict(values, plan, chosen, kind, predicted);
    const bool blind = depth < 2 && chosen < PREDICT_CARRIED;
    int32_t *bias = &self->biases[kind][blind ? NO_BASELINE + depth : chosen];
    return code_errors(io, &self->shared->tables, values, predicted, bias, kind, rotation_size,
                       blind ? KNOBS[5] : KNOBS[4]);
}

/* Which part of the quaternion is left out. It is nearly always the one that the trend makes largest. */
CODEC_INLINE unsigned code_largest(stream *io, model *self, const int32_t expected[4], unsigned largest) {
    const uint32_t x = magnitude_of(expected[0]), y = magnitude_of(expected[1]), z = magnitude_of(expected[2]),
                   w = magnitude_of(expected[3]);
    const uint32_t low = x > y ? x : y, high = z > w ? z : w, most = low > high ? low : high;
    const unsigned likely = high > low ? 2U + (w > z) : y > x;
    const uint32_t close = most - most / (uint32_t)KNOBS[6];
    flag_model *odds = &self->other_largest[(x > close) + (y > close) + (z > close) + (w > close) > 1];
    if (io->decoding) return flag_take(io->in, odds) ? range_take_bits(io->in, 2) : likely;
    flag_put(&io->out, odds, largest != likely);
    if (largest != likely) range_put_bits(&io->out, largest, 2);
    return largest;
}

CODEC_INLINE int32_t code_rotation(stream *io, model *self, const trend_plan *plan, coded_pose *pose,
                                   const coded_pose *const baselines[MAX_BASELINES], uint32_t depth) {
    const int32_t *newest = baselines[0]->rotation;
    trend path;
    trend_of_rotation(&path, plan, newest, baselines[1]->rotation, baselines[2]->rotation);
    int32_t expected[4];
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++)
        expected[i] = newest[i] + (path.travel[i] >> (TREND_BITS - ROTATION_FRACTION_BITS));
    const unsigned largest = code_largest(io, self, expected, io->decoding ? 0 : pose->largest);

    const int64_t sign = expected[largest] >> 31 | 1;
    triple values = {.has_carrier = false};
#pragma GCC unroll 3
    for (unsigned i = 0; i < 3; i++) {
        const unsigned sent = i + (i >= largest);
        values.origin[i] = (int32_t)((sign * newest[sent] + ROTATION_STEP / 2) >> ROTATION_FRACTION_BITS);
        values.travel[i] = (int32_t)(sign * path.travel[sent]);
        values.bend[i] = (int32_t)(sign * path.bend[sent]);
        if (!io->decoding) values.value[i] = pose->rotation[sent] >> ROTATION_FRACTION_BITS;
    }
    const unsigned chosen = code_predictor(io, self, &values, plan, ROTATION, depth);
    const int32_t size = code_values(io, self, &values, plan, chosen, ROTATION, depth, 0);
    if (io->decoding && !pose_set_rotation(&self->shared->grid, pose, largest, values.value)) io->in->failed = true;
    return size;
}

CODEC_INLINE bool worth_trying_carrier(model *self, const coded_pose *before, uint32_t index) {
    if (!self->previous_before || (self->carrier_credit == 0 && index % 16 != 0)) return false;
    const int32_t *carrier = self->previous_before->position;
    const int32_t arm[3] = {wrapped_difference(before->position[0], carrier[0]),
                            wrapped_difference(before->position[1], carrier[1]),
                            wrapped_difference(before->position[2], carrier[2])};
    return total_magnitude(arm) < self->shared->reach;
}

CODEC_INLINE void find_attachment(triple *values, const model *self, const trend_plan *plan, const coded_pose *pose,
                                  const coded_pose *before) {
    int32_t carried[3], jointed[3];
    trend_of_attachment(carried, jointed, plan, pose, before, self->previous, self->previous_before);
    memcpy(values->carried, carried, sizeof carried);
    memcpy(values->jointed, jointed, sizeof jointed);
    values->has_carrier = true;
}

CODEC_INLINE void code_position(stream *io, model *self, const trend_plan *plan, coded_pose *pose,
                                const coded_pose *const baselines[MAX_BASELINES], uint32_t depth, uint32_t index,
                                int32_t rotation_size) {
    trend path;
    trend_of_position(&path, plan, baselines[0], baselines[1], baselines[2]);
    triple values = {.has_carrier = false};
#pragma GCC unroll 3
    for (unsigned i = 0; i < 3; i++) {
        values.origin[i] = baselines[0]->position[i];
        values.travel[i] = path.travel[i];
        values.bend[i] = path.bend[i];
        if (!io->decoding) values.value[i] = pose->position[i];
    }
    if (!io->decoding && depth > 0 && worth_trying_carrier(self, baselines[0], index))
        find_attachment(&values, self, plan, pose, baselines[0]);
    const unsigned chosen = code_predictor(io, self, &values, plan, POSITION, depth);
    if (io->decoding && chosen >= PREDICT_CARRIED && self->previous_before)
        find_attachment(&values, self, plan, pose, baselines[0]);
    if (values.has_carrier)
        self->carrier_credit = chosen >= PREDICT_CARRIED ? 8 : self->carrier_credit - (self->carrier_credit > 0);
    code_values(io, self, &values, plan, chosen, POSITION, depth, rotation_size);
    if (io->decoding) memcpy(pose->position, values.value, sizeof pose->position);
}

/* A body with no baseline is coded against the body before it. */
CODEC_INLINE void code_poses(stream *io, const codec *shared, const uint32_t ages[MAX_BASELINES], const pose_job *jobs,
                             uint32_t count) {
    model self;
    model_init(&self, shared);
    const coded_pose origin = pose_origin(&shared->grid);
    for (uint32_t index = 0; index < count; index++) {
        const pose_job *job = &jobs[index];
        const uint32_t depth = job->depth;
        if (!(self.planned >> depth & 1)) trend_plan_init(&self.plans[depth], shared, ages, depth);
        self.planned |= 1U << depth;

        const coded_pose *baselines[MAX_BASELINES];
        baselines[0] = depth > 0 ? job->baselines[0] : self.previous ? self.previous : &origin;
        baselines[1] = depth > 1 ? job->baselines[1] : baselines[0];
        baselines[2] = depth > 2 ? job->baselines[2] : baselines[1];
        const int32_t size = code_rotation(io, &self, &self.plans[depth], job->pose, baselines, depth);
        code_position(io, &self, &self.plans[depth], job->pose, baselines, depth, index, size);
        self.previous = job->pose;
        self.previous_before = depth > 0 ? baselines[0] : NULL;
    }
}

#ifdef WIDE_TARGET
WIDE_TARGET static void put_wide(const codec *self, range_encoder *coder, const uint32_t ages[MAX_BASELINES],
                                 const pose_job *jobs, uint32_t count) {
    stream io = {.out = *coder};
    code_poses(&io, self, ages, jobs, count);
    *coder = io.out;
}
#endif

void motion_put(const codec *self, range_encoder *coder, const uint32_t ages[MAX_BASELINES], const pose_job *jobs,
                uint32_t count) {
#ifdef WIDE_TARGET
    if (self->wide) {
        put_wide(self, coder, ages, jobs, count);
        return;
    }
#endif
    stream io = {.out = *coder};
    code_poses(&io, self, ages, jobs, count);
    *coder = io.out;
}

void motion_take(const codec *self, range_decoder *coder, const uint32_t ages[MAX_BASELINES], const pose_job *jobs,
                 uint32_t count) {
    stream io = {.in = coder, .decoding = true};
    code_poses(&io, self, ages, jobs, count);
}
