/* Motors, springs and breaking joints over a network: predicted, rolled back, explained, and sent to late joiners. */
#include "joints.h"

#include "peer/peer.h"

typedef struct notes {
    rtk_tick broke[MATCH_NODES]; /* The tick of each peer's latest break. */
    rtk_tick first_broke[MATCH_NODES];
} notes;

static void add_load(match *game, const char *name, rtk_vec3 position, const rtk_joint_def *joint) {
    rtk_entity_def def = load_def(name, position, joint);
    def.view = RTK_VIEW_PREDICTED;
    match_add(game, &def);
}

static void add_machines(match *game) {
    static const char *const NAMES[] = {"Hinge", "Slider", "Cone", "Rope"};
    static const rtk_joint_kind KINDS[] = {RTK_JOINT_HINGE, RTK_JOINT_SLIDER, RTK_JOINT_CONE, RTK_JOINT_DISTANCE};
    for (int i = 0; i < 4; i++) {
        rtk_joint_def joint = joint_def(KINDS[i]);
        joint.anchor_a = vec3(0.2f, -0.3f, 0);
        joint.anchor_b = vec3(9, 8, 9);
        add_load(game, NAMES[i], vec3(3 * (float)i, 5, 9), &joint);
    }
}

static float wave(const node *self) { return (float)rtk_sin((double)rtk_current_tick(self->world) / 20); }

/* Changes all four in every tick. */
static void work_machines(node *self) {
    rtk_world *world = self->world;
    const float now = wave(self);
    (void)rtk_set_joint_motor(world, rtk_find(world, "Hinge"), &(rtk_joint_motor){.speed = 3 * now, .max_force = 50});
    (void)rtk_set_joint_motor(world, rtk_find(world, "Slider"),
                              &(rtk_joint_motor){.target = now, .has_target = true, .max_force = 500});
    (void)rtk_set_joint_spring(world, rtk_find(world, "Cone"), now > 0 ? &(rtk_joint_spring){2 + now, 0.5f} : NULL);
    (void)rtk_set_joint_spring(world, rtk_find(world, "Rope"), &(rtk_joint_spring){2 + now, 0.1f});
}

static void a_lone_player_has_no_rollback_from_drives_that_change_in_every_tick(void **state) {
    match *game = *state;
    game->conditions.rtt_ms = 150;
    game->step = work_machines;
    add_machines(game);
    const node *client = match_begin(game);
    const uint64_t before = node_stats(client).rollbacks;
    match_run(game, 4);
    assert_true(rtk_is_simulated(client->world, node_find(client, "Hinge")));
    assert_int_equal(node_stats(client).rollbacks, before);
}

static void the_first_tick_after_a_resync_replays_exactly(void **state) {
    match *game = *state;
    game->step = work_machines;
    game->def.check_rollback = true;
    add_machines(game);
    const node *client = match_begin(game);
    rtk_sim_stall(game->sim, 0, 3);
    match_run(game, 4);
    assert_int_equal(client->counts[RTK_EVENT_RESYNC], 1);
    assert_int_equal(client->counts[RTK_EVENT_VIOLATION], 0);
}

static uint32_t destroyed_joints;
static void count_destroyed(void *self, uint32_t id) {
    (void)self, (void)id;
    destroyed_joints++;
}

static void drives_replay_bit_for_bit_and_their_joints_are_never_made_again(void **state) {
    match *game = *state;
    add_machines(game);
    rtk_physics *physics = NULL;
    assert_ok(rtk_jolt_create(NULL, &physics, NULL));
    rtk_physics watched = *physics;
    watched.destroy_joint = count_destroyed;
    course host = {.physics = physics, .rate = 64};
    rtk_peer_def def = game->def;
    def.role = RTK_HOST, def.check_rollback = true, def.physics = &watched, def.scene = match_scene(game);
    def.step = def.after_physics = NULL, def.sample_input = NULL, def.player = NULL;
    assert_ok(rtk_peer_create(&def, &host.peer, NULL));
    host.world = rtk_peer_world(host.peer);
    for (int tick = 0; tick < 200; tick++) {
        work_machines(&(node){.world = host.world});
        course_tick(&host);
    }
    assert_int_equal(destroyed_joints, 0);
    assert_replays_held(&host);
    course_close(&host);
    assert_int_equal(destroyed_joints, 4);
}

