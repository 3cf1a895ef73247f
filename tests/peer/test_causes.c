/* Every rollback is explained, and a step that can't be replayed is found out. */
#include "retick/jolt.h"
#include "support/match.h"

static const rtk_rollback *first_rollback(const node *client) {
    for (uint32_t i = 0; i < client->event_count; i++)
        if (client->events[i].event.type == RTK_EVENT_ROLLBACK) return &client->events[i].rollback;
    fail_msg("there was no rollback");
    return &client->events[0].rollback;
}

static node *begin_afresh(match *game) {
    node *client = match_begin(game);
    client->event_count = 0;
    return client;
}

static void input_that_misses_its_tick_is_late_input(void **state) {
    match *game = *state;
    node *client = begin_afresh(game);
    rtk_conditions cut = game->conditions;
    cut.up_blocked = true;
    match_set_conditions(game, client, &cut);
    client->input.move.x = 1;
    match_run(game, 0.5);
    assert_int_equal(first_rollback(client)->cause, RTK_CAUSE_LATE_INPUT);
    assert_int_equal(first_rollback(client)->entity, node_avatar(client, client));
}

static void another_player_turning_is_remote_input(void **state) {
    match *game = *state;
    game->avatar.view = RTK_VIEW_PREDICTED;
    node *client = match_begin(game), *other = match_join(game), *server = &game->nodes[0];
    assert_ok(rtk_teleport(server->world, node_avatar(server, other), vec3(10, 0.5f, 0)));
    other->input.move.x = 1;
    match_run(game, 6);
    client->event_count = 0;
    match_run(game, 1);
    assert_int_equal(client->event_count, 0);
    other->input.move.y = 1;
    match_run(game, 1);
    assert_int_equal(client->event_count, 1);
    assert_int_equal(first_rollback(client)->cause, RTK_CAUSE_REMOTE_INPUT);
    assert_int_equal(first_rollback(client)->entity, node_avatar(client, other));
}

/* At 20 frames a second a player's input waits on the server for longer than a snapshot. */
static void input_that_waits_on_the_server_is_passed_on_before_any_motion_differs(void **state) {
    match *game = *state;
    game->avatar.view = RTK_VIEW_PREDICTED;
    node *client = match_begin(game), *server = &game->nodes[0];
    game->fps = 20;
    node *other = match_join(game);
    assert_ok(rtk_teleport(server->world, node_avatar(server, other), vec3(10, 0.5f, 0)));
    other->input.move.x = 1;
    match_run(game, 6);
    client->event_count = 0;
    other->input.move.y = 1;
    match_run(game, 1);
    assert_int_equal(client->event_count, 1);
    assert_int_equal(first_rollback(client)->cause, RTK_CAUSE_REMOTE_INPUT);
    assert_string_equal(first_rollback(client)->field, "input.move");
    assert_string_equal(first_rollback(client)->server, "(1, 1)");
}

static void drive_from_the_seat(node *self) {
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const pad input = *(const pad *)rtk_input_of(self->world, it.entity);
        const rtk_entity cart = rtk_parent(self->world, it.entity);
        if (cart) (void)rtk_set_velocity(self->world, cart, vec3(128 * input.move.x, 0, 0));
    }
}

/* The change of input is within its tolerance, so only the cart shows it. */
static void a_body_that_a_seated_player_steers_is_remote_input(void **state) {
    match *game = *state;
    rtk_entity_def cart = crate_def("Cart", vec3(10, 5, 0));
    cart.gravity_scale = 0;
    cart.view = game->avatar.view = RTK_VIEW_PREDICTED;
    match_add(game, &cart);
    game->no_rolling = true;
    game->step = drive_from_the_seat;
    node *client = match_begin(game), *other = match_join(game), *server = &game->nodes[0];
    assert_ok(rtk_teleport(server->world, node_avatar(server, other), vec3(10, 6, 0)));
    assert_ok(rtk_set_parent(server->world, node_avatar(server, other), node_find(server, "Cart")));
    match_run(game, 3);
    client->event_count = 0;
    other->input.move.x = 1.0f / 128;
    match_run(game, 1);
    assert_int_equal(first_rollback(client)->cause, RTK_CAUSE_REMOTE_INPUT);
    assert_int_equal(first_rollback(client)->entity, node_find(client, "Cart"));
}

static void sway_a_little(node *self) {
    if (self->number == 2) self->input.move.x = (float)(rtk_current_tick(self->world) / 3 % 2) / 128;
}

