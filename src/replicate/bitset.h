/* Sets of ordinals, a bit each. */
#ifndef REPLICATE_BITSET_H
#define REPLICATE_BITSET_H

#include "base/assert.h"
#include "base/memory.h"

/* `count` is in words. */
typedef ARRAY(uint64_t) bitset;

/* New bits are clear. */
static inline bool bitset_grow(const rtk_allocator *allocator, bitset *self, uint32_t words) {
    return array_extend(allocator, self, words);
}

static inline bool bitset_has(const bitset *self, uint32_t ordinal) {
    return ordinal / 64 < self->count && self->items[ordinal / 64] >> ordinal % 64 & 1;
}

static inline void bitset_put(bitset *self, uint32_t ordinal, bool value) {
    ASSERT(ordinal / 64 < self->count);
    const uint64_t bit = (uint64_t)1 << ordinal % 64;
    self->items[ordinal / 64] = value ? self->items[ordinal / 64] | bit : self->items[ordinal / 64] & ~bit;
}

/* Takes the lowest bit out of a copy of word number `word`, and returns its ordinal. */
static inline uint32_t bits_pop(uint64_t *bits, uint32_t word) {
    const uint32_t ordinal = word * 64 + (uint32_t)__builtin_ctzll(*bits);
    *bits &= *bits - 1;
    return ordinal;
}

static inline uint32_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
}

enum { BITSET_PAGE = 256 };

/* Walks the ordinals that are in `a`, and in `b` unless that is null, a page at a time. `b` is no shorter. */
typedef struct bitset_walk {
    const bitset *a, *b;
    uint32_t next, end;
    uint32_t count, ordinals[BITSET_PAGE + 64];
} bitset_walk;

static inline void bitset_walk_begin(bitset_walk *self, const bitset *a, const bitset *b, uint32_t first,
                                     uint32_t end) {
    self->a = a;
    self->b = b ? b : a;
    self->next = first;
    self->end = end < a->count * 64 ? end : a->count * 64;
}

/* Fills `ordinals`; false at the end. In a sparse set a loop over each word's bits would be mispredicted at nearly
 * every word, so the first two are taken without a branch. */
static inline bool bitset_walk_next(bitset_walk *self) {
    uint32_t count = 0, word = self->next / 64;
    if (self->next >= self->end) return false;
    for (uint64_t mask = UINT64_MAX << self->next % 64; word * 64 < self->end && count < BITSET_PAGE; word++) {
        uint64_t bits = self->a->items[word] & self->b->items[word] & mask;
        mask = UINT64_MAX;
        for (int i = 0; i < 2; i++) {
            self->ordinals[count] = word * 64 + (uint32_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
            count += bits != 0;
            bits &= bits - 1;
        }
        while (bits) self->ordinals[count++] = bits_pop(&bits, word);
    }
    while (count > 0 && self->ordinals[count - 1] >= self->end) count--;
    self->next = word * 64;
    self->count = count;
    return true;
}

#endif