static void a_motor_that_changes_in_every_tick_costs_a_few_bytes(void **state) {
    match *game = *state;
    game->step = work_machines;
    const rtk_joint_def joint = joint_def(RTK_JOINT_HINGE);
    const rtk_entity_def def = load_def("Hinge", vec3(0, 5, 200), &joint);
    match_add(game, &def);
    match_begin(game);
    uint64_t grown[2] = {0}, bytes = 0;
    const char *name = NULL;
    for (int pass = 0; pass < 2; pass++) {
        match_run(game, 2);
        for (uint32_t i = 0; rtk_get_bytes_by_kind(game->nodes[0].peer, i, &name, &bytes); i++)
            if (strncmp(name, "joint", 5) == 0) grown[pass] += bytes;
    }
    const double a_snapshot = (double)(grown[1] - grown[0]) / game->def.tick_rate;
    print_message("%.1f bytes a snapshot\n", a_snapshot);
    assert_true(a_snapshot > 0);
    assert_at_most(a_snapshot, 8);
}

static void a_late_joiner_gets_the_drive_as_it_is_now(void **state) {
    match *game = *state;
    add_machines(game);
    const node *server = match_serve(game, RTK_SERVER);
    rtk_joint_def joint = joint_def(RTK_JOINT_HINGE);
    joint.break_force = 1;
    assert_ok(rtk_set_joint(server->world, node_find(server, "Hinge"), &joint));
    assert_ok(rtk_set_joint_motor(server->world, node_find(server, "Slider"),
                                  &(rtk_joint_motor){.speed = 2, .target = 1.25f, .max_force = 400}));
    match_run(game, 2);
    const node *client = match_join(game);
    match_run(game, 1);
    assert_int_equal(rtk_get_joint(client->world, node_find(client, "Hinge"), &joint, sizeof joint), RTK_NOT_FOUND);
    assert_ok(rtk_get_joint(client->world, node_find(client, "Slider"), &joint, sizeof joint));
    assert_true(joint.has_motor && joint.motor.has_target && joint.motor.speed == 2 && joint.motor.max_force == 400);
    assert_near(rtk_joint_position(client->world, node_find(client, "Slider")), 1.25, 0.002);
}

static void a_change_that_only_the_server_makes_is_named(void **state) {
    match *game = *state;
    rtk_joint_def joint = joint_def(RTK_JOINT_HINGE);
    joint.motor = (rtk_joint_motor){.speed = 1, .max_force = 50};
    add_load(game, "Beam", vec3(0, 5, 9), &joint);
    const node *client = match_begin(game), *server = &game->nodes[0];
    joint.motor.speed = 2;
    assert_ok(rtk_set_joint_motor(server->world, node_find(server, "Beam"), &joint.motor));
    match_run(game, 1);
    assert_string_equal(node_last(client, RTK_EVENT_ROLLBACK)->rollback.field, "joint_drive.motor_speed");
}

static void note_breaks(node *self) {
    notes *seen = self->game->notes;
    const rtk_broken_joint *broken = NULL;
    for (uint32_t i = 0, count = rtk_broken_joints(self->world, &broken); i < count; i++) {
        seen->broke[self->number] = rtk_current_tick(self->world);
        if (!seen->first_broke[self->number]) seen->first_broke[self->number] = rtk_current_tick(self->world);
    }
}

/* The player rolls into a post that is fixed to the world. */
static node *break_post(match *game, notes *seen) {
    game->notes = seen;
    game->after_physics = note_breaks;
    game->conditions.rtt_ms = 150;
    rtk_joint_def joint = joint_def(RTK_JOINT_FIXED);
    joint.break_force = 400;
    const rtk_entity_def post = load_def("Post", vec3(4, 0.5f, 0), &joint);
    match_add(game, &post);
    node *client = match_begin(game);
    assert_int_equal(seen->broke[0], 0);
    client->input.move.x = 1;
    return client;
}

static void a_lone_player_predicts_the_break_on_the_servers_tick(void **state) {
    notes seen = {0};
    const node *client = break_post(*state, &seen);
    const uint64_t before = node_stats(client).rollbacks;
    match_run(*state, 3);
    assert_true(seen.broke[0] && seen.first_broke[1] == seen.broke[0]);
    assert_int_equal(node_stats(client).rollbacks, before);
}

static void a_break_that_the_server_denies_is_undone(void **state) {
    match *game = *state;
    notes seen = {0};
    node *client = break_post(game, &seen), *server = &game->nodes[0];
    for (int i = 0; i < 300 && !seen.broke[1]; i++) match_run(game, 0.01);
    assert_true(seen.broke[1] && !seen.broke[0]);
    rtk_joint_def joint = joint_def(RTK_JOINT_FIXED);
    joint.break_force = 1e6f;
    assert_ok(rtk_set_joint(server->world, node_find(server, "Post"), &joint));
    client->input.move.x = 0;
    match_run(game, 1);
    assert_ok(rtk_get_joint(client->world, node_find(client, "Post"), &joint, sizeof joint));
    assert_vec3_near(node_position(client, node_find(client, "Post")), vec3(4, 0.5f, 0), 0.01);
}

