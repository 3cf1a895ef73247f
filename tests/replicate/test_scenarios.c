/* Replication through real peers, links and Jolt, on virtual time. */
#include "support/draw.h"
#include "support/match.h"
#include "world/world.h"

enum { HELD_PACKETS = 2, WATCHED_DATAGRAMS = 8192, HEADER_BYTES = 28 };

/* Sees the server's datagrams to one client, and may drop or delay them. */
typedef struct watch {
    match *game;
    uint32_t client;
    bool drops;
    double delay_seconds;
    uint32_t count, sizes[WATCHED_DATAGRAMS];
    double times[WATCHED_DATAGRAMS];
} watch;

static double watch_datagram(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)data;
    watch *self = user;
    if (from != 0 || to != self->client) return 0;
    assert_true(self->count < WATCHED_DATAGRAMS);
    self->sizes[self->count] = size + HEADER_BYTES;
    self->times[self->count++] = rtk_sim_now(self->game->sim);
    return self->drops ? -1 : self->delay_seconds;
}

static watch *watch_client(match *game, uint32_t client) {
    static watch only;
    only = (watch){.game = game, .client = client};
    rtk_network_set_filter(rtk_sim_network(game->sim), watch_datagram, &only);
    return &only;
}

/* Over every second, wherever it starts. */
static double peak_kbps(const watch *self) {
    uint32_t bytes = 0, most = 0;
    for (uint32_t last = 0, first = 0; last < self->count; last++) {
        bytes += self->sizes[last];
        while (self->times[first] <= self->times[last] - 1 + 1e-9) bytes -= self->sizes[first++];
        most = bytes > most ? bytes : most;
    }
    return most * 8 / 1000.0;
}

static void add_crate(match *game, rtk_vec3 position, rtk_view view, rtk_body_type body) {
    rtk_entity_def def = crate_def("Crate", position);
    def.view = view;
    def.body = body;
    match_add(game, &def);
}

static rtk_transform as_received(const node *client, const char *name) {
    rtk_transform pose;
    assert_true(rtk_server_transform(client->peer, node_find(client, name), &pose));
    return pose;
}

static uint64_t motion_bytes(const node *peer) {
    const char *name;
    uint64_t bytes = 0;
    for (uint32_t i = 0; rtk_get_bytes_by_kind(peer->peer, i, &name, &bytes); i++)
        if (strcmp(name, "motion") == 0) return bytes;
    fail_msg("no bytes are counted as motion");
    return 0;
}

static void move_after_a_long_rest(match *game, rtk_tick rest_ticks) {
    game->def.player = NULL;
    game->no_physics = true;
    game->conditions.rtt_ms = 0;
    add_crate(game, vec3(3, 0.25f, 0), RTK_VIEW_INTERPOLATED, RTK_BODY_NONE);
    const node *client = match_begin(game), *server = &game->nodes[0];
    match_run_to(game, game->def.first_tick + rest_ticks);
    watch *downlink = watch_client(game, client->number);
    assert_ok(rtk_set_position(server->world, node_find(server, "Crate"), vec3(4, 1, 2)));
    while (downlink->count == 0) match_run(game, 0.001);
    downlink->drops = true;
    match_run(game, 0.1);
    assert_vec3_near(as_received(client, "Crate").position, vec3(4, 1, 2), 0);
}

static void the_first_snapshot_after_70000_ticks_of_rest_is_applied(void **state) {
    move_after_a_long_rest(*state, 70000);
}

static void so_it_is_when_every_counter_wraps(void **state) {
    match *game = *state;
    game->def.first_tick = UINT32_MAX - 300ULL;
    move_after_a_long_rest(game, 70000);
}

