/* How deep two shapes are in one another, and which are near enough to ask. */
#include "base/hash.h"
#include "base/vector.h"
#include "sim/penetration.h"
#include "support/test.h"
#include "world/shape.h"

static const rtk_shape BALL = {.kind = RTK_SHAPE_SPHERE, .radius = 0.5f};
static const rtk_shape CUBE = {.kind = RTK_SHAPE_BOX, .size = {1, 1, 1}};
static const rtk_shape BEAM = {.kind = RTK_SHAPE_BOX, .size = {9, 0.4f, 0.4f}};
static const rtk_shape PILL = {.kind = RTK_SHAPE_CAPSULE, .radius = 0.3f, .half_height = 0.6f};

static placed_shape at(const rtk_shape *shape, rtk_vec3 position, rtk_vec3 turn) {
    return (placed_shape){shape, {position, rtk_quat_from_vector(turn), vec3_one()}, 0};
}

static void assert_depth(placed_shape a, placed_shape b, float expected) {
    assert_between(penetration_depth(&a, &b, 0), expected * 0.98f, expected * 1.02f);
    assert_between(penetration_depth(&b, &a, 0), expected * 0.98f, expected * 1.02f);
}

static void known_pairs_have_their_known_depths(void **state) {
    (void)state;
    const rtk_vec3 none = vec3_zero();
    assert_depth(at(&BALL, none, none), at(&BALL, vec3(0.7f, 0, 0), none), 0.3f);
    assert_depth(at(&BALL, none, none), at(&BALL, none, none), 1);
    assert_depth(at(&CUBE, none, none), at(&CUBE, vec3(0.2f, 0.75f, 0), none), 0.25f);
    assert_depth(at(&CUBE, none, none), at(&CUBE, vec3(0, 1, 0), vec3(0, 0, (float)PI / 4)), sqrtf(0.5f) - 0.5f);
    assert_depth(at(&BEAM, none, none), at(&BEAM, vec3(1, 0.3f, 1), vec3(0, 1, 0)), 0.1f);
    assert_depth(at(&BEAM, none, none), at(&PILL, vec3(3, 0.9f, 0), none), 0.2f);
    assert_depth(at(&PILL, none, none), at(&PILL, vec3(0.2f, 0.3f, 0.4f), vec3(0, 0, (float)PI / 2)), 0.2f);
    assert_depth(at(&BEAM, none, none), at(&BEAM, vec3(0, 0, 0.45f), none), 0);
    placed_shape doubled = at(&CUBE, none, none);
    doubled.pose.scale = vec3(2, 1, 1);
    assert_depth(doubled, at(&BALL, vec3(1.3f, 0, 0), none), 0.2f);
}

static rtk_vec3 random_vector(uint64_t *seed, float most) {
    float parts[3];
    for (int i = 0; i < 3; i++) parts[i] = most * ((float)(random_next(seed) % 2001) / 1000 - 1);
    return vec3(parts[0], parts[1], parts[2]);
}

/* A ball's depth in a box follows from the box's nearest point, at faces, edges and corners alike. */
static void a_ball_in_a_box_or_its_hull_agrees_with_the_nearest_point(void **state) {
    (void)state;
    rtk_vec3 corners[8];
    for (int i = 0; i < 8; i++) corners[i] = vec3(i & 1 ? 0.5f : -0.5f, i & 2 ? 0.5f : -0.5f, i & 4 ? 0.5f : -0.5f);
    const rtk_shape hull = {.kind = RTK_SHAPE_HULL, .mesh = &(rtk_mesh){.vertices = corners, .vertex_count = 8}};
    uint64_t seed = 1;
    int overlapping = 0;
    for (int round = 0; round < 2000; round++) {
        const placed_shape box = at(round % 2 ? &CUBE : &hull, random_vector(&seed, 50), random_vector(&seed, 2));
        const rtk_vec3 local = random_vector(&seed, 1.1f);
        const rtk_vec3 past = vec3(fabsf(local.x) - 0.5f, fabsf(local.y) - 0.5f, fabsf(local.z) - 0.5f);
        const float outside = vec3_length(vec3(float_max(past.x, 0), float_max(past.y, 0), float_max(past.z, 0)));
        const float expected = 0.5f - (outside > 0 ? outside : float_max(past.x, float_max(past.y, past.z)));
        const placed_shape ball = at(&BALL, transform_point(&box.pose, local), vec3_zero());
        assert_at_most(fabsf(penetration_depth(&box, &ball, 0) - float_max(expected, 0)), 0.012);
        overlapping += expected > 0;
    }
    assert_in_range(overlapping, 500, 1500);
}