static void input_that_changes_within_its_tolerance_is_taken_without_a_rollback(void **state) {
    match *game = *state;
    game->avatar.view = RTK_VIEW_PREDICTED;
    game->no_rolling = true;
    node *client = match_begin(game), *server = &game->nodes[0];
    game->fps = 20;
    const node *other = match_join(game);
    assert_ok(rtk_teleport(server->world, node_avatar(server, other), vec3(10, 0.5f, 0)));
    match_run(game, 3);
    client->event_count = 0;
    game->before_tick = sway_a_little;
    int swayed = 0;
    for (int frame = 0; frame < 120; frame++, match_run(game, 1.0 / 60))
        swayed += ((const pad *)rtk_input_of(client->world, node_avatar(client, other)))->move.x > 0;
    assert_int_equal(client->event_count, 0);
    assert_in_range(swayed, 20, 100);
}

static void a_hit_by_an_interpolated_body_is_unpredicted_contact(void **state) {
    match *game = *state;
    node *client = begin_afresh(game);
    rtk_entity_def thrown = crate_def("Thrown", vec3(-4, 0.6f, 0));
    thrown.view = RTK_VIEW_INTERPOLATED;
    thrown.gravity_scale = 0;
    thrown.velocity.x = 10;
    node_spawn(&game->nodes[0], &thrown);
    match_run(game, 1);
    assert_int_equal(first_rollback(client)->cause, RTK_CAUSE_UNPREDICTED_CONTACT);
    assert_int_equal(first_rollback(client)->entity, node_find(client, "Thrown"));
}

static void blow_on_the_server(node *self) {
    if (self->number == 0) assert_ok(rtk_body_add_force(self->world, rtk_avatar(self->world, 1), vec3(30, 0, 0)));
}

static void a_small_error_in_every_snapshot_is_server_change_and_not_drift(void **state) {
    match *game = *state;
    node *client = begin_afresh(game);
    game->step = blow_on_the_server;
    match_run(game, 2);
    const rtk_client_stats stats = node_stats(client);
    assert_at_least(stats.rollbacks, 50);
    assert_at_most(stats.rollback_causes[RTK_CAUSE_SOLVER_DRIFT], 4);
    assert_int_equal(node_last(client, RTK_EVENT_ROLLBACK)->rollback.cause, RTK_CAUSE_SERVER_CHANGE);
}

static void a_write_by_the_server_alone_is_server_change_with_both_values(void **state) {
    match *game = *state;
    node *client = begin_afresh(game), *server = &game->nodes[0];
    const rtk_tick tick = rtk_current_tick(server->world);
    node_set_tally(server, node_avatar(server, client), (tally){.count = 42});
    match_run(game, 1);
    const rtk_rollback *told = first_rollback(client);
    assert_int_equal(told->cause, RTK_CAUSE_SERVER_CHANGE);
    assert_between(told->tick, tick, tick + 2);
    assert_string_equal(told->field, "Tally.count");
    assert_string_equal(told->predicted, "0");
    assert_string_equal(told->server, "42");
    assert_mentions(node_last(client, RTK_EVENT_ROLLBACK)->text,
                    "server_change: player 1's Player.Tally.count was predicted as 0, but the server has 42");
    assert_int_equal(node_last(server, RTK_EVENT_ROLLBACK)->rollback.entity, node_avatar(server, client));

    client->event_count = 0;
    assert_ok(rtk_body_add_impulse(server->world, node_avatar(server, client), vec3(0, 100, 0)));
    match_run(game, 0.5);
    assert_int_equal(first_rollback(client)->cause, RTK_CAUSE_SERVER_CHANGE);
    assert_at_least(first_rollback(client)->correction, 0.3);
}

static void add_heap(match *game) {
    for (int i = 0; i < 18; i++) {
        const int column = i / 3 % 2, layer = i / 6;
        const rtk_entity_def crate = crate_def(
            "Crate", vec3(1.2f + 0.51f * (float)column, 0.25f + 0.5f * (float)layer, 0.51f * (float)(i % 3 - 1)));
        match_add(game, &crate);
    }
}

/* A body that joins the set brings its state, but not the server's cache of its contacts. */
static void a_heap_that_joins_while_tumbling_is_solver_drift(void **state) {
    match *game = *state;
    node *client = begin_afresh(game), *server = &game->nodes[0];
    for (int i = 0; i < 10; i++) {
        rtk_entity_def crate = crate_def("Crate", vec3(9 + 0.08f * (float)i, 0.25f + 0.5f * (float)i, 0));
        node_spawn(server, &crate);
    }
    match_run(game, 0.3);
    for (rtk_iter it = rtk_entities(server->world); rtk_next(&it);)
        if (!rtk_owner(server->world, it.entity)) assert_ok(rtk_set_view(server->world, it.entity, RTK_VIEW_PREDICTED));
    match_run(game, 3);
    assert_int_equal(first_rollback(client)->cause, RTK_CAUSE_SOLVER_DRIFT);
    assert_int_equal(node_stats(client).rollback_causes[RTK_CAUSE_SOLVER_DRIFT], node_stats(client).rollbacks);
}

