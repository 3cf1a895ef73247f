/* The triangles that stand for shapes: closed, facing outward, and of the right volume. */
#include "support/test.h"
#include "window/geometry.h"

/* Negative when the faces are wound inward. Frees the triangles. */
static double volume_of(geometry solid) {
    assert_non_null(solid.vertices);
    double volume = 0;
    for (const vertex *at = solid.vertices; at < solid.vertices + solid.count; at += 3)
        volume += glms_vec3_dot(at[0].position, glms_vec3_cross(at[1].position, at[2].position)) / 6;
    free(solid.vertices);
    return volume;
}

static void the_box_and_ball_face_outward(void **state) {
    (void)state;
    assert_near(volume_of(geometry_box()), 8, 1e-5);
    assert_near(volume_of(geometry_ball()), 4 * M_PI / 3, 0.1);
}

/* Nearly every point of a lattice is inside, or in line with others. */
static void the_hull_of_a_lattice_is_its_cube_in_any_order(void **state) {
    (void)state;
    enum { COUNT = 125 };
    for (int stride = 1; stride < COUNT; stride += 5) {
        rtk_vec3 points[COUNT];
        for (int i = 0; i < COUNT; i++) {
            const int cell = (i + 62) * stride % COUNT, row = cell / 5 % 5, layer = cell / 25;
            points[i] = (rtk_vec3){(float)(cell % 5) + 3, (float)row, (float)layer};
        }
        assert_near(volume_of(geometry_hull(&(rtk_mesh){.vertices = points, .vertex_count = COUNT})), 64, 1e-3);
    }
}

static void a_hull_with_too_many_corners_stays_round(void **state) {
    (void)state;
    enum { COUNT = 5000 };
    static rtk_vec3 points[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const float y = 1 - (2 * (float)i + 1) / COUNT, radius = sqrtf(1 - y * y), angle = 2.39996F * (float)i;
        points[i] = (rtk_vec3){radius * cosf(angle), y, radius * sinf(angle)};
    }
    const double volume = volume_of(geometry_hull(&(rtk_mesh){.vertices = points, .vertex_count = COUNT}));
    assert_between(volume / (4 * M_PI / 3), 0.94, 1);
}

static void a_flat_hull_is_drawn_as_its_mesh(void **state) {
    (void)state;
    const rtk_vec3 square[] = {{0, 0, 0}, {1, 0, 0}, {1, 0, 1}, {0, 0, 1}}, heap[4] = {{0}};
    const uint32_t indices[] = {0, 2, 1, 0, 3, 2};
    for (int i = 0; i < 2; i++) {
        const geometry flat = geometry_hull(&(rtk_mesh){i ? heap : square, indices, 4, 6});
        assert_int_equal(flat.count, 6);
        free(flat.vertices);
    }
}

/* A recording may hold any finite numbers. */
static void a_hull_far_out_of_the_world_is_drawn_as_its_mesh(void **state) {
    (void)state;
    const rtk_vec3 corners[] = {{0, 0, 0}, {3e38F, 0, 0}, {0, -3e38F, 0}, {0, 0, 3e38F}};
    const geometry drawn = geometry_hull(&(rtk_mesh){corners, (const uint32_t[]){0, 1, 2}, 4, 3});
    assert_int_equal(drawn.count, 3);
    free(drawn.vertices);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_box_and_ball_face_outward),
        cmocka_unit_test(the_hull_of_a_lattice_is_its_cube_in_any_order),
        cmocka_unit_test(a_hull_with_too_many_corners_stays_round),
        cmocka_unit_test(a_flat_hull_is_drawn_as_its_mesh),
        cmocka_unit_test(a_hull_far_out_of_the_world_is_drawn_as_its_mesh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
