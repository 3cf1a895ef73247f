/* Characters and vehicles on a client, with no code for prediction. */
#include "course.h"

enum { KEPT_TICKS = 2048 };

typedef struct notes {
    uint32_t boardings, ticks_aboard;
    bool was_aboard;
    rtk_motion server[KEPT_TICKS], client[KEPT_TICKS]; /* By tick; the client's as it first predicted them. */
    uint32_t replayed_ticks, unequal_ticks;
    rtk_tick compare_from;
} notes;

static rtk_vec3 platform_place(rtk_tick tick) {
    return vec3(6 + 1.5f * (float)rtk_sin((double)tick / 90), 0.15f + 0.05f * (float)rtk_sin((double)tick / 50),
                (float)rtk_cos((double)tick / 70));
}

static void drive_players(node *self) {
    const rtk_entity platform = rtk_find(self->world, "Platform");
    const rtk_tick tick = rtk_current_tick(self->world);
    (void)rtk_set_position(self->world, platform, platform_place(tick));
    (void)rtk_set_rotation(self->world, platform, rtk_quat_from_vector(vec3(0, (float)tick / 100, 0)));
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const pad input = *(const pad *)rtk_input_of(self->world, it.entity);
        const rtk_character_input move = {vec3(input.move.x, 0, input.move.y), .jump = input.fire, .run = input.grab};
        const rtk_vehicle_input drive = {input.move.y, input.move.x, .handbrake = input.fire};
        assert_ok(self->game->avatar.vehicle ? rtk_vehicle_drive(self->world, it.entity, &drive)
                                             : rtk_character_move(self->world, it.entity, &move));
    }
}

static void prepare(match *game, rtk_entity_def avatar) {
    game->avatar = avatar;
    game->no_rolling = true;
    game->step = drive_players;
}

static void add_platform(match *game, bool networked) {
    rtk_entity_def def = block_def("Platform", platform_place(0), vec3(6, 0.1f, 6));
    def.body = RTK_BODY_KINEMATIC;
    def.networked = networked;
    match_add(game, &def);
}

/* New keys three times a second, and a rest that is long enough to fall asleep in. */
static void run_and_jump(node *self) {
    const rtk_tick tick = rtk_current_tick(self->world), choice = tick / 21;
    self->input = (pad){{(float)rtk_sin((double)choice * 2.4), (float)rtk_cos((double)choice * 0.37)},
                        .fire = tick % 83 < 9,
                        .grab = choice % 7 < 5};
    if (tick % 1280 > 1050) self->input = (pad){0};
}

/* To the platform, a stand and a jump on it, then well away. */
static void board_and_leave(node *self) {
    const rtk_entity hero = node_avatar(self, self);
    const rtk_tick tick = rtk_current_tick(self->world), phase = tick % 640;
    const rtk_vec3 goal = phase < 400 ? vec3_add(platform_place(tick), vec3(1, 0, 0)) : vec3(-8, 0, 0);
    const rtk_vec3 way = vec3_limit(vec3_sub(goal, node_position(self, hero)), 1);
    self->input = (pad){{way.x, way.z}, .grab = true};
    if (phase > 240 && phase < 400) self->input = (pad){.fire = phase == 300};
}

static void count_boardings(node *self) {
    notes *seen = self->game->notes;
    for (rtk_iter it = rtk_simulated_players(self->world); self->number == 0 && rtk_next(&it);) {
        rtk_character_state hero;
        if (rtk_character_get_sync_state(self->world, it.entity, &hero) != RTK_OK) continue;
        const bool aboard = !vec3_is_zero(hero.ground_velocity);
        seen->boardings += aboard && !seen->was_aboard;
        seen->was_aboard = aboard;
    }
}

/* Plays a minute with no loss, then one with 5%. */
static void assert_seldom_rolls_back(match *game, uint32_t boardings) {
    static notes seen;
    seen.boardings = 0;
    game->notes = &seen;
    game->after_physics = count_boardings;
    game->conditions.rtt_ms = 150;
    game->conditions.jitter_ms = 20;
    const node *client = match_begin(game);
    match_run(game, 60);
    const rtk_client_stats clean = node_stats(client);
    game->conditions.loss_pct = 5;
    match_set_conditions(game, client, &game->conditions);
    match_run(game, 60);
    const rtk_client_stats lossy = node_stats(client);
    const float lossy_lead_ms = 2 * lossy.lead_ms - clean.lead_ms;
    print_message("rollbacks %u, then %u with loss; lead %.0f, then %.0f ms; %.1f kbit/s down\n",
                  (unsigned)clean.rollbacks, (unsigned)(lossy.rollbacks - clean.rollbacks), (double)clean.lead_ms,
                  (double)lossy_lead_ms, (double)clean.down_kbps);
    assert_int_equal(clean.rollbacks, 0);
    assert_at_most(lossy.rollbacks, 2);
    assert_at_most(clean.lead_ms, 250);
    assert_at_most(lossy_lead_ms, 250);
    assert_at_least(seen.boardings, boardings);
    assert_at_least(vec3_distance(node_position(client, node_avatar(client, client)), game->avatar.position), 1);
    assert_converges(game);
}

