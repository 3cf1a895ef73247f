/* Little-endian reading and writing within bounds. Passing the end sets `failed`, and later calls do nothing,
 * so a caller checks once, after the last field. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <string.h>

#include "base/memory.h"

typedef struct byte_writer {
    uint8_t *data;
    uint32_t size, capacity;
    bool failed;
    const rtk_allocator *allocator; /* When set, the writer owns `data` and grows it. */
} byte_writer;

typedef struct byte_reader {
    const uint8_t *data;
    uint32_t size, at;
    bool failed;
} byte_reader;

static inline byte_writer writer_on(void *data, size_t capacity) {
    return (byte_writer){.data = data, .capacity = (uint32_t)capacity};
}
static inline byte_writer writer_growing(const rtk_allocator *allocator) {
    return (byte_writer){.allocator = allocator};
}
static inline void writer_clear(byte_writer *self) { self->size = 0, self->failed = false; }
static inline void writer_free(byte_writer *self) {
    if (self->allocator) memory_free(self->allocator, self->data);
    *self = writer_growing(self->allocator);
}

/* Claims `size` bytes for the caller to fill; null when they don't fit. */
static inline uint8_t *write_space(byte_writer *self, size_t size) {
    if (self->failed) return NULL;
    if (size > self->capacity - self->size || !self->data) {
        self->failed = !self->allocator || size > UINT32_MAX / 2 ||
                       !memory_grow(self->allocator, &self->data, &self->capacity, self->size + size, 1);
        if (self->failed) return NULL;
    }
    self->size += (uint32_t)size;
    return self->data + self->size - size;
}
static inline void write_bytes(byte_writer *self, const void *data, size_t size) {
    uint8_t *space = size > 0 ? write_space(self, size) : NULL;
    if (space) memcpy(space, data, size);
}
static inline void write_fixed(byte_writer *self, uint64_t value, unsigned bytes) {
    uint8_t *space = write_space(self, bytes);
    for (unsigned i = 0; space && i < bytes; i++) space[i] = (uint8_t)(value >> 8 * i);
}
static inline void write_u8(byte_writer *self, uint32_t value) { write_fixed(self, value, 1); }
static inline void write_u16(byte_writer *self, uint32_t value) { write_fixed(self, value, 2); }
static inline void write_u32(byte_writer *self, uint32_t value) { write_fixed(self, value, 4); }
static inline void write_u64(byte_writer *self, uint64_t value) { write_fixed(self, value, 8); }

static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
static inline void write_f32(byte_writer *self, float value) { write_u32(self, float_bits(value)); }

static inline void write_f64(byte_writer *self, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    write_u64(self, bits);
}

static inline void write_vec3(byte_writer *self, rtk_vec3 value) {
    write_f32(self, value.x);
    write_f32(self, value.y);
    write_f32(self, value.z);
}

/* LEB128. */
static inline void write_varint(byte_writer *self, uint64_t value) {
    for (; value >= 0x80; value >>= 7) write_u8(self, (uint32_t)(value & 0x7f) | 0x80);
    write_u8(self, (uint32_t)value);
}
static inline uint64_t zigzag(int64_t value) { return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0); }
static inline int64_t unzigzag(uint64_t value) { return (int64_t)((value >> 1) ^ (0 - (value & 1))); }
static inline void write_signed(byte_writer *self, int64_t value) { write_varint(self, zigzag(value)); }

/* A length, then the bytes. */
static inline void write_blob(byte_writer *self, const void *data, size_t size) {
    write_varint(self, size);
    write_bytes(self, data, size);
}
static inline void write_text(byte_writer *self, const char *text) { write_blob(self, text, text ? strlen(text) : 0); }

static inline byte_reader reader_on(const void *data, size_t size) {
    return (byte_reader){.data = data, .size = (uint32_t)size};
}
static inline uint32_t reader_left(const byte_reader *self) { return self->failed ? 0 : self->size - self->at; }

/* The next `size` bytes, in place; null when there aren't that many. */
static inline const uint8_t *read_bytes(byte_reader *self, uint64_t size) {
    if (size > reader_left(self)) self->failed = true;
    if (self->failed || !self->data) return NULL;
    self->at += (uint32_t)size;
    return self->data + self->at - size;
}
static inline uint64_t read_fixed(byte_reader *self, unsigned bytes) {
    const uint8_t *data = read_bytes(self, bytes);
    uint64_t value = 0;
    for (unsigned i = 0; data && i < bytes; i++) value |= (uint64_t)data[i] << 8 * i;
    return value;
}
static inline uint8_t read_u8(byte_reader *self) { return (uint8_t)read_fixed(self, 1); }
static inline uint16_t read_u16(byte_reader *self) { return (uint16_t)read_fixed(self, 2); }
static inline uint32_t read_u32(byte_reader *self) { return (uint32_t)read_fixed(self, 4); }
static inline uint64_t read_u64(byte_reader *self) { return read_fixed(self, 8); }
static inline float read_f32(byte_reader *self) { return float_from_bits(read_u32(self)); }

static inline double read_f64(byte_reader *self) {
    const uint64_t bits = read_u64(self);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline rtk_vec3 read_vec3(byte_reader *self) {
    const float x = read_f32(self), y = read_f32(self);
    return (rtk_vec3){x, y, read_f32(self)};
}

static inline uint64_t read_varint(byte_reader *self) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint8_t byte = read_u8(self);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return self->failed ? 0 : value;
    }
    self->failed = true;
    return 0;
}
/* A varint that fails the reader, and reads as 0, when it is above `most`. */
static inline uint32_t read_count(byte_reader *self, uint32_t most) {
    const uint64_t value = read_varint(self);
    if (value > most) self->failed = true;
    return self->failed ? 0 : (uint32_t)value;
}
static inline int64_t read_signed(byte_reader *self) { return unzigzag(read_varint(self)); }

static inline byte_reader read_blob(byte_reader *self) {
    const uint32_t size = read_count(self, UINT32_MAX);
    const uint8_t *data = read_bytes(self, size);
    return (byte_reader){.data = data, .size = data ? size : 0, .failed = self->failed};
}
/* Always leaves `text` terminated. Text that doesn't fit, or holds a NUL, fails the reader. */
static inline void read_text(byte_reader *self, char *text, size_t capacity) {
    const byte_reader blob = read_blob(self);
    text[0] = '\0';
    if (blob.size == 0) return;
    if (blob.size >= capacity || memchr(blob.data, 0, blob.size)) {
        self->failed = true;
        return;
    }
    memcpy(text, blob.data, blob.size);
    text[blob.size] = '\0';
}

/* The full counter whose low `bits` are `low` and that lies nearest to `near`. */
static inline uint64_t counter_unwrap(uint64_t low, unsigned bits, uint64_t near) {
    const uint64_t span = (uint64_t)1 << bits, ahead = (low - near) & (span - 1);
    return ahead < span / 2 || near < span - ahead ? near + ahead : near - (span - ahead);
}

#endif
