/* Searching, and sorting by a 64-bit key: libc's qsort may allocate, and its order of ties differs between
 * systems. */
#ifndef BASE_SORT_H
#define BASE_SORT_H

#include "base/bytes.h"

typedef struct keyed {
    uint64_t key;
    uint32_t index;
} keyed;

/* By key, then index. */
void sort_keyed(keyed *items, uint32_t count);
/* The same for a list that may be long, whose indices ascend as given. `items` has room for twice `count`. Returns the
 * sorted list, which is either half. */
const keyed *sort_long_list(keyed *items, uint32_t count);

/* A binary search of `count` sorted items. `comes_before` is an expression of the variable `at`, which is left at the
 * first index for which that is false, or at `count`. */
#define LOWER_BOUND(at, count, comes_before)                                                                           \
    for (uint32_t search_low = 0, search_high = (count);                                                               \
         (at) = (search_low + search_high) / 2, search_low < search_high;)                                             \
    (comes_before) ? (search_low = (at) + 1) : (search_high = (at))

/* A key that orders as the float does. */
static inline uint32_t sort_key_of_float(float value) {
    const uint32_t bits = float_bits(value);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

#endif
