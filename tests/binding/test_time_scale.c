/* Pause and time scale, as a client that rolls at a steady speed sees them. */
#include "session/time_plan.h"
#include "support/match.h"

static const float SPEED = 2;

/* How far the client's own ball, and a crate that it interpolates, have moved in a frame at the most and the least. */
typedef struct steps {
    bool counts;
    float last[2], most, least;
} steps;

static void glide(node *self) {
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);)
        (void)rtk_set_velocity(self->world, it.entity,
                               vec3(SPEED, 0, ((const pad *)rtk_input_of(self->world, it.entity))->move.y));
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        tally counted = node_tally(self, it.entity);
        counted.count += rtk_pressed(self->world, it.entity, "fire");
        node_set_tally(self, it.entity, counted);
    }
}

/* An input that is late then differs from its stand-in. */
static void wiggle(node *self) { self->input.move.y = rtk_current_tick(self->world) % 2 ? 1 : -1; }

static void measure(node *self) {
    steps *seen = self->game->notes;
    if (self->number != 1 || !rtk_is_connected(self->peer)) return;
    const rtk_entity watched[] = {node_avatar(self, self), rtk_find(self->world, "Crate")};
    for (int i = 0; i < 2; i++) {
        const float x = node_drawn(self, watched[i]).x;
        if (seen->counts) seen->most = fmaxf(seen->most, x - seen->last[i]);
        if (seen->counts) seen->least = fminf(seen->least, x - seen->last[i]);
        seen->last[i] = x;
    }
}

static node *begin(match *game, float loss_pct) {
    static steps seen;
    seen = (steps){0};
    game->notes = &seen;
    game->no_rolling = true;
    game->step = glide;
    game->before_tick = wiggle;
    game->after_frame = measure;
    game->conditions.rtt_ms = 150;
    game->conditions.jitter_ms = loss_pct > 0 ? 10 : 0;
    game->conditions.loss_pct = loss_pct;
    game->avatar.position.y = 5;
    game->avatar.gravity_scale = game->avatar.linear_damping = 0;
    rtk_entity_def crate = crate_def("Crate", vec3(0, 5, 50));
    crate.gravity_scale = crate.linear_damping = 0;
    crate.velocity.x = SPEED;
    match_add(game, &crate);
    node *client = match_begin(game);
    match_run(game, 2);
    seen.counts = true;
    return client;
}

static void assert_smooth(const node *client, const rtk_client_stats *before, float scale) {
    const steps *seen = client->game->notes;
    assert_int_equal(node_stats(client).rollbacks, before->rollbacks);
    assert_int_equal(node_stats(client).late_inputs, before->late_inputs);
    assert_int_equal(client->counts[RTK_EVENT_RESYNC] + client->counts[RTK_EVENT_INTERRUPTED], 0);
    assert_true(rtk_is_connected(client->peer));
    assert_at_most(seen->most, 1.15f * scale * SPEED / 60);
    assert_at_least(seen->least, -0.002);
}

static void a_long_pause_stops_every_peer_at_one_tick(void **state) {
    match *game = *state;
    node *client = begin(game, 5), *server = &game->nodes[0];
    const rtk_client_stats before = node_stats(client);
    assert_int_equal(rtk_set_paused(client->peer, true), RTK_NOT_ALLOWED);
    assert_ok(rtk_set_paused(server->peer, true));
    match_run(game, 1);
    const rtk_tick stopped = rtk_current_tick(server->world);
    const rtk_vec3 drawn = node_drawn(client, node_find(client, "Crate"));
    assert_ok(node_rpc(client, "ready", node_avatar(client, client)));
    assert_ok(node_rpc(server, "wait", node_find(server, "Crate")));
    for (int presses = 0; presses < 2; presses++) {
        client->input.fire = presses == 0;
        match_run(game, 30);
    }
    assert_true(rtk_is_paused(client->peer));
    assert_int_equal(rtk_current_tick(server->world), stopped);
    assert_int_equal(rtk_current_tick(client->world), stopped);
    assert_vec3_near(node_drawn(client, node_find(client, "Crate")), drawn, 0);
    assert_int_equal(server->counts[RTK_EVENT_RPC] + client->counts[RTK_EVENT_RPC], 2);
    assert_at_most(rtk_seconds_to_next_tick(server->peer), 1.0 / 64);
    assert_ok(rtk_set_paused(server->peer, false));
    match_run(game, 3);
    assert_at_least((double)rtk_current_tick(server->world), (double)stopped + 150);
    assert_int_equal(node_tally(server, node_avatar(server, client)).count, 0);
    assert_smooth(client, &before, 1);
    assert_converges(game);
}

