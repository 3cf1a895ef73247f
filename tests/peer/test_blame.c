/* The explanation of a correction names what moved the player, whatever else differs in that snapshot. */
#include "support/match.h"

/* Every snapshot contradicts the client in the first field that it compares: its own avatar's Tally.noise. */
static node *begin_with_noise(match *game) {
    game->forces_rollbacks = true;
    return match_begin(game);
}

static const rtk_rollback *largest_correction(match *game, node *client, float at_least) {
    client->event_count = 0;
    match_run(game, 1);
    const rtk_rollback *largest = &node_last(client, RTK_EVENT_ROLLBACK)->rollback;
    for (uint32_t i = 0; i < client->event_count; i++)
        if (client->events[i].event.type == RTK_EVENT_ROLLBACK &&
            client->events[i].rollback.correction > largest->correction)
            largest = &client->events[i].rollback;
    assert_at_least(largest->correction, at_least);
    return largest;
}

static void assert_names(const rtk_rollback *told, rtk_cause cause, rtk_entity entity, const char *field) {
    assert_string_equal(told->field, field);
    assert_int_equal(told->entity, entity);
    assert_int_equal(told->cause, cause);
}

static void a_shove_is_named_before_a_field_that_moves_nothing(void **state) {
    match *game = *state;
    node *client = begin_with_noise(game), *server = &game->nodes[0];
    assert_string_equal(largest_correction(game, client, 0)->field, "Tally.noise");
    assert_ok(rtk_body_add_impulse(server->world, node_avatar(server, client), vec3(0, 100, 0)));
    assert_names(largest_correction(game, client, 0.3f), RTK_CAUSE_SERVER_CHANGE, node_avatar(client, client),
                 "velocity");
}

static void a_teleport_is_named_before_a_change_of_colour(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    assert_ok(rtk_set_color(server->world, node_avatar(server, client), 0xff0000ff));
    assert_ok(rtk_teleport(server->world, node_avatar(server, client), vec3(5, 0.5f, 0)));
    assert_names(largest_correction(game, client, 4), RTK_CAUSE_SERVER_CHANGE, node_avatar(client, client),
                 "teleports");
}

static void fidget(node *self) {
    if (self->number == 2) self->input.move.x = (float)(rtk_current_tick(self->world) % 64) / 64;
}

/* Remote input is the more definite cause, and the other player is near enough to have touched. */
static void a_shove_is_not_blamed_on_a_bystander_whose_input_changed(void **state) {
    match *game = *state;
    game->no_rolling = true;
    game->avatar.view = RTK_VIEW_PREDICTED;
    node *client = match_begin(game), *server = &game->nodes[0];
    assert_ok(rtk_teleport(server->world, node_avatar(server, client), vec3(-1.1f, 0.5f, 0)));
    match_join(game);
    game->before_tick = fidget;
    match_run(game, 3);
    assert_ok(rtk_body_add_impulse(server->world, node_avatar(server, client), vec3(-100, 0, 0)));
    assert_names(largest_correction(game, client, 0.3f), RTK_CAUSE_SERVER_CHANGE, node_avatar(client, client),
                 "velocity");
}

static void add_floating_crate(match *game, const char *name, rtk_vec3 position, float mass) {
    rtk_entity_def crate = crate_def(name, position);
    crate.view = RTK_VIEW_PREDICTED;
    crate.gravity_scale = 0;
    crate.mass = mass;
    match_add(game, &crate);
}

/* The avatar is still in its place at the snapshot's tick. The hit comes in the replay, by way of a third body. */
static void a_body_that_hits_the_player_in_the_replay_is_named(void **state) {
    match *game = *state;
    add_floating_crate(game, "Decoy", vec3(0, 0.5f, 1.2f), 1);
    add_floating_crate(game, "Between", vec3(-0.85f, 0.5f, 0), 20);
    add_floating_crate(game, "Ram", vec3(-2, 0.5f, 0), 200);
    node *client = begin_with_noise(game), *server = &game->nodes[0];
    assert_ok(rtk_set_velocity(server->world, node_find(server, "Decoy"), vec3(0, 0, 3)));
    assert_ok(rtk_set_velocity(server->world, node_find(server, "Ram"), vec3(12, 0, 0)));
    assert_names(largest_correction(game, client, 0.1f), RTK_CAUSE_SERVER_CHANGE, node_find(client, "Ram"), "velocity");
}

static void dash(node *self) {
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const pad *input = rtk_input_of(self->world, it.entity);
        if (input->move.x != 0) assert_ok(rtk_set_velocity(self->world, it.entity, vec3(8 * input->move.x, 0, 0)));
    }
}

static void a_player_who_barges_in_is_named(void **state) {
    match *game = *state;
    game->no_rolling = true;
    game->step = dash;
    game->avatar.view = RTK_VIEW_PREDICTED;
    node *client = begin_with_noise(game), *other = match_join(game), *server = &game->nodes[0];
    assert_ok(rtk_teleport(server->world, node_avatar(server, client), vec3(0, 0.5f, 0)));
    assert_ok(rtk_teleport(server->world, node_avatar(server, other), vec3(1.3f, 0.5f, 0)));
    match_run(game, 3);
    other->input.move.x = -1;
    assert_names(largest_correction(game, client, 0.2f), RTK_CAUSE_REMOTE_INPUT, node_avatar(client, other),
                 "velocity");
}

static void launch_when_the_timer_ends(node *self) {
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const tally value = node_tally(self, it.entity);
        if (value.count == 0 || value.timer > 0) continue;
        node_set_tally(self, it.entity, (tally){0});
        assert_ok(rtk_set_velocity(self->world, it.entity, vec3(0, 8, 0)));
    }
}

static void a_field_that_moves_the_player_in_the_replay_is_named(void **state) {
    match *game = *state;
    game->step = launch_when_the_timer_ends;
    add_floating_crate(game, "Decoy", vec3(0, 0.5f, 1.2f), 1);
    node *client = match_begin(game), *server = &game->nodes[0];
    assert_ok(rtk_set_velocity(server->world, node_find(server, "Decoy"), vec3(0, 0, 3)));
    node_set_tally(server, node_avatar(server, client), (tally){.count = 1, .timer = 0.06f});
    assert_names(largest_correction(game, client, 0.2f), RTK_CAUSE_SERVER_CHANGE, node_avatar(client, client),
                 "Tally.count");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_shove_is_named_before_a_field_that_moves_nothing),
        MATCH_TEST(a_teleport_is_named_before_a_change_of_colour),
        MATCH_TEST(a_shove_is_not_blamed_on_a_bystander_whose_input_changed),
        MATCH_TEST(a_body_that_hits_the_player_in_the_replay_is_named),
        MATCH_TEST(a_player_who_barges_in_is_named),
        MATCH_TEST(a_field_that_moves_the_player_in_the_replay_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
