/* Clocks, input and frame rates. */
#include "support/match.h"

static void restart(void **state) {
    match_teardown(state);
    match_setup(state);
}

static void steer_by_tick(node *self) {
    const rtk_tick tick = rtk_current_tick(self->world);
    self->input.move = (rtk_vec2){(float)rtk_sin((double)tick * 0.05), (float)rtk_cos((double)tick * 0.031)};
}

static void a_lone_ball_never_rolls_back_and_its_input_is_never_late(void **state) {
    match *game = *state;
    game->conditions.rtt_ms = 150;
    game->before_tick = steer_by_tick;
    const node *client = match_begin(game);
    match_run(game, 60);
    const rtk_client_stats stats = node_stats(client);
    assert_at_least(vec3_length(rtk_get_motion(client->world, node_avatar(client, client)).velocity), 0.5);
    assert_at_least(stats.snapshots, 60 * 32);
    assert_int_equal(stats.rollbacks, 0);
    assert_int_equal(stats.replays, 0);
    assert_int_equal(stats.late_inputs, 0);
    assert_int_equal(stats.starved_frames, 0);
}

static void input_shows_in_the_next_tick(void **state) {
    match *game = *state;
    game->fps = 240;
    node *client = match_begin(game);
    const rtk_entity ball = node_avatar(client, client);
    const rtk_tick before = rtk_current_tick(client->world);
    assert_true(rtk_is_asleep(client->world, ball));
    client->input.move.x = 1;
    while (rtk_current_tick(client->world) == before) match_run(game, 1.0 / 240);
    assert_at_least(rtk_get_motion(client->world, ball).velocity.x, 0.04);
}

static void the_lead_on_a_bad_link_is_within_the_round_trip_and_100_ms(void **state) {
    match *game = *state;
    game->conditions = (rtk_conditions){.size = sizeof game->conditions, .rtt_ms = 150, .jitter_ms = 20, .loss_pct = 5};
    game->before_tick = steer_by_tick;
    const node *client = match_begin(game);
    match_run(game, 60);
    const rtk_client_stats stats = node_stats(client);
    assert_between(stats.lead_ms, 150, 250);
    assert_at_most(stats.rollbacks, 2);
    assert_near(stats.rtt_ms, 150, 5);
    assert_near(stats.loss_pct, 5, 1.5);
}

static void a_suspended_client_resyncs_once_and_has_control_within_a_second(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    rtk_sim_stall(game->sim, client->number, 3);
    match_run(game, 3);
    client->input.move.x = 1;
    match_run(game, 1);
    assert_int_equal(client->counts[RTK_EVENT_RESYNC], 1);
    assert_mentions(node_last(client, RTK_EVENT_RESYNC)->text, "behind the server");
    assert_at_least(node_position(server, node_avatar(server, client)).x, 0.5);
    const uint64_t late = node_stats(client).late_inputs;
    match_run(game, 3);
    assert_int_equal(node_stats(client).late_inputs, late);
    assert_int_equal(node_stats(client).resyncs, 1);
}

typedef struct speeds {
    uint32_t node;
    rtk_entity watched[2];
    float last[2], least, most;
    int frames;
} speeds;

static void watch_speeds(node *self) {
    speeds *seen = self->game->notes;
    if (self->number != seen->node) return;
    for (int i = 0; i < 2; i++) {
        const float x = node_drawn(self, seen->watched[i]).x, speed = (x - seen->last[i]) * self->game->fps;
        seen->last[i] = x;
        seen->least = seen->frames ? fminf(seen->least, speed) : HUGE_VALF;
        seen->most = seen->frames ? fmaxf(seen->most, speed) : 0;
    }
    seen->frames++;
}

/* One is interpolated and one predicted, so both clocks are watched. */
static void add_gliders(match *game, float speed) {
    for (int i = 0; i < 2; i++) {
        rtk_entity_def glider = crate_def(i ? "Predicted" : "Interpolated", vec3(0, 5, 10 + 5 * (float)i));
        glider.body = RTK_BODY_KINEMATIC;
        glider.velocity.x = speed;
        glider.view = i ? RTK_VIEW_PREDICTED : RTK_VIEW_INTERPOLATED;
        match_add(game, &glider);
    }
}

static void watch_gliders(match *game, const node *watcher, speeds *seen) {
    *seen = (speeds){.node = watcher->number,
                     .watched = {node_find(watcher, "Interpolated"), node_find(watcher, "Predicted")}};
    game->notes = seen;
    game->after_frame = watch_speeds;
}

