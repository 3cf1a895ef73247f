/* Pose modes, joints, planes, contacts and bad values, through whole peers. */
#include "support/match.h"

static void move_both_ways(node *self) {
    const rtk_transform wanted = {vec3(3, 4, 0), quat_identity(), vec3_one()};
    const rtk_entity synced = node_find(self, "Synced");
    assert_ok(rtk_set_transform(self->world, synced, &wanted));
    assert_ok(rtk_set_position(self->world, synced, vec3(-9, 4, 0)));
    assert_near(rtk_get_transform(self->world, synced).position.x, 3, 0);
}

static void each_pose_mode_has_its_own_writer(void **state) {
    match *game = *state;
    const char *const names[] = {"Plain", "Synced", "Transformed", "Manual"};
    for (int mode = 0; mode < 4; mode++) {
        rtk_entity_def def = crate_def(names[mode], vec3(0, 4, 10 + 5 * (float)mode));
        def.pose_mode = (rtk_pose_mode)mode;
        def.gravity_scale = 0;
        match_add(game, &def);
    }
    node *client = match_begin(game), *server = &game->nodes[0];
    rtk_world *world = server->world;
    const rtk_transform wanted = {vec3(7, 4, 20), quat_identity(), vec3(2, 2, 2)};
    assert_int_equal(rtk_set_transform(world, node_find(server, "Plain"), &wanted), RTK_NOT_ALLOWED);
    assert_mentions(rtk_last_error(world)->message, "Plain: its transform follows its body");

    assert_ok(rtk_set_transform(world, node_find(server, "Transformed"), &wanted));
    const rtk_entity manual = node_find(server, "Manual");
    assert_ok(rtk_set_transform(world, manual, &(rtk_transform){vec3(5, 4, 25), quat_identity(), vec3_one()}));
    match_run(game, 1);
    assert_vec3_near(rtk_drawn_transform(client->peer, node_find(client, "Transformed")).scale, wanted.scale, 0);
    assert_near(node_drawn(client, node_find(client, "Transformed")).x, 7, 0.002);
    assert_near(node_position(server, manual).x, 0, 0);
    assert_ok(rtk_sync_to_body(world, manual));
    assert_near(node_position(server, manual).x, 5, 0);
    assert_ok(rtk_set_position(world, manual, vec3(6, 4, 25)));
    assert_near(rtk_get_transform(world, manual).position.x, 5, 0);
    assert_ok(rtk_sync_to_transform(world, manual));
    assert_near(rtk_get_transform(world, manual).position.x, 6, 0);

    rtk_sim_remove(game->sim, 1);
    game->step = move_both_ways;
    match_run(game, 0.1);
    assert_near(node_position(server, node_find(server, "Synced")).x, 3, 0);
}

static void every_kind_of_joint_holds_reaches_a_late_joiner_and_lets_go(void **state) {
    match *game = *state;
    node *server = match_serve(game, RTK_SERVER);
    const char *const names[] = {"", "Fixed", "Hinge", "Ball", "Distance"};
    for (int kind = RTK_JOINT_FIXED; kind <= RTK_JOINT_DISTANCE; kind++) {
        const float z = 10 * (float)kind;
        rtk_entity_def def = crate_def(names[kind], vec3(2, 5, z));
        def.view = RTK_VIEW_PREDICTED;
        rtk_joint_def joint;
        rtk_joint_def_init(&joint, sizeof joint);
        joint.kind = (rtk_joint_kind)kind;
        joint.axis = vec3(0, 0, 1);
        joint.anchor_a = kind == RTK_JOINT_DISTANCE ? vec3_zero() : vec3(-2, 0, 0);
        joint.anchor_b = vec3(0, 5, z);
        assert_ok(rtk_set_joint(server->world, node_spawn(server, &def), &joint));
    }
    const node *client = match_join(game);
    match_run(game, 2.25);
    float lowest[5] = {9, 9, 9, 9, 9};
    for (int frame = 0; frame < 240; frame++, match_run(game, 1.0 / 60)) {
        for (int kind = RTK_JOINT_FIXED; kind <= RTK_JOINT_DISTANCE; kind++) {
            const rtk_vec3 at = node_position(client, node_find(client, names[kind]));
            assert_near(vec3_distance(at, vec3(0, 5, 10 * (float)kind)), 2, 0.03);
            lowest[kind] = fminf(lowest[kind], at.y);
        }
    }
    for (int kind = RTK_JOINT_FIXED; kind <= RTK_JOINT_DISTANCE; kind++)
        assert_near(lowest[kind], kind == RTK_JOINT_FIXED ? 5 : 3, 0.03);
    assert_at_most(node_stats(client).rollbacks, 2);

    assert_ok(rtk_set_joint(server->world, node_find(server, "Fixed"), NULL));
    match_run(game, 2);
    assert_near(node_position(client, node_find(client, "Fixed")).y, 0.25, 0.03);
}

