/* The forecast view. */
#include <stdio.h>

#include "support/match.h"

static rtk_forecast_def unset_knobs(void) {
    rtk_forecast_def knobs;
    rtk_forecast_def_init(&knobs, sizeof knobs);
    return knobs;
}

static rtk_entity_def ball_def(const char *name, rtk_vec3 position, const rtk_forecast_def *knobs) {
    rtk_entity_def def = crate_def(name, position);
    def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.25f};
    def.view = RTK_VIEW_FORECAST;
    def.forecast = knobs;
    return def;
}

static void add_ball(match *game, const char *name, rtk_vec3 position, float gravity_scale,
                     const rtk_forecast_def *knobs) {
    rtk_entity_def def = ball_def(name, position, knobs);
    def.gravity_scale = gravity_scale;
    match_add(game, &def);
}

static rtk_vec3 place_of(const node *self, const char *name) { return node_position(self, node_find(self, name)); }

static void throw_ball(match *game, const char *name, rtk_vec3 velocity) {
    assert_ok(rtk_set_velocity(game->nodes[0].world, node_find(game->nodes, name), velocity));
}

static void cut_downlink(match *game, bool blocked) {
    game->conditions.down_blocked = blocked;
    match_set_conditions(game, &game->nodes[1], &game->conditions);
}

enum { THROWS = 6, TRACED_TICKS = 192 };

typedef struct trace {
    rtk_entity bodies[2][2 * THROWS]; /* By node: the forecast ones, then the interpolated. */
    rtk_tick first;
    rtk_vec3 places[2][TRACED_TICKS][2 * THROWS];
} trace;

static void trace_frame(node *self) {
    trace *notes = self->game->notes;
    const rtk_tick tick = rtk_current_tick(self->world) - notes->first;
    for (int i = 0; tick < TRACED_TICKS && i < 2 * THROWS; i++) {
        const rtk_entity body = notes->bodies[self->number][i];
        notes->places[self->number][tick][i] = self->number ? node_drawn(self, body) : node_position(self, body);
    }
}

static void thrown_bodies_are_drawn_far_nearer_the_present_than_interpolated_ones(void **state) {
    match *game = *state;
    static trace notes;
    rtk_forecast_def knobs = unset_knobs();
    knobs.gravity = RTK_GRAVITY_APPLY;
    game->def.forecast = &knobs;
    game->def.send_rate = 10;
    game->conditions.rtt_ms = 150;
    game->fps = 144;
    char names[2 * THROWS][8];
    for (int i = 0; i < 2 * THROWS; i++) {
        (void)snprintf(names[i], sizeof names[i], "B%d", i);
        const rtk_vec3 start = vec3(10, 0.25f, 10 * (float)i);
        rtk_entity_def def = i % 2 ? crate_def(names[i], start) : ball_def(names[i], start, NULL);
        def.view = i < THROWS ? RTK_VIEW_FORECAST : RTK_VIEW_INTERPOLATED;
        def.restitution = 0.6f;
        match_add(game, &def);
    }
    match_begin(game);
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < 2 * THROWS; i++) notes.bodies[side][i] = node_find(&game->nodes[side], names[i]);
    notes.first = rtk_current_tick(game->nodes[1].world) + 1;
    game->notes = &notes;
    game->after_frame = trace_frame;
    match_run_to(game, notes.first);
    for (int i = 0; i < 2 * THROWS; i++) throw_ball(game, names[i], vec3(3 + (float)(i % THROWS), 5, 0));
    match_run_to(game, notes.first + TRACED_TICKS);

    double squares[2] = {0};
    for (int tick = 0; tick < TRACED_TICKS; tick++)
        for (int i = 0; i < 2 * THROWS; i++)
            squares[i / THROWS] += pow((double)vec3_distance(notes.places[0][tick][i], notes.places[1][tick][i]), 2);
    print_message("RMS distance: %.3f of interpolation's\n", sqrt(squares[0] / squares[1]));
    assert_at_most(sqrt(squares[0] / squares[1]), 0.3);
    assert_converges(game);
}

