/* The batch paths, against true slerp and each other. */
#include <string.h>

#include "ease/batch.h"
#include "retick/ease.h"
#include "support/draw.h"
#include "support/test.h"

enum { COUNT = 1003 };

typedef struct batch {
    rtk_transform start[COUNT], end[COUNT];
    rtk_vec3 axis[COUNT];
    double radians[COUNT];
} batch;

/* Arcs run from nothing to almost half a turn, every third one tiny, and half end on the far side of the sphere. */
static const batch *draw_batch(uint64_t seed) {
    static batch drawn;
    for (int i = 0; i < COUNT; i++) {
        drawn.axis[i] = draw_direction(&seed);
        drawn.radians[i] = 3.1415 * i / (COUNT - 1) * (i % 3 == 1 ? 1e-3 : 1);
        drawn.start[i] = (rtk_transform){draw_vec3(&seed, 100), draw_rotation(&seed), draw_vec3(&seed, 2)};
        const rtk_quat turned = true_turn(drawn.start[i].rotation, drawn.axis[i], drawn.radians[i]);
        drawn.end[i] = (rtk_transform){draw_vec3(&seed, 100), quat_scale(turned, i % 2 ? 1 : -1), draw_vec3(&seed, 2)};
    }
    return &drawn;
}

static void every_arc_is_within_a_hundredth_of_the_promised_error(void **state) {
    rtk_transform out[COUNT];
    for (int step = 0; step <= 64; step++) {
        const batch *in = draw_batch((uint64_t)step);
        const float t = (float)step / 64;
        rtk_ease_batch(in->start, in->end, t, out, COUNT);
        for (int i = 0; i < COUNT; i++) {
            const rtk_quat expected = true_turn(in->start[i].rotation, in->axis[i], in->radians[i] * t);
            assert_at_most(true_angle_between(out[i].rotation, expected), 1e-6);
            assert_near(quat_dot(out[i].rotation, out[i].rotation), 1, 2e-6);
            assert_true(vec3_equal(out[i].position, vec3_lerp(in->start[i].position, in->end[i].position, t)));
            assert_true(vec3_equal(out[i].scale, vec3_lerp(in->start[i].scale, in->end[i].scale, t)));
        }
    }
}

static void the_vector_and_portable_paths_give_the_same_bits(void **state) {
    rtk_transform vector[COUNT], portable[COUNT];
    for (int step = 0; step <= 10; step++) {
        const batch *in = draw_batch((uint64_t)step);
        const blend weights = blend_at((float)step / 10);
        const size_t done = blend_vector(&weights, in->start, in->end, vector, COUNT);
        if (done == 0) skip();
        blend_portable(&weights, in->start, in->end, portable, COUNT);
        assert_memory_equal(vector, portable, done * sizeof *vector);
    }
}

static void any_count_works_in_place_and_writes_nothing_beyond(void **state) {
    const batch *in = draw_batch(1);
    rtk_transform expected[COUNT], place[COUNT];
    rtk_ease_batch(in->start, in->end, 0.7f, expected, COUNT);
    rtk_ease_batch(NULL, NULL, 0.7f, NULL, 0);
    for (size_t count = 0; count < 80; count++) {
        const rtk_transform *replaced = count % 2 ? in->start : in->end;
        memcpy(place, replaced, sizeof place);
        rtk_ease_batch(count % 2 ? place : in->start, count % 2 ? in->end : place, 0.7f, place, count);
        assert_memory_equal(place, expected, count * sizeof *place);
        assert_memory_equal(place + count, replaced + count, (COUNT - count) * sizeof *place);
    }
}

static void exactly_half_a_turn_takes_one_of_its_two_arcs(void **state) {
    rtk_transform start[9], end[9], out[9];
    for (int i = 0; i < 9; i++) {
        start[i] = end[i] = transform_identity();
        end[i].rotation = (rtk_quat){0, i % 2 ? 1 : -1, 0, 0};
    }
    rtk_ease_batch(start, end, 0.25f, out, 9);
    for (int i = 0; i < 9; i++) {
        assert_near(true_angle_between(out[i].rotation, start[i].rotation), PI / 4, 1e-6);
        assert_near(true_angle_between(out[i].rotation, end[i].rotation), 3 * PI / 4, 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_arc_is_within_a_hundredth_of_the_promised_error),
        cmocka_unit_test(the_vector_and_portable_paths_give_the_same_bits),
        cmocka_unit_test(any_count_works_in_place_and_writes_nothing_beyond),
        cmocka_unit_test(exactly_half_a_turn_takes_one_of_its_two_arcs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