static void a_lone_character_seldom_rolls_back(void **state) {
    match *game = *state;
    prepare(game, hero_def(vec3(0, 1, 0), 70));
    game->before_tick = run_and_jump;
    assert_seldom_rolls_back(game, 0);
}

static void a_lone_vehicle_seldom_rolls_back(void **state) {
    match *game = *state;
    prepare(game, car_def(vec3(0, 1, 0), 1000));
    game->before_tick = run_and_jump;
    assert_seldom_rolls_back(game, 0);
}

static void ride(match *game, bool networked) {
    prepare(game, hero_def(vec3(-8, 1, 0), 70));
    add_platform(game, networked);
    game->before_tick = board_and_leave;
    assert_seldom_rolls_back(game, 11);
}

static void boarding_and_leaving_a_networked_platform_seldom_rolls_back(void **state) { ride(*state, true); }
static void boarding_and_leaving_a_scene_platform_seldom_rolls_back(void **state) { ride(*state, false); }

/* A dynamic deck that every peer pushes round a circle, and spins. */
static void drive_raft(node *self) {
    const rtk_entity raft = rtk_find(self->world, "Raft");
    const double tick = (double)rtk_current_tick(self->world);
    if (rtk_is_simulated(self->world, raft)) {
        const rtk_vec3 velocity = vec3(6 * (float)rtk_sin(tick / 64), 0, 6 * (float)rtk_cos(tick / 64) - 6);
        assert_ok(rtk_set_velocity(self->world, raft, velocity));
        assert_ok(rtk_set_angular_velocity(self->world, raft, vec3(0, 0.3f, 0)));
    }
    drive_players(self);
}

static void pace_and_jump(node *self) {
    const rtk_tick tick = rtk_current_tick(self->world);
    self->input = (pad){{(float)rtk_sin((double)tick / 20), 0}, .fire = tick % 400 == 399};
    if (tick % 400 < 150) self->input = (pad){0};
}

static void the_rider_of_a_predicted_dynamic_body_never_rolls_back(void **state) {
    match *game = *state;
    prepare(game, hero_def(vec3(0, 3.2f, 0), 70));
    rtk_entity_def def = crate_def("Raft", vec3(0, 2, 0));
    def.shape.size = vec3(60, 0.5f, 60);
    def.mass = 2000;
    def.locks = RTK_PLANE_XZ;
    def.view = RTK_VIEW_PREDICTED;
    match_add(game, &def);
    game->step = drive_raft;
    game->before_tick = pace_and_jump;
    game->conditions.rtt_ms = 150;
    const node *client = match_begin(game);
    match_run(game, 30);
    assert_int_equal(node_stats(client).rollbacks, 0);
    const rtk_vec3 place = node_position(client, node_avatar(client, client));
    assert_at_least(place.y, 3);
    assert_at_most(place.z, -150);
}

static void a_character_in_a_crevice_never_rolls_back(void **state) {
    match *game = *state;
    prepare(game, hero_def(vec3(0, 6, 0), 70));
    for (int side = -1; side <= 1; side += 2) {
        rtk_entity_def def = block_def("Side", vec3(0, 2, 0), vec3(40, 0.2f, 400));
        def.rotation = rtk_quat_from_vector(vec3(0, 0, 1.1f * (float)side));
        match_add(game, &def);
    }
    game->before_tick = run_and_jump;
    assert_seldom_rolls_back(game, 0);
    assert_at_least(node_position(&game->nodes[0], node_avatar(&game->nodes[0], &game->nodes[1])).y, 2);
}

static void note_motion(node *self) {
    notes *seen = self->game->notes;
    const rtk_tick tick = rtk_current_tick(self->world);
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const rtk_motion now = rtk_get_motion(self->world, it.entity);
        if (!rtk_is_replaying(self->world)) {
            (self->number ? seen->client : seen->server)[tick % KEPT_TICKS] = now;
        } else if (seen->compare_from && tick >= seen->compare_from) {
            seen->replayed_ticks++;
            seen->unequal_ticks += !motion_equal(&now, &seen->client[tick % KEPT_TICKS]);
        }
    }
}