static void a_crate_whose_last_snapshots_are_lost_comes_to_rest_and_then_costs_nothing(void **state) {
    match *game = *state;
    game->def.player = NULL;
    game->def.sleep_seconds = 0.05f;
    add_crate(game, vec3(3, 0.25f, 0), RTK_VIEW_AUTO, RTK_BODY_DYNAMIC);
    const node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity crate = node_find(server, "Crate");
    watch *downlink = watch_client(game, client->number);
    assert_ok(rtk_set_velocity(server->world, crate, vec3(3, 0, 0)));
    while (rtk_get_motion(server->world, crate).velocity.x > 1) match_run(game, 0.005);
    downlink->drops = true;
    downlink->count = 0;
    while (!rtk_is_asleep(server->world, crate)) match_run(game, 0.005);
    match_run(game, 1.0 / 32);
    assert_at_least(downlink->count, 3);
    assert_at_least(vec3_distance(as_received(client, "Crate").position, node_position(server, crate)), 0.02);

    downlink->drops = false;
    match_run(game, 1);
    assert_vec3_near(node_position(client, node_find(client, "Crate")), node_position(server, crate), 0);
    assert_true(rtk_is_asleep(client->world, node_find(client, "Crate")));
    const uint64_t spent = motion_bytes(server);
    match_run(game, 1);
    assert_int_equal(motion_bytes(server), spent);
}

/* Two snapshots are held back so that they arrive within one of the client's frames; nothing comes after them. */
static void turn_then_move(match *game, double second_arrives_later_by) {
    game->def.player = NULL;
    game->fps = 10;
    add_crate(game, vec3(3, 5, 0), RTK_VIEW_INTERPOLATED, RTK_BODY_NONE);
    const node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity crate = node_find(server, "Crate");
    const rtk_quat turned = true_turn(quat_identity(), vec3(0, 1, 0), 1);
    watch *downlink = watch_client(game, client->number);
    rtk_sim_stall(game->sim, client->number, 0.3);
    downlink->delay_seconds = 0.1;
    assert_ok(rtk_set_rotation(server->world, crate, turned));
    while (downlink->count < 1) match_run(game, 0.001);
    downlink->delay_seconds += second_arrives_later_by - 1.0 / 32;
    assert_ok(rtk_set_position(server->world, crate, vec3(4, 6, 1)));
    while (downlink->count < HELD_PACKETS) match_run(game, 0.001);
    downlink->drops = true;
    match_run(game, 0.6);
    assert_vec3_near(as_received(client, "Crate").position, vec3(4, 6, 1), 0);
    assert_at_most(true_angle_between(as_received(client, "Crate").rotation, turned), 0.01);
}

static void a_turn_and_a_later_move_in_one_frame_are_both_right(void **state) { turn_then_move(*state, 0.005); }
static void so_they_are_in_the_other_order(void **state) { turn_then_move(*state, -0.005); }

typedef struct spinning {
    rtk_tick first_tick;
    bool flips_sign, turns;
    bool has_drawn;
    rtk_quat drawn;
    double largest_step, total;
} spinning;

/* Only the server flips the sign, so a client that compared bits would roll back. */
static void spin_crates(node *self) {
    const spinning *notes = self->game->notes;
    const rtk_tick tick = rtk_current_tick(self->world);
    if (!notes->flips_sign || tick <= notes->first_tick) return;
    const double degrees = notes->turns ? fmin((double)(tick - notes->first_tick), 360) : 0;
    const rtk_quat rotation = true_turn(quat_identity(), vec3(0.6f, 0.8f, 0), degrees * PI / 180);
    for (rtk_iter it = rtk_entities(self->world); rtk_next(&it);)
        if (strcmp(rtk_name(self->world, it.entity), "Floor") != 0 && rtk_is_simulated(self->world, it.entity))
            assert_ok(rtk_set_rotation(self->world, it.entity,
                                       quat_scale(rotation, self->number == 0 && tick % 4 < 2 ? -1 : 1)));
}

