/* Shell sort, on Ciura's gaps: quick on the short and nearly sorted lists that a tick has. */
#include "base/sort.h"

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
