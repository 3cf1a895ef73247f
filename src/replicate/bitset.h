/* Sets of ordinals, a bit each. */
#ifndef REPLICATE_BITSET_H
#define REPLICATE_BITSET_H

#include "base/memory.h"

/* `count` is in words. */
typedef ARRAY(uint64_t) bitset;

/* New bits are clear. */
static inline bool bitset_grow(const rtk_allocator *allocator, bitset *self, uint32_t words) {
    if (!array_reserve(allocator, self, words)) return false;
    self->count = words > self->count ? words : self->count;
    return true;
}

static inline bool bitset_has(const bitset *self, uint32_t ordinal) {
    return ordinal / 64 < self->count && self->items[ordinal / 64] >> ordinal % 64 & 1;
}

static inline void bitset_put(bitset *self, uint32_t ordinal, bool value) {
    const uint64_t bit = (uint64_t)1 << ordinal % 64;
    self->items[ordinal / 64] = value ? self->items[ordinal / 64] | bit : self->items[ordinal / 64] & ~bit;
}

/* Takes the lowest bit out of a copy of word number `word`, and returns its ordinal. */
static inline uint32_t bits_pop(uint64_t *bits, uint32_t word) {
    const uint32_t ordinal = word * 64 + (uint32_t)__builtin_ctzll(*bits);
    *bits &= *bits - 1;
    return ordinal;
}

/* The bits of word number `word` that lie from `first` up to `end`. The two ranges must overlap. */
static inline uint64_t bits_within(uint32_t word, uint32_t first, uint32_t end) {
    const uint64_t from = first > word * 64 ? UINT64_MAX << first % 64 : UINT64_MAX;
    return end < word * 64 + 64 ? from & ~(UINT64_MAX << end % 64) : from;
}

#endif
