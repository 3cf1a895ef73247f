/* Codes a prediction's error, given how large it is expected to be. */
#ifndef CODEC_RESIDUAL_H
#define CODEC_RESIDUAL_H

#include "codec/range.h"

/* Sizes are logarithms: SIZE_OCTAVE to a doubling. */
enum { SIZE_OCTAVE = 16, RESIDUAL_SCALES = 80, RESIDUAL_SYMBOLS = 64 };

typedef struct residual_symbol {
    uint16_t start, width;
    int32_t surprise; /* Which way, and how strongly, it says that the scale was wrong: from -16 for too large. */
} residual_symbol;

/* One distribution for each quarter of an octave of scale, from 1/32 up. A symbol is half an octave of magnitude. */
typedef struct residual_tables {
    residual_symbol symbols[(size_t)RESIDUAL_SCALES * RESIDUAL_SYMBOLS];
} residual_tables;

void residual_tables_init(residual_tables *tables);

/* About SIZE_OCTAVE * log2(1 + magnitude). */
CODEC_INLINE int32_t size_of(uint64_t magnitude) {
    const uint64_t value = (magnitude + 1) << 4 | 1;
    const unsigned length = bit_length(value);
    return (int32_t)((uint64_t)(length - 6) * SIZE_OCTAVE + (value >> (length - 5)));
}

/* The table for errors of about 2^(size / SIZE_OCTAVE). */
CODEC_INLINE unsigned residual_scale(int32_t size) {
    const int32_t scale = (size + 5 * SIZE_OCTAVE) >> 2;
    return scale < 0 ? 0 : scale >= RESIDUAL_SCALES ? RESIDUAL_SCALES - 1 : (unsigned)scale;
}

CODEC_INLINE uint32_t magnitude_of(int32_t value) { return value < 0 ? 0 - (uint32_t)value : (uint32_t)value; }

/* Differences wrap. That only spoils a prediction, and spoils it alike at both ends. */
CODEC_INLINE int32_t wrapped_difference(int32_t a, int32_t b) { return (int32_t)((uint32_t)a - (uint32_t)b); }
CODEC_INLINE int32_t wrapped_sum(int32_t a, int32_t b) { return (int32_t)((uint32_t)a + (uint32_t)b); }

/* Both return the surprise. */
CODEC_INLINE int32_t residual_put(range_encoder *coder, const residual_tables *tables, unsigned scale, int32_t value) {
    const uint32_t magnitude = magnitude_of(value), has_sign = magnitude != 0;
    const unsigned low_bits = 30 - (unsigned)__builtin_clz(magnitude | 2),
                   symbol = 2 * low_bits + (magnitude >> low_bits);
    const uint32_t bits = (magnitude & ((1U << low_bits) - 1)) << 1 | (uint32_t)value >> 31;
    const residual_symbol *odds = &tables->symbols[(size_t)scale * RESIDUAL_SYMBOLS + symbol];
    range_put(coder, odds->start, odds->width, bits, low_bits + has_sign);
    return odds->surprise;
}

int32_t residual_take(range_decoder *coder, const residual_tables *tables, unsigned scale, int32_t *value);

#endif
