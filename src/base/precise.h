/* Numbers of about 106 bits, each the sum of two doubles, and polynomials. They need -ffp-contract=off. */
#ifndef BASE_PRECISE_H
#define BASE_PRECISE_H

#include <float.h>
#include <stddef.h>

#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16 || defined(__FAST_MATH__)
#error "Retick needs every operation rounded to its type: drop -ffast-math, and on 32-bit x86 use -msse2 -mfpmath=sse"
#endif

typedef struct precise {
    double high, low;
} precise;

static inline precise precise_of(double value) { return (precise){value, 0}; }

/* Exact (Knuth). */
static inline precise precise_sum(double a, double b) {
    const double sum = a + b, b_part = sum - a;
    return (precise){sum, (a - (sum - b_part)) + (b - b_part)};
}

/* Halves of 26 bits, whose products are exact (Veltkamp). */
static inline precise precise_split(double value) {
    const double spread = value * (0x1p27 + 1), high = spread - (spread - value);
    return (precise){high, value - high};
}

/* Exact (Dekker), while neither factor is near overflow. */
static inline precise precise_product(double a, double b) {
    const precise x = precise_split(a), y = precise_split(b);
    const double product = a * b;
    return (precise){product, x.high * y.high - product + x.high * y.low + x.low * y.high + x.low * y.low};
}

static inline precise precise_add(precise a, precise b) {
    const precise sum = precise_sum(a.high, b.high);
    return precise_sum(sum.high, sum.low + (a.low + b.low));
}

static inline precise precise_mul(precise a, precise b) {
    const precise product = precise_product(a.high, b.high);
    return precise_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

static inline precise precise_div(double a, precise b) {
    const double first = a / b.high;
    const precise rest = precise_add(precise_of(a), precise_mul(precise_of(-first), b));
    return precise_sum(first, rest.high / b.high);
}

/* terms[0] + terms[1] x + terms[2] x^2 + ... */
static inline double polynomial(const double *terms, size_t count, double x) {
    double sum = 0;
    while (count > 0) sum = sum * x + terms[--count];
    return sum;
}

#endif
