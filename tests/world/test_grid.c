/* Snapping four numbers at a time gives the bits of packing and unpacking them one by one. */
#include "base/memory.h"
#include "support/draw.h"
#include "support/test.h"
#include "world/grid.h"

#include <float.h>
#include <string.h>

enum { NUMBERS = sizeof(rtk_motion) / sizeof(float), BATCH = 7 };

/* Snaps it among the last few that were given, so that it meets every lane and every length of batch. */
static void assert_snaps_alike(rtk_motion motion) {
    static rtk_motion given[BATCH];
    static uint32_t calls;
    const uint32_t count = calls % BATCH + 1;
    given[calls++ / BATCH % count] = motion;
    rtk_motion snapped[BATCH], *pointers[BATCH];
    memcpy(snapped, given, sizeof given);
    for (uint32_t i = 0; i < BATCH; i++) pointers[i] = &snapped[i];
    grid_snap_all(pointers, count);
    for (uint32_t i = 0; i < BATCH; i++) {
        const grid_motion packed = grid_pack(&given[i]);
        const rtk_motion expected = i < count ? grid_unpack(&packed) : given[i];
        assert_memory_equal(&snapped[i], &expected, sizeof expected);
    }
}

static rtk_motion draw_motion(uint64_t *seed) {
    const double size = pow(10, draw_between(seed, -5, 6));
    rtk_motion motion = {.position = draw_vec3(seed, size), .rotation = draw_rotation(seed)};
    motion.velocity = draw_vec3(seed, size / 8);
    motion.angular_velocity = draw_vec3(seed, 10);
    return motion;
}

static rtk_motion with_number(rtk_motion motion, size_t place, float value) {
    memcpy((char *)&motion + place * sizeof value, &value, sizeof value);
    return motion;
}

static void motions_of_every_size_snap_alike(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        const rtk_motion motion = draw_motion(&seed);
        assert_snaps_alike(motion);
        assert_snaps_alike(grid_snap(&motion));
    }
}

static void numbers_round_alike_on_both_sides_of_each_edge(void **state) {
    (void)state;
    static const float WHOLE[] = {0, 1, 2, 1001, 8388607}, PARTS[] = {0, 0.0625f, 0.5f, 0.9375f};
    static const float STEPS[] = {GRID_STEPS_PER_METRE, -GRID_STEPS_PER_METRE, GRID_ROTATION_STEPS,
                                  -GRID_ROTATION_STEPS};
    const rtk_motion rest = {.rotation = quat_identity()};
    for (size_t place = 0; place < NUMBERS; place++)
        for (size_t whole = 0; whole < COUNT_OF(WHOLE); whole++)
            for (size_t i = 0; i < COUNT_OF(PARTS) * COUNT_OF(STEPS); i++) {
                const float edge = (WHOLE[whole] + PARTS[i / COUNT_OF(STEPS)]) / STEPS[i % COUNT_OF(STEPS)];
                assert_snaps_alike(with_number(rest, place, edge));
                assert_snaps_alike(with_number(rest, place, nextafterf(edge, INFINITY)));
                assert_snaps_alike(with_number(rest, place, nextafterf(edge, -INFINITY)));
            }
}

static void wild_numbers_snap_alike(void **state) {
    (void)state;
    static const float WILD[] = {
        0,       FLT_TRUE_MIN, 1,  1.001f, GRID_MAX_SPEED, GRID_MAX_SPEED + 1, GRID_MAX_POSITION, GRID_MAX_POSITION + 1,
        FLT_MAX, INFINITY,     NAN};
    uint64_t seed = 2;
    for (size_t place = 0; place < NUMBERS; place++)
        for (size_t i = 0; i < 20 * COUNT_OF(WILD); i++) {
            assert_snaps_alike(with_number(draw_motion(&seed), place, WILD[i % COUNT_OF(WILD)]));
            assert_snaps_alike(with_number(draw_motion(&seed), place, -WILD[i % COUNT_OF(WILD)]));
        }
    assert_snaps_alike((rtk_motion){0});
}

static void rotations_with_two_largest_components_snap_alike(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < 50000; i++) {
        float parts[4];
        for (int part = 0; part < 4; part++) parts[part] = (float)draw_between(&seed, -0.5, 0.5);
        for (int tied = 0; tied < 2; tied++)
            parts[random_next(&seed) % 4] =
                (float)draw_between(&seed, 0.6, 0.602) * (random_next(&seed) & 1 ? 1.0f : -1.0f);
        const rtk_motion motion = {.rotation = quat_normalize((rtk_quat){parts[0], parts[1], parts[2], parts[3]})};
        assert_snaps_alike(motion);
        assert_snaps_alike(grid_snap(&motion));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(motions_of_every_size_snap_alike),
                                       cmocka_unit_test(numbers_round_alike_on_both_sides_of_each_edge),
                                       cmocka_unit_test(wild_numbers_snap_alike),
                                       cmocka_unit_test(rotations_with_two_largest_components_snap_alike)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