/* A large change among bodies that touch could be the server's game or the contact; the client can't tell. */
static void a_jolt_while_pushing_a_crate_is_unknown(void **state) {
    match *game = *state;
    const rtk_entity_def crate = crate_def("Crate", vec3(1, 0.25f, 0));
    match_add(game, &crate);
    game->avatar.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {1, 1, 1}};
    game->avatar.friction = 0.1f;
    node *client = begin_afresh(game), *server = &game->nodes[0];
    client->input.move.x = 1;
    match_run(game, 2);
    assert_ok(rtk_body_add_impulse(server->world, node_avatar(server, client), vec3(60, 0, 0)));
    match_run(game, 0.5);
    assert_int_equal(first_rollback(client)->cause, RTK_CAUSE_UNKNOWN);
}

static void a_body_that_has_bounced_far_off_is_still_unpredicted_contact(void **state) {
    match *game = *state;
    node *client = begin_afresh(game);
    for (int i = 0; i < 4; i++) {
        rtk_entity_def shot = crate_def(
            "Shot", vec3_add(node_position(client, node_avatar(client, client)), vec3(-9 - 0.5f * (float)i, 0, 0)));
        shot.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.2f};
        shot.view = RTK_VIEW_INTERPOLATED;
        shot.continuous = true;
        shot.gravity_scale = 0;
        shot.mass = 0.1f;
        shot.restitution = 1;
        shot.velocity.x = 40;
        node_spawn(&game->nodes[0], &shot);
        client->event_count = 0;
        match_run(game, 1);
        assert_int_equal(first_rollback(client)->cause, RTK_CAUSE_UNPREDICTED_CONTACT);
    }
}

/* The striker is off by less than the tolerance, so the server has the hit sooner. The far crates were never near it.
 */
static void a_knock_along_a_row_is_blamed_on_its_source(void **state) {
    match *game = *state;
    game->def.position_tolerance = 0.3f;
    for (int i = 0; i < 6; i++) {
        rtk_entity_def crate = crate_def(i ? "Crate" : "Striker", vec3(i ? 0.501f * (float)i : -4, 3, 9));
        crate.view = RTK_VIEW_PREDICTED;
        crate.gravity_scale = crate.linear_damping = 0;
        crate.mass = i ? 1 : 50;
        match_add(game, &crate);
    }
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity striker = node_find(server, "Striker");
    assert_ok(rtk_set_velocity(server->world, striker, vec3(3, 0, 0)));
    match_run(game, 0.5);
    client->event_count = 0;
    assert_ok(rtk_set_velocity(server->world, striker, vec3(3.25f, 0, 0)));
    match_run(game, 1.5);
    assert_int_equal(first_rollback(client)->cause, RTK_CAUSE_SOLVER_DRIFT);
}

static void assert_told(match *game, node *client, const char *text) {
    client->event_count = 0;
    match_run(game, 0.5);
    assert_mentions(node_last(client, RTK_EVENT_ROLLBACK)->text, text);
}

static void an_entity_s_settings_are_named_as_the_game_sets_them(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity avatar = node_avatar(server, client);
    assert_ok(rtk_set_color(server->world, avatar, 0xff8000ff));
    assert_told(game, client, "Player.color was predicted as #00000000, but the server has #ff8000ff");
    assert_ok(rtk_set_view(server->world, avatar, RTK_VIEW_PREDICTED));
    assert_told(game, client, "Player.view was predicted as auto, but the server has predicted");
    assert_ok(rtk_set_body_type(server->world, avatar, RTK_BODY_KINEMATIC));
    assert_told(game, client, "Player.body was predicted as dynamic, but the server has kinematic");
    assert_ok(rtk_set_layer(server->world, avatar, 3, RTK_ALL_LAYERS));
    assert_told(game, client, "Player.layer was predicted as 0, but the server has 3");
    assert_ok(rtk_set_layer(server->world, avatar, 3, 5));
    assert_told(game, client, "Player.collides_with was predicted as 0xffffffff, but the server has 0x00000005");
    assert_ok(rtk_set_enabled(server->world, avatar, false));
    assert_told(game, client, "Player.enabled was predicted as true, but the server has false");
}

