/* Sorting by a 64-bit key. */
#include "base/sort.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEWEST_BY_DIGITS = 96 };

/* Shell sort, on Ciura's gaps: quick on the short and nearly sorted lists that a tick has. */
void sort_keyed(keyed *items, uint32_t count) {
    static const uint32_t GAPS[] = {227011, 100894, 44842, 19930, 8858, 3937, 1750, 701, 301, 132, 57, 23, 10, 4, 1};
    for (size_t pass = 0; pass < COUNT_OF(GAPS); pass++) {
        const uint32_t gap = GAPS[pass];
        for (uint32_t i = gap; i < count; i++) {
            const keyed moving = items[i];
            uint32_t at = i;
            for (; at >= gap; at -= gap) {
                const keyed *before = &items[at - gap];
                if (before->key < moving.key || (before->key == moving.key && before->index < moving.index)) break;
                items[at] = *before;
            }
            items[at] = moving;
        }
    }
}

static void sort_by_digit(const keyed *from, keyed *to, uint32_t count, unsigned shift) {
    uint32_t places[DIGITS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        places[from[i].key >> shift & (DIGITS - 1)]++;
        __builtin_prefetch(&to[i]);
    }
    for (uint32_t digit = 0, next = 0; digit < DIGITS; digit++) {
        const uint32_t many = places[digit];
        places[digit] = next;
        next += many;
    }
    for (uint32_t i = 0; i < count; i++) to[places[from[i].key >> shift & (DIGITS - 1)]++] = from[i];
}

/* Radix sort, which passes over the bits that all keys share. */
const keyed *sort_long_list(keyed *items, uint32_t count) {
    uint64_t differing = 0;
    bool is_sorted = true;
    for (uint32_t i = 1; i < count; i++) {
        differing |= items[i].key ^ items[0].key;
        is_sorted &= items[i - 1].key <= items[i].key;
    }
    if (is_sorted) return items;
    if (count < FEWEST_BY_DIGITS) {
        sort_keyed(items, count);
        return items;
    }
    for (keyed *spare = items + count; differing;) {
        const unsigned shift = (unsigned)__builtin_ctzll(differing);
        sort_by_digit(items, spare, count, shift);
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
        keyed *const sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}
