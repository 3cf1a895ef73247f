/* Exponentials, logarithms and powers that give the same bits on every machine. They carry about 60 bits until the
 * last rounding, so a result that a double can hold, such as 10^15 or 9^1.5, comes out exact. */
#include <math.h>

#include "base/memory.h"
#include "base/precise.h"
#include "retick/math.h"

static const precise LOG_OF_2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};

/* Past this, either way, exp overflows or rounds to zero. */
static const double EXP_LIMIT = 746;

static double exp_out_of_range(double x) { return x > 0 ? HUGE_VAL : 0; }

/* 2^doublings * exp(rest), where rest is within log(2) / 2 of zero. */
static double exp_in_range(precise x) {
    static const double TERMS[] = {
        1.0 / 6,          1.0 / 24,          1.0 / 120,          1.0 / 720,      1.0 / 5040,
        1.0 / 40320,      1.0 / 362880,      1.0 / 3628800,      1.0 / 39916800, 1.0 / 479001600,
        1.0 / 6227020800, 1.0 / 87178291200, 1.0 / 1307674368000};
    const double doublings = floor(x.high / LOG_OF_2.high + 0.5);
    const precise rest = precise_add(x, precise_mul(precise_of(-doublings), LOG_OF_2));
    precise sum = precise_sum(0.5, rest.high * polynomial(TERMS, COUNT_OF(TERMS), rest.high));
    sum = precise_add(precise_of(1), precise_mul(rest, sum));
    sum = precise_add(precise_of(1), precise_mul(rest, sum));
    return ldexp(sum.high, (int)doublings);
}

/* For a positive, finite x = 2^doublings * m: log(m) = 2 (s + s^3/3 + s^5/5 + ...), where s = (m - 1) / (m + 1). */
static precise log_in_range(double x) {
    static const precise THIRD = {0x1.5555555555555p-2, 0x1.5555555555555p-56},
                         FIFTH = {0x1.999999999999ap-3, -0x1.999999999999ap-57};
    static const double TERMS[] = {1.0 / 7,  1.0 / 9,  1.0 / 11, 1.0 / 13, 1.0 / 15, 1.0 / 17,
                                   1.0 / 19, 1.0 / 21, 1.0 / 23, 1.0 / 25, 1.0 / 27};
    int doublings = 0;
    double mantissa = frexp(x, &doublings);
    if (mantissa * mantissa < 0.5) {
        mantissa *= 2;
        doublings--;
    }
    const precise s = precise_div(mantissa - 1, precise_sum(mantissa, 1)), square = precise_mul(s, s);
    precise sum = precise_add(FIFTH, precise_of(square.high * polynomial(TERMS, COUNT_OF(TERMS), square.high)));
    sum = precise_add(THIRD, precise_mul(square, sum));
    sum = precise_mul(s, precise_add(precise_of(1), precise_mul(square, sum)));
    return precise_add(precise_mul(precise_of(doublings), LOG_OF_2), (precise){2 * sum.high, 2 * sum.low});
}

double rtk_exp(double x) {
    if (isnan(x)) return (double)NAN;
    return fabs(x) > EXP_LIMIT ? exp_out_of_range(x) : exp_in_range(precise_of(x));
}

double rtk_log(double x) {
    if (isnan(x) || x < 0) return (double)NAN;
    if (x == 0) return -HUGE_VAL;
    return isinf(x) ? x : log_in_range(x).high;
}

/* `base` is not negative, and `exponent` not zero. */
static double pow_unsigned(double base, double exponent) {
    if (base == 1 || exponent == 1) return base;
    if (exponent == 2) return base * base;
    if (exponent == 0.5) return sqrt(base);
    if (base == 0) return exp_out_of_range(-exponent);
    if (isinf(base)) return exp_out_of_range(exponent);
    if (exponent == -1) return 1 / base;

    const precise logarithm = log_in_range(base);
    const double rough = logarithm.high * exponent;
    return fabs(rough) > EXP_LIMIT ? exp_out_of_range(rough)
                                   : exp_in_range(precise_mul(logarithm, precise_of(exponent)));
}

double rtk_pow(double base, double exponent) {
    if (exponent == 0 || base == 1) return 1;
    if (isnan(base) || isnan(exponent)) return (double)NAN;
    const bool is_whole = exponent == floor(exponent), is_odd = is_whole && exponent / 2 != floor(exponent / 2);
    if (base < 0 && isfinite(base) && !is_whole) return (double)NAN;
    const double magnitude = pow_unsigned(fabs(base), exponent);
    return is_odd ? copysign(magnitude, base) : magnitude;
}
