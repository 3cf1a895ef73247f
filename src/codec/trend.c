/* The parts of prediction that are worked out once a chunk, or for few bodies. */
#include "codec/trend.h"

#define ONE ((int64_t)1 << FACTOR_BITS)

enum { MAX_AGE_TICKS = 4096, MAX_AHEAD = 8, MAX_BEND_WEIGHT = 64 << WEIGHT_BITS };

static int64_t at_most(int64_t value, int64_t most) { return value < most ? value : most; }

/* The hypergeometric series k F(1 - k, 1 + k; 3/2; x/2). */
static arc_series arc_series_of(int64_t k) {
    arc_series series = {{k}};
    for (int64_t n = 1; n < ARC_TERMS; n++)
        series.terms[n] = series.terms[n - 1] * (n * n * ONE - k * k / ONE) / (ONE * n * (2 * n + 1));
    return series;
}

static void plan_weights(trend_plan *plan, int64_t age, int64_t near, int64_t far) {
    const int32_t whole = 1 << WEIGHT_BITS;
    plan->travel_weights[PREDICT_STEADY] = plan->travel_weights[PREDICT_RECENT] = whole;
    plan->travel_weights[PREDICT_CURVE] = plan->travel_weights[PREDICT_FALL] = whole;
    plan->travel_weights[PREDICT_SLOWING] = whole / 2;
    if (near >= far) return;
    plan->bend_weights[PREDICT_RECENT] = -(int32_t)at_most(whole * age / near, MAX_BEND_WEIGHT);
    plan->bend_weights[PREDICT_SLOWING] = plan->bend_weights[PREDICT_RECENT] / 2;
    plan->bend_weights[PREDICT_CURVE] =
        -(int32_t)at_most(whole * age * (age + far) / (near * (far - near)), MAX_BEND_WEIGHT);
}

static int64_t span_between(uint32_t newer_age, uint32_t older_age) {
    return older_age > newer_age ? at_most(older_age - newer_age, MAX_AGE_TICKS) : 1;
}

/* With two baselines the middle one is the oldest too, and with one, all three are the same. */
void trend_plan_init(trend_plan *plan, const codec *shared, const uint32_t ages[MAX_BASELINES], uint32_t depth) {
    *plan = (trend_plan){.unit_inverse = ((int64_t)1 << 40) / shared->grid.rotation_unit};
    const int64_t near = depth > 1 ? span_between(ages[0], ages[1]) : 1;
    const int64_t far = depth > 2 ? span_between(ages[0], ages[2]) : near;
    const int64_t age = depth > 1 ? at_most(at_most(ages[0], MAX_AGE_TICKS), MAX_AHEAD * far) : 0;
    plan->ahead = age * ONE / far;
    plan->middle = at_most(near, far) * ONE / far;
    plan->ahead_newest = arc_series_of(ONE + plan->ahead);
    plan->ahead_oldest = arc_series_of(plan->ahead);
    plan->middle_newest = arc_series_of(ONE - plan->middle);
    plan->middle_oldest = arc_series_of(plan->middle);
    plan_weights(plan, age, near, far);
    for (unsigned i = 0; i < 3; i++) {
        plan->fall[i] = (int32_t)(shared->gravity[i] * age * (age + far) >> (17 - TREND_BITS));
        plan->fall_bend[i] = (int32_t)(shared->gravity[i] * near * (near - far) >> (17 - TREND_BITS));
    }
}

static void cross(int64_t out[3], const int64_t a[3], const int64_t b[3]) {
    out[0] = (a[1] * b[2] - a[2] * b[1]) >> FACTOR_BITS;
    out[1] = (a[2] * b[0] - a[0] * b[2]) >> FACTOR_BITS;
    out[2] = (a[0] * b[1] - a[1] * b[0]) >> FACTOR_BITS;
}

/* How far the end of `arm` moves when it turns as from `before` to `now`. */
static void swing(int64_t moved[3], const trend_plan *plan, const coded_pose *now, const coded_pose *before,
                  const int64_t arm[3]) {
    int64_t a[4], b[4], axis[3], once[3], twice[3];
    for (unsigned i = 0; i < 4; i++) {
        a[i] = now->rotation[i] * plan->unit_inverse >> FACTOR_BITS;
        b[i] = before->rotation[i] * plan->unit_inverse >> FACTOR_BITS;
    }
    const int64_t cosine = (a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]) >> FACTOR_BITS;
    cross(axis, b, a);
    for (unsigned i = 0; i < 3; i++) axis[i] += (a[i] * b[3] - b[i] * a[3]) >> FACTOR_BITS;
    cross(once, axis, arm);
    cross(twice, axis, once);
    for (unsigned i = 0; i < 3; i++) moved[i] = 2 * ((cosine * once[i] >> FACTOR_BITS) + twice[i]);
}

void trend_of_attachment(int32_t carried[3], int32_t jointed[3], const trend_plan *plan, const coded_pose *body,
                         const coded_pose *body_before, const coded_pose *carrier, const coded_pose *carrier_before) {
    const int64_t step = 1 << TREND_BITS;
    int64_t arm[3], with_carrier[3], with_body[3];
    for (unsigned i = 0; i < 3; i++)
        arm[i] = step * wrapped_difference(body_before->position[i], carrier_before->position[i]);
    swing(with_carrier, plan, carrier, carrier_before, arm);
    swing(with_body, plan, body, body_before, arm);
    for (unsigned i = 0; i < 3; i++) {
        const int64_t moved = step * wrapped_difference(carrier->position[i], carrier_before->position[i]);
        carried[i] = (int32_t)(moved + with_carrier[i]);
        jointed[i] = (int32_t)(moved + (with_carrier[i] + with_body[i]) / 2);
    }
}
