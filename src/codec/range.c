/* The range coder's ends, its decoder, and numbers. */
#include "codec/range.h"

#include "base/memory.h"

/* The byte before the stream is there so that a carry never needs a test for the start. */
range_encoder range_encoder_on(uint8_t *buffer, uint32_t capacity) {
    buffer[0] = 0;
    return (range_encoder){.range = UINT64_MAX, .at = buffer + 1, .start = buffer + 1, .end = buffer + capacity + 2};
}

/* The range is at least 2^56, so one more byte always names a point inside it. */
uint32_t range_finish(range_encoder *self) {
    const uint64_t last_byte = (uint64_t)1 << 56, to_carry = 0 - self->low;
    range_narrow(self, to_carry < self->range ? to_carry : to_carry % last_byte, last_byte / 2);
    if (self->at == self->end) return range_size(self);
    while (self->at > self->start && self->at[-1] == 0) self->at--;
    return range_size(self);
}

static void read_byte(range_decoder *self) {
    self->code = self->code << 8 | (self->at < self->size ? self->data[self->at] : 0);
    self->at++;
}

range_decoder range_decoder_on(const uint8_t *data, uint32_t size) {
    range_decoder self = {.range = UINT64_MAX, .data = data, .size = size};
    for (unsigned i = 0; i < 8; i++) read_byte(&self);
    return self;
}

uint32_t range_take(range_decoder *self, uint32_t start, uint32_t width, unsigned count) {
    const uint64_t unit = self->range >> RANGE_BITS;
    self->code -= unit * start;
    self->range = unit * width >> count;
    uint64_t bits = count ? self->code / self->range : 0;
    self->code -= self->range * bits;
    if (bits >> count || self->code >= self->range) {
        self->failed = true;
        self->code = bits = 0;
    }
    for (; self->range >> 56 == 0; self->range <<= 8) read_byte(self);
    return (uint32_t)bits;
}

bool flag_take(range_decoder *coder, flag_model *model) {
    const uint32_t width = flag_width_of_false(model);
    const bool value = coder->code >= (coder->range >> RANGE_BITS) * width;
    range_take(coder, value ? width : 0, value ? RANGE_ONE - width : width, 0);
    flag_learn(model, value);
    return value;
}

static flag_model *length_flag(number_model *model, unsigned length) {
    return &model->longer[length < COUNT_OF(model->longer) ? length : COUNT_OF(model->longer) - 1];
}

/* The bit length in unary, then the bits below the leading one. */
void number_put(range_encoder *coder, number_model *model, uint32_t value) {
    const unsigned length = bit_length(value);
    for (unsigned i = 0; i <= length && i < 32; i++) flag_put(coder, length_flag(model, i), i < length);
    if (length > 1) range_put_bits(coder, value - (1U << (length - 1)), length - 1);
}

uint32_t number_take(range_decoder *coder, number_model *model) {
    unsigned length = 0;
    while (length < 32 && flag_take(coder, length_flag(model, length))) length++;
    return length > 1 ? (1U << (length - 1)) + range_take_bits(coder, length - 1) : length;
}

/* Elias's gamma code of the value plus one. */
static void count_put_any(range_encoder *coder, uint32_t value) {
    const uint64_t above = (uint64_t)value + 1;
    const unsigned length = bit_length(above >> 1);
    range_encoder out = *coder;
    for (unsigned i = 0; i < length; i++) range_put_bits(&out, 1, 1);
    if (length < 32) range_put_bits(&out, 0, 1);
    range_put_bits(&out, (uint32_t)(above - ((uint64_t)1 << length)), length);
    *coder = out;
}

WIDE_OR_PLAIN(count_put, (range_encoder * coder, uint32_t value), (coder, value))

uint32_t count_take(range_decoder *coder) {
    unsigned length = 0;
    while (length < 32 && range_take_bits(coder, 1)) length++;
    return (uint32_t)(((uint64_t)1 << length) + range_take_bits(coder, length) - 1);
}