static void follow_scales(match *game, float loss_pct) {
    static const float SCALES[] = {0.25f, 4, 0.05f, 2, 1};
    node *client = begin(game, loss_pct), *server = &game->nodes[0];
    const rtk_client_stats before = node_stats(client);
    for (size_t i = 0; i < sizeof SCALES / sizeof *SCALES; i++) {
        assert_ok(rtk_set_time_scale(server->peer, SCALES[i]));
        match_run(game, 1);
        assert_smooth(client, &before, i ? 4 : 1);
        ((steps *)game->notes)->most = 0;
        const rtk_tick from = rtk_current_tick(server->world);
        match_run(game, 2);
        assert_at_most(fabs((double)(rtk_current_tick(server->world) - from) - 128 * (double)SCALES[i]), 1.5);
        assert_true(rtk_time_scale(client->peer) == SCALES[i]);
        assert_smooth(client, &before, fmaxf(SCALES[i], 0.25f));
    }
    assert_converges(game);
}

static void a_client_follows_each_scale(void **state) { follow_scales(*state, 0); }
static void a_client_follows_each_scale_through_loss(void **state) { follow_scales(*state, 5); }

static void a_scale_that_is_set_in_every_frame_is_followed(void **state) {
    match *game = *state;
    node *client = begin(game, 0);
    const rtk_client_stats before = node_stats(client);
    for (int frame = 0; frame < 500; frame++) {
        assert_ok(rtk_set_time_scale(game->nodes[0].peer, 1.1f + sinf((float)frame / 20)));
        match_run(game, 1.0 / 64);
    }
    assert_smooth(client, &before, 2.1f);
}

static void newcomers_join_in_a_pause_and_take_up_the_scale(void **state) {
    match *game = *state;
    (void)begin(game, 0);
    node *server = &game->nodes[0];
    assert_ok(rtk_set_time_scale(server->peer, 0.5f));
    assert_ok(rtk_set_paused(server->peer, true));
    match_run(game, 2);
    node *waiter = match_add_client(game);
    const rtk_tick stopped = rtk_current_tick(server->world);
    match_run(game, 20);
    assert_int_equal(waiter->counts[RTK_EVENT_CONNECTED], 1);
    assert_int_equal(rtk_current_tick(server->world), stopped);
    assert_int_equal(rtk_current_tick(waiter->world), stopped);
    assert_vec3_near(node_drawn(waiter, node_find(waiter, "Crate")), node_position(server, node_find(server, "Crate")),
                     0.01);
    assert_vec3_near(node_drawn(waiter, node_avatar(waiter, waiter)),
                     node_position(server, node_avatar(server, waiter)), 0.01);
    assert_true(rtk_is_paused(waiter->peer) && server->counts[RTK_EVENT_PLAYER_JOINED] == 2);
    assert_ok(rtk_set_paused(server->peer, false));
    match_run(game, 3);
    node *late = match_join(game);
    match_run(game, 5);
    for (const node *each = waiter; each <= late; each++) {
        assert_true(rtk_is_connected(each->peer) && rtk_time_scale(each->peer) == 0.5f);
        assert_int_equal(node_stats(each).late_inputs + node_stats(each).resyncs, 0);
        assert_in_range(rtk_current_tick(each->world) - rtk_current_tick(server->world), 1, 8);
    }
    assert_converges(game);
}

/* For the first frames of a pause the server moves a crate, and takes it out of the clients' room or puts it back. */
static void meddle_in_pause(node *self) {
    uint32_t *frames = self->game->notes;
    if (self->number != 0 || !rtk_is_paused(self->peer) || *frames == 120) return;
    const rtk_entity crate = node_find(self, "Restless");
    assert_ok(rtk_teleport(self->world, crate, vec3((float)++*frames / 100, 0.25f, -3)));
    assert_ok(rtk_set_room(self->world, crate, *frames / 5 % 2));
}

static void clients_join_a_paused_world_that_keeps_changing(void **state) {
    match *game = *state;
    uint32_t frames = 0;
    game->notes = &frames;
    game->after_frame = meddle_in_pause;
    game->def.max_kbps = 128;
    game->conditions.jitter_ms = 20;
    game->conditions.loss_pct = 10;
    for (uint32_t i = 0; i <= 600; i++) {
        const uint32_t row = i / 25;
        rtk_entity_def crate = crate_def(i ? "Crate" : "Restless", vec3(5 + (float)(i % 25), 0.25f, (float)row));
        if (i == 0) crate.body = RTK_BODY_NONE;
        match_add(game, &crate);
    }
    (void)match_begin(game);
    node *server = &game->nodes[0];
    assert_ok(rtk_set_paused(server->peer, true));
    match_run(game, 1);
    for (int joiners = 0; joiners < 2; joiners++) {
        (void)match_add_client(game);
        match_run(game, 0.3);
    }
    match_run(game, 4);
    assert_true(rtk_is_connected(game->nodes[2].peer) && rtk_is_connected(game->nodes[3].peer));
    assert_ok(rtk_set_paused(server->peer, false));
    match_run(game, 3);
    assert_ok(rtk_teleport(server->world, node_find(server, "Restless"), vec3(0, 0.25f, -20)));
    for (int i = 1; i <= 3; i++) assert_int_equal(game->nodes[i].counts[RTK_EVENT_RESYNC], 0);
    assert_converges(game);
}

