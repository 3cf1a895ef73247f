/* Shapes, mass, forces and sleep. */
#include "rig.h"

static const rtk_vec3 CORNERS[] = {{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1},
                                   {-1, -1, 1},  {1, -1, 1},  {-1, 1, 1},  {1, 1, 1}};
static const rtk_mesh BLOCK = {.vertices = CORNERS, .vertex_count = 8};

static void each_shape_rests_at_its_scaled_height(void **state) {
    rig *world = *state;
    const struct {
        rtk_shape shape;
        rtk_vec3 scale;
        float height;
    } cases[] = {
        {{.kind = RTK_SHAPE_BOX, .size = {1, 1, 1}}, {1, -3, 1}, 1.5F},
        {{.kind = RTK_SHAPE_BOX, .size = {0.04F, 0.02F, 0.04F}}, {1, 1, 1}, 0.01F},
        {{.kind = RTK_SHAPE_SPHERE, .radius = 0.5F}, {1, 1, 2}, 0.5F},
        {{.kind = RTK_SHAPE_SPHERE, .radius = 0.5F}, {2, 2, 2}, 1},
        {{.kind = RTK_SHAPE_CAPSULE, .radius = 0.25F, .half_height = 0.5F}, {2, 1, 1}, 1.5F},
        {{.kind = RTK_SHAPE_CAPSULE, .radius = 0.25F}, {1, 1, 1}, 0.25F},
        {{.kind = RTK_SHAPE_HULL, .mesh = &BLOCK}, {1, 0.5F, 1}, 0.5F},
        {{.kind = RTK_SHAPE_HULL, .mesh = &BLOCK}, {1, 1, 1}, 1},
    };
    const uint32_t count = sizeof cases / sizeof *cases;
    rig_add_floor(world);
    for (uint32_t i = 0; i < count; i++) {
        rig_body body = cube(2 + i, 5 * (float)i, cases[i].height + 0.05F, 0);
        body.collider.shape = cases[i].shape;
        body.collider.offset.scale = cases[i].scale;
        body.def.locks = RTK_LOCK_TURNING;
        rig_add_awake(world, body);
    }
    rig_run(world, 200);
    for (uint32_t i = 0; i < count; i++) {
        assert_true(world->bodies[2 + i].awake);
        assert_near(world->bodies[2 + i].motion.position.y, cases[i].height, 0.005);
    }
}

static void mass_properties_follow_the_shape(void **state) {
    rig *world = *state;
    rig_body offset = ball(2, 0, 0, 0), tiny = cube(3, 5, 0, 0);
    offset.collider.offset.position.x = 2;
    offset.def.mass = 10;
    offset.def.type = RTK_BODY_KINEMATIC;
    tiny.collider.shape.size = (rtk_vec3){0.01F, 0.01F, 0.01F};
    tiny.def.mass = 0.001F;
    rig_add(world, offset);
    rig_add(world, tiny);

    rtk_mass_properties mass;
    world->physics->read_mass(world->self, 2, &mass);
    assert_near(mass.centre.x, 2, 1e-6);
    assert_near(mass.inverse_inertia.y, 1 / (0.4 * 10 * 0.25 * 0.25), 1e-4);
    world->physics->read_mass(world->self, 3, &mass);
    assert_near(mass.inverse_inertia.x, 6e7, 1e3);

    world->gravity.y = 0;
    world->physics->set_body_mode(world->self, 2, RTK_BODY_DYNAMIC, RTK_ROLE_SOLID);
    world->bodies[2].force.z = 640;
    rig_launch(world, 2, 0, 0, 0);
    rig_run(world, 1);
    assert_near(world->bodies[2].motion.velocity.z, 1, 1e-6);
    assert_near(world->bodies[2].motion.position.x, 0, 0);
}

static void a_force_lasts_one_step_and_a_rewrite_replaces_it(void **state) {
    rig *world = *state;
    world->gravity.y = 0;
    rig_add(world, ball(2, 0, 0, 0));
    world->bodies[2].force.x = 6400;
    world->bodies[2].torque.y = 5;
    rig_launch(world, 2, 0, 0, 0);
    world->bodies[2].force.x = 64;
    world->bodies[2].torque.y = 0;
    rig_write(world, 2);
    for (int i = 0; i < 3; i++) assert_int_equal(world->physics->step(world->self, 1 / 64.0F, world->gravity, NULL), 0);
    rig_run(world, 1);
    assert_near(world->bodies[2].motion.velocity.x, 1, 0);
    assert_near(world->bodies[2].motion.angular_velocity.y, 0, 0);
}

