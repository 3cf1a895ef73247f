/* Which bodies act on which: layers, sensors and roles. */
#include "rig.h"

static rig_body as(rig_body body, rtk_body_type type, rtk_body_role role) {
    body.def.type = type;
    body.def.role = role;
    return body;
}

static void both_bodies_must_accept_the_others_layer(void **state) {
    rig *world = *state;
    for (uint32_t accepts = 0; accepts < 4; accepts++) {
        rig_body a = ball(2, 0, 0, 0), b = ball(3, 0.4F, 0, 0);
        a.def.layer = 15;
        b.def.layer = 3;
        a.def.collides_with = accepts & 1 ? 1U << 3 : 1U << 15;
        b.def.collides_with = accepts & 2 ? 1U << 15 : 1U << 3;
        rig_add_awake(world, a);
        rig_add(world, b);
        rig_run(world, 1);
        assert_int_equal(rig_touching(world, 2, 3, NULL), accepts == 3);
        rig_remove(world, 2);
        rig_remove(world, 3);
    }
}

static void a_sensor_reports_a_body_when_either_is_awake_and_pushes_none(void **state) {
    rig *world = *state;
    world->gravity.y = 0;
    for (uint32_t variant = 0; variant < 12; variant++) {
        const uint32_t sensor_kind = variant / 4;
        const bool awake = variant & 1;
        rig_body sensor = as(cube(2, 0, 0, 0), sensor_kind ? RTK_BODY_KINEMATIC : RTK_BODY_STATIC, RTK_ROLE_SOLID);
        sensor.def.sensor = true;
        (sensor_kind == 2 ? rig_add_awake : rig_add)(world, sensor);
        const rig_body visitor = as(ball(3, 0.2F, 0, 0), variant & 2 ? RTK_BODY_KINEMATIC : RTK_BODY_DYNAMIC, 0);
        (awake ? rig_add_awake : rig_add)(world, visitor);
        rig_run(world, 3);
        assert_int_equal(rig_touching(world, 2, 3, NULL), awake || sensor_kind == 2);
        assert_int_equal(world->bodies[3].awake, awake);
        assert_near(world->bodies[3].motion.position.x, 0.2, 1e-3);
        rig_remove(world, 2);
        rig_remove(world, 3);
    }
}

static void a_ghost_stops_local_bodies_only_until_it_turns_solid(void **state) {
    rig *world = *state;
    rig_body shelf = as(cube(2, 0, 0, 0), RTK_BODY_KINEMATIC, RTK_ROLE_GHOST);
    shelf.collider.shape.size.x = 10;
    rig_add(world, shelf);
    rig_add_awake(world, cube(3, -2, 0.5F, 0));
    rig_add_awake(world, as(cube(4, 0, 0.5F, 0), RTK_BODY_DYNAMIC, RTK_ROLE_LOCAL));
    rig_run(world, 64);
    assert_at_most(world->bodies[3].motion.position.y, -3);
    assert_near(world->bodies[4].motion.position.y, 0.5, 0.005);

    world->physics->set_body_mode(world->self, 2, RTK_BODY_KINEMATIC, RTK_ROLE_SOLID);
    rig_add_awake(world, cube(5, 2, 0.5F, 0));
    rig_run(world, 64);
    assert_near(world->bodies[5].motion.position.y, 0.5, 0.005);
}

static void an_awake_ghost_wakes_no_sleeper(void **state) {
    rig *world = *state;
    rig_add(world, as(cube(2, 0, 0, 0), RTK_BODY_KINEMATIC, RTK_ROLE_GHOST));
    rig_add(world, cube(3, 1, 0, 0));
    rig_add(world, as(cube(4, 2, 0, 0), RTK_BODY_DYNAMIC, RTK_ROLE_LOCAL));
    rig_add(world, cube(5, 0, 3, 0));
    rig_join(world, joint_of(1, RTK_JOINT_BALL, 2, 5));
    rig_launch(world, 2, 4, 0, 0);
    rig_run(world, 64);
    assert_near(world->bodies[2].motion.position.x, 4, 0);
    for (rtk_body_id id = 3; id <= 5; id++) assert_false(world->bodies[id].awake);
}

