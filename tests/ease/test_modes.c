/* rtk_ease, mode by mode. */
#include <string.h>

#include "ease/ease.h"
#include "support/draw.h"
#include "support/test.h"

static const float DT = 1.0f / 64;

static rtk_easing all_of(rtk_ease_mode mode) {
    rtk_easing easing;
    rtk_easing_init(&easing, sizeof easing);
    easing.position = easing.rotation = easing.scale = mode;
    return easing;
}

static rtk_ease_sample draw_sample(uint64_t *seed, double most_spin) {
    rtk_ease_sample sample;
    sample.transform.position = draw_vec3(seed, 10);
    sample.transform.rotation = draw_rotation(seed);
    sample.transform.scale = vec3_add(vec3_one(), draw_vec3(seed, 0.5));
    sample.velocity = draw_vec3(seed, 50);
    sample.angular_velocity = draw_vec3(seed, most_spin);
    return sample;
}

static void assert_same_place(rtk_transform a, rtk_transform b) {
    assert_at_most(vec3_distance(a.position, b.position), 1e-5);
    assert_at_most(true_angle_between(a.rotation, b.rotation), 1e-5);
    assert_at_most(vec3_distance(a.scale, b.scale), 1e-6);
}

static void interpolation_takes_the_shorter_arc_at_a_steady_rate(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        const rtk_ease_sample before = draw_sample(&seed, 50);
        rtk_ease_sample after = draw_sample(&seed, 50);
        const rtk_vec3 axis = draw_direction(&seed);
        const double radians = draw_between(&seed, 0, 3.14);
        const float t = (float)random_unit(&seed);
        after.transform.rotation = quat_scale(true_turn(before.transform.rotation, axis, radians), i % 2 ? 1 : -1);
        assert_same_place(rtk_ease(NULL, &before, &after, DT, t),
                          (rtk_transform){vec3_lerp(before.transform.position, after.transform.position, t),
                                          true_turn(before.transform.rotation, axis, radians * t),
                                          vec3_lerp(before.transform.scale, after.transform.scale, t)});
    }
}

static void a_tilted_spinning_body_extrapolates_onto_its_next_tick(void **state) {
    const rtk_easing easing = all_of(RTK_EASE_EXTRAPOLATE);
    const rtk_vec3 up = vec3(0, 1, 0);
    for (int radians_a_second = 1; radians_a_second < 1000; radians_a_second *= 3) {
        rtk_ease_sample now = {transform_identity(), vec3_zero(), vec3_scale(up, (float)radians_a_second)};
        const rtk_quat tilted = true_turn(quat_identity(), vec3(1, 0, 0), PI / 2);
        const double a_tick = radians_a_second * (double)DT;
        for (int tick = 0; tick < 64; tick++) {
            now.transform.rotation = true_turn(tilted, up, a_tick * tick);
            const rtk_quat next = true_turn(tilted, up, a_tick * (tick + 1));
            assert_at_most(true_angle_between(rtk_ease(&easing, &now, &now, DT, 1).rotation, next), 1e-4);
            const rtk_quat on_the_way = true_turn(tilted, up, a_tick * (tick + 0.25));
            assert_at_most(true_angle_between(rtk_ease(&easing, &now, &now, DT, 0.25f).rotation, on_the_way), 1e-4);
        }
    }
}

static void extrapolation_moves_on_from_the_latest_tick_but_holds_scale(void **state) {
    uint64_t seed = 2;
    const rtk_easing easing = all_of(RTK_EASE_EXTRAPOLATE);
    const rtk_ease_sample before = draw_sample(&seed, 50), after = draw_sample(&seed, 0);
    rtk_transform expected = after.transform;
    expected.position = vec3_add_scaled(expected.position, after.velocity, DT / 2);
    assert_same_place(rtk_ease(&easing, &before, &after, DT, 0.5f), expected);
}

static void hermite_follows_a_thrown_body_exactly(void **state) {
    const rtk_easing easing = all_of(RTK_EASE_HERMITE);
    rtk_ease_sample before = {transform_identity(), {3, 5, 0}, {0, 0, 0}}, after = before;
    after.transform.position = vec3(1.5f, 1.25f, 0);
    after.velocity = vec3(3, 0, 0);
    for (int step = 0; step <= 10; step++) {
        const float seconds = 0.05f * (float)step;
        const rtk_vec3 drawn = rtk_ease(&easing, &before, &after, 0.5f, 2 * seconds).position;
        assert_at_most(vec3_distance(drawn, vec3(3 * seconds, 5 * seconds - 5 * seconds * seconds, 0)), 1e-6);
    }
}

