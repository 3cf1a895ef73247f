/* The same bits, whatever the order of creation, the rest of the world, or a restore in between. */
#include "rig.h"
#include "support/draw.h"

enum { PILE = 27, LINKS = 5, ISLAND_BODIES = PILE + LINKS + 1, NEAR = 10, FAR = 100, SPARE = 200 };

static rig_body island_body(rtk_body_id first, uint32_t i, float z) {
    const uint32_t column = i % 3, row = i / 3 % 3, level = i / 9;
    if (i < PILE) return cube(first + i, 0.51F * (float)column, 0.25F + 0.5F * (float)level, z + 0.51F * (float)row);
    if (i < PILE + LINKS) return cube(first + i, 0.6F * (float)(i - PILE + 1) + 1, 3.5F, z + 0.4F);
    rig_body striker = ball(first + i, -3, 0.25F, z + 0.4F);
    striker.def.mass = 20;
    striker.def.continuous = true;
    return striker;
}

static rtk_body_joint island_joint(rtk_body_id first, uint32_t i, float z) {
    const rtk_joint_kind kinds[LINKS] = {RTK_JOINT_BALL, RTK_JOINT_HINGE, RTK_JOINT_FIXED, RTK_JOINT_DISTANCE,
                                         RTK_JOINT_BALL};
    rtk_body_joint joint = joint_of(first + i, kinds[i], i ? first + PILE + i - 1 : RTK_NO_BODY, first + PILE + i);
    joint.anchor_a = i ? (rtk_vec3){0.3F, 0, 0} : (rtk_vec3){1.3F, 3.5F, z + 0.4F};
    joint.anchor_b.x = -0.3F;
    joint.high = 0.2F;
    return joint;
}

/* A sleeping pile that a ball and a swinging chain run into. `stride` picks the order of creation. */
static void add_island(rig *world, rtk_body_id first, float z, uint32_t stride) {
    for (uint32_t i = 0; i < ISLAND_BODIES; i++) rig_add(world, island_body(first, i * stride % ISLAND_BODIES, z));
    for (uint32_t i = 0; i < LINKS; i++) rig_join(world, island_joint(first, i * stride % LINKS, z));
    for (uint32_t i = 0; i < LINKS; i++) rig_launch(world, first + PILE + i * stride % LINKS, 0, 0, 0);
    rig_launch(world, first + PILE + LINKS, 8, 0, 0);
}

static rig *open_island(uint32_t stride) {
    rig *world = rig_open();
    rig_add_floor(world);
    add_island(world, NEAR, 0, stride);
    return world;
}

static void assert_keep_in_step(rig *a, rig *b, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        rig_run(a, 1);
        rig_run(b, 1);
        assert_true(same_bodies(a->bodies, b->bodies));
    }
}

static void creation_order_and_other_bodies_change_nothing(void **state) {
    (void)state;
    const uint32_t strides[] = {2, 4, 7, 13};
    for (int i = 0; i < 4; i++) {
        rig *small = open_island(1), *big = open_island(strides[i]);
        add_island(big, FAR, 60, 1);
        assert_keep_in_step(small, big, 15 + 10 * i);
        rig_add(big, cube(20000, 0, 50, 0)); /* This id makes the system grow. */
        assert_keep_in_step(small, big, 150);
        assert_true(small->bodies[NEAR + PILE - 1].awake);
        rig_close(small);
        rig_close(big);
    }
}

static void a_replay_from_any_tick_gives_the_same_bits(void **state) {
    (void)state;
    rig *world = open_island(1), *straight = open_island(1);
    rig_run(world, 1);
    rig_run(straight, 1);
    for (int start = 0; start < 20; start++) {
        rig_save *save = rig_record(world);
        rig_run(world, 20);
        world->physics->begin_replay(world->self, NULL, 0);
        rig_restore(world, save);
        assert_keep_in_step(straight, world, 5);
        world->physics->end_replay(world->self);
        free(save);
    }
    rig_close(world);
    rig_close(straight);
}

static void a_replay_undoes_bodies_and_joints_that_came_and_went(void **state) {
    (void)state;
    rig *world = open_island(1), *straight = open_island(1);
    assert_keep_in_step(straight, world, 40);
    rig_save *save = rig_record(world);
    rig_remove(world, NEAR + 4);
    world->physics->destroy_joint(world->self, NEAR + 1);
    rig_add_awake(world, ball(SPARE, 1, 1, 0.5F));
    rig_run(world, 10);

    world->physics->begin_replay(world->self, NULL, 0);
    rig_remove(world, SPARE);
    rig_add(world, island_body(NEAR, 4, 0));
    rig_join(world, island_joint(NEAR, 1, 0));
    rig_restore(world, save);
    assert_keep_in_step(straight, world, 20);
    world->physics->end_replay(world->self);
    assert_keep_in_step(straight, world, 20);
    free(save);
    rig_close(world);
    rig_close(straight);
}

