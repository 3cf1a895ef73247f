/* One end of a coded stream, so that one body of code serves the encoder and the decoder and they can't drift apart.
 * Each call takes the value to encode, which a decoder ignores, and returns the value that the stream holds. */
#ifndef CODEC_DUPLEX_H
#define CODEC_DUPLEX_H

#include "codec/residual.h"

typedef struct duplex {
    range_encoder *out; /* Null when decoding. */
    range_decoder *in;
} duplex;

/* A model for a flag that is true this many times in a hundred, and that learns as if it had seen `seen` of them. */
#define FLAG_ODDS(percent, seen)                                                                                       \
    { (percent) * 640 - 32000, (seen) }

CODEC_INLINE bool duplex_flag(duplex io, flag_model *model, bool value) {
    if (!io.out) return flag_take(io.in, model);
    flag_put(io.out, model, value);
    return value;
}

/* The value's low `count` bits. */
CODEC_INLINE uint32_t duplex_bits(duplex io, uint32_t value, unsigned count) {
    if (!io.out) return range_take_bits(io.in, count);
    const uint32_t low = value & (uint32_t)(((uint64_t)1 << count) - 1);
    range_put_bits(io.out, low, count);
    return low;
}

/* For a number of about `order` bits: a count of what is above those, and then those. `order` is below 32. */
static inline uint32_t duplex_count(duplex io, uint32_t value, unsigned order) {
    if (io.out) count_put(io.out, value >> order);
    const uint32_t high = io.out ? value >> order : count_take(io.in);
    return high << order | duplex_bits(io, value, order);
}

/* 0, -1, 1, -2 and so on become 0, 1, 2, 3. */
static inline uint32_t folded(uint32_t change) { return change << 1 ^ (0 - (change >> 31)); }

/* The value as its folded difference from `expected`. */
static inline uint32_t duplex_near(duplex io, uint32_t value, uint32_t expected, unsigned order) {
    const uint32_t coded = duplex_count(io, folded(value - expected), order);
    return expected + (coded >> 1 ^ (0 - (coded & 1)));
}

/* Offers each candidate in turn, with its own model, and leaves out repeats. True when `*value` is one of them. */
static inline bool duplex_among(duplex io, flag_model *models, const uint32_t *candidates, unsigned count,
                                uint32_t *value) {
    for (unsigned i = 0; i < count; i++) {
        bool is_repeat = false;
        for (unsigned earlier = 0; earlier < i; earlier++) is_repeat |= candidates[earlier] == candidates[i];
        if (is_repeat || !duplex_flag(io, &models[i], *value == candidates[i])) continue;
        *value = candidates[i];
        return true;
    }
    return false;
}

/* An error of about 2^(size / SIZE_OCTAVE). It adds the symbol's surprise to `*surprise`. */
CODEC_INLINE int32_t duplex_error(duplex io, const residual_tables *tables, int32_t size, int32_t error,
                                  int32_t *surprise) {
    const unsigned scale = residual_scale(size);
    if (io.out) {
        *surprise += residual_put(io.out, tables, scale, error);
        return error;
    }
    int32_t taken = 0;
    *surprise += residual_take(io.in, tables, scale, &taken);
    return taken;
}

#endif
