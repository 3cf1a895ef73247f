/* Hashing and seeded random numbers. Neither is cryptographic; both give the same bits on every machine. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* The SplitMix64 finaliser. */
static inline uint64_t hash_scramble(uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    return hash_scramble(hash * 0x2545f4914f6cdd1dU + value + 0x9e3779b97f4a7c15U);
}

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    const uint8_t *bytes = data;
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it can't follow a float's bytes. */
        for (size_t i = 0; i < 8 && at + i < size; i++) word |= (uint64_t)bytes[at + i] << 8 * i;
        hash = hash_mix(hash, word);
    }
    return hash_mix(hash, size);
}

static inline uint64_t random_next(uint64_t *state) { return hash_scramble(*state += 0x9e3779b97f4a7c15U); }

/* From 0 up to, but not including, 1. */
static inline double random_unit(uint64_t *state) { return (double)(random_next(state) >> 11) * 0x1p-53; }

#endif