static void a_shape_sinks_into_the_triangles_of_a_mesh(void **state) {
    (void)state;
    enum { SIDE = 20 };
    rtk_vec3 vertices[SIDE * SIDE];
    uint32_t indices[6 * SIDE * SIDE], count = 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        const uint32_t row = i / SIDE, quad[] = {i, i + SIDE, i + 1, i + 1, i + SIDE, i + SIDE + 1};
        vertices[i] = vec3((float)(i % SIDE), 0, (float)row);
        for (int k = 0; k < 6 && i % SIDE < SIDE - 1 && row < SIDE - 1; k++) indices[count++] = quad[k];
    }
    const mesh sheet = {.data = {vertices, indices, SIDE * SIDE, count}, .hash = 1};
    const rtk_shape ground = {.kind = RTK_SHAPE_MESH, .mesh = &sheet.data};
    const placed_shape placed = {&ground, {{0, 5, 0}, quat_identity(), {2, 1, 2}}, 0};
    const rtk_allocator allocator = memory_allocator(NULL);
    mesh_grids meshes = {.allocator = &allocator};
    const placed_shape sunk = at(&BALL, vec3(30.3f, 5.2f, 11.1f), vec3_zero());
    const placed_shape above = at(&CUBE, vec3(30.3f, 5.51f, 11.1f), vec3_zero());
    const placed_shape beside = at(&BALL, vec3(39, 5, 11), vec3_zero());
    assert_between(mesh_grids_depth(&meshes, &sunk, &placed, 0), 0.29, 0.31);
    assert_between(mesh_grids_depth(&meshes, &placed, &sunk, 0), 0.29, 0.31);
    assert_at_most(mesh_grids_depth(&meshes, &above, &placed, 0), 0);
    assert_at_most(mesh_grids_depth(&meshes, &beside, &placed, 0), 0);
    mesh_grids_free(&meshes);
}

static void a_cylinder_sinks_into_a_height_field(void **state) {
    (void)state;
    const rtk_allocator allocator = memory_allocator(NULL);
    assets store = {.allocator = &allocator};
    const rtk_height_field field = {(const float[]){1, 1, 1, NAN, 1, 1, 1, 1}, 4, 2};
    const rtk_shape given = {RTK_SHAPE_HEIGHT_FIELD, .size = {12, 2, 4}, .height_field = &field};
    const rtk_shape barrel = {RTK_SHAPE_CYLINDER, .radius = 0.4f, .half_height = 0.7f};
    rtk_shape ground;
    assert_int_equal(shape_adopt(&ground, &given, &store, "", NULL), RTK_OK);
    const placed_shape placed = {&ground, {{0, 5, 0}, quat_identity(), {2, 1, 2}}, 0};
    const placed_shape standing = at(&barrel, vec3(-11, 7.5f, 2), vec3_zero());
    const placed_shape lying = at(&barrel, vec3(-1, 7.3f, 2), vec3(0, 0, (float)PI / 2));
    const placed_shape in_hole = at(&barrel, vec3(11, 7, -3), vec3_zero());
    mesh_grids meshes = {.allocator = &allocator};
    assert_between(mesh_grids_depth(&meshes, &standing, &placed, 0), 0.19, 0.21);
    assert_between(mesh_grids_depth(&meshes, &placed, &lying, 0), 0.09, 0.11);
    assert_at_most(mesh_grids_depth(&meshes, &in_hole, &placed, 0), 0);
    assert_depth(at(&barrel, vec3_zero(), vec3_zero()), at(&barrel, vec3(0.3f, 0.1f, 0.4f), vec3_zero()), 0.3f);
    assets_free(&store);
}

static void the_grid_finds_the_same_balls_as_trying_them_all(void **state) {
    (void)state;
    enum { BALLS = 400 };
    const rtk_allocator allocator = memory_allocator(NULL);
    ball_grid grid = {0};
    rtk_vec3 centres[BALLS];
    float radii[BALLS] = {0};
    uint64_t seed = 2, total = 0;
    for (int round = 0; round < 3000; round++) {
        const uint32_t id = 1 + (uint32_t)(random_next(&seed) % (BALLS - 1));
        centres[id] = random_vector(&seed, 10);
        radii[id] = round % 5 == 0 ? 0 : (round % 31 == 0 ? 12 : 0.5f) * vec3_length(random_vector(&seed, 1));
        if (radii[id] > 0)
            assert_true(ball_grid_put(&grid, &allocator, id, centres[id], radii[id]));
        else
            ball_grid_remove(&grid, id);
        const rtk_vec3 place = random_vector(&seed, 10);
        uint64_t expected = 0;
        for (uint32_t i = 1; i < BALLS; i++)
            if (radii[i] > 0 && vec3_distance(centres[i], place) < radii[i] + 1) expected += hash_mix(i, 0);
        const ball_ids *found = ball_grid_search(&grid, place, 1);
        for (uint32_t i = 0; i < found->count; i++) expected -= hash_mix(found->items[i], 0);
        assert_int_equal(expected, 0);
        total += found->count;
    }
    assert_at_least(total, 3000);
    ball_grid_free(&grid, &allocator);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_pairs_have_their_known_depths),
        cmocka_unit_test(a_ball_in_a_box_or_its_hull_agrees_with_the_nearest_point),
        cmocka_unit_test(a_shape_sinks_into_the_triangles_of_a_mesh),
        cmocka_unit_test(a_cylinder_sinks_into_a_height_field),
        cmocka_unit_test(the_grid_finds_the_same_balls_as_trying_them_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
