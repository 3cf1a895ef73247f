/* The auto view: bodies change clocks without a seam, and the set fits what there is room for. */
#include <stdio.h>

#include "retick/vehicle.h"
#include "support/match.h"

static const double FRAME = 1.0 / 60;

static match *fresh_match(void **state, float rtt_ms) {
    match_teardown(state);
    match_setup(state);
    match *game = *state;
    game->conditions.rtt_ms = rtt_ms;
    game->conditions.jitter_ms = rtt_ms / 10;
    game->conditions.loss_pct = 3;
    return game;
}

static rtk_entity_def drifter(const char *name, rtk_vec3 position, rtk_vec3 velocity) {
    rtk_entity_def def = crate_def(name, position);
    def.gravity_scale = def.linear_damping = def.angular_damping = 0;
    def.velocity = velocity;
    return def;
}

/* The body takes seven seconds to reach the avatar, just misses it, and goes on for as long. */
static void watch_a_pass(match *game, float speed, float spin) {
    const node *client = match_begin(game);
    rtk_entity_def def = drifter("Passer", vec3(-7 * speed - 2, 0.75f, 1.2f), vec3(speed, 0, 0));
    def.angular_velocity.y = spin;
    node_spawn(game->nodes, &def);
    match_run(game, 1);
    const rtk_entity copy = node_find(client, "Passer");
    assert_int_equal(rtk_current_view(client->peer, copy), RTK_VIEW_INTERPOLATED);
    float nearest = HUGE_VALF, behind_at_nearest = 0;
    /* Over six frames, so that the rounding of poses doesn't count. */
    for (int step = 0; step < 160; step++) {
        const rtk_motion before = rtk_drawn_motion(client->peer, copy);
        rtk_vec3 said = vec3_zero();
        for (int frame = 0; frame < 6; frame++) {
            match_run(game, FRAME);
            said = vec3_add_scaled(said, rtk_drawn_motion(client->peer, copy).velocity, 1.0f / 6);
        }
        const rtk_motion after = rtk_drawn_motion(client->peer, copy);
        const float drawn_speed = (after.position.x - before.position.x) * 10;
        assert_between(drawn_speed, 0.8 * speed, 1.2 * speed);
        assert_near(said.x, drawn_speed, 0.06 * speed);
        assert_near(quat_difference(after.rotation, before.rotation).y * 10, spin, 0.2 * spin + 0.1);
        assert_near(after.position.z, 1.2, 0.002);
        if (fabsf(after.position.x) > nearest) continue;
        nearest = fabsf(after.position.x);
        behind_at_nearest = node_position(client, copy).x - after.position.x;
        if (nearest < 0.06f * speed) assert_int_equal(rtk_current_view(client->peer, copy), RTK_VIEW_PREDICTED);
    }
    assert_between(behind_at_nearest, 0, 1.25 * speed / 64);
    assert_int_equal(rtk_current_view(client->peer, copy), RTK_VIEW_INTERPOLATED);
}

static void a_passing_body_keeps_its_speed_and_spin_and_is_in_the_present_when_near(void **state) {
    const float speeds[] = {1, 6, 40}, round_trips[] = {50, 150, 300};
    for (int i = 0; i < 9; i++) watch_a_pass(fresh_match(state, round_trips[i / 3]), speeds[i % 3], i % 2 ? 4 : 0);
}

static void a_body_that_hits_the_avatar_is_never_drawn_inside_it(void **state) {
    const float speeds[] = {2, 8, 20};
    for (int i = 0; i < 3; i++) {
        match *game = fresh_match(state, 150);
        const node *client = match_begin(game);
        rtk_entity_def def = drifter("Ram", vec3(-4 * speeds[i], 0.51f, 0), vec3(speeds[i], 0, 0));
        def.shape = game->avatar.shape;
        def.mass = 20;
        node_spawn(game->nodes, &def);
        match_run(game, 1);
        const node *server = game->nodes;
        float least = HUGE_VALF, truly = 1;
        for (int tick = 0; tick < 320; tick++, match_run(game, 1.0 / 64)) {
            least = fminf(least, vec3_distance(node_drawn(client, node_find(client, "Ram")),
                                               node_drawn(client, node_avatar(client, client))));
            truly = fminf(truly, vec3_distance(node_position(server, node_find(server, "Ram")),
                                               node_position(server, node_avatar(server, client))));
        }
        assert_between(least, truly - 0.02, 1 + speeds[i] * FRAME);
    }
}