static void a_step_in_latency_changes_the_drawn_speed_by_under_a_tenth(void **state) {
    match *game = *state;
    add_gliders(game, 1);
    game->conditions.rtt_ms = 150;
    const node *client = match_begin(game);
    const float lead_before = node_stats(client).lead_ms;
    speeds seen;
    watch_gliders(game, client, &seen);
    game->conditions.rtt_ms = 50;
    match_set_conditions(game, client, &game->conditions);
    match_run(game, 20);
    assert_between(seen.least, 0.9, 1);
    assert_between(seen.most, 1, 1.1);
    assert_at_most(node_stats(client).lead_ms, lead_before - 70);
}

static void ten_ticks_a_second_are_drawn_evenly_at_144_fps(void **state) {
    match *game = *state;
    add_gliders(game, 2);
    game->def.tick_rate = 10;
    game->fps = 144;
    const node *watchers[] = {match_serve(game, RTK_HOST), match_join(game)};
    match_run(game, 3);
    for (int i = 0; i < 2; i++) {
        speeds seen;
        watch_gliders(game, watchers[i], &seen);
        match_run(game, 5);
        assert_near(seen.least, 2, 0.02);
        assert_near(seen.most, 2, 0.02);
    }
}

typedef struct edges {
    uint32_t presses[2], releases[2], missing, neutral_while_missing;
    rtk_tick pressed_at[2], released_at[2], first_missing, first_neutral;
} edges;

static void note_edges(node *self) {
    edges *seen = self->game->notes;
    const rtk_tick tick = rtk_current_tick(self->world);
    for (rtk_iter it = rtk_simulated_players(self->world); !rtk_is_replaying(self->world) && rtk_next(&it);) {
        if (rtk_pressed(self->world, it.entity, "fire")) {
            seen->presses[self->number]++;
            seen->pressed_at[self->number] = tick;
        }
        if (rtk_released(self->world, it.entity, "fire")) {
            seen->releases[self->number]++;
            seen->released_at[self->number] = tick;
        }
        if (self->number != 0 || !rtk_input_is_missing(self->world, it.entity)) continue;
        if (seen->missing++ == 0) seen->first_missing = tick;
        if (((const pad *)rtk_input_of(self->world, it.entity))->move.x == 0 && seen->neutral_while_missing++ == 0)
            seen->first_neutral = tick;
    }
}

/* A press is sent in the frame whose tick took it, so the first packet after a new tick is the one. */
typedef struct dropper {
    const node *client;
    rtk_tick after;
    int dropped;
} dropper;

static double drop_first_with_press(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)to, (void)data, (void)size;
    dropper *self = user;
    if (from == 0 || self->dropped || rtk_current_tick(self->client->world) <= self->after) return 0;
    self->dropped++;
    return -1;
}

static void a_press_counts_once_and_on_the_same_tick_on_both_sides(void **state) {
    const uint32_t delays[] = {0, 1, 5};
    for (int run = 0; run < 12; run++, restart(state)) {
        match *game = *state;
        game->def.input_delay_ticks = delays[run % 3];
        game->fps = run / 3 % 2 ? 20 : 240;
        node *client = match_begin(game);
        edges seen = {0};
        game->notes = &seen;
        game->step = note_edges;
        const rtk_tick last = rtk_current_tick(client->world);
        while (rtk_current_tick(client->world) == last) match_run(game, 1 / game->fps);
        dropper loss = {client, rtk_current_tick(client->world), run < 6};
        rtk_network_set_filter(rtk_sim_network(game->sim), drop_first_with_press, &loss);
        client->input.fire = true;
        match_run(game, 1 / game->fps);
        client->input.fire = false;
        match_run(game, 1);
        assert_int_equal(loss.dropped, 1);
        for (int side = 0; side < 2; side++) {
            assert_int_equal(seen.presses[side], 1);
            assert_int_equal(seen.releases[side], 1);
            assert_int_equal(seen.pressed_at[side], loss.after + 1 + game->def.input_delay_ticks);
        }
        assert_int_equal(seen.released_at[0], seen.released_at[1]);
    }
}

static void a_cut_uplink_is_flagged_goes_neutral_and_repeats_no_press(void **state) {
    match *game = *state;
    node *client = match_begin(game);
    edges seen = {0};
    game->notes = &seen;
    game->step = note_edges;
    client->input = (pad){.move = {1, 0}, .fire = true};
    match_run(game, 1.0 / 60);
    rtk_conditions cut = game->conditions;
    cut.up_blocked = true;
    match_set_conditions(game, client, &cut);
    match_run(game, 30.0 / 64);
    match_set_conditions(game, client, &game->conditions);
    match_run(game, 2);
    assert_between(seen.missing, 25, 31);
    assert_int_equal(seen.first_neutral - seen.first_missing, 16);
    assert_int_equal(seen.neutral_while_missing, seen.missing - 16);
    assert_int_equal(seen.presses[0], 1);
    assert_int_equal(node_stats(client).late_inputs, seen.missing);
    assert_at_least(node_stats(client).rollback_causes[RTK_CAUSE_LATE_INPUT], 1);
    assert_int_equal(node_stats(client).rollback_causes[RTK_CAUSE_LATE_INPUT], node_stats(client).rollbacks);
}