static void a_sleeper_stays_put_until_it_is_hit(void **state) {
    rig *world = *state;
    world->gravity.y = 0;
    rig_add(world, ball(2, 0, 0, 0));
    world->bodies[2].force.z = 1000;
    rig_write(world, 2);
    rig_add(world, ball(3, -2, 0, 0));
    rig_launch(world, 3, 4, 0, 0);
    rig_run(world, 10);
    assert_false(world->bodies[2].awake);

    rtk_body_contact contact = {0};
    for (int i = 0; i < 30 && !rig_touching(world, 3, 2, &contact); i++) rig_run(world, 1);
    assert_near(contact.speed, 4, 1e-3);
    assert_near(contact.normal.x, 1, 1e-5);
    assert_near(contact.point.x, -0.25, 0.07);
    rig_run(world, 5);
    assert_near(world->bodies[2].motion.velocity.x, 2, 0.01);
    assert_near(world->bodies[2].motion.velocity.z, 0, 0);

    world->bodies[2].awake = false;
    rig_write(world, 2);
    const rtk_body_state *states = NULL;
    assert_int_equal(world->physics->read_bodies(world->self, &states), 1);
    assert_int_equal(states[0].id, 3);
}

static void a_kinematic_body_follows_its_velocity_and_pushes(void **state) {
    rig *world = *state;
    rig_add_floor(world);
    rig_body pusher = cube(2, 0, 0.25F, 0);
    pusher.def.type = RTK_BODY_KINEMATIC;
    rig_add(world, pusher);
    rig_add(world, cube(3, 1, 0.25F, 0));
    rig_launch(world, 2, 2, 0, 0);
    rig_run(world, 64);
    assert_near(world->bodies[2].motion.position.x, 2, 0);
    assert_near(world->bodies[3].motion.position.x, 2.5, 0.05);
}

static void locks_hold_a_body_to_its_plane_or_place(void **state) {
    rig *world = *state;
    rig_add_floor(world);
    rig_body flat = cube(2, 0, 1, 0), pinned = cube(3, 5, 1, 0);
    flat.def.locks = RTK_PLANE_XY;
    pinned.def.locks = RTK_LOCK_X | RTK_LOCK_Y | RTK_LOCK_Z;
    rig_add(world, flat);
    rig_add(world, pinned);
    world->bodies[2].motion.angular_velocity = (rtk_vec3){3, 3, 3};
    world->bodies[3].torque.y = 64 / 24.0F;
    rig_launch(world, 2, 1, 0, 1);
    rig_launch(world, 3, 1, 0, 1);
    rig_run(world, 20);
    const rtk_motion *motion = &world->bodies[2].motion;
    assert_true(motion->position.z == 0 && motion->rotation.x == 0 && motion->rotation.y == 0);
    assert_at_least(motion->rotation.z, 0.3);
    assert_near(world->bodies[3].motion.position.y, 1, 0);
    assert_near(world->bodies[3].motion.angular_velocity.y, 1, 0.01);
}

static void only_a_continuous_body_is_stopped_by_a_thin_wall(void **state) {
    rig *world = *state;
    rig_body wall = cube(2, 5.5F, 0, 0), swept = ball(3, 0, 0, 0);
    wall.def.type = RTK_BODY_STATIC;
    wall.collider.shape.size = (rtk_vec3){0.02F, 20, 20};
    swept.def.continuous = true;
    rig_add(world, wall);
    rig_add(world, swept);
    rig_add(world, ball(4, 0, 0, 3));
    rig_launch(world, 3, 200, 0, 0);
    rig_launch(world, 4, 200, 0, 0);
    rig_run(world, 2);
    assert_near(world->bodies[3].motion.position.x, 5.24, 0.001);
    rig_run(world, 1);
    rtk_body_contact hit;
    assert_true(rig_touching(world, 3, 2, &hit));
    assert_near(hit.speed, 200, 0.1);
    rig_run(world, 8);
    assert_at_most(world->bodies[3].motion.position.x, 5.5);
    assert_at_least(world->bodies[4].motion.position.x, 20);
}

static void contacts_name_every_collider_of_a_compound(void **state) {
    rig *world = *state;
    rig_add_floor(world);
    rig_body table = cube(2, 0, 0.25F, 0);
    rtk_collider parts[6];
    for (int i = 0; i < 6; i++) {
        parts[i] = table.collider;
        parts[i].offset.position = (rtk_vec3){(float)(5 - i), i == 2 ? 2 : 0, 0};
    }
    table.def.colliders = parts;
    table.def.collider_count = 6;
    rig_add_awake(world, table);
    rig_run(world, 5);

    const rtk_body_contact *contacts = NULL;
    const uint32_t count = world->physics->read_contacts(world->self, &contacts);
    uint32_t seen = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t collider = contacts[i].a == 2 ? contacts[i].collider_a : contacts[i].collider_b;
        assert_near(contacts[i].point.x, 5.0 - collider, 0.26);
        seen |= 1U << collider;
    }
    assert_int_equal(seen, 63 & ~4);
}