static void each_mode_closes_an_error_and_only_a_spring_overshoots(void **state) {
    match *game = *state;
    const char *const names[] = {"Velocity", "Spring", "Pose"};
    for (int i = 0; i < 3; i++) {
        rtk_forecast_def knobs = unset_knobs();
        knobs.correction = (rtk_forecast_correction)(RTK_CORRECTION_VELOCITY + i);
        knobs.damping = 15;
        add_ball(game, names[i], vec3(0, 10, 5 * (float)i), 0, &knobs);
    }
    const node *client = match_begin(game);
    for (int i = 0; i < 3; i++)
        assert_ok(rtk_set_position(game->nodes[0].world, node_find(game->nodes, names[i]), vec3(1, 10, 5 * (float)i)));
    float furthest[3] = {0}, fastest[3] = {0};
    for (int frame = 0; frame < 180; frame++) {
        match_run(game, 1.0 / 60);
        for (int i = 0; i < 3; i++) {
            const rtk_motion motion = rtk_get_motion(client->world, node_find(client, names[i]));
            furthest[i] = float_max(furthest[i], motion.position.x);
            fastest[i] = float_max(fastest[i], motion.velocity.x);
        }
    }
    assert_at_most(furthest[0], 1.001);
    assert_at_least(furthest[1], 1.05);
    assert_at_most(furthest[2], 1.001);
    assert_at_least(fastest[0], 5);
    assert_at_most(fastest[2], 0.01);
    for (int i = 0; i < 3; i++) {
        assert_near(place_of(client, names[i]).x, 1, 0.002);
        assert_true(rtk_is_asleep(client->world, node_find(client, names[i])));
    }
}

/* With snapshots cut off, each body ends on its last target, which shows what was extrapolated. */
static void gravity_modes_shape_the_target_that_is_held_at_the_limit(void **state) {
    match *game = *state;
    const char *const names[] = {"RisingApply",  "RisingNone",  "RisingAuto",
                                 "FallingApply", "FallingNone", "FallingAuto"};
    for (int i = 0; i < 6; i++) {
        rtk_forecast_def knobs = unset_knobs();
        knobs.gravity = (rtk_forecast_gravity)(RTK_GRAVITY_APPLY + i % 3);
        knobs.max_extrapolation_time = 0.5f;
        rtk_entity_def def = ball_def(names[i], vec3(0, 500, 5 * (float)i), &knobs);
        def.linear_damping = 0;
        def.velocity = vec3(2, i < 3 ? 40 : 20, 0);
        match_add(game, &def);
    }
    node *client = match_begin(game);
    cut_downlink(game, true);
    match_run(game, 2);
    float rises[6];
    for (int i = 0; i < 6; i++) {
        rtk_transform sent;
        assert_true(rtk_server_transform(client->peer, node_find(client, names[i]), &sent));
        const rtk_vec3 carried = vec3_sub(place_of(client, names[i]), sent.position);
        assert_near(carried.x, 2 * 0.5, 0.01);
        rises[i] = carried.y;
    }
    const double drop = 9.81 * 0.5 * (0.5 + 1.0 / 64) / 2;
    assert_near(rises[1] - rises[0], drop, 0.01);
    assert_near(rises[2], rises[1], 0.01);
    assert_near(rises[4] - rises[3], drop, 0.01);
    assert_near(rises[5], rises[3], 0.01);
}

/* Drops the ball from just above the floor, and returns when the client has it bounce. */
static node *bounce(match *game, float pause, float ramp) {
    rtk_forecast_def knobs = unset_knobs();
    knobs.impact_start_correction_time = pause;
    knobs.impact_correction_time_complete = ramp;
    knobs.gain = 2;
    knobs.stuck_time = 100;
    rtk_entity_def def = ball_def("Ball", vec3(9, 3, 0), &knobs);
    match_serve(game, RTK_SERVER);
    node *client = match_join(game);
    match_run(game, 1);
    node_spawn(game->nodes, &def);
    match_run(game, 0.3);
    while (!rtk_touching(client->world, node_find(client, "Ball"), node_find(client, "Floor"))) match_run(game, 0.005);
    return client;
}

