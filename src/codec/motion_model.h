/* The model of poses. Bodies go eight at a time, each stage for all eight before the next, so that all but the range
 * coder runs on vectors. One body of code serves the encoder and the decoder, so that they can't drift apart. */
#ifndef CODEC_MOTION_MODEL_H
#define CODEC_MOTION_MODEL_H

#include "codec/priors.h"

/* An encoder for which carriers haven't paid tries them again after this many bodies. */
enum { CARRIER_PERIOD = 8 * LANES };

typedef struct model {
    trend_plan plan;
    choice_counts predictors[PARTS];
    lanes last_position[3], last_moved[3], last_turn[4]; /* Of the batch before. */
    lanes axis_biases[PARTS][3], idle_biases[PARTS][3];  /* The same in every lane. */
    const codec *shared;
    int32_t biases[PARTS][BIASES];
    flag_model any_other_largest, other_largest;
    uint32_t carrier_credit; /* The encoder's: trying carriers is slow, so it must pay. */
} model;

typedef struct batch {
    pose_batch now, past[MAX_BASELINES];
    lanes shallow; /* A mask of the bodies that lack a baseline of the chunk's, and so use at most one. */
    lanes blind;   /* Their bias: NO_BASELINE or ONE_BASELINE. */
    lanes rotation_size;
} batch;

/* A position's or rotation's terms. A rotation's fourth is its largest part. */
typedef struct terms {
    trend path;
    lanes carried[3], jointed[3]; /* Beyond how far the body before has moved. */
    bool has_carriers;
} terms;

CODEC_INLINE void model_init(model *self, const codec *shared, const uint32_t ages[MAX_BASELINES]) {
    *self =
        (model){.shared = shared, .any_other_largest = {-20000, 4}, .other_largest = {-22000, 28}, .carrier_credit = 2};
    trend_plan_init(&self->plan, shared, ages);
    memcpy(self->predictors, FIRST_COUNTS, sizeof self->predictors);
    for (unsigned kind = 0; kind < PARTS; kind++) {
        for (unsigned i = 0; i < BIASES; i++) self->biases[kind][i] = FIRST_BIASES[kind][i] * (1 << BIAS_BITS);
        for (unsigned i = 0; i < 3; i++)
            self->idle_biases[kind][i] = lanes_all((uint32_t)(FIRST_IDLE_BIAS * (1 << BIAS_BITS)));
    }
}

CODEC_INLINE lanes history_of(const trend *path, const trend_plan *plan, part kind, lanes shallow) {
    const lanes bend = lanes_length(path->bend) & INT32_MAX, straight = lanes_less(bend, lanes_all(STRAIGHT_BEND));
    const lanes slow = lanes_less(lanes_length(path->travel), lanes_all(STILL_TRAVEL));
    lanes seen = SHAKEN + lanes_less(bend, lanes_all(SHAKEN_BEND)) + straight + (straight & slow);
    if (kind == POSITION) {
        const lanes unexplained[3] = {path->bend[0] - plan->fall_bend[0], path->bend[1] - plan->fall_bend[1],
                                      path->bend[2] - plan->fall_bend[2]};
        const lanes left = lanes_length(unexplained);
        seen =
            lanes_select(lanes_less(left, bend) & lanes_less(left, lanes_all(STRAIGHT_BEND)), lanes_all(FALLING), seen);
    }
    return lanes_select(shallow, lanes_all(UNKNOWN), seen);
}

CODEC_INLINE lanes mix(const trend *path, unsigned axis, lanes travel_weight, lanes bend_weight) {
    return lanes_down(path->travel[axis] * travel_weight + path->bend[axis] * bend_weight, WEIGHT_BITS);
}

/* The encoder tries every predictor, and takes the cheapest by its odds and its error. `wanted` is the true change,
 * and `beyond` what that adds to the change of the body before. */