static void assert_glides(rig *world, rtk_body_id id, float height, float least_speed) {
    for (int tick = 0; tick < 128; tick++) {
        rig_run(world, 1);
        assert_near(world->bodies[id].motion.position.y, height, 0.002);
        assert_near(world->bodies[id].motion.velocity.y, 0, 0.02);
    }
    assert_at_least(world->bodies[id].motion.velocity.x, least_speed);
}

static void balls_roll_smoothly_at_any_speed(void **state) {
    rig *world = *state;
    const float speeds[] = {0.05F, 1, 5, 30};
    rig_add_floor(world);
    for (uint32_t i = 0; i < 4; i++) {
        rig_add(world, ball(2, 0, 0.25F, 0));
        world->bodies[2].motion.angular_velocity.z = -4 * speeds[i];
        rig_launch(world, 2, speeds[i], 0, 0);
        assert_glides(world, 2, 0.25F, 0.9F * speeds[i]);
        rig_remove(world, 2);
    }
}

static void bodies_do_not_catch_on_the_inner_edges_of_a_mesh(void **state) {
    rig *world = *state;
    enum { STRIPS = 40 };
    rtk_vec3 vertices[2 * STRIPS + 2];
    uint32_t indices[6 * STRIPS];
    for (uint32_t i = 0; i < 2 * STRIPS + 2; i++) vertices[i] = (rtk_vec3){(float)(i >> 1) / 2 - 1, 0, i % 2 ? 3 : -3};
    for (uint32_t i = 0; i < 6 * STRIPS; i++) indices[i] = i / 6 * 2 + (uint32_t[]){0, 1, 2, 2, 1, 3}[i % 6];
    const rtk_mesh strip = {vertices, indices, 2 * STRIPS + 2, 6 * STRIPS};
    rig_body ground = cube(FLOOR, 0, 0, 0);
    ground.def.type = RTK_BODY_STATIC;
    ground.collider.shape = (rtk_shape){.kind = RTK_SHAPE_MESH, .mesh = &strip};
    rig_add(world, ground);
    for (int round = 0; round < 2; round++) {
        rig_body slider = (round ? ball : cube)(2, 0, 0.25F, 0);
        slider.def.friction = 0;
        rig_add(world, slider);
        rig_launch(world, 2, 6, 0, 0.5F);
        assert_glides(world, 2, 0.25F, 5.99F);
        rig_remove(world, 2);
    }
    rig_remove(world, FLOOR);
}

static void a_mesh_is_cooked_once_and_forgotten_with_its_last_body(void **state) {
    rig *world = *state;
    rtk_vec3 vertices[8];
    for (int i = 0; i < 8; i++) vertices[i] = CORNERS[i];
    const rtk_mesh mesh = {.vertices = vertices, .vertex_count = 8};
    const rtk_body_query down = ray(0, 10, 0, 0, -10, 0);
    rig_body body = cube(2, 9, 0, 0);
    body.collider.shape = (rtk_shape){.kind = RTK_SHAPE_HULL, .mesh = &mesh};
    rig_add(world, body);
    for (int i = 0; i < 8; i++) vertices[i].y *= 3;
    body.def.id = 3;
    body.def.position.x = 0;
    for (int round = 0; round < 2; round++) {
        rig_add(world, body);
        rtk_body_hit hit;
        assert_true(world->physics->cast(world->self, &down, &hit));
        assert_near(hit.point.y, round ? 3 : 1, 1e-4);
        rig_remove(world, 2);
        rig_remove(world, 3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(each_shape_rests_at_its_scaled_height),
        rig_test(mass_properties_follow_the_shape),
        rig_test(a_force_lasts_one_step_and_a_rewrite_replaces_it),
        rig_test(a_sleeper_stays_put_until_it_is_hit),
        rig_test(a_kinematic_body_follows_its_velocity_and_pushes),
        rig_test(locks_hold_a_body_to_its_plane_or_place),
        rig_test(only_a_continuous_body_is_stopped_by_a_thin_wall),
        rig_test(contacts_name_every_collider_of_a_compound),
        rig_test(balls_roll_smoothly_at_any_speed),
        rig_test(bodies_do_not_catch_on_the_inner_edges_of_a_mesh),
        rig_test(a_mesh_is_cooked_once_and_forgotten_with_its_last_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
