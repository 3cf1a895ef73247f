/* Asks for memory before it is needed. After a physics step little else is in any cache, and this lets misses overlap.
 */
#ifndef BASE_FETCH_H
#define BASE_FETCH_H

#include <stddef.h>
#include <stdint.h>

/* GCC drops the call of a function that only prefetches, unless it is inlined early. */
static inline __attribute__((always_inline)) void fetch_ahead(const void *data, size_t size) {
    if (size == 0) return;
    for (size_t at = 0; at < size; at += 64) __builtin_prefetch((const uint8_t *)data + at);
    __builtin_prefetch((const uint8_t *)data + size - 1);
}

/* The members of a struct from `first` up to `end`, which isn't among them. */
#define fetch_members(object, first, end)                                                                              \
    fetch_ahead(&(object)->first, (size_t)((const uint8_t *)&(object)->end - (const uint8_t *)&(object)->first))

#endif