static void a_client_joins_whenever_the_pause_begins(void **state) {
    match *game = *state;
    const node *server = match_serve(game, RTK_SERVER);
    for (int joiner = 1; joiner < MATCH_NODES; joiner++) {
        assert_ok(rtk_set_paused(server->peer, true));
        match_run(game, joiner * 0.04);
        const node *client = match_add_client(game);
        match_run(game, 2);
        assert_true(rtk_is_connected(client->peer));
        assert_ok(rtk_set_paused(server->peer, false));
        match_run(game, 1.5);
        assert_int_equal(node_stats(client).late_inputs + node_stats(client).resyncs, 0);
    }
    assert_converges(game);
}

static void a_client_joins_a_server_that_has_never_stepped(void **state) {
    match *game = *state;
    const node *server = match_serve(game, RTK_SERVER);
    assert_ok(rtk_set_paused(server->peer, true));
    const node *client = match_join(game);
    assert_int_equal(rtk_current_tick(server->world), 0);
    assert_true(rtk_exists(client->world, node_avatar(client, client)));
    assert_ok(rtk_set_paused(server->peer, false));
    match_run(game, 3);
    assert_int_equal(node_stats(client).late_inputs + node_stats(client).resyncs, 0);
    assert_converges(game);
}

static void a_server_that_stalls_in_a_pause_or_at_speed_keeps_its_clients(void **state) {
    match *game = *state;
    node *client = begin(game, 0), *server = &game->nodes[0];
    assert_ok(rtk_set_paused(server->peer, true));
    assert_ok(rtk_set_time_scale(server->peer, 2));
    match_run(game, 1);
    for (int stalls = 0; stalls < 2; stalls++) {
        rtk_sim_stall(game->sim, 0, 3);
        match_run(game, 4);
        assert_ok(rtk_set_paused(server->peer, false));
        match_run(game, 3);
        assert_int_equal(client->counts[RTK_EVENT_RESYNC], stalls);
    }
    const rtk_client_stats before = node_stats(client);
    match_run(game, 2);
    assert_int_equal(node_stats(client).late_inputs, before.late_inputs);
    assert_in_range(rtk_current_tick(client->world) - rtk_current_tick(server->world), 1, 32);
}

static void a_match_that_ends_in_a_pause_converges(void **state) {
    match *game = *state;
    (void)begin(game, 0);
    assert_ok(rtk_set_paused(game->nodes[0].peer, true));
    match_run(game, 1);
    assert_converges(game);
}

static void a_host_alone_pauses_at_once(void **state) {
    match *game = *state;
    const node *host = match_serve(game, RTK_HOST);
    match_run(game, 1);
    const rtk_tick stopped = rtk_current_tick(host->world);
    assert_ok(rtk_set_paused(host->peer, true));
    match_run(game, 1);
    assert_int_equal(rtk_current_tick(host->world), stopped);
    assert_int_equal(rtk_set_time_scale(host->peer, 0), RTK_INVALID);
    assert_int_equal(rtk_set_time_scale(host->peer, NAN), RTK_INVALID);
}

static void a_plan_that_is_out_of_range_or_order_is_refused(void **state) {
    (void)state;
    const time_change wrong[] = {{5, 20, 1, false}, {20, 5, 1, false}, {20, 20, 0, false}, {(double)NAN, 20, 1, false}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        const time_plan sent = {.changes = {{10, 10, 2, false}, wrong[i]}, .count = 2, .next_number = 2};
        uint8_t bytes[64];
        byte_writer out = writer_on(bytes, sizeof bytes);
        time_plan_write(&sent, 0, &(time_change){0}, &out);
        byte_reader in = reader_on(bytes, out.size);
        time_plan heard = {0};
        assert_false(time_plan_read(&heard, true, &in));
        assert_int_equal(heard.count, 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_long_pause_stops_every_peer_at_one_tick),
        MATCH_TEST(a_client_follows_each_scale),
        MATCH_TEST(a_client_follows_each_scale_through_loss),
        MATCH_TEST(a_scale_that_is_set_in_every_frame_is_followed),
        MATCH_TEST(newcomers_join_in_a_pause_and_take_up_the_scale),
        MATCH_TEST(clients_join_a_paused_world_that_keeps_changing),
        MATCH_TEST(a_client_joins_whenever_the_pause_begins),
        MATCH_TEST(a_client_joins_a_server_that_has_never_stepped),
        MATCH_TEST(a_server_that_stalls_in_a_pause_or_at_speed_keeps_its_clients),
        MATCH_TEST(a_match_that_ends_in_a_pause_converges),
        MATCH_TEST(a_host_alone_pauses_at_once),
        cmocka_unit_test(a_plan_that_is_out_of_range_or_order_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
