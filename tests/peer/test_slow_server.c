/* A server that stalls or can't keep up costs a client one resync at most, and the client then follows its pace. */
#include "support/match.h"

typedef struct load {
    double tick_seconds, frame_seconds; /* What each costs the server. */
    uint32_t ticks;
    rtk_entity glider;
    float drawn_x;
    uint32_t frames, still_frames;
} load;

static void steer_by_tick(node *self) {
    const rtk_tick tick = rtk_current_tick(self->world);
    self->input.move = (rtk_vec2){(float)rtk_sin((double)tick * 0.05), (float)rtk_cos((double)tick * 0.031)};
}

static void count_tick(node *self) { ((load *)self->game->notes)->ticks += self->number == 0; }

static void end_frame(node *self) {
    load *work = self->game->notes;
    if (self->number == 0) {
        rtk_sim_stall(self->game->sim, 0, work->frame_seconds + work->ticks * work->tick_seconds);
        work->ticks = 0;
    } else if (work->glider) {
        const float x = node_drawn(self, work->glider).x;
        work->frames++;
        work->still_frames += x <= work->drawn_x;
        work->drawn_x = x;
    }
}

static node *begin(match *game, load *work) {
    rtk_entity_def glider = crate_def("Glider", vec3(0, 5, 10));
    glider.body = RTK_BODY_KINEMATIC;
    glider.velocity.x = 2;
    glider.view = RTK_VIEW_INTERPOLATED;
    match_add(game, &glider);
    game->notes = work;
    game->step = count_tick;
    game->after_frame = end_frame;
    game->before_tick = steer_by_tick;
    node *client = match_begin(game);
    work->glider = node_find(client, "Glider");
    return client;
}

/* The client ticks as fast as the server, a little ahead of it, with its input in time and an even picture. Returns the
 * server's ticks a second. */
static double assert_follows(match *game, const node *client, double most_ahead_seconds) {
    enum { SECONDS = 6 };
    load *work = game->notes;
    const node *server = &game->nodes[0];
    const rtk_client_stats before = node_stats(client);
    const rtk_tick first = rtk_current_tick(server->world);
    work->frames = work->still_frames = 0;
    for (int slice = 0; slice < 10 * SECONDS; slice++) {
        match_run(game, 0.1);
        const double ahead = (double)(int64_t)(rtk_current_tick(client->world) - rtk_current_tick(server->world));
        assert_between(ahead / game->def.tick_rate, 0, most_ahead_seconds);
    }
    const rtk_client_stats after = node_stats(client);
    assert_int_equal(after.late_inputs, before.late_inputs);
    assert_int_equal(after.rollbacks, before.rollbacks);
    assert_at_most(after.starved_frames - before.starved_frames, 0.02 * work->frames);
    assert_int_equal(work->still_frames, 0);
    return (double)(rtk_current_tick(server->world) - first) / SECONDS;
}

static void a_stall_of_any_length_costs_one_resync_at_most(void **state) {
    static const struct {
        double seconds;
        uint32_t tick_rate, resyncs;
        float history_seconds;
    } STALLS[] = {{0.7, 64, 0, 2}, {1.3, 64, 1, 2}, {3, 64, 1, 2}, {9, 20, 1, 2}, {0.9, 128, 1, 0.5f}};
    for (size_t i = 0; i < sizeof STALLS / sizeof *STALLS; i++, match_teardown(state), match_setup(state)) {
        match *game = *state;
        load work = {0};
        game->def.tick_rate = STALLS[i].tick_rate;
        game->def.history_seconds = STALLS[i].history_seconds;
        const node *client = begin(game, &work);
        rtk_sim_stall(game->sim, 0, STALLS[i].seconds);
        match_run(game, STALLS[i].seconds + 0.75);
        assert_near(assert_follows(game, client, 0.25), STALLS[i].tick_rate, 0.5);
        assert_int_equal(client->counts[RTK_EVENT_RESYNC], STALLS[i].resyncs);
        assert_converges(game);
    }
}