CODEC_INLINE lanes choose(const terms *self, const trend_plan *plan, const choice_odds *odds, lanes contexts, part kind,
                          const lanes wanted[3], const lanes beyond[3]) {
    const unsigned choices = kind == ROTATION ? PREDICT_FALL : PREDICTORS;
    lanes best = lanes_all(INT32_MAX / 2);
    UNROLLED for (unsigned each = 0; each < choices; each++) {
        if (each >= PREDICT_CARRIED && !self->has_carriers) break;
        lanes miss[3];
        UNROLLED for (unsigned i = 0; i < 3; i++) {
            const lanes steady = wanted[i] - self->path.travel[i];
            const lanes bent = lanes_down(self->path.bend[i] * plan->bend_weights[each], WEIGHT_BITS);
            miss[i] = each == PREDICT_REST      ? wanted[i]
                      : each == PREDICT_STEADY  ? steady
                      : each == PREDICT_SLOWING ? wanted[i] - lanes_down(self->path.travel[i], 1) - bent
                      : each == PREDICT_FALL    ? steady - plan->fall[i]
                      : each == PREDICT_CARRIED ? beyond[i] - self->carried[i]
                      : each == PREDICT_JOINTED ? beyond[i] - self->jointed[i]
                                                : steady - bent;
        }
        const lanes chance = lanes_size(lanes_pick(odds->starts[each + 1] - odds->starts[each], contexts));
        const lanes cost = (3 * lanes_size(lanes_length(miss) + (1 << TREND_BITS)) - chance) * PREDICTORS + each;
        best = lanes_min(cost, best);
    }
    return best % PREDICTORS;
}

/* Codes the three errors, each in the light of those before it, and returns their size. `path.bend` is what the
 * predictor doesn't explain, and `path.travel` how far it reaches: both tell how wrong it may be. */
CODEC_INLINE lanes code_errors(stream *io, model *self, const batch *bodies, const trend *path, lanes chosen, part kind,
                               lanes errors[3]) {
    const size_weights *weights = &WEIGHTS[kind];
    int32_t *biases = self->biases[kind];
    const lanes blind = bodies->shallow & lanes_less(chosen, lanes_all(PREDICT_CARRIED));
    lanes known;
    memcpy(&known, biases, sizeof known);
    const lanes blind_bias =
        lanes_select(lanes_are(bodies->blind, NO_BASELINE), lanes_all((uint32_t)biases[NO_BASELINE]),
                     lanes_all((uint32_t)biases[ONE_BASELINE]));
    const lanes common = lanes_select(blind, blind_bias, lanes_pick(known, chosen)) +
                         weights->bend * lanes_size(lanes_length(path->bend) >> (TREND_BITS - 1));
    lanes total = {0}, idle[3];
    residuals symbols;
    UNROLLED for (unsigned i = 0; i < 3; i++) {
        const lanes bend = lanes_abs(path->bend[i]) >> (TREND_BITS - 2);
        const lanes travel = lanes_abs(path->travel[i]) >> (TREND_BITS - 1);
        lanes size = common + weights->axis_bend * lanes_size(bend) + weights->axis_travel * lanes_size(travel);
        if (kind == POSITION) size += (i ? weights->later_rotation : weights->first_rotation) * bodies->rotation_size;
        if (i > 0) size += (i == 1 ? weights->second_axis : weights->third_axis) * lanes_size(total * (3 - i));
        /* Bodies on one floor all keep to its plane, which shows by axis, and most where the baselines show no motion.
         */
        idle[i] = lanes_are(bend | travel, 0) & ~bodies->shallow;
        size += self->axis_biases[kind][i] + (idle[i] & self->idle_biases[kind][i]);
        errors[i] = code_residuals(io, &self->shared->tables, &symbols, i, lanes_down(size, BIAS_BITS), errors[i]);
        total += lanes_abs(errors[i]);
    }
    end_residuals(io, &self->shared->tables, &symbols);
    lanes surprise = {0};
    UNROLLED for (unsigned i = 0; i < 3; i++) {
        self->axis_biases[kind][i] += lanes_sum(symbols.surprises[i]) * AXIS_BIAS_RATE;
        self->idle_biases[kind][i] += lanes_sum(symbols.surprises[i] & idle[i]) * IDLE_BIAS_RATE;
        surprise += symbols.surprises[i] * BIAS_RATE;
    }
    const lanes learners = lanes_select(blind, bodies->blind, chosen);
    for (unsigned lane = 0; lane < io->count; lane++) biases[learners[lane]] += (int32_t)surprise[lane];
    return lanes_size(total);
}

/* Which part of the quaternion is left out. It is nearly always the one that the trend makes largest. */
CODEC_INLINE lanes code_largest(stream *io, model *self, const lanes expected[4], lanes largest) {
    lanes best = {0};
    UNROLLED for (unsigned i = 0; i < 4; i++) {
        const lanes each = (lanes_abs(expected[i]) & 0xffffff) * 4 + i;
        best = lanes_max(best, each);
    }
    lanes likely = best % 4;
    if (!code_flag(io, &self->any_other_largest, !io->decoding && lanes_any(likely ^ largest))) return likely;
    for (unsigned lane = 0; lane < io->count; lane++) {
        if (!code_flag(io, &self->other_largest, !io->decoding && likely[lane] != largest[lane])) continue;
        likely[lane] = io->decoding ? range_take_bits(io->in, 2) : largest[lane];
        if (!io->decoding) range_put_bits(&io->out, largest[lane], 2);
    }
    return likely;
}

