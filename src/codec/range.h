/* A range coder, and the adaptive flags and numbers built on it. The decoder takes any bytes: past the end
 * it reads zeros, which lets the encoder leave its trailing zeros out. */
#ifndef CODEC_RANGE_H
#define CODEC_RANGE_H

#include <string.h>

#include "codec/wide.h"
#include "retick/base.h"

/* Forced, so that the coder's state stays in registers. Under a sanitizer that would only make compiling slow. */
#if defined(__SANITIZE_ADDRESS__)
#define CODEC_INLINE CODEC_TARGET static inline
#else
#define CODEC_INLINE CODEC_TARGET static inline __attribute__((always_inline))
#endif

enum {
    RANGE_BITS = 16, /* Probabilities are fractions of 1 << RANGE_BITS. */
    RANGE_ONE = 1 << RANGE_BITS,
    RANGE_SLACK = 16 /* An encoder's buffer has this many bytes beyond its capacity. */

};

typedef struct range_encoder {
    uint64_t low, range;
    uint8_t *at, *start, *end;
} range_encoder;

typedef struct range_decoder {
    uint64_t code, range;
    const uint8_t *data;
    uint32_t at, size;
    bool failed; /* The bytes can't have come from an encoder. */
} range_decoder;

/* All zero means even odds. */
typedef struct flag_model {
    int16_t lean;
    uint16_t seen;
} flag_model;

/* For numbers of any size, such as gaps between ids. It follows their bit length. All zero is a fresh model. */
typedef struct number_model {
    flag_model longer[12];
} number_model;

/* 0 for 0. */
CODEC_INLINE unsigned bit_length(uint64_t value) { return value ? 64 - (unsigned)__builtin_clzll(value) : 0; }

/* `buffer` has `capacity + RANGE_SLACK` bytes. The coded bytes start at `buffer + 1`. */
range_encoder range_encoder_on(uint8_t *buffer, uint32_t capacity);
/* Ends the stream, and returns its size, or more than the capacity if it didn't fit. */
uint32_t range_finish(range_encoder *self);
static inline uint32_t range_size(const range_encoder *self) { return (uint32_t)(self->at - self->start); }
range_decoder range_decoder_on(const uint8_t *data, uint32_t size);

/* How far a coder has come, give or take a constant. */
static inline uint32_t range_bits_put(const range_encoder *self) {
    return 8 * range_size(self) + 64 - bit_length(self->range);
}
static inline uint32_t range_bits_taken(const range_decoder *self) {
    return 8 * self->at + 64 - bit_length(self->range);
}

/* Moves up by `offset`, leaves `range`, and writes out the bytes that are settled but for a carry. */
CODEC_INLINE void range_narrow(range_encoder *self, uint64_t offset, uint64_t range) {
    const uint64_t low = self->low + offset;
    uint8_t *at = self->at;
    const unsigned carried = at[-1] + (unsigned)(low < offset);
    at[-1] = (uint8_t)carried;
    if (__builtin_expect(carried > 0xff, 0))
        for (uint8_t *byte = at - 2; byte >= self->start && ++*byte == 0;) byte--;
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    const uint64_t bytes = __builtin_bswap64(low);
#else
    const uint64_t bytes = low;
#endif
    memcpy(at, &bytes, sizeof bytes);
    const unsigned shift = (unsigned)__builtin_clzll(range) & 56;
    at += shift / 8;
    self->at = at < self->end ? at : self->end;
    self->low = low << shift;
    self->range = range << shift;
}

/* Codes the symbol that spans `width` from `start`, then `count` raw bits, at most 32. */
CODEC_INLINE void range_put(range_encoder *self, uint32_t start, uint32_t width, uint32_t bits, unsigned count) {
    const uint64_t unit = self->range >> RANGE_BITS, range = unit * width >> count;
    range_narrow(self, unit * start + range * bits, range);
}

CODEC_INLINE void range_put_bits(range_encoder *self, uint32_t bits, unsigned count) {
    range_put(self, 0, RANGE_ONE, bits, count);
}

/* Where the next symbol lies, below RANGE_ONE. */
CODEC_INLINE uint32_t range_peek(const range_decoder *self) {
    const uint64_t point = self->code / (self->range >> RANGE_BITS);
    return point < RANGE_ONE ? (uint32_t)point : RANGE_ONE - 1;
}

/* The mirror of range_put; returns the raw bits. */
uint32_t range_take(range_decoder *self, uint32_t start, uint32_t width, unsigned count);
static inline uint32_t range_take_bits(range_decoder *self, unsigned count) {
    return range_take(self, 0, RANGE_ONE, count);
}

/* A model learns fast at first and then steadies, as a count would. */
CODEC_INLINE unsigned model_rate(uint16_t *seen, unsigned first) {
    *seen = (uint16_t)(*seen + (*seen < 60));
    return bit_length(*seen + first);
}

CODEC_INLINE uint32_t flag_width_of_false(const flag_model *model) { return (uint32_t)(RANGE_ONE / 2 - model->lean); }

CODEC_INLINE void flag_learn(flag_model *model, bool value) {
    const int goal = value ? RANGE_ONE / 2 - 64 : 64 - RANGE_ONE / 2;
    model->lean = (int16_t)(model->lean + ((goal - model->lean) >> (model_rate(&model->seen, 3) - 1)));
}

CODEC_INLINE void flag_put(range_encoder *coder, flag_model *model, bool value) {
    const uint32_t width = flag_width_of_false(model);
    range_put(coder, value ? width : 0, value ? RANGE_ONE - width : width, 0, 0);
    flag_learn(model, value);
}

bool flag_take(range_decoder *coder, flag_model *model);

void number_put(range_encoder *coder, number_model *model, uint32_t value);
uint32_t number_take(range_decoder *coder, number_model *model);

/* A number that stands alone, with nothing to learn from: 1 bit for 0, 3 for 1 and 2, and so on. */
void count_put(range_encoder *coder, uint32_t value);
uint32_t count_take(range_decoder *coder);

#endif