static void nothing_is_corrected_after_an_impact_until_the_ramp(void **state) {
    match *game = *state;
    const node *client = bounce(game, 1, 1);
    match_run(game, 0.3);
    assert_ok(rtk_set_position(game->nodes[0].world, node_find(game->nodes, "Ball"), vec3(19, 0.25f, 0)));
    match_run(game, 0.65);
    assert_near(place_of(client, "Ball").x, 9, 0.01);
    match_run(game, 0.12);
    /* At full strength it would leave at 20 m/s. */
    assert_between(rtk_get_motion(client->world, node_find(client, "Ball")).velocity.x, 0.1, 6);
    match_run(game, 3);
    assert_near(place_of(client, "Ball").x, 19, 0.2);
}

static void a_teleport_snaps_even_during_the_pause(void **state) {
    match *game = *state;
    const node *client = bounce(game, 5, 1);
    match_run(game, 0.3);
    assert_ok(rtk_teleport(game->nodes[0].world, node_find(game->nodes, "Ball"), vec3(11, 0.25f, 0)));
    float x = 0;
    for (int frame = 0; frame < 10; frame++) {
        match_run(game, 1.0 / 60);
        x = node_drawn(client, node_find(client, "Ball")).x;
        assert_true(fabsf(x - 9) < 0.01f || fabsf(x - 11) < 0.01f);
    }
    assert_near(x, 11, 0.01);
}

static void rolling_is_no_impact_and_a_body_behind_a_wall_snaps(void **state) {
    match *game = *state;
    rtk_forecast_def knobs = unset_knobs();
    knobs.impact_start_correction_time = 10;
    add_ball(game, "Ball", vec3(5, 0.25f, 0), 1, &knobs);
    rtk_entity_def wall = crate_def("Wall", vec3(12, 5, 0));
    wall.body = RTK_BODY_STATIC;
    wall.shape.size = vec3(1, 10, 100);
    match_add(game, &wall);
    const node *client = match_begin(game);
    throw_ball(game, "Ball", vec3(2, 0, 0));
    match_run(game, 1);
    assert_between(place_of(client, "Ball").x - place_of(game->nodes, "Ball").x, 0, 0.3);

    assert_ok(rtk_set_position(game->nodes[0].world, node_find(game->nodes, "Ball"), vec3(14, 0.25f, 0)));
    match_run(game, 0.4);
    assert_at_most(place_of(client, "Ball").x, 11.5);
    match_run(game, 1);
    assert_between(place_of(client, "Ball").x - place_of(game->nodes, "Ball").x, 0, 0.3);
}

static void a_toppled_pile_sleeps_where_the_servers_does_through_rollbacks(void **state) {
    match *game = *state;
    game->forces_rollbacks = game->def.check_rollback = true;
    game->conditions.loss_pct = 5;
    const node *client = match_begin(game);
    char names[10][8];
    for (int i = 0; i < 10; i++) {
        (void)snprintf(names[i], sizeof names[i], "C%d", i);
        rtk_entity_def crate = crate_def(names[i], vec3(8 + 0.08f * (float)i, 1 + 0.6f * (float)i, 0.03f * (float)i));
        crate.view = RTK_VIEW_FORECAST;
        node_spawn(game->nodes, &crate);
    }
    match_run(game, 7);
    for (int i = 0; i < 10; i++) {
        assert_true(rtk_is_asleep(client->world, node_find(client, names[i])));
        assert_vec3_near(place_of(client, names[i]), place_of(game->nodes, names[i]), 1.0 / 512);
    }
    assert_int_equal(client->counts[RTK_EVENT_VIOLATION], 0);
    assert_ok(rtk_despawn(game->nodes[0].world, node_find(game->nodes, "C0")));
    match_run(game, 0.5);
    assert_int_equal(rtk_find(client->world, "C0"), 0);
    assert_converges(game);
}

