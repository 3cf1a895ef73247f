/* The part of prediction that is worked out once a chunk. */
#include "codec/trend.h"

enum { FINE_BITS = 20, MAX_AGE_TICKS = 4096, MAX_AHEAD = 8, MAX_BEND_WEIGHT = 64 << WEIGHT_BITS };
#define ONE ((int64_t)1 << FINE_BITS)

static int64_t at_most(int64_t value, int64_t most) { return value < most ? value : most; }
static uint32_t to_bits(int64_t value, int bits) {
    return (uint32_t)((value + (ONE >> (bits + 1))) >> (FINE_BITS - bits));
}

/* sin(k a) / sin(a) is the hypergeometric series k F(1 - k, 1 + k; 3/2; x / 2), where x is 1 - cos(a). */
static int64_t next_term(int64_t term, int64_t k, int64_t n) {
    return term * (n * n * ONE - k * k / ONE) / (ONE * n * (2 * n + 1));
}

static arc_series arc_series_of(int64_t k) {
    arc_series series = {.onward = {to_bits(k, QUATERNION_BITS)}};
    int64_t newest = ONE + k, oldest = k;
    UNROLLED for (int64_t n = 1; n < ARC_TERMS; n++) {
        newest = next_term(newest, ONE + k, n);
        oldest = next_term(oldest, k, n);
        series.inward[n] = to_bits(newest - oldest, QUATERNION_BITS);
        series.onward[n] = to_bits(oldest, QUATERNION_BITS);
    }
    return series;
}

static void plan_weights(trend_plan *plan, int64_t age, int64_t near, int64_t far) {
    const uint32_t whole = 1 << WEIGHT_BITS;
    plan->travel_weights = (lanes){0, whole, whole, whole, whole / 2, whole, 0, 0};
    if (near >= far) return;
    const uint32_t recent = (uint32_t)at_most(whole * age / near, MAX_BEND_WEIGHT);
    const uint32_t curve = (uint32_t)at_most(whole * age * (age + far) / near / (far - near), MAX_BEND_WEIGHT);
    plan->bend_weights = 0 - (lanes){0, 0, recent, curve, recent / 2, 0, 0, 0};
}

static int64_t span_between(uint32_t newer_age, uint32_t older_age) {
    const int64_t ticks = (int64_t)older_age - newer_age;
    return ticks > 0 ? at_most(ticks, MAX_AGE_TICKS) : 1;
}

/* With two baselines the middle one is the oldest too, and with one, all three are the same. */
void trend_plan_init(trend_plan *plan, const codec *shared, const uint32_t ages[MAX_BASELINES]) {
    const int64_t near = span_between(ages[0], ages[1]), far = ages[2] ? span_between(ages[0], ages[2]) : near;
    const int64_t age = ages[1] ? at_most(at_most(ages[0], MAX_AGE_TICKS), MAX_AHEAD * far) : 0;
    const int64_t ahead = age * ONE / far, middle = at_most(near, far) * ONE / far;
    *plan = (trend_plan){.ahead = to_bits(ahead, RATIO_BITS),
                         .middle = to_bits(middle, RATIO_BITS),
                         .ahead_arc = arc_series_of(ahead),
                         .middle_arc = arc_series_of(-middle)};
    plan_weights(plan, age, near, far);
    for (unsigned i = 0; i < 3; i++) {
        plan->fall[i] = (uint32_t)(shared->gravity[i] * age * (age + far) >> (17 - TREND_BITS));
        plan->fall_bend[i] = (uint32_t)(shared->gravity[i] * near * (near - far) >> (17 - TREND_BITS));
    }
}
