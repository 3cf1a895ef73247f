/* Bad input, limits and large worlds. */
#include "rig.h"

#include <string.h>

static void assert_says(const rtk_error *error, const char *words) {
    if (!strstr(error->message, words)) fail_msg("\"%s\" lacks \"%s\"", error->message, words);
}

static void assert_refused(rig *world, rig_body body, rtk_result code, const char *words) {
    rtk_error error = {0};
    assert_int_equal(rig_try(world, body, &error), code);
    assert_int_equal(error.code, code);
    assert_says(&error, words);
}

static void bad_shapes_are_named(void **state) {
    static const rtk_vec3 square[] = {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {1, 0, 1}};
    static const rtk_vec3 line[] = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}};
    static const rtk_vec3 broken[] = {{0, 0, 0}, {1, 0, 0}, {0, NAN, 0}, {0, 0, 1}};
    static const uint32_t indices[] = {0, 1, 2, 1, 2, 4};
    const struct {
        rtk_shape shape;
        const char *words;
    } cases[] = {
        {{.kind = RTK_SHAPE_NONE}, "body 2, collider 0: its kind"},
        {{.kind = RTK_SHAPE_BOX, .size = {1, 0, 1}}, "box's size"},
        {{.kind = RTK_SHAPE_SPHERE, .radius = NAN}, "sphere's radius"},
        {{.kind = RTK_SHAPE_CAPSULE, .radius = 1, .half_height = -1}, "half_height"},
        {{.kind = RTK_SHAPE_HULL}, "4 or more"},
        {{.kind = RTK_SHAPE_HULL, .mesh = &(rtk_mesh){square, NULL, 4, 0}}, "degenerate"},
        {{.kind = RTK_SHAPE_HULL, .mesh = &(rtk_mesh){line, NULL, 4, 0}}, "degenerate"},
        {{.kind = RTK_SHAPE_HULL, .mesh = &(rtk_mesh){broken, NULL, 4, 0}}, "not finite"},
        {{.kind = RTK_SHAPE_MESH, .mesh = &(rtk_mesh){square, indices, 4, 6}}, "past its last vertex"},
        {{.kind = RTK_SHAPE_MESH, .mesh = &(rtk_mesh){square, indices, 4, 4}}, "three indices"},
        {{.kind = RTK_SHAPE_MESH, .mesh = &(rtk_mesh){line, indices, 4, 3}}, "no triangle"},
    };
    rig_body body = cube(2, 0, 0, 0);
    body.def.type = RTK_BODY_STATIC;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        body.collider.shape = cases[i].shape;
        assert_refused(*state, body, RTK_INVALID, cases[i].words);
    }
    body.def.type = RTK_BODY_DYNAMIC;
    assert_refused(*state, body, RTK_INVALID, "use a hull");
    body.collider.offset.scale.y = 0;
    assert_refused(*state, body, RTK_INVALID, "scale");
    rig_add(*state, cube(2, 0, 0, 0));
}

static void bad_bodies_and_joints_are_named(void **state) {
    rig *world = *state;
    rig_add(world, cube(2, 0, 0, 0));
    assert_refused(world, cube(2, 0, 0, 0), RTK_INVALID, "body 2: its id is in use");
    assert_refused(world, cube(0, 0, 0, 0), RTK_INVALID, "count from 1");
    assert_refused(world, cube(UINT32_MAX, 0, 0, 0), RTK_LIMIT, "max_bodies");
    assert_refused(world, cube(3, INFINITY, 0, 0), RTK_INVALID, "finite position");
    rig_body body = cube(3, 0, 0, 0);
    body.def.layer = RTK_LAYERS;
    assert_refused(world, body, RTK_INVALID, "layer");
    body.def.locks = 63;
    assert_refused(world, body, RTK_INVALID, "six axes");
    body.def.mass = 0;
    assert_refused(world, body, RTK_INVALID, "mass");

    rtk_error error;
    rtk_body_joint joint = joint_of(7, RTK_JOINT_DISTANCE, 2, 3);
    assert_int_equal(world->physics->create_joint(world->self, &joint, &error), RTK_NOT_FOUND);
    assert_says(&error, "joint 7: body 3");
    joint.b = RTK_NO_BODY;
    joint.low = 1;
    assert_int_equal(world->physics->create_joint(world->self, &joint, &error), RTK_INVALID);
    assert_says(&error, "lengths");
    assert_int_equal(world->physics->step(world->self, 0, world->gravity, NULL), RTK_INVALID);
}