static void changes_of_view_are_drawn_without_a_jump(void **state) {
    match *game = *state;
    rtk_entity_def def = ball_def("Ball", vec3(0, 10, 0), NULL);
    def.gravity_scale = def.linear_damping = 0;
    def.velocity.x = 5;
    match_add(game, &def);
    const node *client = match_begin(game);
    const rtk_entity ball = node_find(client, "Ball");
    const rtk_view views[] = {RTK_VIEW_INTERPOLATED, RTK_VIEW_FORECAST, RTK_VIEW_PREDICTED, RTK_VIEW_FORECAST};
    for (int i = 0; i < 4; i++) {
        assert_ok(rtk_set_view(game->nodes[0].world, node_find(game->nodes, "Ball"), views[i]));
        for (int frame = 0; frame < 60; frame++) {
            const float before = node_drawn(client, ball).x;
            match_run(game, 1.0 / 60);
            assert_between((node_drawn(client, ball).x - before) * 60, 0, 10);
        }
        assert_int_equal(rtk_current_view(client->peer, ball), views[i]);
    }
}

static void count_fallbacks(void *user, rtk_log_level level, const char *line) {
    *(int *)user += level == RTK_LOG_WARNING && strstr(line, "Lift: its view is forecast") != NULL;
}

static void what_cannot_be_forecast_is_interpolated_and_says_so_once(void **state) {
    match *game = *state;
    int count = 0;
    game->def.logger = &(rtk_logger){count_fallbacks, &count};
    rtk_entity_def lift = ball_def("Lift", vec3(9, 9, 9), NULL);
    lift.body = RTK_BODY_KINEMATIC;
    lift.velocity.y = 1;
    match_add(game, &lift);
    const node *client = match_begin(game);
    assert_int_equal(rtk_current_view(client->peer, node_find(client, "Lift")), RTK_VIEW_INTERPOLATED);
    assert_between(place_of(game->nodes, "Lift").y - place_of(client, "Lift").y, 0.05, 0.3);
    assert_int_equal(count, 1);
}

static void knobs_come_from_the_entity_then_the_servers_project(void **state) {
    match *game = *state;
    rtk_forecast_def project = unset_knobs(), own = unset_knobs(), read;
    project.gain = 3;
    project.stuck_time = 7;
    own.gain = 4;
    add_ball(game, "Ball", vec3(9, 0.25f, 0), 1, &own);
    game->def.forecast = &project;
    const node *server = match_serve(game, RTK_SERVER);
    game->def.forecast = NULL;
    const node *client = match_join(game);
    own = unset_knobs();
    own.correction = RTK_CORRECTION_POSE;
    assert_ok(rtk_set_forecast(server->world, node_find(server, "Ball"), &own));
    assert_int_equal(rtk_set_forecast(client->world, node_find(client, "Ball"), &own), RTK_NOT_SIMULATED);
    match_run(game, 1);
    assert_ok(rtk_get_forecast(client->world, node_find(client, "Ball"), &read, sizeof read));
    assert_true(read.gain == 4 && read.stuck_time == 7 && read.correction == RTK_CORRECTION_POSE);

    own.damping = NAN;
    assert_int_equal(rtk_set_forecast(server->world, node_find(server, "Ball"), &own), RTK_INVALID);
    assert_mentions(rtk_last_error(server->world)->message, "Ball: forecast.damping");
    assert_ok(rtk_set_forecast(server->world, node_find(server, "Ball"), NULL));
    match_run(game, 1);
    assert_ok(rtk_get_forecast(client->world, node_find(client, "Ball"), &read, sizeof read));
    assert_true(read.gain == 3 && read.correction == RTK_CORRECTION_VELOCITY && read.gravity == RTK_GRAVITY_AUTO);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(thrown_bodies_are_drawn_far_nearer_the_present_than_interpolated_ones),
        MATCH_TEST(each_mode_closes_an_error_and_only_a_spring_overshoots),
        MATCH_TEST(gravity_modes_shape_the_target_that_is_held_at_the_limit),
        MATCH_TEST(nothing_is_corrected_after_an_impact_until_the_ramp),
        MATCH_TEST(a_teleport_snaps_even_during_the_pause),
        MATCH_TEST(rolling_is_no_impact_and_a_body_behind_a_wall_snaps),
        MATCH_TEST(a_toppled_pile_sleeps_where_the_servers_does_through_rollbacks),
        MATCH_TEST(changes_of_view_are_drawn_without_a_jump),
        MATCH_TEST(what_cannot_be_forecast_is_interpolated_and_says_so_once),
        MATCH_TEST(knobs_come_from_the_entity_then_the_servers_project),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
