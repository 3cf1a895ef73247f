/* Casts and overlaps. */
#include "rig.h"

static rtk_body_id hit_by(rig *world, rtk_body_query query) {
    rtk_body_hit hit;
    return world->physics->cast(world->self, &query, &hit) ? hit.id : RTK_NO_BODY;
}

static void every_shape_is_cast_to_the_surface(void **state) {
    rig *world = *state;
    static const rtk_vec3 corners[] = {{0, 1, 0}, {1, -0.5F, 0}, {-1, -0.5F, 1}, {-1, -0.5F, -1}};
    static const rtk_mesh pyramid = {.vertices = corners, .vertex_count = 4};
    const rtk_shape shapes[] = {{.kind = RTK_SHAPE_NONE},
                                {.kind = RTK_SHAPE_BOX, .size = {1, 1, 1}},
                                {.kind = RTK_SHAPE_SPHERE, .radius = 0.5F},
                                {.kind = RTK_SHAPE_CAPSULE, .radius = 0.5F},
                                {.kind = RTK_SHAPE_CAPSULE, .radius = 0.2F, .half_height = 0.3F},
                                {.kind = RTK_SHAPE_HULL, .mesh = &pyramid}};
    rig_add_floor(world);
    for (int i = 0; i < 6; i++) {
        rtk_body_query query = ray(3, 2, 4, 0, -4, 0);
        query.shape = shapes[i];
        rtk_body_hit hit;
        assert_true(world->physics->cast(world->self, &query, &hit));
        assert_int_equal(hit.id, FLOOR);
        assert_near(hit.fraction, i ? 0.375 : 0.5, 1e-3);
        assert_near(hit.point.y, 0, 1e-3);
        assert_near(hit.point.x, 3, 1.01);
        assert_near(hit.normal.y, 1, 1e-3);
        query.translation.y = -1;
        assert_int_equal(hit_by(world, query), RTK_NO_BODY);
    }
}

static void casts_pass_through_what_they_are_told_to(void **state) {
    rig *world = *state;
    for (rtk_body_id id = 2; id <= 7; id++) {
        rig_body body = cube(id, (float)id, 0, 0);
        body.def.sensor = id == 2;
        if (id == 3) body.def.role = RTK_ROLE_GHOST;
        if (id == 4) body.def.role = RTK_ROLE_LOCAL;
        body.def.layer = id;
        rig_add(world, body);
    }
    rtk_body_query query = ray(0, 0, 0, 10, 0, 0);
    assert_int_equal(hit_by(world, query), 3);
    query.solid_only = true;
    assert_int_equal(hit_by(world, query), 5);
    query.ignore = 5;
    assert_int_equal(hit_by(world, query), 6);
    query.layers = 1U << 7;
    assert_int_equal(hit_by(world, query), 7);
    query.origin.x = NAN;
    assert_int_equal(hit_by(world, query), RTK_NO_BODY);
}

static void a_tie_goes_to_the_lowest_id(void **state) {
    rig *world = *state;
    rtk_body_query query = ray(0, 0, 0, 10, 0, 0);
    for (rtk_body_id i = 0; i < 40; i++) rig_add(world, cube(2 + i * 7 % 40, 3, 0, 0));
    for (rtk_body_id id = 2; id < 42; id++) {
        query.origin.x = id % 4 < 2 ? 0 : 3;
        query.shape = (rtk_shape){.kind = id % 2 ? RTK_SHAPE_SPHERE : RTK_SHAPE_NONE, .radius = 0.1F};
        assert_int_equal(hit_by(world, query), id);
        rig_remove(world, id);
    }
}

static void a_cast_sees_a_write_at_once(void **state) {
    rig *world = *state;
    for (rtk_body_id id = 2; id < 50; id++) rig_add(world, cube(id, (float)id, 0, 0));
    rig_run(world, 1);
    for (int round = 0; round < 300; round++) {
        const float z = 10 + (float)round;
        world->bodies[9].motion.position.z = z;
        rig_write(world, 9);
        world->physics->set_body_mode(world->self, 9, RTK_BODY_KINEMATIC, round % 3 ? RTK_ROLE_GHOST : RTK_ROLE_SOLID);
        assert_int_equal(hit_by(world, ray(9, 5, z, 0, -10, 0)), 9);
        assert_int_equal(hit_by(world, ray(9, 5, z - 1, 0, -10, 0)), RTK_NO_BODY);
    }
}

static void an_overlap_counts_each_body_once(void **state) {
    rig *world = *state;
    rig_body pair = cube(2, 0, 0, 0);
    rtk_collider parts[2] = {pair.collider, pair.collider};
    parts[1].offset.position.y = 0.5F;
    pair.def.colliders = parts;
    pair.def.collider_count = 2;
    rig_add(world, pair);
    rig_add(world, ball(3, 1, 0, 0));
    rig_add(world, ball(4, 0.99F, 0.99F, 0.99F));

    rtk_body_query query = ray(0, 0, 0, 0, 0, 0);
    rtk_body_id ids[3] = {0};
    assert_int_equal(world->physics->overlap(world->self, &query, ids, 3), 1);
    query.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 1};
    assert_int_equal(world->physics->overlap(world->self, &query, ids, 1), 2);
    assert_int_equal(ids[1], 0);
    assert_int_equal(world->physics->overlap(world->self, &query, ids, 3), 2);
    assert_int_equal(ids[0] * ids[1], 6);

    const rtk_body_query down = ray(0, 5, 0, 0, -10, 0);
    rtk_body_hit hit;
    assert_true(world->physics->cast(world->self, &down, &hit));
    assert_int_equal(hit.collider, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(every_shape_is_cast_to_the_surface), rig_test(casts_pass_through_what_they_are_told_to),
        rig_test(a_tie_goes_to_the_lowest_id),        rig_test(a_cast_sees_a_write_at_once),
        rig_test(an_overlap_counts_each_body_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