static void drive_on(node *self) {
    const rtk_entity car = rtk_find(self->world, "Car");
    if (car) (void)rtk_vehicle_drive(self->world, car, &(rtk_vehicle_input){.throttle = 1});
}

static void a_distant_vehicle_stays_in_the_present(void **state) {
    match *game = fresh_match(state, 150);
    rtk_vehicle_def options;
    rtk_vehicle_def_init(&options, sizeof options);
    options.top_speed = 10;
    rtk_entity_def def = crate_def("Car", vec3(20, 0.8f, 40));
    def.shape.size = vec3(1.6f, 0.5f, 3);
    def.mass = 500;
    def.vehicle = &options;
    match_add(game, &def);
    game->step = drive_on;
    const node *client = match_begin(game);
    match_run(game, 2);
    for (int frame = 0; frame < 120; frame++, match_run(game, FRAME)) {
        const rtk_entity car = node_find(client, "Car");
        assert_int_equal(rtk_current_view(client->peer, car), RTK_VIEW_PREDICTED);
        assert_vec3_near(node_drawn(client, car), node_position(client, car), 0.2);
    }
    assert_at_least(-rtk_get_motion(client->world, node_find(client, "Car")).velocity.z, 5);
}

static void keep_full_line(void *user, rtk_log_level level, const char *line) {
    (void)level;
    if (strstr(line, "set is full")) (void)snprintf(user, 256, "%s", line);
}

/* Tumbling crates that all stay within reach of the avatar. Returns the client. */
static const node *crowd_in(match *game, int count, char line[256]) {
    const rtk_logger logger = {keep_full_line, line};
    line[0] = 0;
    game->def.logger = &logger;
    game->def.predict_distance = game->def.release_distance = 40;
    for (int i = 0; i < count; i++) {
        const int column = i % 15, row = i / 15;
        rtk_entity_def def = drifter("Crate", vec3((float)column - 7, 3, (float)row - 7), vec3_zero());
        def.angular_velocity = vec3(1 + 0.01f * (float)i, 2, 0.5f);
        def.angular_damping = 0.02f;
        match_add(game, &def);
    }
    const node *client = match_begin(game);
    match_run(game, 4);
    return client;
}

static void a_set_grows_to_what_a_game_needs(void **state) {
    char line[256];
    const node *client = crowd_in(fresh_match(state, 100), 60, line);
    assert_int_equal(node_stats(client).predicted, 61);
    assert_int_equal(node_stats(client).full_sets, 0);
    assert_string_equal(line, "");
}

static void a_full_set_is_counted_on_both_sides_and_the_log_names_its_limit(void **state) {
    char line[256];
    match *game = fresh_match(state, 100);
    game->def.max_kbps = 128;
    const node *client = crowd_in(game, 200, line);
    assert_in_range(node_stats(client).predicted, 8, 190);
    assert_at_most(node_stats(client).down_kbps, 128);
    assert_at_least(node_stats(client).full_sets, 30);
    assert_at_least(node_stats(game->nodes).full_sets, node_stats(client).full_sets);
    assert_mentions(line, "max_kbps");

    game = fresh_match(state, 100);
    game->def.max_predicted = 10;
    crowd_in(game, 30, line);
    assert_mentions(line, "max_predicted is the limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_passing_body_keeps_its_speed_and_spin_and_is_in_the_present_when_near),
        MATCH_TEST(a_body_that_hits_the_avatar_is_never_drawn_inside_it),
        MATCH_TEST(a_distant_vehicle_stays_in_the_present),
        MATCH_TEST(a_set_grows_to_what_a_game_needs),
        MATCH_TEST(a_full_set_is_counted_on_both_sides_and_the_log_names_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