/* Reorders a quaternion's parts as the three that are sent and then the largest, and scales them to a trend's units. */
CODEC_INLINE void to_sent_order(lanes parts[4], lanes largest, lanes scale) {
    const lanes after[3] = {lanes_less(lanes_all(0), largest), lanes_less(lanes_all(1), largest),
                            lanes_less(lanes_all(2), largest)};
    const lanes last =
        lanes_select(after[1], lanes_select(after[2], parts[3], parts[2]), lanes_select(after[0], parts[1], parts[0]));
    UNROLLED for (unsigned i = 0; i < 3; i++) parts[i] =
        lanes_round(lanes_select(after[i], parts[i], parts[i + 1]) * scale, QUATERNION_BITS - TREND_BITS);
    parts[3] = lanes_negate_if(lanes_negative(scale), last);
}

/* Codes `now.largest` and `now.steps`. */
CODEC_INLINE void code_rotations(stream *io, model *self, batch *bodies) {
    const trend_plan *plan = &self->plan;
    terms values = {.has_carriers = false};
    trend *path = &values.path;
    trend_of_rotation(path, plan, bodies->past);
    lanes origin[4], expected[4], wanted[4];
    UNROLLED for (unsigned i = 0; i < 4; i++) {
        origin[i] = bodies->past[0].quaternion[i];
        expected[i] =
            origin[i] + mix(path, i, lanes_all(1 << WEIGHT_BITS), lanes_all(plan->bend_weights[PREDICT_RECENT]));
        wanted[i] = bodies->now.quaternion[i];
    }
    const lanes largest = bodies->now.largest = code_largest(io, self, expected, bodies->now.largest);
    const lanes steps = lanes_all((uint32_t)self->shared->grid.rotation_steps);
    to_sent_order(expected, largest, steps);
    const lanes scale = lanes_negate_if(lanes_negative(expected[3]), steps);
    to_sent_order(origin, largest, scale);
    to_sent_order(path->travel, largest, scale);
    to_sent_order(path->bend, largest, scale);
    to_sent_order(wanted, largest, steps);
    UNROLLED for (unsigned i = 0; i < 3; i++) wanted[i] -= origin[i];

    choice_odds odds;
    odds_from_counts(&odds, &self->predictors[ROTATION], PREDICT_FALL);
    const lanes contexts = history_of(path, plan, ROTATION, bodies->shallow);
    lanes chosen = io->decoding ? (lanes){0} : choose(&values, plan, &odds, contexts, ROTATION, wanted, wanted);
    chosen = code_choices(io, &self->predictors[ROTATION], &odds, PREDICT_FALL, contexts, chosen);

    /* Onto the chart: 4 / (3 + w) is 1 + u + u^2 + u^3 and so on, where u is (1 - w) / 4. */
    const lanes travel_weight = lanes_pick(plan->travel_weights, chosen),
                bend_weight = lanes_pick(plan->bend_weights, chosen);
    const lanes u = lanes_down(QUATERNION_ONE - origin[3] - mix(path, 3, travel_weight, bend_weight), 2);
    const lanes stretch = u + unit_product(u, u + unit_product(u, u));
    lanes predicted[3], errors[3];
    UNROLLED for (unsigned i = 0; i < 3; i++) {
        const lanes plain = origin[i] + mix(path, i, travel_weight, bend_weight);
        predicted[i] = lanes_round(plain + unit_product(plain, stretch), TREND_BITS);
        errors[i] = bodies->now.steps[i] - predicted[i];
    }
    bodies->rotation_size = code_errors(io, self, bodies, path, chosen, ROTATION, errors);
    UNROLLED for (unsigned i = 0; i < 3; i++) bodies->now.steps[i] = predicted[i] + errors[i];
}