static void a_late_press_still_counts_once(void **state) {
    match *game = *state;
    node *client = match_begin(game);
    edges seen = {0};
    game->notes = &seen;
    game->step = note_edges;
    game->conditions.rtt_ms = 250;
    match_set_conditions(game, client, &game->conditions);
    client->input.fire = true;
    match_run(game, 1.0 / 60);
    client->input.fire = false;
    match_run(game, 3);
    assert_at_least(seen.pressed_at[0], seen.pressed_at[1] + 1);
    assert_int_equal(seen.presses[0], 1);
    assert_int_equal(seen.releases[0], 1);
}

static void no_press_is_lost_when_the_frame_rate_collapses(void **state) {
    match *game = *state;
    node *client = match_begin(game);
    edges seen = {0};
    game->notes = &seen;
    game->step = note_edges;
    for (int frame = 0; frame < 20; frame++) {
        client->input.fire = frame % 2 == 0;
        rtk_sim_stall(game->sim, client->number, 0.149);
        match_run(game, 0.15);
    }
    match_run(game, 1);
    assert_int_equal(seen.presses[0], 10);
}

typedef struct load {
    uint32_t steps, new_ticks, most_steps, most_new_ticks;
} load;

static void count_step(node *self) {
    load *work = self->game->notes;
    work->steps += self->number != 0;
    work->new_ticks += self->number != 0 && !rtk_is_replaying(self->world);
}

static void pay_for_steps(node *self) {
    load *work = self->game->notes;
    if (self->number == 0) return;
    rtk_sim_stall(self->game->sim, self->number, 0.003 * work->steps);
    *work = (load){0, 0, work->steps > work->most_steps ? work->steps : work->most_steps,
                   work->new_ticks > work->most_new_ticks ? work->new_ticks : work->most_new_ticks};
}

/* As behind a loading screen. The server spawns far more in that time than the client may hold at once. */
static void a_client_that_only_receives_and_flushes_resyncs_once_and_frees_what_is_despawned(void **state) {
    match *game = *state;
    game->def.max_entities = 32;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity_def def = crate_def("Passing", vec3(5, 0.25f, 0));
    rtk_sim_stall(game->sim, client->number, 30);
    for (int frame = 0; frame < 30 * 60; frame++) {
        node_spawn(server, &def);
        assert_ok(rtk_receive(client->peer, rtk_sim_now(game->sim)));
        rtk_flush(client->peer);
        match_run(game, 1.0 / 60);
        while (frame % 8 == 7 && rtk_find(server->world, "Passing"))
            assert_ok(rtk_despawn(server->world, rtk_find(server->world, "Passing")));
    }
    client->input.move.x = 1;
    match_run(game, 1);
    assert_true(rtk_is_connected(client->peer));
    assert_int_equal(client->counts[RTK_EVENT_RESYNC], 1);
    assert_int_equal(node_stats(client).resyncs, 1);
    assert_at_least(node_position(server, node_avatar(server, client)).x, 0.5);
    assert_converges(game);
}

static void slow_steps_and_a_stall_leave_no_growing_backlog(void **state) {
    match *game = *state;
    load work = {0};
    game->notes = &work;
    game->step = count_step;
    game->after_frame = pay_for_steps;
    game->before_tick = steer_by_tick;
    game->forces_rollbacks = true;
    game->conditions.rtt_ms = 300;
    const node *client = match_begin(game);
    rtk_sim_stall(game->sim, client->number, 1);
    match_run(game, 5);
    const uint64_t late = node_stats(client).late_inputs, rollbacks = node_stats(client).rollbacks;
    match_run(game, 20);
    assert_at_most(work.most_new_ticks, game->def.max_ticks_per_frame);
    assert_at_most(work.most_steps, 64);
    assert_at_least(node_stats(client).rollbacks - rollbacks, 100);
    assert_int_equal(node_stats(client).late_inputs, late);
    assert_int_equal(node_stats(client).resyncs, 1);
    assert_between((double)rtk_current_tick(client->world) - (double)rtk_current_tick(game->nodes[0].world), 5, 40);
}

enum { SCRIPT_FROM = 256, SCRIPT_TO = 640 };

typedef struct playthrough {
    uint64_t hashes[SCRIPT_TO - SCRIPT_FROM];
    uint64_t rpc_ticks;
} playthrough;

static void play_script(node *self) {
    const rtk_tick next = rtk_current_tick(self->world) + 1;
    self->input = (pad){0};
    if (next < SCRIPT_FROM || node_avatar(self, self) == 0 || rtk_local_client(self->peer, 0) != 1) return;
    self->input = (pad){.move = {1, (float)rtk_sin((double)next * 0.1)}, .fire = next % 50 < 3};
}

