/* Water on a client: predicted, replayed, and sent to a late joiner. */
#include "course.h"

static rtk_entity_def river_def(rtk_water_def *options) {
    rtk_water_def_init(options, sizeof *options);
    options->flow = vec3(0.3f, 0, 0.1f);
    options->density = 1100;
    rtk_entity_def def = bare_def("River", vec3(0, 1.5f, 0), 1);
    def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {90, 3, 90}};
    def.water = options;
    return def;
}

static void drive_players(node *self) {
    const rtk_entity river = rtk_find(self->world, "River");
    const double tick = (double)rtk_current_tick(self->world);
    if (self->game->notes) (void)rtk_set_position(self->world, river, vec3(0, 1 + (float)rtk_sin(tick / 100), 0));
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const pad input = *(const pad *)rtk_input_of(self->world, it.entity);
        const rtk_vec3 way = vec3(input.move.x, 0, input.move.y);
        if (self->game->avatar.character)
            assert_ok(rtk_character_move(self->world, it.entity, &(rtk_character_input){way, .jump = input.fire}));
        else
            assert_ok(rtk_body_add_force_at(self->world, it.entity, vec3_scale(way, 300),
                                            vec3_add(node_position(self, it.entity), vec3(0.2f, 0.1f, 0))));
    }
}

static void wander(node *self) {
    const rtk_tick tick = rtk_current_tick(self->world), choice = tick / 21;
    self->input = (pad){{(float)rtk_sin((double)choice * 2.4), (float)rtk_cos((double)choice * 0.37)}, tick % 150 < 9};
}

static void play_alone(match *game, rtk_entity_def avatar, bool has_tide) {
    rtk_water_def options;
    rtk_entity_def river = river_def(&options);
    if (has_tide) {
        river.body = RTK_BODY_KINEMATIC;
        river.networked = false;
        game->notes = game;
    }
    match_add(game, &river);
    game->avatar = avatar;
    game->no_rolling = game->def.check_rollback = true;
    game->step = drive_players;
    game->before_tick = wander;
    game->conditions.rtt_ms = 150;
    const node *client = match_begin(game);
    uint32_t wet_seconds = 0;
    for (int i = 0; i < 12; i++) {
        match_run(game, 1);
        wet_seconds += rtk_in_water(client->world, node_avatar(client, client), NULL) != 0;
    }
    assert_at_least(wet_seconds, 6);
    assert_int_equal(node_stats(client).rollbacks, 0);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_VIOLATION] + client->counts[RTK_EVENT_VIOLATION], 0);
}

static rtk_entity_def boat_def(void) {
    rtk_entity_def def = bare_def("Boat", vec3(0, 3, 0), 200);
    def.body = RTK_BODY_DYNAMIC;
    def.shape = (rtk_shape){.kind = RTK_SHAPE_CAPSULE, .radius = 0.4f, .half_height = 0.6f};
    return def;
}

static void a_lone_swimmer_never_rolls_back(void **state) { play_alone(*state, hero_def(vec3(0, 3, 0), 70), false); }
static void a_lone_swimmer_in_a_tide_never_rolls_back(void **state) {
    play_alone(*state, hero_def(vec3(0, 3, 0), 70), true);
}
static void a_lone_boat_never_rolls_back(void **state) { play_alone(*state, boat_def(), false); }
static void a_lone_boat_in_a_tide_never_rolls_back(void **state) { play_alone(*state, boat_def(), true); }

static void a_late_joiner_gets_spawned_water_and_predicts_in_it(void **state) {
    match *game = *state;
    game->avatar = boat_def();
    game->no_rolling = true;
    node *server = match_serve(game, RTK_SERVER);
    rtk_water_def options;
    const rtk_entity_def river = river_def(&options);
    node_spawn(server, &river);
    match_run(game, 1);
    const node *client = match_join(game);
    match_run(game, 3);
    const uint64_t rollbacks = node_stats(client).rollbacks;
    match_run(game, 3);
    rtk_entity_def seen;
    assert_ok(rtk_describe(client->world, node_find(client, "River"), &seen, sizeof seen));
    assert_memory_equal(seen.water, &options, sizeof options);
    assert_true(seen.sensor && (seen.color & 0xff) < 0xff);
    assert_int_equal(rtk_in_water(client->world, node_avatar(client, client), NULL), node_find(client, "River"));
    assert_int_equal(node_stats(client).rollbacks, rollbacks);
}

static void water_that_only_a_client_has_leaves_its_player_alone(void **state) {
    match *game = *state;
    node *client = match_begin(game);
    rtk_water_def options;
    rtk_entity_def def = river_def(&options);
    def.networked = false;
    node_spawn(client, &def);
    def = crate_def("Cork", vec3(9, 1, 0));
    def.networked = false;
    const rtk_entity cork = node_spawn(client, &def);
    match_run(game, 3);
    assert_int_equal(node_stats(client).rollbacks, 0);
    assert_near(node_position(client, cork).y, 3.2, 0.1);
}

static void a_forecast_body_is_shown_afloat(void **state) {
    match *game = *state;
    rtk_water_def options;
    rtk_entity_def def = river_def(&options);
    match_add(game, &def);
    def = crate_def("Raft", vec3(9, 3, 0));
    def.shape.size = vec3(2, 0.5f, 2);
    def.mass = 1100;
    def.view = RTK_VIEW_FORECAST;
    match_add(game, &def);
    game->conditions.rtt_ms = 250;
    const node *client = match_begin(game);
    match_run(game, 4);
    assert_near(node_drawn(client, node_find(client, "Raft")).y, 3, 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_lone_swimmer_never_rolls_back),
        MATCH_TEST(a_lone_swimmer_in_a_tide_never_rolls_back),
        MATCH_TEST(a_lone_boat_never_rolls_back),
        MATCH_TEST(a_lone_boat_in_a_tide_never_rolls_back),
        MATCH_TEST(a_late_joiner_gets_spawned_water_and_predicts_in_it),
        MATCH_TEST(water_that_only_a_client_has_leaves_its_player_alone),
        MATCH_TEST(a_forecast_body_is_shown_afloat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
