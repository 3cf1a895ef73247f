/* Predicted spawns, despawns and effects. */
#include "support/match.h"

typedef struct shots {
    rtk_entity handles[2];
    uint32_t created[2];
    rtk_tick life_ticks; /* TICKS_FOR_EVER keeps it. */
    bool server_refuses;
    rtk_vec3 path[2][32];
    rtk_tick fired_at;
} shots;

enum { TICKS_FOR_EVER = 100000 };

static bool is_shot(const rtk_world *world, rtk_entity entity) { return strcmp(rtk_name(world, entity), "Shot") == 0; }

static void on_created(rtk_world *world, rtk_entity entity, void *user) {
    const node *self = user;
    shots *seen = self->game->notes;
    if (!is_shot(world, entity) || rtk_is_replaying(world)) return;
    seen->created[self->number]++;
    seen->handles[self->number] = entity;
}

static void fire_shots(node *self) {
    shots *seen = self->game->notes;
    const rtk_tick tick = rtk_current_tick(self->world);
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        if (!rtk_pressed(self->world, it.entity, "fire") || (seen->server_refuses && self->number == 0)) continue;
        rtk_entity_def def = crate_def("Shot", vec3_add(node_position(self, it.entity), vec3(1, 2, 0)));
        def.velocity = vec3(10, 5, 0);
        node_set_tally(self, node_spawn(self, &def), (tally){.count = (int32_t)tick});
        seen->fired_at = tick;
    }
    for (rtk_iter it = rtk_simulated_with(self->world, self->game->tally); rtk_next(&it);)
        if (is_shot(self->world, it.entity) && tick >= (rtk_tick)node_tally(self, it.entity).count + seen->life_ticks)
            assert_ok(rtk_despawn(self->world, it.entity));
}

static void trace_shot(node *self) {
    shots *seen = self->game->notes;
    const rtk_tick age = rtk_current_tick(self->world) - seen->fired_at;
    uint32_t count = 0;
    for (rtk_iter it = rtk_entities(self->world); rtk_next(&it);) {
        if (!is_shot(self->world, it.entity)) continue;
        assert_int_equal(++count, 1);
        assert_int_equal(it.entity, seen->handles[self->number]);
        if (age < 32) seen->path[self->number][age] = node_position(self, it.entity);
    }
}

static node *begin_shooting(match *game, shots *seen) {
    static const rtk_entity_hooks HOOKS = {.size = sizeof HOOKS, .created = on_created};
    game->def.hooks = &HOOKS;
    game->notes = seen;
    game->step = fire_shots;
    game->after_physics = trace_shot;
    return match_begin(game);
}

static void tap(match *game, node *client) {
    client->input.fire = true;
    match_run(game, 0.05);
    client->input.fire = false;
}

static void a_shot_keeps_its_handle_and_path_through_rollbacks(void **state) {
    match *game = *state;
    shots seen = {.life_ticks = TICKS_FOR_EVER};
    game->forces_rollbacks = true;
    node *client = begin_shooting(game, &seen);
    tap(game, client);
    assert_int_equal(rtk_network_id(client->world, node_find(client, "Shot")), 0);
    match_run(game, 1);
    assert_at_least(node_stats(client).rollbacks, 30);
    assert_int_equal(seen.created[1], 1);
    assert_int_equal(rtk_network_id(client->world, seen.handles[1]),
                     rtk_network_id(game->nodes[0].world, seen.handles[0]));
    assert_at_least(seen.path[1][31].x, 5);
    assert_memory_equal(seen.path[0], seen.path[1], sizeof seen.path[0]);
    assert_converges(game);
}

static void a_shot_that_dies_unconfirmed_stays_dead_without_a_rollback(void **state) {
    match *game = *state;
    shots seen = {0};
    game->conditions.rtt_ms = 200;
    node *client = begin_shooting(game, &seen);
    for (uint32_t life = 0; life <= 12; life++) {
        seen.life_ticks = life;
        tap(game, client);
        match_run(game, 1 + 1.0 / 64);
        assert_int_equal(seen.created[0], life + 1);
        assert_int_equal(seen.created[1], life + 1);
        assert_false(rtk_exists(client->world, seen.handles[1]));
    }
    assert_int_equal(node_stats(client).rollbacks, 0);
}