static void a_fresh_world_with_one_island_takes_over_from_a_save(void **state) {
    (void)state;
    rig *big = open_island(1), *small = open_island(2), *cold = open_island(2);
    add_island(big, FAR, 60, 1);
    rig_run(big, 40);
    rig_save *save = rig_record(big);
    assert_int_equal(big->physics->save_solver(big->self, NULL, 0), save->size);
    rig_restore(small, save);
    assert_keep_in_step(small, big, 30);

    /* Without the solver's state the result differs, so the check above depends on it. */
    rig_restore(cold, save);
    cold->physics->restore_solver(cold->self, NULL, 0);
    rig_run(cold, 30);
    assert_false(same_bodies(cold->bodies, big->bodies));
    free(save);
    rig_close(big);
    rig_close(small);
    rig_close(cold);
}

static void held_bodies_come_through_a_replay_untouched(void **state) {
    (void)state;
    rig *world = open_island(1), *straight = open_island(1);
    add_island(world, FAR, 60, 1);
    add_island(straight, FAR, 60, 1);
    rig_run(world, 35);
    rig_save *past = rig_record(world);
    rig_run(world, 10);
    rig_save *present = rig_record(world);
    rig_run(straight, 45);

    rtk_body_id held[ISLAND_BODIES];
    for (uint32_t i = 0; i < ISLAND_BODIES; i++) held[i] = FAR + i;
    world->physics->begin_replay(world->self, held, ISLAND_BODIES);
    for (uint32_t i = 0; i < ISLAND_BODIES; i++) {
        world->physics->set_body_mode(world->self, held[i], RTK_BODY_KINEMATIC, RTK_ROLE_GHOST);
        past->bodies[held[i]].awake = false;
    }
    rig_restore(world, past);
    rig_run(world, 10);
    for (uint32_t i = 0; i < ISLAND_BODIES; i++) {
        world->physics->set_body_mode(world->self, held[i], RTK_BODY_DYNAMIC, RTK_ROLE_SOLID);
        world->bodies[held[i]] = present->bodies[held[i]];
        rig_write(world, held[i]);
    }
    world->physics->end_replay(world->self);
    assert_keep_in_step(straight, world, 30);
    free(past);
    free(present);
    rig_close(world);
    rig_close(straight);
}

static void a_new_body_inherits_no_contact_from_its_id(void **state) {
    rig *world = *state;
    rig_add_floor(world);
    rig_add_awake(world, cube(2, 0, 0.25F, 0));
    rig_run(world, 10);
    const rtk_motion rest = world->bodies[2].motion;
    rig_remove(world, 2);
    rig_body wide = cube(2, rest.position.x, rest.position.y, rest.position.z);
    rtk_collider feet[2] = {wide.collider, wide.collider};
    feet[0].offset.position.x = -2;
    feet[1].offset.position.x = 2;
    wide.def.colliders = feet;
    wide.def.collider_count = 2;
    rig_add_awake(world, wide);
    rig_run(world, 1);
    rtk_body_contact contact;
    assert_true(rig_touching(world, 2, FLOOR, &contact));
    assert_near(fabsf(contact.point.x), 2, 0.26);
}

static void a_step_with_all_asleep_forgets_contacts_like_any_other(void **state) {
    (void)state;
    rig *worlds[2] = {rig_open(), rig_open()};
    rig_add_awake(worlds[1], ball(SPARE, 50, 50, 50));
    for (int i = 0; i < 2; i++) {
        rig_add_floor(worlds[i]);
        for (rtk_body_id id = 2; id < 7; id++) rig_add_awake(worlds[i], cube(id, 0, 0.5F * (float)id - 0.75F, 0));
        rig_run(worlds[i], 20);
        for (int awake = 0; awake < 2; awake++) {
            for (rtk_body_id id = 2; id < 7; id++) {
                worlds[i]->bodies[id].awake = awake;
                rig_write(worlds[i], id);
            }
            rig_run(worlds[i], 1);
        }
    }
    assert_keep_in_step(worlds[0], worlds[1], 10);
    rig_close(worlds[0]);
    rig_close(worlds[1]);
}

