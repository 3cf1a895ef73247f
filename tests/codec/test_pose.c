/* Quantising. */
#include "base/memory.h"
#include "codec/motion.h"
#include "codec/pose_batch.h"
#include "support/draw.h"
#include "support/test.h"

#define DEGREE (PI / 180)

static rtk_quat round_trip(const pose_grid *grid, rtk_quat rotation) {
    const coded_pose pose = pose_quantize(grid, vec3_zero(), rotation);
    return pose_rotation(grid, &pose);
}

static void a_position_is_off_by_at_most_half_a_step(void **state) {
    (void)state;
    uint64_t seed = 1;
    const pose_grid grid = pose_grid_make(0.01, DEGREE);
    for (int i = 0; i < 20000; i++) {
        const rtk_vec3 position = draw_vec3(&seed, 50);
        const coded_pose pose = pose_quantize(&grid, position, quat_identity());
        const rtk_vec3 error = vec3_sub(pose_position(&grid, &pose), position);
        assert_at_most(fmaxf(fabsf(error.x), fmaxf(fabsf(error.y), fabsf(error.z))), 0.005 + 4e-6);
    }
}

/* Around the identity, around the chart's worst corner, and anywhere. */
static void a_rotation_keeps_its_largest_and_rms_error(void **state) {
    (void)state;
    uint64_t seed = 2;
    const double limits[] = {0.01, 0.2, 0.55, 10};
    const rtk_quat centres[] = {{0, 0, 0, 1}, {0.5f, -0.5f, 0.5f, 0.5f}, {0, 0, 0, 0}};
    for (size_t limit = 0; limit < 4; limit++)
        for (size_t centre = 0; centre < 3; centre++) {
            const pose_grid grid = pose_grid_make(1, limits[limit] * DEGREE);
            double squares = 0;
            for (int i = 0; i < 20000; i++) {
                const rtk_vec3 turn = draw_vec3(&seed, 5 * limits[limit] * DEGREE);
                const rtk_quat rotation = centre < 2 ? quat_turn(centres[centre], turn) : draw_rotation(&seed);
                const double error = true_angle_between(round_trip(&grid, rotation), rotation) / DEGREE / limits[limit];
                assert_at_most(error, 0.75);
                squares += error * error;
            }
            assert_between(sqrt(squares / 20000), 0.3, 0.19 / 0.55);
        }
}

static void the_identity_is_exact_and_the_sign_makes_no_difference(void **state) {
    (void)state;
    uint64_t seed = 3;
    const pose_grid grid = pose_grid_make(1, 0.55 * DEGREE);
    const coded_pose origin = pose_origin(), identity = pose_quantize(&grid, vec3_zero(), quat_identity());
    assert_true(pose_equal(&origin, &identity) && quat_equal(pose_rotation(&grid, &identity), quat_identity()));
    for (int i = 0; i < 5000; i++) {
        const rtk_quat rotation = i ? draw_rotation(&seed) : (rtk_quat){0.5f, -0.5f, 0.5f, -0.5f};
        const coded_pose plus = pose_quantize(&grid, vec3_zero(), rotation);
        const coded_pose minus = pose_quantize(&grid, vec3_zero(), quat_scale(rotation, -1));
        assert_true(pose_equal(&plus, &minus));
    }
}

static void values_out_of_range_give_a_usable_pose(void **state) {
    (void)state;
    const pose_grid grid = pose_grid_make(1e-3, DEGREE);
    coded_pose pose = pose_quantize(&grid, vec3(NAN, 1e30f, -INFINITY), (rtk_quat){NAN, 0, 0, 0});
    assert_true(pose.position[0] == 0 && pose.position[1] == INT32_MAX && pose.position[2] == -INT32_MAX);
    assert_true(quat_equal(pose_rotation(&grid, &pose), quat_identity()));
    assert_false(pose_set_rotation(&grid, &pose, 3, (int32_t[]){INT32_MIN, 0, 70000}));
    assert_true(quat_equal(pose_rotation(&grid, &pose), quat_identity()));
}

static rtk_motion draw_awkward_motion(uint64_t *seed) {
    static const float PARTS[] = {0, -0.0f, 0.5f, -0.5f, 0.70710677f, -0.70710677f, 1, -1};
    static const float ODD[] = {NAN, INFINITY, 1e30f, -4194304, 4194303.5f, 1e-30f, 3, 1.0f / 1024};
    rtk_motion motion = {.position = draw_vec3(seed, 500), .rotation = draw_rotation(seed)};
    float *parts[] = {&motion.rotation.x, &motion.rotation.y, &motion.rotation.z, &motion.rotation.w,
                      &motion.position.x, &motion.position.y, &motion.position.z};
    const uint64_t kind = random_next(seed) % 32;
    for (size_t i = 0; kind < 4 && i < 4; i++) *parts[i] = PARTS[random_next(seed) % COUNT_OF(PARTS)];
    const size_t spoilt = random_next(seed) % COUNT_OF(parts);
    if (kind == 4) *parts[spoilt] = ODD[random_next(seed) % COUNT_OF(ODD)];
    return motion;
}

static void a_batch_gives_the_bits_of_single_poses(void **state) {
    (void)state;
    static codec shared;
    uint64_t seed = 4;
    const double limits[] = {0.01, 0.55, 10};
    for (size_t limit = 0; limit < COUNT_OF(limits); limit++) {
        codec_init(&shared, 1.0 / 512, limits[limit] * DEGREE, vec3_zero(), 64);
        for (uint32_t round = 0; round < 10000; round++) {
            rtk_motion motions[9];
            const rtk_motion *pointers[9];
            coded_pose poses[9];
            const uint32_t count = 1 + round % 9;
            for (uint32_t i = 0; i < count; i++) motions[i] = draw_awkward_motion(&seed), pointers[i] = &motions[i];
            poses_quantize(&shared, pointers, count, poses);
            for (uint32_t i = 0; i < count; i++) {
                const coded_pose single = pose_quantize(&shared.grid, motions[i].position, motions[i].rotation);
                assert_memory_equal(&poses[i], &single, sizeof single);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_position_is_off_by_at_most_half_a_step),
        cmocka_unit_test(a_rotation_keeps_its_largest_and_rms_error),
        cmocka_unit_test(the_identity_is_exact_and_the_sign_makes_no_difference),
        cmocka_unit_test(a_batch_gives_the_bits_of_single_poses),
        cmocka_unit_test(values_out_of_range_give_a_usable_pose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