static void a_body_held_to_a_plane_never_leaves_it(void **state) {
    match *game = *state;
    game->avatar.locks = RTK_PLANE_XY;
    rtk_entity_def def = crate_def("Crate", vec3(2, 0.25f, 0.3f));
    match_add(game, &def);
    node *client = match_begin(game);
    client->input.move = (rtk_vec2){1, 1};
    match_run(game, 3);
    const rtk_motion motion = rtk_get_motion(client->world, node_avatar(client, client));
    assert_at_least(motion.position.x, 4);
    assert_near(motion.position.z, 0, 0);
    assert_near(motion.rotation.x, 0, 0);
    assert_near(motion.rotation.y, 0, 0);
}

static void slide_platform(node *self) {
    const float x = (float)(2 - 2 * rtk_cos((double)rtk_current_tick(self->world) * 0.01));
    (void)rtk_set_position(self->world, rtk_find(self->world, "Platform"), vec3(x, 2, 0));
}

static void a_moved_kinematic_body_carries_its_rider_without_rollbacks(void **state) {
    for (int networked = 0; networked < 2; networked++, match_teardown(state), match_setup(state)) {
        match *game = *state;
        rtk_entity_def def = crate_def("Platform", vec3(0, 2, 0));
        def.body = RTK_BODY_KINEMATIC;
        def.shape.size = vec3(4, 0.5f, 4);
        def.networked = networked;
        match_add(game, &def);
        game->avatar.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {1, 1, 1}};
        game->avatar.position.y = 2.75f;
        game->step = slide_platform;
        const node *client = match_begin(game);
        match_run_to(game, 314);
        assert_near(node_position(client, node_avatar(client, client)).x, 4, 0.5);
        match_run(game, 10);
        assert_int_equal(node_stats(client).rollbacks, 0);
    }
}

static void body_type_layer_and_enabled_replicate(void **state) {
    match *game = *state;
    const char *const names[] = {"Freed", "Sunk", "Off"};
    for (int i = 0; i < 3; i++) {
        rtk_entity_def def = crate_def(names[i], vec3(5 + 2 * (float)i, i == 0 ? 3 : 0.25f, 0));
        def.body = i == 0 ? RTK_BODY_STATIC : RTK_BODY_DYNAMIC;
        def.view = RTK_VIEW_PREDICTED;
        match_add(game, &def);
    }
    node *client = match_begin(game), *server = &game->nodes[0];
    assert_ok(rtk_set_body_type(server->world, node_find(server, "Freed"), RTK_BODY_DYNAMIC));
    assert_ok(rtk_set_layer(server->world, node_find(server, "Sunk"), 3, 0));
    assert_ok(rtk_set_enabled(server->world, node_find(server, "Off"), false));
    const node *late = match_join(game);
    match_run(game, 2);
    for (const node *watcher = client; watcher <= late; watcher++) {
        assert_near(node_position(watcher, node_find(watcher, "Freed")).y, 0.25, 0.03);
        assert_at_most(node_position(watcher, node_find(watcher, "Sunk")).y, -5);
        for (rtk_iter it = rtk_drawn(watcher->peer); rtk_next(&it);)
            assert_int_not_equal(it.entity, node_find(watcher, "Off"));
    }
}

static void count_contacts(node *self) {
    uint32_t *phases = self->game->notes;
    const rtk_contact *contacts;
    const rtk_entity top = rtk_find(self->world, "Top");
    for (uint32_t i = 0, count = rtk_contacts(self->world, &contacts); i < count; i++)
        if (contacts[i].a == top || contacts[i].b == top) phases[contacts[i].phase]++;
}

static void a_contact_lasts_through_sleep_and_a_stack_falls_when_its_base_goes(void **state) {
    match *game = *state;
    const rtk_entity_def base = crate_def("Base", vec3(5, 0.25f, 0)), top = crate_def("Top", vec3(5, 0.9f, 0));
    match_add(game, &base);
    match_add(game, &top);
    uint32_t phases[3] = {0};
    game->notes = phases;
    game->after_physics = count_contacts;
    node *server = match_serve(game, RTK_SERVER);
    match_run(game, 3);
    assert_true(rtk_is_asleep(server->world, node_find(server, "Top")));
    assert_true(rtk_touching(server->world, node_find(server, "Top"), node_find(server, "Base")));
    assert_int_equal(phases[RTK_CONTACT_BEGIN], 1);
    assert_int_equal(phases[RTK_CONTACT_END], 0);
    assert_ok(rtk_despawn(server->world, node_find(server, "Base")));
    match_run(game, 2);
    assert_int_equal(phases[RTK_CONTACT_BEGIN], 2);
    assert_int_equal(phases[RTK_CONTACT_END], 1);
    assert_near(node_position(server, node_find(server, "Top")).y, 0.25, 0.03);
}