static void a_tower_stands_though_it_is_rewritten_every_tick(void **state) {
    rig *world = *state;
    rig_add_floor(world);
    for (rtk_body_id i = 0; i < 5; i++) rig_add_awake(world, cube(2 + i, 0, 0.25F + 0.5F * (float)i, 0));
    rig_run(world, 1000);
    assert_near(world->bodies[6].motion.position.y, 2.25, 0.03);
    assert_near(world->bodies[6].motion.position.x, 0, 0.05);
}

enum { HEAP = 64, GHOSTS = 40 };

static rig *open_heap(uint64_t seed, uint32_t stride) {
    rig *world = rig_open();
    rig_add_floor(world);
    for (uint32_t made = 0; made < HEAP; made++) {
        const uint32_t i = made * stride % HEAP;
        uint64_t own_seed = seed * HEAP + i;
        const rtk_vec3 place = draw_vec3(&own_seed, 1.5);
        rig_body body = (i % 3 ? cube : ball)(NEAR + i, place.x, place.y + 2, place.z);
        if (i % 7 == 0) body.collider.shape = (rtk_shape){RTK_SHAPE_CAPSULE, .radius = 0.2F, .half_height = 0.3F};
        if (i % 20 == 5) body.def.type = RTK_BODY_KINEMATIC;
        body.def.rotation = draw_rotation(&own_seed);
        body.def.continuous = i % 5 == 0;
        body.def.sensor = i == 25;
        rig_add(world, body);
    }
    return world;
}

/* What happens depends on the tick alone, as a game's step does. Now and then everything sleeps for a while. */
static void stir_heap(rig *world, uint64_t seed, int tick) {
    uint64_t own_seed = seed * 1000 + (uint64_t)tick;
    const rtk_body_id id = NEAR + (rtk_body_id)draw_between(&own_seed, 0, HEAP);
    const rtk_vec3 kick = draw_vec3(&own_seed, tick % 9 ? 3 : 25);
    for (rtk_body_id each = NEAR; each < NEAR + HEAP; each++) {
        if (tick % 200 != 100 && (each != id || tick % 2)) continue;
        world->bodies[each].awake = false;
        world->bodies[each].motion.velocity = world->bodies[each].motion.angular_velocity = vec3(0, 0, 0);
        rig_write(world, each);
    }
    if (tick % 2 && tick % 200 < 100) rig_launch(world, id, kick.x, kick.y, kick.z);
    rig_run(world, 1);
}

static void a_client_that_rolls_back_among_ghosts_matches_the_server(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        rig *server = open_heap(seed, 1), *client = open_heap(seed, 37);
        uint64_t draws = seed;
        for (rtk_body_id id = SPARE; id < SPARE + GHOSTS; id++) {
            rig_body ghost = cube(id, 0, 0, 0);
            ghost.def.type = RTK_BODY_KINEMATIC;
            ghost.def.role = RTK_ROLE_GHOST;
            rig_add(client, ghost);
        }
        for (int tick = 0; tick < 400; tick += 10) {
            rig_save *save = rig_record(client);
            for (int ahead = 0; ahead < 12; ahead++) stir_heap(client, seed + 100, tick + ahead);
            client->physics->begin_replay(client->self, NULL, 0);
            for (rtk_body_id id = SPARE; id < SPARE + GHOSTS; id++)
                save->bodies[id].motion.position = draw_vec3(&draws, 2);
            rig_restore(client, save);
            for (int ahead = 0; ahead < 10; ahead++) {
                stir_heap(server, seed, tick + ahead);
                stir_heap(client, seed, tick + ahead);
                assert_true(same_bodies(server->bodies, client->bodies));
            }
            client->physics->end_replay(client->self);
            free(save);
        }
        rig_close(server);
        rig_close(client);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(creation_order_and_other_bodies_change_nothing),
        cmocka_unit_test(a_replay_from_any_tick_gives_the_same_bits),
        cmocka_unit_test(a_replay_undoes_bodies_and_joints_that_came_and_went),
        cmocka_unit_test(a_fresh_world_with_one_island_takes_over_from_a_save),
        cmocka_unit_test(held_bodies_come_through_a_replay_untouched),
        rig_test(a_new_body_inherits_no_contact_from_its_id),
        cmocka_unit_test(a_step_with_all_asleep_forgets_contacts_like_any_other),
        rig_test(a_tower_stands_though_it_is_rewritten_every_tick),
        cmocka_unit_test(a_client_that_rolls_back_among_ghosts_matches_the_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