static void weave(node *self) {
    const rtk_tick tick = rtk_current_tick(self->world);
    self->input.move = (rtk_vec2){1, tick % 6 < 3 ? 1 : -1};
}

/* The server steps the new scene with input that the client sent before it heard of that scene. */
static void a_new_scene_is_predicted_with_the_input_already_sent(void **state) {
    match *game = *state;
    game->before_tick = weave;
    node *client = match_begin(game);
    for (uint32_t round = 1; round <= 3; round++) {
        const uint32_t before = client->counts[RTK_EVENT_ROLLBACK];
        assert_ok(rtk_load_scene(game->nodes[0].peer, game->scene));
        match_run(game, 1.01);
        assert_int_equal(client->counts[RTK_EVENT_SCENE_LOADED], round);
        assert_int_equal(client->counts[RTK_EVENT_ROLLBACK], before);
    }
}

static void busy_step(node *self) {
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        tally value = node_tally(self, it.entity);
        if (value.timer > 0) continue;
        (void)rtk_despawn(self->world, value.other);
        rtk_entity_def def = crate_def("Shot", vec3(1.3f, 3, 0));
        def.velocity.z = (float)(rtk_random(self->world, 0) % 100) / 100;
        value.other = node_spawn(self, &def);
        value.timer = 0.4f;
        node_set_tally(self, it.entity, value);
    }
}

static void hold_right(node *self) { self->input.move.x = 1; }

static void a_step_on_registered_state_passes_the_check(void **state) {
    match *game = *state;
    add_heap(game);
    game->def.check_rollback = true;
    game->step = busy_step;
    game->before_tick = hold_right;
    node *client = match_begin(game), *server = &game->nodes[0];
    match_run(game, 2);
    assert_int_equal(server->counts[RTK_EVENT_VIOLATION] + client->counts[RTK_EVENT_VIOLATION], 0);
    assert_converges(game);

    node alone = {.game = game};
    rtk_peer_def def = game->def;
    def.user = &alone;
    assert_ok(rtk_jolt_create(NULL, &def.physics, NULL));
    rtk_error error;
    if (rtk_check_rollback(&def, 300, &error) != RTK_OK) fail_msg("%s", error.message);
    rtk_physics_destroy(def.physics);
}

static void step_with_latch(node *self) {
    int32_t *unregistered = self->game->notes;
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);)
        node_set_tally(self, it.entity, (tally){.count = ++*unregistered});
}

static void a_step_on_unregistered_state_is_named_by_the_check(void **state) {
    match *game = *state;
    int32_t unregistered = 0;
    game->def.check_rollback = true;
    game->notes = &unregistered;
    game->step = step_with_latch;
    const node *host = match_serve(game, RTK_HOST);
    match_run(game, 1);
    assert_int_equal(host->counts[RTK_EVENT_VIOLATION], 1);
    assert_mentions(node_last(host, RTK_EVENT_VIOLATION)->text, "Player.Tally.count was 1, then 2");

    node alone = {.game = game};
    game->def.user = &alone;
    rtk_error error;
    assert_int_equal(rtk_check_rollback(&game->def, 10, &error), RTK_MISMATCH);
    assert_mentions(error.message, "Tally.count");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(input_that_misses_its_tick_is_late_input),
        MATCH_TEST(another_player_turning_is_remote_input),
        MATCH_TEST(a_body_that_a_seated_player_steers_is_remote_input),
        MATCH_TEST(input_that_waits_on_the_server_is_passed_on_before_any_motion_differs),
        MATCH_TEST(input_that_changes_within_its_tolerance_is_taken_without_a_rollback),
        MATCH_TEST(a_hit_by_an_interpolated_body_is_unpredicted_contact),
        MATCH_TEST(a_small_error_in_every_snapshot_is_server_change_and_not_drift),
        MATCH_TEST(a_write_by_the_server_alone_is_server_change_with_both_values),
        MATCH_TEST(a_heap_that_joins_while_tumbling_is_solver_drift),
        MATCH_TEST(a_jolt_while_pushing_a_crate_is_unknown),
        MATCH_TEST(a_body_that_has_bounced_far_off_is_still_unpredicted_contact),
        MATCH_TEST(a_knock_along_a_row_is_blamed_on_its_source),
        MATCH_TEST(an_entity_s_settings_are_named_as_the_game_sets_them),
        MATCH_TEST(a_new_scene_is_predicted_with_the_input_already_sent),
        MATCH_TEST(a_step_on_registered_state_passes_the_check),
        MATCH_TEST(a_step_on_unregistered_state_is_named_by_the_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