static void assert_refused(const node *self, rtk_result result, const char *message) {
    assert_int_equal(result, RTK_INVALID);
    assert_mentions(rtk_last_error(self->world)->message, message);
}

static void bad_values_and_times_are_refused_and_all_stays_finite(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    rtk_world *world = server->world;
    const rtk_entity ball = node_avatar(server, client);
    const uint64_t hash = rtk_state_hash(world);
    const float bad[] = {NAN, INFINITY, -INFINITY};
    for (int i = 0; i < 3; i++) {
        const rtk_vec3 value = vec3(0, bad[i], 0);
        assert_refused(server, rtk_set_position(world, ball, value), "Player: position is not finite");
        assert_refused(server, rtk_teleport(world, ball, value), "Player: position is not finite");
        assert_refused(server, rtk_set_velocity(world, ball, value), "Player: velocity is not finite");
        assert_refused(server, rtk_set_scale(world, ball, vec3(1, bad[i], 1)), "Player: scale is not finite");
        assert_refused(server, rtk_body_add_force(world, ball, value), "Player: force is not finite");
        assert_refused(server, rtk_set_rotation(world, ball, (rtk_quat){0, 0, 0, bad[i]}),
                       "Player: rotation is zero or not finite");
        assert_refused(server, rtk_set(world, ball, game->tally, &(tally){.count = 1, .level = bad[i]}),
                       "Player: Tally.level is not finite");
        assert_refused(client, rtk_set_input(client->peer, 0, &(pad){.move = {bad[i], 0}}),
                       "Player: input.move is not finite");
        assert_refused(client, rtk_update(client->peer, (double)bad[i]), "time is not finite");
        const rtk_entity_def def = crate_def("Broken", value);
        assert_refused(server, rtk_spawn(world, &def, NULL), "Broken: position is not finite");
    }
    assert_refused(server, rtk_set_rotation(world, ball, (rtk_quat){0}), "Player: rotation is zero");
    assert_refused(server, rtk_set_position(world, ball, vec3(1e9f, 0, 0)),
                   "Player: position is 1e+09; use -500000 to 500000");
    assert_refused(server, rtk_set(world, ball, game->tally, &(tally){.level = 1001}),
                   "Player: Tally.level is 1001; use -1000 to 1000");
    assert_refused(client, rtk_set_input(client->peer, 0, &(pad){.move = {2, 0}}), "input.move is 2; use -1 to 1");
    assert_int_equal(rtk_state_hash(world), hash);

    client->input.move.x = 1;
    match_run(game, 1);
    const double now = rtk_sim_now(game->sim);
    assert_ok(rtk_update(client->peer, now));
    const rtk_vec3 drawn = node_drawn(client, node_avatar(client, client));
    assert_ok(rtk_update(client->peer, now));
    assert_ok(rtk_update(client->peer, now - 100));
    assert_vec3_near(node_drawn(client, node_avatar(client, client)), drawn, 0);
    assert_ok(rtk_update(client->peer, now - 100 + 1.0 / 60));
    assert_between(vec3_distance(node_drawn(client, node_avatar(client, client)), drawn), 0.005, 0.1);
}

static void write_to_others(node *self) {
    if (self->number == 0 || !rtk_is_connected(self->peer)) return;
    *(rtk_result *)self->game->notes = rtk_set_position(self->world, node_find(self, "Far"), vec3_zero());
}

static void a_write_to_what_a_client_doesn_t_simulate_changes_nothing(void **state) {
    match *game = *state;
    rtk_result in_tick = RTK_OK;
    rtk_entity_def def = crate_def("Far", vec3(9, 0.25f, 0));
    def.view = RTK_VIEW_INTERPOLATED;
    match_add(game, &def);
    game->notes = &in_tick;
    game->step = write_to_others;
    node *client = match_begin(game);
    assert_int_equal(in_tick, RTK_NOT_SIMULATED);
    assert_near(node_position(client, node_find(client, "Far")).x, 9, 0.002);
    assert_int_equal(rtk_teleport(client->world, node_avatar(client, client), vec3_zero()), RTK_NOT_SIMULATED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(each_pose_mode_has_its_own_writer),
        MATCH_TEST(every_kind_of_joint_holds_reaches_a_late_joiner_and_lets_go),
        MATCH_TEST(a_body_held_to_a_plane_never_leaves_it),
        MATCH_TEST(a_moved_kinematic_body_carries_its_rider_without_rollbacks),
        MATCH_TEST(body_type_layer_and_enabled_replicate),
        MATCH_TEST(a_contact_lasts_through_sleep_and_a_stack_falls_when_its_base_goes),
        MATCH_TEST(bad_values_and_times_are_refused_and_all_stays_finite),
        MATCH_TEST(a_write_to_what_a_client_doesn_t_simulate_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