static void follow_drawn_crate(node *self) {
    spinning *notes = self->game->notes;
    if (self->number == 0 || !notes->flips_sign) return;
    const rtk_quat drawn = rtk_drawn_transform(self->peer, node_find(self, "Crate")).rotation;
    const double degrees = notes->has_drawn ? true_angle_between(drawn, notes->drawn) * 180 / PI : 0;
    notes->largest_step = fmax(notes->largest_step, degrees);
    notes->total += degrees;
    notes->drawn = drawn;
    notes->has_drawn = true;
}

static void the_identity_is_exact_the_sign_is_nothing_and_a_full_turn_has_no_jump(void **state) {
    match *game = *state;
    static spinning notes;
    game->notes = &notes;
    game->step = spin_crates;
    game->after_frame = follow_drawn_crate;
    game->def.player = NULL;
    add_crate(game, vec3(3, 5, 0), RTK_VIEW_INTERPOLATED, RTK_BODY_NONE);
    rtk_entity_def predicted = crate_def("Top", vec3(6, 5, 0));
    predicted.view = RTK_VIEW_PREDICTED;
    predicted.body = RTK_BODY_NONE;
    match_add(game, &predicted);
    const node *client = match_begin(game), *server = &game->nodes[0];
    assert_int_equal(rtk_current_view(client->peer, node_find(client, "Top")), RTK_VIEW_PREDICTED);

    notes.flips_sign = true;
    match_run(game, 1);
    assert_true(quat_equal(as_received(client, "Crate").rotation, quat_identity()));
    assert_at_most(notes.total, 0);

    notes.first_tick = rtk_current_tick(server->world) + 32;
    notes.turns = true;
    match_run(game, 7);
    assert_between(notes.total, 358, 375);
    assert_at_most(notes.largest_step, 1.6);
    assert_true(quat_equal(as_received(client, "Crate").rotation, quat_identity()));
    assert_int_equal(node_stats(client).rollbacks, 0);
}

enum { WORLD_SIDE = 100, WORLD_BODIES = WORLD_SIDE * WORLD_SIDE, WORLD_MOVERS = 100 };

typedef struct big_world {
    rtk_entity bodies[WORLD_BODIES], visitor;
    uint64_t seed;
} big_world;

static rtk_vec3 home_of(uint32_t index) {
    const uint32_t row = index / WORLD_SIDE;
    return vec3(2 * (float)(index % WORLD_SIDE) - 99, 9, 2 * (float)row - 99);
}

/* After each of the server's frames some bodies bob, and every few ticks one is replaced. */
static void stir_world(node *self) {
    big_world *notes = self->game->notes;
    const rtk_tick tick = rtk_current_tick(self->world);
    if (self->number != 0) return;
    for (uint32_t i = 0; i < WORLD_MOVERS; i++) {
        const rtk_vec3 bob = vec3(0, (float)rtk_sin((double)tick / 20 + i), 0);
        assert_ok(rtk_set_position(self->world, notes->bodies[(size_t)i * 97], vec3_add(home_of(i * 97), bob)));
    }
    if (tick % 8 != 0) return;
    if (notes->visitor) assert_ok(rtk_despawn(self->world, notes->visitor));
    rtk_entity_def def = crate_def("Visitor", vec3_add(vec3(0, 120, 0), draw_vec3(&notes->seed, 90)));
    def.body = RTK_BODY_KINEMATIC;
    def.view = RTK_VIEW_INTERPOLATED;
    notes->visitor = node_spawn(self, &def);
}

/* Whether what has arrived is all nearer than what hasn't, but for the sway of the bodies that move. */
static bool arrives_nearest_first(const node *server, const node *client, const big_world *notes) {
    float farthest_held = 0, nearest_missing = INFINITY;
    for (uint32_t i = 0; i < WORLD_BODIES; i++) {
        const entity *replica = world_by_ref(client->world, world_entity(server->world, notes->bodies[i])->ref);
        const float metres = vec3_distance(home_of(i), node_position(server, node_avatar(server, client)));
        if (replica && replica->received.newest)
            farthest_held = float_max(farthest_held, metres);
        else
            nearest_missing = float_min(nearest_missing, metres);
    }
    return farthest_held < nearest_missing + 2.5f;
}