/* A one-sided difference of second order. */
static rtk_vec3 spin_at(const rtk_ease_sample *before, const rtk_ease_sample *after, float t, float step) {
    const rtk_easing easing = all_of(RTK_EASE_HERMITE);
    const rtk_quat here = rtk_ease(&easing, before, after, DT, t).rotation;
    const rtk_vec3 one = quat_difference(rtk_ease(&easing, before, after, DT, t + step).rotation, here);
    const rtk_vec3 two = quat_difference(rtk_ease(&easing, before, after, DT, t + 2 * step).rotation, here);
    return vec3_scale(vec3_sub(vec3_scale(one, 4), two), 1 / (2 * step * DT));
}

static void hermite_meets_both_ticks_at_their_spins(void **state) {
    uint64_t seed = 3;
    const rtk_easing easing = all_of(RTK_EASE_HERMITE);
    for (int i = 0; i < 5000; i++) {
        const double most_spin = i % 2 ? 30 : 1000;
        const rtk_ease_sample before = draw_sample(&seed, most_spin), after = draw_sample(&seed, most_spin);
        assert_same_place(rtk_ease(&easing, &before, &after, DT, 0), before.transform);
        assert_same_place(rtk_ease(&easing, &before, &after, DT, 1), after.transform);
        assert_at_most(vec3_distance(spin_at(&before, &after, 0, 0x1p-9f), before.angular_velocity), most_spin / 100);
        assert_at_most(vec3_distance(spin_at(&before, &after, 1, -0x1p-9f), after.angular_velocity), most_spin / 100);
    }
}

/* The largest distance from a steady spin, when the latest tick is off by `wobble` radians in any direction. */
static double wheel_error(uint64_t *seed, double turns_a_tick, double wobble) {
    const rtk_easing easing = all_of(RTK_EASE_HERMITE);
    const rtk_vec3 axle = draw_direction(seed);
    const double radians = 2 * PI * turns_a_tick;
    rtk_ease_sample before = draw_sample(seed, 0);
    before.angular_velocity = vec3_scale(axle, (float)radians / DT);
    rtk_ease_sample after = before;
    after.transform.rotation =
        true_turn(true_turn(before.transform.rotation, axle, radians), draw_direction(seed), wobble);
    double largest = 0;
    for (int step = 0; step <= 16; step++) {
        const float t = (float)step / 16;
        const double error = true_angle_between(rtk_ease(&easing, &before, &after, DT, t).rotation,
                                                true_turn(before.transform.rotation, axle, radians * t));
        if (isnan(error) || error > largest) largest = error;
    }
    return largest;
}

/* The middle turn is a third of the whole, so it loses its axis at 3, 6 and 9 turns a tick. */
static void hermite_draws_a_fast_wheel_turning_the_right_way(void **state) {
    uint64_t seed = 4;
    for (int hundredths = -1000; hundredths <= 1000; hundredths++) {
        assert_at_most(wheel_error(&seed, hundredths / 100.0, 0), 1e-4);
        assert_at_most(wheel_error(&seed, hundredths / 100.0, 0.01), 0.05);
    }
}

static void each_property_is_switched_off_alone(void **state) {
    uint64_t seed = 5;
    const rtk_ease_sample before = draw_sample(&seed, 50), after = draw_sample(&seed, 50);
    const rtk_transform eased = rtk_ease(NULL, &before, &after, DT, 0.3f);
    for (unsigned off = 0; off < 8; off++) {
        rtk_easing easing = all_of(RTK_EASE_DEFAULT);
        rtk_transform expected = eased;
        if (off & 1) easing.position = RTK_EASE_OFF, expected.position = after.transform.position;
        if (off & 2) easing.rotation = RTK_EASE_OFF, expected.rotation = after.transform.rotation;
        if (off & 4) easing.scale = RTK_EASE_OFF, expected.scale = after.transform.scale;
        assert_same_place(rtk_ease(&easing, &before, &after, DT, 0.3f), expected);
    }
}