static void a_shot_that_the_server_never_fires_expires(void **state) {
    match *game = *state;
    shots seen = {.life_ticks = TICKS_FOR_EVER, .server_refuses = true};
    node *client = begin_shooting(game, &seen);
    tap(game, client);
    node_find(client, "Shot");
    match_run(game, 0.5);
    assert_int_equal(rtk_find(client->world, "Shot"), 0);
    assert_int_equal(node_stats(client).rollbacks, 1);
    assert_string_equal(node_last(client, RTK_EVENT_ROLLBACK)->rollback.field, "exists");
}

static void a_shot_is_matched_over_a_bad_link(void **state) {
    match *game = *state;
    shots seen = {.life_ticks = 40};
    game->conditions =
        (rtk_conditions){.size = sizeof game->conditions, .rtt_ms = 150, .jitter_ms = 20, .loss_pct = 10};
    node *client = begin_shooting(game, &seen);
    for (uint32_t shot = 1; shot <= 30; shot++) {
        tap(game, client);
        match_run(game, 1.5);
        assert_int_equal(seen.created[1], shot);
        assert_false(rtk_exists(client->world, seen.handles[1]));
    }
    assert_at_most(node_stats(client).rollbacks, 1);
}

static void a_client_can_t_spawn_a_networked_entity_outside_a_tick(void **state) {
    node *client = match_begin(*state);
    const rtk_entity_def def = crate_def("Gift", vec3_zero());
    assert_int_equal(rtk_spawn(client->world, &def, NULL), RTK_NOT_ALLOWED);
    assert_mentions(rtk_last_error(client->world)->message, "Gift");
}

static void smash_crate(node *self) {
    const bool *server_agrees = self->game->notes;
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);)
        if (rtk_pressed(self->world, it.entity, "fire") && (self->number != 0 || *server_agrees))
            assert_ok(rtk_despawn(self->world, node_find(self, "Crate")));
}

static void a_crate_that_the_server_keeps_comes_back_whole(void **state) {
    match *game = *state;
    bool server_agrees = false;
    const rtk_entity_def def = crate_def("Crate", vec3(3, 0.25f, 0));
    match_add(game, &def);
    game->notes = &server_agrees;
    game->step = smash_crate;
    node *client = match_begin(game);
    const rtk_entity crate = node_find(client, "Crate");
    assert_ok(rtk_set_user_data(client->world, crate, 77));
    tap(game, client);
    assert_false(rtk_exists(client->world, crate));
    match_run(game, 0.5);
    assert_int_equal(node_find(client, "Crate"), crate);
    assert_int_equal(rtk_user_data(client->world, crate), 77);
    assert_int_equal(node_stats(client).rollbacks, 1);
    rtk_query ray;
    rtk_query_init(&ray, sizeof ray);
    ray.origin = vec3(3, 2, 0);
    ray.translation.y = -3;
    rtk_hit hit;
    assert_ok(rtk_cast(client->world, &ray, &hit));
    assert_int_equal(hit.entity, crate);

    server_agrees = true;
    tap(game, client);
    for (int frame = 0; frame < 60; frame++, match_run(game, 1.0 / 60)) assert_false(rtk_exists(client->world, crate));
    assert_int_equal(node_stats(client).rollbacks, 1);
}

typedef struct wall_run {
    rtk_tick passed_at;
} wall_run;

/* The wall goes up three ticks after the ball has passed the place. */
static void raise_wall(node *self) {
    wall_run *run = self->game->notes;
    const rtk_tick tick = rtk_current_tick(self->world);
    const rtk_entity ball = rtk_avatar(self->world, 1);
    if (ball && rtk_is_simulated(self->world, ball) && rtk_pressed(self->world, ball, "fire"))
        assert_ok(rtk_set_velocity(self->world, ball, vec3(40, 0, 0)));
    if (self->number != 0) {
        if (run->passed_at && rtk_is_replaying(self->world) && tick < run->passed_at + 3)
            assert_int_equal(rtk_find(self->world, "Wall"), 0);
        return;
    }
    if (!run->passed_at && ball && node_position(self, ball).x > 6) run->passed_at = tick;
    if (!run->passed_at || tick != run->passed_at + 3) return;
    rtk_entity_def wall = crate_def("Wall", vec3(6, 1, 0));
    wall.body = RTK_BODY_STATIC;
    wall.shape.size = vec3(0.5f, 2, 4);
    node_spawn(self, &wall);
}

static void watch_ball(node *self) {
    const wall_run *run = self->game->notes;
    if (self->number != 0 && run->passed_at) assert_at_least(node_position(self, node_avatar(self, self)).x, 6);
}