static void a_changing_world_of_10000_streams_in_within_the_cap_and_disturbs_nobody(void **state) {
    match *game = *state;
    static big_world notes;
    game->notes = &notes;
    node *server = match_serve(game, RTK_SERVER);
    for (uint32_t i = 0; i < WORLD_BODIES; i++) {
        rtk_entity_def def = crate_def(NULL, home_of(i));
        def.body = RTK_BODY_KINEMATIC;
        notes.bodies[i] = node_spawn(server, &def);
    }
    game->after_frame = stir_world;
    const node *veteran = match_join(game);
    while (node_stats(veteran).join_progress < 1) match_run(game, 0.5);
    assert_ok(rtk_teleport(server->world, node_avatar(server, veteran), vec3(10, 0.5f, 10)));
    match_run(game, 2);
    const rtk_client_stats before = node_stats(veteran);

    game->conditions.loss_pct = 5;
    const watch *downlink = watch_client(game, veteran->number + 1);
    const node *joiner = match_join(game);
    uint32_t steps = 0;
    for (float progress = 0; progress < 1; steps++) {
        match_run(game, 0.5);
        assert_true(node_stats(joiner).join_progress >= progress && steps < 40);
        progress = node_stats(joiner).join_progress;
        assert_true(arrives_nearest_first(server, joiner, &notes));
    }
    assert_at_least(steps, 4);
    assert_between(peak_kbps(downlink), 400, 512);

    const rtk_client_stats after = node_stats(veteran);
    assert_at_least(after.snapshots - before.snapshots, 32 * (after.seconds - before.seconds) - 2);
    assert_int_equal(after.starved_frames, before.starved_frames);
    assert_int_equal(after.late_inputs, before.late_inputs);
    assert_int_equal(after.rollbacks, before.rollbacks);
    assert_converges(game);
}

static void drive_in_circles(node *self) {
    const double angle = (double)rtk_current_tick(self->world) / 60 + 2 * self->number;
    self->input.move = (rtk_vec2){(float)cos(angle), (float)sin(angle)};
}

static void a_field_of_cubes_stays_within_64_kbps_in_every_second_and_converges(void **state) {
    match *game = *state;
    game->def.max_kbps = 64;
    game->conditions = (rtk_conditions){.size = sizeof(rtk_conditions), .rtt_ms = 150, .jitter_ms = 20, .loss_pct = 5};
    game->before_tick = drive_in_circles;
    for (int row = 0; row < 30; row++)
        for (int column = 0; column < 30; column++)
            add_crate(game, vec3(1.2f * (float)column - 17.4f, 0.25f, 1.2f * (float)row - 17.4f), RTK_VIEW_AUTO,
                      RTK_BODY_DYNAMIC);
    match_serve(game, RTK_SERVER);
    const watch *downlink = watch_client(game, 1);
    for (int i = 0; i < 3; i++) match_join(game);
    match_run(game, 8);
    assert_between(peak_kbps(downlink), 55, 64);
    assert_converges(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(the_first_snapshot_after_70000_ticks_of_rest_is_applied),
        MATCH_TEST(so_it_is_when_every_counter_wraps),
        MATCH_TEST(a_crate_whose_last_snapshots_are_lost_comes_to_rest_and_then_costs_nothing),
        MATCH_TEST(a_turn_and_a_later_move_in_one_frame_are_both_right),
        MATCH_TEST(so_they_are_in_the_other_order),
        MATCH_TEST(the_identity_is_exact_the_sign_is_nothing_and_a_full_turn_has_no_jump),
        MATCH_TEST(a_changing_world_of_10000_streams_in_within_the_cap_and_disturbs_nobody),
        MATCH_TEST(a_field_of_cubes_stays_within_64_kbps_in_every_second_and_converges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