CODEC_INLINE void find_carriers(terms *values, const model *self, const batch *bodies, const lanes turn[4]) {
    lanes arm[3], carrier_turn[4], own[3];
    const lanes *before = bodies->past[0].position;
    UNROLLED for (unsigned i = 0; i < 3; i++) arm[i] = before[i] - lanes_previous(self->last_position[i], before[i]);
    UNROLLED for (unsigned i = 0; i < 4; i++) carrier_turn[i] = lanes_previous(self->last_turn[i], turn[i]);
    swing(values->carried, carrier_turn, arm);
    swing(own, turn, arm);
    UNROLLED for (unsigned i = 0; i < 3; i++) values->jointed[i] = lanes_down(values->carried[i] + own[i], 1);
    values->has_carriers = true;
}

/* Gives the predicted changes in steps, and leaves in the path what code_errors wants. */
CODEC_INLINE void predict_positions(terms *values, const trend_plan *plan, lanes chosen, lanes predicted[3]) {
    trend *path = &values->path;
    const lanes travel_weight = lanes_pick(plan->travel_weights, chosen),
                bend_weight = lanes_pick(plan->bend_weights, chosen);
    const lanes falls = lanes_are(chosen, PREDICT_FALL);
    const lanes carried = lanes_are(chosen, PREDICT_CARRIED), jointed = lanes_are(chosen, PREDICT_JOINTED);
    UNROLLED for (unsigned i = 0; i < 3; i++) {
        predicted[i] = mix(path, i, travel_weight, bend_weight) + (falls & plan->fall[i]);
        path->bend[i] -= falls & plan->fall_bend[i];
        if (values->has_carriers) {
            predicted[i] += (carried & values->carried[i]) + (jointed & values->jointed[i]);
            path->bend[i] = lanes_select(carried | jointed, lanes_all(1 << TREND_BITS), path->bend[i]);
            path->travel[i] = lanes_select(carried | jointed, lanes_all(1 << TREND_BITS), path->travel[i]);
        }
        predicted[i] = lanes_round(predicted[i], TREND_BITS);
    }
}

/* Codes `now.position`, once `now.quaternion` is known. */
CODEC_INLINE void code_positions(stream *io, model *self, batch *bodies, uint32_t first) {
    const lanes *before = bodies->past[0].position;
    terms values = {.has_carriers = false};
    trend_of_position(&values.path, &self->plan, bodies->past);
    lanes turn[4] = {0}, moved[3], carrier_moved[3], wanted[3], beyond[3], errors[3];
    const bool tries_carriers = io->decoding || self->carrier_credit > 0 || first % CARRIER_PERIOD == 0;
    if (tries_carriers || (first + LANES) % CARRIER_PERIOD == 0)
        turn_between(turn, bodies->now.quaternion, bodies->past[0].quaternion);
    UNROLLED for (unsigned i = 0; i < 3; i++) {
        moved[i] = bodies->now.position[i] - before[i];
        carrier_moved[i] = io->decoding ? (lanes){0} : lanes_previous(self->last_moved[i], moved[i]);
        wanted[i] = moved[i] << TREND_BITS;
        beyond[i] = (moved[i] - carrier_moved[i]) << TREND_BITS;
    }
    if (tries_carriers) find_carriers(&values, self, bodies, turn);

    choice_odds odds;
    odds_from_counts(&odds, &self->predictors[POSITION], PREDICTORS);
    const lanes contexts = history_of(&values.path, &self->plan, POSITION, bodies->shallow);
    lanes chosen = io->decoding ? (lanes){0} : choose(&values, &self->plan, &odds, contexts, POSITION, wanted, beyond);
    chosen = code_choices(io, &self->predictors[POSITION], &odds, PREDICTORS, contexts, chosen);
    const lanes attached = lanes_less(lanes_all(PREDICT_FALL), chosen);
    self->carrier_credit = lanes_any(attached) ? 4 : self->carrier_credit - (self->carrier_credit > 0);

    lanes predicted[3];
    predict_positions(&values, &self->plan, chosen, predicted);
    UNROLLED for (unsigned i = 0; i < 3; i++) errors[i] = moved[i] - predicted[i] - (attached & carrier_moved[i]);
    code_errors(io, self, bodies, &values.path, chosen, POSITION, errors);
    UNROLLED for (unsigned i = 0; i < 3; i++) {
        if (io->decoding) moved[i] = predicted[i] + errors[i];
        for (unsigned lane = 0; io->decoding && lane < LANES; lane++)
            moved[i][lane] += attached[lane] & (lane ? moved[i][lane - 1] : self->last_moved[i][LANES - 1]);
        bodies->now.position[i] = before[i] + moved[i];
        self->last_moved[i] = moved[i];
        self->last_position[i] = before[i];
    }
    memcpy(self->last_turn, turn, sizeof turn);
}