static void mend_breaks(node *self) {
    note_breaks(self);
    const rtk_broken_joint *broken = NULL;
    rtk_joint_def joint = joint_def(RTK_JOINT_HINGE);
    joint.anchor_a = vec3(0.5f, 0, 0);
    joint.axis = vec3(0, 0, 1);
    joint.break_force = 100;
    for (uint32_t i = 0, count = rtk_broken_joints(self->world, &broken); i < count; i++)
        assert_ok(rtk_set_joint(self->world, broken[i].holder, &joint));
}

/* Each match is replayed only once, since a replay saves the solver's state anew. */
static void drives_and_a_joint_that_is_mended_as_it_breaks_replay_from_any_tick(void **state) {
    match *game = *state;
    game->step = work_machines;
    game->after_physics = mend_breaks;
    game->def.check_rollback = true;
    add_machines(game);
    rtk_joint_def joint = joint_def(RTK_JOINT_HINGE);
    joint.break_force = 10;
    add_load(game, "Lamp", vec3(0, 50, 9), &joint);
    for (uint32_t depth = 1; depth <= 36; depth++) {
        notes seen = {0};
        game->notes = &seen;
        rtk_peer *peer = match_serve(game, RTK_HOST)->peer;
        peer->def.check_rollback = false;
        assert_true(depth <= peer->world->history_ticks);
        for (int tick = 0; tick < 36; tick++) assert_ok(rtk_step(peer));
        assert_true(seen.broke[0] > seen.first_broke[0]);
        rtk_rollback found;
        rtk_error error;
        if (!check_replay(&peer->ticker, depth, &peer->check_scratch, &found, &error)) fail_msg("%s", error.message);
    }
}

/* A beam that a motor turns, or a see-saw on a spring, of the default view, which the player rolls into. */
static void meet_beam(match *game, const rtk_joint_def *joint, float height) {
    game->conditions.rtt_ms = 150;
    rtk_entity_def beam = load_def("Beam", vec3(6, height, 0), joint);
    beam.shape.size = joint->has_motor ? vec3(6, 0.4f, 0.4f) : vec3(6, 0.05f, 3);
    if (!joint->has_motor) beam.rotation = rtk_quat_from_vector(vec3(0, 0, 0.09f));
    match_add(game, &beam);
    node *client = match_begin(game);
    const uint64_t before = node_stats(client).rollbacks;
    const rtk_entity shown = node_find(client, "Beam");
    client->input.move.x = 0.5f;
    bool touched = false;
    rtk_quat last = rtk_drawn_transform(client->peer, shown).rotation;
    float largest_turn = 0;
    for (int frame = 0; frame < 6 * 60; frame++) {
        match_run(game, 1 / 60.0);
        touched |= rtk_touching(client->world, node_avatar(client, client), shown);
        const rtk_quat drawn = rtk_drawn_transform(client->peer, shown).rotation;
        largest_turn = fmaxf(largest_turn, quat_angle_between(drawn, last));
        last = drawn;
    }
    print_message("the largest turn in a frame is %.4f rad\n", (double)largest_turn);
    assert_true(touched && largest_turn > 0);
    assert_at_most(largest_turn, 2 / 60.0);
    assert_int_equal(node_stats(client).rollbacks, before);
}

static void a_driven_beam_is_predicted_and_drawn_smoothly(void **state) {
    rtk_joint_def joint = joint_def(RTK_JOINT_HINGE);
    joint.motor = (rtk_joint_motor){.speed = 1, .max_force = 5000};
    joint.has_motor = true;
    meet_beam(*state, &joint, 0.5f);
}

static void a_see_saw_is_predicted_and_drawn_smoothly(void **state) {
    rtk_joint_def joint = joint_def(RTK_JOINT_HINGE);
    joint.axis = vec3(0, 0, 1);
    joint.spring = (rtk_joint_spring){1, 1};
    meet_beam(*state, &joint, 0.3f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_lone_player_has_no_rollback_from_drives_that_change_in_every_tick),
        MATCH_TEST(the_first_tick_after_a_resync_replays_exactly),
        MATCH_TEST(drives_replay_bit_for_bit_and_their_joints_are_never_made_again),
        MATCH_TEST(a_motor_that_changes_in_every_tick_costs_a_few_bytes),
        MATCH_TEST(a_late_joiner_gets_the_drive_as_it_is_now),
        MATCH_TEST(a_change_that_only_the_server_makes_is_named),
        MATCH_TEST(a_lone_player_predicts_the_break_on_the_servers_tick),
        MATCH_TEST(a_break_that_the_server_denies_is_undone),
        MATCH_TEST(drives_and_a_joint_that_is_mended_as_it_breaks_replay_from_any_tick),
        MATCH_TEST(a_driven_beam_is_predicted_and_drawn_smoothly),
        MATCH_TEST(a_see_saw_is_predicted_and_drawn_smoothly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
