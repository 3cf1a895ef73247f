/* Trigonometry that gives the same bits on every machine: an exact reduction, then a Taylor series.
 * A NaN result is always the NAN constant, because the sign of a computed NaN depends on the CPU. */
#include <math.h>

#include "base/memory.h"
#include "base/precise.h"
#include "retick/math.h"

static const precise HALF_PI = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};

/* The binary fraction of 2/pi after 64 zeros, far enough for the largest double. */
static const uint32_t TWO_OVER_PI[] = {
    0,          0,          0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
    0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
    0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
    0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab};

enum { LIMBS = 6 };

/* quarter_turns * pi/2 + rest, where rest is within pi/4 of zero. */
typedef struct reduced_angle {
    uint32_t quarter_turns;
    precise rest;
} reduced_angle;

/* radians * 2/pi modulo 4, with 2 whole bits and 190 of fraction, lowest limb first. The bits of 2/pi before the
 * window would add only whole turns (Payne and Hanek). */
static void to_quarter_turns(double radians, uint32_t limbs[LIMBS]) {
    int exponent = 0;
    const uint64_t mantissa = (uint64_t)(frexp(radians, &exponent) * 0x1p53);
    const uint32_t first_bit = (uint32_t)(exponent + 9);
    uint64_t carry = 0;
    for (uint32_t i = 0; i < LIMBS; i++) {
        const uint32_t *words = &TWO_OVER_PI[first_bit / 32 + LIMBS - 1 - i];
        const uint64_t window = (((uint64_t)words[0] << 32 | words[1]) << first_bit % 32) >> 32;
        const uint64_t low = window * (mantissa & UINT32_MAX) + (carry & UINT32_MAX);
        limbs[i] = (uint32_t)low;
        carry = (low >> 32) + (carry >> 32) + window * (mantissa >> 32);
    }
}

/* `radians` is finite and not negative. */
static reduced_angle reduce(double radians) {
    if (radians <= HALF_PI.high / 2) return (reduced_angle){0, precise_of(radians)};
    uint32_t limbs[LIMBS];
    to_quarter_turns(radians, limbs);
    const uint32_t top = limbs[LIMBS - 1], rounds_up = top >> 29 & 1;

    /* Complementing the bits gives 1 - fraction, so that a rest just below zero keeps its precision. */
    precise fraction = precise_of(0);
    double weight = 0x1p-158;
    for (uint32_t i = 1; i < LIMBS; i++) {
        const uint32_t bits = (rounds_up ? ~limbs[i] : limbs[i]) & (i == LIMBS - 1 ? UINT32_MAX >> 2 : UINT32_MAX);
        const precise sum = precise_sum(fraction.high, bits * weight);
        fraction = (precise){sum.high, sum.low + fraction.low};
        weight *= 0x1p32;
    }
    const precise rest = precise_mul(fraction, HALF_PI);
    return (reduced_angle){(top >> 30) + rounds_up, rounds_up ? (precise){-rest.high, -rest.low} : rest};
}

static double sin_near_zero(precise x) {
    static const double TERMS[] = {-1.0 / 6,        1.0 / 120,        -1.0 / 5040,          1.0 / 362880,
                                   -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000};
    const double square = x.high * x.high;
    return x.high + (x.high * square * polynomial(TERMS, COUNT_OF(TERMS), square) + x.low * (1 - square / 2));
}

static double cos_near_zero(precise x) {
    static const double TERMS[] = {1.0 / 24,        -1.0 / 720,         1.0 / 40320,         -1.0 / 3628800,
                                   1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000};
    const double square = x.high * x.high;
    const precise head = precise_sum(1, -square / 2);
    return head.high + (head.low + square * square * polynomial(TERMS, COUNT_OF(TERMS), square) - x.high * x.low);
}

static double sin_reduced(reduced_angle angle, uint32_t more_quarter_turns) {
    const uint32_t quadrant = angle.quarter_turns + more_quarter_turns;
    const double value = quadrant & 1 ? cos_near_zero(angle.rest) : sin_near_zero(angle.rest);
    return quadrant & 2 ? -value : value;
}

double rtk_sin(double radians) {
    if (!isfinite(radians)) return (double)NAN;
    return copysign(1, radians) * sin_reduced(reduce(fabs(radians)), 0);
}

double rtk_cos(double radians) { return isfinite(radians) ? sin_reduced(reduce(fabs(radians)), 1) : (double)NAN; }

double rtk_tan(double radians) {
    if (!isfinite(radians)) return (double)NAN;
    const reduced_angle angle = reduce(fabs(radians));
    return copysign(1, radians) * sin_reduced(angle, 0) / sin_reduced(angle, 1);
}

/* For a slope of 0 to 1: the angle of the eighth below it, plus the angle between the two. */
static double atan_unit(double slope) {
    static const double ATAN_OF_EIGHTHS[] = {0,
                                             0x1.fd5ba9aac2f6ep-4,
                                             0x1.f5b75f92c80ddp-3,
                                             0x1.6f61941e4def1p-2,
                                             0x1.dac670561bb4fp-2,
                                             0x1.1e00babdefeb4p-1,
                                             0x1.4978fa3269ee1p-1,
                                             0x1.700a7c5784634p-1,
                                             0x1.921fb54442d18p-1};
    static const double TERMS[] = {-1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9, -1.0 / 11, 1.0 / 13, -1.0 / 15, 1.0 / 17};
    const int eighths = (int)(slope * 8);
    const double below = eighths / 8.0, rest = (slope - below) / (1 + slope * below), square = rest * rest;
    return ATAN_OF_EIGHTHS[eighths] + (rest + rest * square * polynomial(TERMS, COUNT_OF(TERMS), square));
}

double rtk_atan2(double y, double x) {
    if (isnan(x) || isnan(y)) return (double)NAN;
    const double rise = fabs(y), run = fabs(x);
    if (rise > run) {
        const double from_upright = copysign(atan_unit(run / rise), x);
        return copysign(HALF_PI.high - (from_upright - HALF_PI.low), y);
    }
    /* Two zeros, or two infinities, have no quotient. */
    const double level_slope = rise > 0 ? 1 : 0;
    const double angle = atan_unit(rise == run ? level_slope : rise / run);
    return copysign(signbit(x) ? 2 * HALF_PI.high - (angle - 2 * HALF_PI.low) : angle, y);
}

double rtk_asin(double x) { return fabs(x) <= 1 ? rtk_atan2(x, sqrt((1 - x) * (1 + x))) : (double)NAN; }

double rtk_acos(double x) { return fabs(x) <= 1 ? rtk_atan2(sqrt((1 - x) * (1 + x)), x) : (double)NAN; }