static void a_replay_doesn_t_hit_a_wall_that_was_raised_later(void **state) {
    match *game = *state;
    wall_run run = {0};
    game->notes = &run;
    game->step = raise_wall;
    game->after_frame = watch_ball;
    game->forces_rollbacks = true;
    /* With jitter the wall can come before an older set. */
    game->conditions = (rtk_conditions){.size = sizeof game->conditions, .rtt_ms = 200, .jitter_ms = 60};
    node *client = match_begin(game);
    tap(game, client);
    match_run(game, 2);
    node_find(client, "Wall");
    assert_near(node_stats(client).correction_max_m, 0, 0);
}

typedef struct impacts {
    rtk_tick at;
} impacts;

/* The client's first run of a tick differs from its replays, which agree with the server, as after a correction. */
static void raise_impacts(node *self) {
    const impacts *plan = self->game->notes;
    const rtk_tick tick = rtk_current_tick(self->world);
    const bool is_first_guess = self->number != 0 && !rtk_is_replaying(self->world);
    const rtk_entity ball = rtk_avatar(self->world, 1);
    if (!plan->at) return;
    if (tick == plan->at) assert_ok(rtk_effect(self->world, "same", ball, vec3_zero(), 1));
    if (tick == plan->at && is_first_guess) assert_ok(rtk_effect(self->world, "undone", ball, vec3_zero(), 1));
    if (tick == plan->at && !is_first_guess) assert_ok(rtk_effect(self->world, "late", ball, vec3_zero(), 1));
    if (tick == plan->at + !is_first_guess) assert_ok(rtk_effect(self->world, "moved", ball, vec3_zero(), 1));
    if (tick == plan->at && self->number != 0) assert_ok(rtk_effect(self->world, "imagined", ball, vec3_zero(), 1));
    if (tick == plan->at && self->number == 0) assert_ok(rtk_effect(self->world, "server's", 0, vec3_zero(), 1));
    if (tick >= plan->at && tick < plan->at + 5) assert_ok(rtk_effect(self->world, "rattle", ball, vec3_zero(), 1));
}

static void assert_effect(const node *listener, const char *name, uint32_t starts, uint32_t confirms,
                          uint32_t cancels) {
    uint32_t counts[EVENT_TYPES] = {0};
    uint64_t open = 0;
    for (uint32_t i = 0; i < listener->event_count; i++) {
        const rtk_event *event = &listener->events[i].event;
        if (strcmp(listener->events[i].text, name) != 0) continue;
        counts[event->type]++;
        open ^= event->effect;
    }
    if (counts[RTK_EVENT_EFFECT_START] != starts || counts[RTK_EVENT_EFFECT_CONFIRM] != confirms ||
        counts[RTK_EVENT_EFFECT_CANCEL] != cancels || open)
        fail_msg("%s: %u starts, %u confirms, %u cancels", name, counts[RTK_EVENT_EFFECT_START],
                 counts[RTK_EVENT_EFFECT_CONFIRM], counts[RTK_EVENT_EFFECT_CANCEL]);
}

static void an_effect_starts_once_and_is_confirmed_or_cancelled_once(void **state) {
    match *game = *state;
    impacts plan = {0};
    game->notes = &plan;
    game->step = raise_impacts;
    game->forces_rollbacks = true;
    game->conditions.rtt_ms = 200;
    const node *client = match_begin(game);
    for (uint32_t round = 1; round <= 2; round++) {
        plan.at = (rtk_current_tick(client->world) + 10) / 2 * 2 + round;
        match_run(game, 3);
        assert_effect(client, "same", round, round, 0);
        assert_effect(client, "undone", round, 0, round);
        assert_effect(client, "late", round, round, 0);
        assert_effect(client, "moved", round, round, 0);
        assert_effect(client, "imagined", round, 0, round);
        assert_effect(client, "server's", round, round, 0);
        assert_effect(client, "rattle", 5 * round, 5 * round, 0);
        assert_effect(&game->nodes[0], "same", round, round, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_shot_keeps_its_handle_and_path_through_rollbacks),
        MATCH_TEST(a_shot_that_dies_unconfirmed_stays_dead_without_a_rollback),
        MATCH_TEST(a_shot_that_the_server_never_fires_expires),
        MATCH_TEST(a_shot_is_matched_over_a_bad_link),
        MATCH_TEST(a_client_can_t_spawn_a_networked_entity_outside_a_tick),
        MATCH_TEST(a_crate_that_the_server_keeps_comes_back_whole),
        MATCH_TEST(a_replay_doesn_t_hit_a_wall_that_was_raised_later),
        MATCH_TEST(an_effect_starts_once_and_is_confirmed_or_cancelled_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