static void too_many_contacts_fail_the_step_by_name(void **state) {
    (void)state;
    rtk_jolt_def def;
    rtk_jolt_def_init(&def, sizeof def);
    rtk_physics *physics = NULL;
    rtk_error error;
    def.max_contacts = 0;
    assert_int_equal(rtk_jolt_create(&def, &physics, &error), RTK_INVALID);
    assert_says(&error, "max_contacts is 0");
    def.max_contacts = 128;
    assert_int_equal(rtk_jolt_create(&def, &physics, &error), RTK_OK);

    rig *world = rig_open_on(physics);
    rig_add_floor(world);
    for (rtk_body_id id = 2; id < 200; id++) rig_add_awake(world, cube(id, (float)id, 0.25F, 0));
    assert_int_equal(physics->step(world->self, 0.01F, world->gravity, &error), RTK_LIMIT);
    assert_says(&error, "rtk_jolt_def.max_contacts");
    assert_says(&error, "max_contacts under [limits] in project.toml");
    for (int tick = 0; tick < 50; tick++)
        assert_int_equal(physics->step(world->self, 0.05F, world->gravity, NULL), RTK_LIMIT);
    const rtk_body_state *states = NULL;
    assert_int_equal(physics->read_bodies(world->self, &states), 198);
    for (int i = 0; i < 198; i++) assert_near(states[i].motion.position.y, 0.25, 0);
    for (rtk_body_id id = 100; id < 200; id++) rig_remove(world, id);
    rig_run(world, 2);
    assert_true(rig_touching(world, 99, FLOOR, NULL));
    rig_close(world);
}

static void assert_found(rig *world, rtk_body_id id, float x, float z) {
    const rtk_body_query down = ray(x, 5, z, 0, -10, 0);
    rtk_body_hit hit;
    assert_true(world->physics->cast(world->self, &down, &hit));
    assert_int_equal(hit.id, id);
}

static void bodies_load_one_by_one_in_all_three_ranges(void **state) {
    rig *world = *state;
    for (uint32_t i = 0; i < 12000; i++) {
        const rtk_body_id id = 3 * (i % 4000) + i / 4000 + 1;
        rig_add(world, cube(id, (float)(id & 127), 0, (float)(id >> 7)));
        assert_found(world, id, (float)(id & 127), (float)(id >> 7));
    }
    rig_add(world, cube(3 * 65536, -5, 0, 0));
    assert_found(world, 3 * 65536, -5, 0);
    assert_found(world, 130, 2, 1);
}

static void roles_can_change_without_end_and_without_steps(void **state) {
    rig *world = *state;
    for (rtk_body_id id = 1; id < 4096; id++) rig_add(world, cube(id, (float)(id & 63), 0, (float)(id >> 6)));
    for (uint32_t round = 0; round < 60; round++) {
        for (rtk_body_id id = 1; id < 4096; id++)
            world->physics->set_body_mode(world->self, id, RTK_BODY_KINEMATIC, (rtk_body_role)(round % 3));
        assert_found(world, 65, 1, 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(bad_shapes_are_named),
        rig_test(bad_bodies_and_joints_are_named),
        cmocka_unit_test(too_many_contacts_fail_the_step_by_name),
        rig_test(bodies_load_one_by_one_in_all_three_ranges),
        rig_test(roles_can_change_without_end_and_without_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