static rig *open_stack_and_ball(void) {
    rig *world = rig_open();
    rig_add_floor(world);
    for (rtk_body_id i = 0; i < 3; i++) rig_add(world, cube(2 + i, 0, 0.25F + 0.5F * (float)i, 0));
    rig_add(world, ball(5, -4, 0.25F, 0.1F));
    rig_launch(world, 5, 5, 0, 0);
    return world;
}

static void a_local_body_leaves_solid_ones_as_the_server_has_them(void **state) {
    (void)state;
    rig *server = open_stack_and_ball(), *client = open_stack_and_ball();
    rig_body debris = as(cube(6, 0, 1.9F, 0), RTK_BODY_DYNAMIC, RTK_ROLE_LOCAL);
    debris.def.mass = 100;
    rig_add_awake(client, debris);
    for (int tick = 0; tick < 150; tick++) {
        rig_run(server, 1);
        rig_run(client, 1);
        assert_true(same_bodies(server->bodies, client->bodies));
        if (tick != 30) continue;
        assert_false(client->bodies[4].awake);
        assert_true(rig_touching(client, 6, 4, NULL));
        assert_near(client->bodies[6].motion.position.y, 1.75, 0.021);
    }
    assert_true(server->bodies[4].awake);
    rig_close(server);
    rig_close(client);
}

/* A tall stack is solved more often than other bodies, and the solid ones under it share its island. */
static void a_local_tower_does_not_change_how_solid_bodies_are_solved(void **state) {
    (void)state;
    rig *server = rig_open(), *client = rig_open();
    for (int peer = 0; peer < 2; peer++) {
        rig *world = peer ? client : server;
        rig_add_floor(world);
        rig_add_awake(world, cube(2, 0, 0.25F, 0));
        rig_add_awake(world, cube(3, 0.1F, 0.75F, 0));
    }
    for (rtk_body_id id = 4; id < 12; id++)
        rig_add_awake(client, as(cube(id, 0.1F, 0.5F * (float)id - 0.75F, 0), RTK_BODY_DYNAMIC, RTK_ROLE_LOCAL));
    for (int tick = 0; tick < 20; tick++) {
        rig_run(server, 1);
        rig_run(client, 1);
        assert_true(rig_touching(client, 3, 4, NULL));
        assert_true(same_bodies(server->bodies, client->bodies));
    }
    rig_close(server);
    rig_close(client);
}

/* Light or heavy, at rest or coming the other way, debris gives way. */
static void local_bodies_do_not_change_a_fast_solid_bodys_path(void **state) {
    (void)state;
    rig *server = rig_open(), *client = rig_open();
    for (int peer = 0; peer < 2; peer++) {
        rig *world = peer ? client : server;
        rig_body shot = ball(2, 0, 0, 0), wall = as(cube(3, 30, 0, 0), RTK_BODY_STATIC, RTK_ROLE_SOLID);
        shot.def.continuous = true;
        world->gravity.y = 0;
        rig_add(world, shot);
        rig_add(world, wall);
        rig_launch(world, 2, 150, 0, 0);
    }
    for (rtk_body_id id = 4; id < 8; id++) {
        rig_body debris =
            as(cube(id, 1.3F * (float)id + (id > 5 ? 9.0F : 0), 0.3F, 0), RTK_BODY_DYNAMIC, RTK_ROLE_LOCAL);
        debris.def.continuous = true;
        debris.def.mass = id % 2 ? 1000 : 0.1F;
        rig_add(client, debris);
        if (id > 5) rig_launch(client, id, -80, 0, 0);
    }
    for (int tick = 0; tick < 20; tick++) {
        rig_run(server, 1);
        rig_run(client, 1);
        assert_true(same_bodies(server->bodies, client->bodies));
    }
    assert_near(server->bodies[2].motion.position.x, 29.5, 0.01);
    assert_true(client->bodies[4].awake);
    rig_close(server);
    rig_close(client);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(both_bodies_must_accept_the_others_layer),
        rig_test(a_sensor_reports_a_body_when_either_is_awake_and_pushes_none),
        rig_test(a_ghost_stops_local_bodies_only_until_it_turns_solid),
        rig_test(an_awake_ghost_wakes_no_sleeper),
        cmocka_unit_test(a_local_body_leaves_solid_ones_as_the_server_has_them),
        cmocka_unit_test(a_local_tower_does_not_change_how_solid_bodies_are_solved),
        cmocka_unit_test(local_bodies_do_not_change_a_fast_solid_bodys_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
