/* A long list is sorted as a short one is. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/sort.h"
#include "support/test.h"

enum { MOST = 3000 };

static void both_sorts_agree_whichever_bits_differ(void **state) {
    (void)state;
    static const uint64_t MASKS[] = {0, 1, 0xff0, 0xfff00000fff, 0x8000000000000001, UINT64_MAX};
    static const uint32_t COUNTS[] = {0, 1, 2, 95, 96, MOST};
    static keyed expected[MOST], items[2 * MOST];
    uint64_t seed = 1;
    for (size_t mask = 0; mask < COUNT_OF(MASKS); mask++)
        for (size_t size = 0; size < COUNT_OF(COUNTS); size++) {
            const uint32_t count = COUNTS[size];
            const uint64_t shared = random_next(&seed);
            for (uint32_t i = 0; i < count; i++)
                expected[i] = items[i] = (keyed){shared ^ (random_next(&seed) & MASKS[mask]), i};
            sort_keyed(expected, count);
            const keyed *sorted = sort_long_list(items, count);
            for (uint32_t i = 0; i < count; i++) {
                assert_true(i == 0 || sorted[i - 1].key <= sorted[i].key);
                assert_int_equal(sorted[i].key, expected[i].key);
                assert_int_equal(sorted[i].index, expected[i].index);
            }
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_sorts_agree_whichever_bits_differ)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