static void a_stall_past_max_catch_up_seconds_is_skipped_and_a_shorter_one_is_run(void **state) {
    static const float LIMITS[] = {1, 0.25f};
    for (size_t i = 0; i < 2; i++, match_teardown(state), match_setup(state)) {
        match *game = *state;
        load work = {0};
        game->def.max_catch_up_seconds = LIMITS[i];
        begin(game, &work);
        const rtk_tick before = rtk_current_tick(game->nodes[0].world);
        rtk_sim_stall(game->sim, 0, 0.7);
        match_run(game, 2);
        const double seconds = (double)(rtk_current_tick(game->nodes[0].world) - before) / game->def.tick_rate;
        assert_near(seconds, LIMITS[i] > 0.7f ? 2 : 1.3, 0.1);
        assert_converges(game);
    }
}

static void what_a_player_did_during_a_stall_is_not_played_after_it(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    rtk_sim_stall(game->sim, 0, 3);
    match_run(game, 0.1);
    client->input.move.x = -1;
    match_run(game, 2.9);
    client->input.move.x = 1;
    match_run(game, 0.5);
    assert_at_least(rtk_get_motion(server->world, node_avatar(server, client)).velocity.x, 0.5);
}

static void a_client_hears_of_a_stall_that_ends_in_an_outage(void **state) {
    match *game = *state;
    load work = {0};
    const node *client = begin(game, &work);
    rtk_conditions cut = game->conditions;
    cut.down_blocked = true;
    match_set_conditions(game, client, &cut);
    rtk_sim_stall(game->sim, 0, 3);
    match_run(game, 7);
    match_set_conditions(game, client, &game->conditions);
    match_run(game, 1.5);
    assert_follows(game, client, 0.5);
    assert_int_equal(client->counts[RTK_EVENT_RESYNC], 1);
}

static void a_client_follows_an_overloaded_server_and_its_recovery(void **state) {
    static const double PACES[] = {0.9, 0.5, 0.2};
    for (size_t i = 0; i < sizeof PACES / sizeof *PACES; i++, match_teardown(state), match_setup(state)) {
        match *game = *state;
        load work = {0};
        const node *client = begin(game, &work);
        work.tick_seconds = 1 / (64 * PACES[i]);
        match_run(game, 10);
        const uint64_t snapshots = node_stats(client).snapshots;
        assert_near(assert_follows(game, client, 0.3), 64 * PACES[i], 1);
        assert_at_least(node_stats(client).snapshots - snapshots, 0.8 * 6 * 32 * PACES[i]);
        work.tick_seconds = 0;
        match_run(game, 1);
        assert_near(assert_follows(game, client, 0.25), 64, 0.5);
        assert_at_most(client->counts[RTK_EVENT_RESYNC], 1);
        assert_converges(game);
    }
}

static void a_server_whose_frames_are_slow_keeps_them_full(void **state) {
    match *game = *state;
    load work = {0};
    const node *client = begin(game, &work);
    work.frame_seconds = 0.4;
    match_run(game, 8);
    assert_between(assert_follows(game, client, 0.8), 35, 41);
    assert_at_most(client->counts[RTK_EVENT_RESYNC], 1);
}

static void a_client_joins_an_overloaded_server_without_a_resync(void **state) {
    match *game = *state;
    load work = {0};
    begin(game, &work);
    work.glider = 0;
    work.tick_seconds = 3.0 / 64;
    match_run(game, 6);
    rtk_sim_remove(game->sim, 1);
    game->nodes[1].peer = NULL;
    const node *late = match_join(game);
    work.glider = node_find(late, "Glider");
    match_run(game, 3);
    assert_follows(game, late, 0.3);
    assert_int_equal(late->counts[RTK_EVENT_RESYNC], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_stall_of_any_length_costs_one_resync_at_most),
        MATCH_TEST(a_stall_past_max_catch_up_seconds_is_skipped_and_a_shorter_one_is_run),
        MATCH_TEST(what_a_player_did_during_a_stall_is_not_played_after_it),
        MATCH_TEST(a_client_hears_of_a_stall_that_ends_in_an_outage),
        MATCH_TEST(a_client_follows_an_overloaded_server_and_its_recovery),
        MATCH_TEST(a_server_whose_frames_are_slow_keeps_them_full),
        MATCH_TEST(a_client_joins_an_overloaded_server_without_a_resync),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