static void record_playthrough(node *self) {
    playthrough *run = self->game->notes;
    const rtk_tick tick = rtk_current_tick(self->world);
    if (self->number != 0 || tick < SCRIPT_FROM || tick >= SCRIPT_TO) return;
    run->hashes[tick - SCRIPT_FROM] = rtk_state_hash(self->world);
    if (!rtk_pressed(self->world, rtk_avatar(self->world, 1), "fire")) return;
    assert_ok(node_rpc(self, "fired", rtk_avatar(self->world, 1)));
}

/* A player pushes through a row of crates, while a second client, far off, hears the RPCs. */
static void play(void **state, rtk_role role, float fps, playthrough *run) {
    match *game = *state;
    for (int i = 0; i < 4; i++) {
        const rtk_entity_def crate = crate_def("Crate", vec3(2 + (float)i, 0.25f, 0.1f));
        match_add(game, &crate);
    }
    game->avatar.layer = 1;
    game->avatar.collides_with = 1;
    game->fps = fps;
    game->notes = run;
    game->before_tick = play_script;
    game->after_physics = record_playthrough;
    node *server = match_serve(game, role);
    if (role == RTK_SERVER) match_join(game);
    match_run_to(game, 100);
    const node *listener = match_join(game);
    assert_ok(rtk_despawn(server->world, node_avatar(server, listener)));
    match_run_to(game, SCRIPT_TO + 32);
    for (uint32_t i = 0; i < listener->event_count; i++)
        if (listener->events[i].event.type == RTK_EVENT_RPC)
            run->rpc_ticks = run->rpc_ticks * 1000003 + listener->events[i].event.tick;
    assert_int_equal(listener->counts[RTK_EVENT_RPC], 7);
    assert_at_least(node_position(server, node_find(server, "Crate")).x, 2.5);
    restart(state);
}

static void a_host_and_a_dedicated_server_give_the_same_hashes_and_rpcs(void **state) {
    static playthrough hosted, dedicated;
    play(state, RTK_HOST, 60, &hosted);
    play(state, RTK_SERVER, 60, &dedicated);
    assert_int_not_equal(hosted.hashes[10], hosted.hashes[11]);
    assert_memory_equal(&hosted, &dedicated, sizeof hosted);
}

static void the_frame_rate_leaves_the_state_hash_unchanged(void **state) {
    static playthrough first, other;
    const float rates[] = {30, 60, 144, 240};
    for (int i = 0; i < 8; i++) {
        other = (playthrough){0};
        play(state, i % 2 ? RTK_HOST : RTK_SERVER, rates[i / 2], i ? &other : &first);
        if (i) assert_memory_equal(&first, &other, sizeof first);
    }
}

static void the_lowest_rates_converge_whenever_the_match_ends(void **state) {
    const uint32_t tick_rates[] = {1, 2, 5, 64};
    for (int run = 0; run < 4 * 5; run++) {
        match *game = *state;
        game->def.tick_rate = tick_rates[run / 5];
        game->def.send_rate = 1;
        rtk_entity_def flying = crate_def("Flying", vec3(50, 50, 0));
        flying.view = RTK_VIEW_INTERPOLATED;
        flying.gravity_scale = 0;
        flying.velocity.x = 1;
        match_add(game, &flying);
        match_begin(game);
        match_run(game, 3 + 0.2 * (run % 5));
        assert_converges(game);
        match_teardown(state);
        match_setup(state);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_lone_ball_never_rolls_back_and_its_input_is_never_late),
        MATCH_TEST(input_shows_in_the_next_tick),
        MATCH_TEST(the_lead_on_a_bad_link_is_within_the_round_trip_and_100_ms),
        MATCH_TEST(a_suspended_client_resyncs_once_and_has_control_within_a_second),
        MATCH_TEST(a_step_in_latency_changes_the_drawn_speed_by_under_a_tenth),
        MATCH_TEST(ten_ticks_a_second_are_drawn_evenly_at_144_fps),
        MATCH_TEST(a_press_counts_once_and_on_the_same_tick_on_both_sides),
        MATCH_TEST(a_cut_uplink_is_flagged_goes_neutral_and_repeats_no_press),
        MATCH_TEST(a_late_press_still_counts_once),
        MATCH_TEST(no_press_is_lost_when_the_frame_rate_collapses),
        MATCH_TEST(a_client_that_only_receives_and_flushes_resyncs_once_and_frees_what_is_despawned),
        MATCH_TEST(slow_steps_and_a_stall_leave_no_growing_backlog),
        MATCH_TEST(a_host_and_a_dedicated_server_give_the_same_hashes_and_rpcs),
        MATCH_TEST(the_frame_rate_leaves_the_state_hash_unchanged),
        MATCH_TEST(the_lowest_rates_converge_whenever_the_match_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
