/* Eight 32-bit integers at once, one for each body of a batch. The compiler maps them to whatever vectors the machine
 * has. Arithmetic wraps: that can only spoil a prediction, and spoils it alike at both ends. */
#ifndef CODEC_LANES_H
#define CODEC_LANES_H

#include "codec/residual.h"

#if CODEC_IS_WIDE
#include <immintrin.h>
#endif

enum { LANES = 8 };

typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));
typedef int32_t signed_lanes __attribute__((vector_size(4 * LANES)));
typedef float float_lanes __attribute__((vector_size(4 * LANES)));

#if defined(__SANITIZE_ADDRESS__)
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

CODEC_INLINE lanes lanes_all(uint32_t value) { return (lanes){0} + value; }
/* These treat the lanes as signed. A mask is all ones for true. */
CODEC_INLINE lanes lanes_down(lanes value, int bits) { return (lanes)((signed_lanes)value >> bits); }
CODEC_INLINE lanes lanes_round(lanes value, int bits) { return lanes_down(value + (1U << (bits - 1)), bits); }
CODEC_INLINE lanes lanes_negative(lanes value) { return lanes_down(value, 31); }
CODEC_INLINE lanes lanes_less(lanes a, lanes b) { return lanes_negative(a - b); }
CODEC_INLINE lanes lanes_negate_if(lanes mask, lanes value) { return (value ^ mask) - mask; }

/* The compiler doesn't find the one instruction that each of these has. lanes_are is for values that aren't
 * negative, and the last two for values whose difference doesn't wrap. */
#if CODEC_IS_WIDE
CODEC_INLINE lanes lanes_abs(lanes value) { return (lanes)_mm256_abs_epi32((__m256i)value); }
CODEC_INLINE lanes lanes_select(lanes mask, lanes yes, lanes no) {
    return (lanes)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)mask);
}
CODEC_INLINE lanes lanes_are(lanes value, uint32_t wanted) { return (lanes)(value == wanted); }
CODEC_INLINE lanes lanes_min(lanes a, lanes b) { return (lanes)_mm256_min_epi32((__m256i)a, (__m256i)b); }
CODEC_INLINE lanes lanes_max(lanes a, lanes b) { return (lanes)_mm256_max_epi32((__m256i)a, (__m256i)b); }
#else
CODEC_INLINE lanes lanes_abs(lanes value) { return lanes_negate_if(lanes_negative(value), value); }
CODEC_INLINE lanes lanes_select(lanes mask, lanes yes, lanes no) { return no ^ ((yes ^ no) & mask); }
CODEC_INLINE lanes lanes_are(lanes value, uint32_t wanted) { return lanes_negative((value ^ wanted) - 1); }
CODEC_INLINE lanes lanes_min(lanes a, lanes b) { return lanes_select(lanes_less(a, b), a, b); }
CODEC_INLINE lanes lanes_max(lanes a, lanes b) { return lanes_select(lanes_less(a, b), b, a); }
#endif

CODEC_INLINE lanes lanes_length(const lanes parts[3]) {
    return lanes_abs(parts[0]) + lanes_abs(parts[1]) + lanes_abs(parts[2]);
}

CODEC_INLINE float_lanes lanes_to_float(lanes value) {
    return __builtin_convertvector((signed_lanes)value, float_lanes);
}
/* SIZE_OCTAVE * log2(1 + magnitude), near enough: it is the top of a float's bits. */
CODEC_INLINE lanes lanes_size(lanes magnitude) {
    return ((lanes)lanes_to_float((magnitude + 1) & INT32_MAX) >> 19) - 127 * SIZE_OCTAVE;
}

/* Each lane's entry of a table of eight. */
CODEC_INLINE lanes lanes_pick(lanes table, lanes index) {
#if CODEC_IS_WIDE
    return (lanes)_mm256_permutevar8x32_epi32((__m256i)table, (__m256i)index);
#elif defined(__clang__)
    lanes picked = table;
    for (unsigned i = 0; i < LANES; i++) picked[i] = table[index[i] % LANES];
    return picked;
#else
    return __builtin_shuffle(table, index);
#endif
}

/* Each lane's neighbour: that of the lane before it, and for the first, the last of the batch before. */
CODEC_INLINE lanes lanes_previous(lanes earlier, lanes value) {
    return __builtin_shufflevector(earlier, value, 7, 8, 9, 10, 11, 12, 13, 14);
}

CODEC_INLINE bool lanes_any(lanes mask) {
    mask |= __builtin_shufflevector(mask, mask, 4, 5, 6, 7, 0, 1, 2, 3);
    mask |= __builtin_shufflevector(mask, mask, 2, 3, 0, 1, 6, 7, 4, 5);
    return (mask[0] | mask[1]) != 0;
}

/* In every lane, the sum of all. */
CODEC_INLINE lanes lanes_sum(lanes value) {
    value += __builtin_shufflevector(value, value, 4, 5, 6, 7, 0, 1, 2, 3);
    value += __builtin_shufflevector(value, value, 2, 3, 0, 1, 6, 7, 4, 5);
    return value + __builtin_shufflevector(value, value, 1, 0, 3, 2, 5, 4, 7, 6);
}

CODEC_INLINE void lanes_transpose(lanes rows[LANES]) {
    lanes pairs[LANES], fours[LANES];
    UNROLLED for (unsigned i = 0; i < LANES; i += 2) {
        pairs[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    UNROLLED for (unsigned i = 0; i < LANES; i += 2) {
        const unsigned from = (i & 4) + (i & 2) / 2;
        fours[i] = __builtin_shufflevector(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        fours[i + 1] = __builtin_shufflevector(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
    UNROLLED for (unsigned i = 0; i < LANES / 2; i++) {
        rows[i] = __builtin_shufflevector(fours[i], fours[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        rows[i + 4] = __builtin_shufflevector(fours[i], fours[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

#endif