static rtk_vec3 place_on_platform(const node *server, const node *client) {
    const rtk_motion platform = rtk_get_motion(server->world, node_find(server, "Platform"));
    return quat_rotate(quat_inverse(platform.rotation),
                       vec3_sub(node_position(server, node_avatar(server, client)), platform.position));
}

/* The server's is the run with no rollbacks. */
static void stand_through_rollbacks(match *game, bool networked) {
    static notes seen;
    memset(&seen, 0, sizeof seen);
    prepare(game, hero_def(vec3(7.5f, 1.1f, 1), 70));
    add_platform(game, networked);
    game->notes = &seen;
    game->after_physics = note_motion;
    game->forces_rollbacks = true;
    game->def.send_rate = game->def.tick_rate;
    game->fps = 256;
    game->conditions.rtt_ms = 120; /* Each replay is then of 8 ticks or more. */
    const node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_tick from = seen.compare_from = rtk_current_tick(client->world) + 1;
    const rtk_vec3 start = place_on_platform(server, client);
    const uint64_t rollbacks = node_stats(client).rollbacks;
    float drift = 0;
    for (rtk_tick tick = from; tick < from + 600; tick++) {
        match_run_to(game, tick);
        assert_same_motion(&seen.client[tick % KEPT_TICKS], &seen.server[tick % KEPT_TICKS]);
        drift = float_max(drift, vec3_distance(place_on_platform(server, client), start));
    }
    print_message("drift %.2f mm; %u ticks replayed\n", (double)drift * 1000, seen.replayed_ticks);
    assert_at_least(node_stats(client).rollbacks - rollbacks, 595);
    assert_at_least(seen.replayed_ticks, 8 * 595);
    assert_int_equal(seen.unequal_ticks, 0);
    assert_at_most(drift, 0.01);
}

static void standing_on_a_networked_platform_survives_a_rollback_every_tick(void **state) {
    stand_through_rollbacks(*state, true);
}

static void standing_on_a_scene_platform_survives_a_rollback_every_tick(void **state) {
    stand_through_rollbacks(*state, false);
}

static void a_client_that_interpolates_them_has_options_facing_and_wheels(void **state) {
    match *game = *state;
    prepare(game, hero_def(vec3(0, 1, 0), 70));
    node *client = match_begin(game), *server = &game->nodes[0];
    rtk_entity_def def = hero_def(vec3(50, 1, 0), 1);
    def.rotation = rtk_quat_from_vector(vec3(0, 1, 0));
    def.name = "Statue";
    def.view = RTK_VIEW_INTERPOLATED;
    node_spawn(server, &def);
    def = car_def(vec3(-50, 1, 0), 1000);
    rtk_vehicle_def options = *def.vehicle;
    options.wheel_radius = 0.5f;
    options.gear_count = 2;
    def.vehicle = &options;
    def.velocity.z = -10;
    def.view = RTK_VIEW_INTERPOLATED;
    const rtk_entity car = node_spawn(server, &def);
    match_run(game, 2);

    rtk_entity_def ours, theirs;
    assert_ok(rtk_describe(server->world, car, &ours, sizeof ours));
    assert_ok(rtk_describe(client->world, node_find(client, "Car"), &theirs, sizeof theirs));
    assert_memory_equal(ours.vehicle, theirs.vehicle, sizeof options);
    rtk_wheel wheels[RTK_MAX_WHEELS];
    assert_int_equal(rtk_current_view(client->peer, node_find(client, "Car")), RTK_VIEW_INTERPOLATED);
    assert_int_equal(rtk_vehicle_wheels(client->world, node_find(client, "Car"), wheels), 4);
    assert_true(wheels[0].on_ground);
    assert_between(wheels[0].spin, 10, 20);
    rtk_character_state statue;
    assert_ok(rtk_character_get_sync_state(client->world, node_find(client, "Statue"), &statue));
    assert_true(statue.on_ground);
    assert_near(rtk_quat_to_vector(statue.motion.rotation).y, 1, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_lone_character_seldom_rolls_back),
        MATCH_TEST(a_lone_vehicle_seldom_rolls_back),
        MATCH_TEST(boarding_and_leaving_a_networked_platform_seldom_rolls_back),
        MATCH_TEST(boarding_and_leaving_a_scene_platform_seldom_rolls_back),
        MATCH_TEST(the_rider_of_a_predicted_dynamic_body_never_rolls_back),
        MATCH_TEST(a_character_in_a_crevice_never_rolls_back),
        MATCH_TEST(standing_on_a_networked_platform_survives_a_rollback_every_tick),
        MATCH_TEST(standing_on_a_scene_platform_survives_a_rollback_every_tick),
        MATCH_TEST(a_client_that_interpolates_them_has_options_facing_and_wheels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
