/* Quantising. */
#include "codec/pose.h"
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_position_is_off_by_at_most_half_a_step),
        cmocka_unit_test(a_rotation_keeps_its_largest_and_rms_error),
        cmocka_unit_test(the_identity_is_exact_and_the_sign_makes_no_difference),
        cmocka_unit_test(values_out_of_range_give_a_usable_pose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
