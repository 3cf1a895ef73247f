/* Quaternions and transforms. */
#include "support/draw.h"
#include "support/test.h"

static void rotations_are_right_handed_and_apply_right_to_left(void **state) {
    const rtk_quat yaw = rtk_quat_from_vector(vec3(0, (float)PI / 2, 0)),
                   pitch = rtk_quat_from_vector(vec3((float)PI / 2, 0, 0));
    assert_at_most(vec3_distance(rtk_quat_rotate(yaw, vec3(0, 0, 1)), vec3(1, 0, 0)), 1e-6);
    assert_at_most(vec3_distance(rtk_quat_rotate(rtk_quat_multiply(yaw, pitch), vec3(0, 1, 0)), vec3(1, 0, 0)), 1e-6);
}

static void a_rotation_vector_comes_back_as_its_shortest_form(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        const rtk_vec3 axis = draw_direction(&seed);
        const double radians = draw_between(&seed, -3.14, 3.14), turns = i % 5 - 2;
        const rtk_quat rotation = rtk_quat_from_vector(vec3_scale(axis, (float)(radians + 2 * PI * turns)));
        assert_at_most(true_angle_between(rotation, true_turn(quat_identity(), axis, radians)), 1e-5);
        assert_at_most(vec3_distance(rtk_quat_to_vector(rotation), vec3_scale(axis, (float)radians)), 1e-5);
    }
}

static void tiny_and_huge_rotation_vectors_stay_usable(void **state) {
    assert_true(quat_equal(rtk_quat_from_vector(vec3_zero()), quat_identity()));
    assert_true(vec3_is_zero(rtk_quat_to_vector((rtk_quat){0, 0, 0, -1})));
    assert_true(vec3_equal(rtk_quat_to_vector(rtk_quat_from_vector(vec3(0, 1e-30f, 0))), vec3(0, 1e-30f, 0)));
    const rtk_quat huge = rtk_quat_from_vector(vec3(3e38f, -3e38f, 3e38f));
    assert_near(quat_dot(huge, huge), 1, 1e-6);
}

static void slerp_follows_the_shorter_arc_and_meets_its_ends(void **state) {
    uint64_t seed = 2;
    for (int i = 0; i < 10000; i++) {
        const rtk_quat from = draw_rotation(&seed);
        const rtk_vec3 axis = draw_direction(&seed);
        const double radians = draw_between(&seed, 0, 3.14) * pow(0.01, i % 5);
        const rtk_quat to = true_turn(from, axis, radians);
        const float t = (float)random_unit(&seed);
        const rtk_quat between = rtk_quat_slerp(from, quat_scale(to, i % 2 ? 1 : -1), t);
        assert_at_most(true_angle_between(between, true_turn(from, axis, radians * t)), 1e-6);
        assert_true(quat_equal(rtk_quat_slerp(from, to, 0), from) && quat_equal(rtk_quat_slerp(from, to, 1), to));
    }
}

static void a_relative_transform_composes_back(void **state) {
    uint64_t seed = 3;
    for (int i = 0; i < 1000; i++) {
        const rtk_transform parent = {draw_vec3(&seed, 10), draw_rotation(&seed), {0.5f, 2, 3}};
        const rtk_transform placed = {draw_vec3(&seed, 10), draw_rotation(&seed), {1, 4, 0.25f}};
        const rtk_transform local = transform_relative(&parent, &placed), again = transform_compose(&parent, &local);
        assert_at_most(vec3_distance(again.position, placed.position), 1e-4);
        assert_at_most(true_angle_between(again.rotation, placed.rotation), 1e-5);
        assert_at_most(vec3_distance(again.scale, placed.scale), 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rotations_are_right_handed_and_apply_right_to_left),
        cmocka_unit_test(a_rotation_vector_comes_back_as_its_shortest_form),
        cmocka_unit_test(tiny_and_huge_rotation_vectors_stay_usable),
        cmocka_unit_test(slerp_follows_the_shorter_arc_and_meets_its_ends),
        cmocka_unit_test(a_relative_transform_composes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