/* A body with no baseline is coded against `fallback`. Spare lanes repeat the last body. */
CODEC_INLINE void load_baselines(batch *bodies, const pose_job *jobs, unsigned count, uint32_t full,
                                 const coded_pose *fallback) {
    const coded_pose *rows[MAX_BASELINES][LANES];
    bodies->shallow = bodies->blind = (lanes){0};
    for (unsigned lane = 0; lane < LANES; lane++) {
        const pose_job *job = &jobs[lane < count ? lane : count - 1];
        if (job->depth == full && full > 1) {
            rows[0][lane] = job->baselines[0];
            rows[1][lane] = job->baselines[1];
            rows[2][lane] = job->baselines[full - 1];
            continue;
        }
        rows[0][lane] = rows[1][lane] = rows[2][lane] = job->depth ? job->baselines[0] : fallback;
        bodies->shallow[lane] = UINT32_MAX;
        bodies->blind[lane] = job->depth ? ONE_BASELINE : NO_BASELINE;
    }
    UNROLLED for (unsigned i = 0; i < MAX_BASELINES; i++) batch_load(&bodies->past[i], rows[i]);
}

CODEC_INLINE void load_poses(batch *bodies, const pose_job *jobs, unsigned count) {
    const coded_pose *rows[LANES];
    UNROLLED for (unsigned lane = 0; lane < LANES; lane++) rows[lane] = jobs[lane < count ? lane : count - 1].pose;
    batch_load(&bodies->now, rows);
}

CODEC_INLINE void decode_batch(stream *io, model *self, batch *bodies, const pose_job *jobs, uint32_t first) {
    const pose_batch *now = &bodies->now;
    bodies->now = bodies->past[0];
    code_rotations(io, self, bodies);
    for (unsigned lane = 0; lane < io->count; lane++) {
        const int32_t steps[3] = {(int32_t)now->steps[0][lane], (int32_t)now->steps[1][lane],
                                  (int32_t)now->steps[2][lane]};
        *jobs[lane].pose = pose_origin();
        if (!pose_set_rotation(&self->shared->grid, jobs[lane].pose, now->largest[lane], steps)) io->in->failed = true;
    }
    load_poses(bodies, jobs, io->count);
    code_positions(io, self, bodies, first);
    for (unsigned lane = 0; lane < io->count; lane++)
        for (unsigned i = 0; i < 3; i++) jobs[lane].pose->position[i] = (int32_t)now->position[i][lane];
}

CODEC_INLINE void code_poses(stream *io, const codec *shared, const uint32_t ages[MAX_BASELINES], const pose_job *jobs,
                             uint32_t count) {
    model self;
    model_init(&self, shared, ages);
    const coded_pose origin = pose_origin();
    const uint32_t full = ages[2] ? 3 : ages[1] ? 2 : 1;
    for (uint32_t first = 0; first < count; first += LANES) {
        batch bodies;
        io->count = count - first < LANES ? count - first : LANES;
        load_baselines(&bodies, jobs + first, io->count, full, first ? jobs[first - 1].pose : &origin);
        if (io->decoding) {
            decode_batch(io, &self, &bodies, jobs + first, first);
            continue;
        }
        load_poses(&bodies, jobs + first, io->count);
        code_rotations(io, &self, &bodies);
        code_positions(io, &self, &bodies, first);
    }
}

CODEC_INLINE void put_poses(const codec *shared, range_encoder *coder, const uint32_t ages[MAX_BASELINES],
                            const pose_job *jobs, uint32_t count) {
    stream io = {.out = *coder};
    code_poses(&io, shared, ages, jobs, count);
    *coder = io.out;
}

CODEC_INLINE void take_poses(const codec *shared, range_decoder *coder, const uint32_t ages[MAX_BASELINES],
                             const pose_job *jobs, uint32_t count) {
    stream io = {.in = coder, .decoding = true};
    code_poses(&io, shared, ages, jobs, count);
}

/* These two are those above, as motion_wide.c compiles them. */
void motion_put_wide(const codec *shared, range_encoder *coder, const uint32_t ages[MAX_BASELINES],
                     const pose_job *jobs, uint32_t count);
void motion_take_wide(const codec *shared, range_decoder *coder, const uint32_t ages[MAX_BASELINES],
                      const pose_job *jobs, uint32_t count);

#endif