static rtk_vec3 pick_vec3(rtk_vec3 start, rtk_vec3 end, float fraction, void *user) {
    return fraction < *(float *)user ? start : end;
}
static rtk_quat pick_quat(rtk_quat start, rtk_quat end, float fraction, void *user) {
    return fraction < *(float *)user ? start : end;
}

static void custom_functions_get_the_ends_of_the_mode(void **state) {
    uint64_t seed = 6;
    const rtk_ease_sample before = draw_sample(&seed, 50), after = draw_sample(&seed, 50);
    float threshold = 0.5f;
    for (int mode = RTK_EASE_DEFAULT; mode <= RTK_EASE_HERMITE; mode++) {
        const rtk_easing built_in = all_of((rtk_ease_mode)mode);
        rtk_easing custom = built_in;
        custom.position_function = custom.scale_function = pick_vec3;
        custom.rotation_function = pick_quat;
        custom.user = &threshold;
        assert_same_place(rtk_ease(&custom, &before, &after, DT, 0.4f), rtk_ease(&built_in, &before, &after, DT, 0));
        assert_same_place(rtk_ease(&custom, &before, &after, DT, 0.6f), rtk_ease(&built_in, &before, &after, DT, 1));
    }
}

static void an_entitys_own_setting_wins_over_the_one_for_all(void **state) {
    float shared = 0, private = 0;
    rtk_easing for_all = all_of(RTK_EASE_HERMITE), own = all_of(RTK_EASE_DEFAULT);
    for_all.scale = RTK_EASE_OFF, for_all.rotation_function = pick_quat, for_all.user = &shared;
    own.position = RTK_EASE_OFF, own.scale = RTK_EASE_INTERPOLATE;
    rtk_easing resolved = ease_resolve(&for_all, &own);
    assert_int_equal(resolved.position, RTK_EASE_OFF);
    assert_int_equal(resolved.rotation, RTK_EASE_HERMITE);
    assert_int_equal(resolved.scale, RTK_EASE_INTERPOLATE);
    assert_true(resolved.rotation_function == pick_quat && resolved.user == &shared);

    own.scale_function = pick_vec3, own.user = &private;
    resolved = ease_resolve(&for_all, &own);
    assert_true(!resolved.rotation_function && resolved.scale_function == pick_vec3 && resolved.user == &private);
    assert_int_equal(ease_resolve(NULL, NULL).rotation, RTK_EASE_INTERPOLATE);
}

static void a_fraction_outside_the_tick_is_held_inside_it(void **state) {
    uint64_t seed = 7;
    const rtk_ease_sample before = draw_sample(&seed, 50), after = draw_sample(&seed, 50);
    assert_same_place(rtk_ease(NULL, &before, &after, DT, -3), before.transform);
    assert_same_place(rtk_ease(NULL, &before, &after, DT, NAN), before.transform);
    assert_same_place(rtk_ease(NULL, &before, &after, DT, INFINITY), after.transform);
}

static void fields_past_a_shorter_structs_size_are_not_read(void **state) {
    uint64_t seed = 8;
    const rtk_ease_sample before = draw_sample(&seed, 50), after = draw_sample(&seed, 50);
    rtk_easing easing;
    memset(&easing, 0xff, sizeof easing);
    rtk_easing_init(&easing, offsetof(rtk_easing, position_function));
    assert_same_place(rtk_ease(&easing, &before, &after, DT, 0.5f), rtk_ease(NULL, &before, &after, DT, 0.5f));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interpolation_takes_the_shorter_arc_at_a_steady_rate),
        cmocka_unit_test(a_tilted_spinning_body_extrapolates_onto_its_next_tick),
        cmocka_unit_test(extrapolation_moves_on_from_the_latest_tick_but_holds_scale),
        cmocka_unit_test(hermite_follows_a_thrown_body_exactly),
        cmocka_unit_test(hermite_meets_both_ticks_at_their_spins),
        cmocka_unit_test(hermite_draws_a_fast_wheel_turning_the_right_way),
        cmocka_unit_test(each_property_is_switched_off_alone),
        cmocka_unit_test(custom_functions_get_the_ends_of_the_mode),
        cmocka_unit_test(an_entitys_own_setting_wins_over_the_one_for_all),
        cmocka_unit_test(a_fraction_outside_the_tick_is_held_inside_it),
        cmocka_unit_test(fields_past_a_shorter_structs_size_are_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
