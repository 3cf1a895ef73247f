/* Changes at run time over a network: prediction, replays, late joiners, explanations and lag compensation. */
#include "things.h"

enum { KEPT_TICKS = 2048, SPIKE_POINTS = 1200 };

typedef struct notes {
    rtk_motion server[KEPT_TICKS], client[KEPT_TICKS]; /* By tick; the client's as it first predicted them. */
    uint32_t replayed_ticks, unequal_ticks;
    rtk_tick compare_from;
} notes;

static rtk_entity_def described(const node *self, rtk_entity thing) {
    rtk_entity_def def;
    assert_ok(rtk_describe(self->world, thing, &def, sizeof def));
    return def;
}

static rtk_entity_def drawn_as(const node *self, rtk_entity thing) {
    rtk_entity_def def;
    assert_ok(rtk_describe_drawn(self->peer, thing, &def, sizeof def));
    return def;
}

static void power_up(rtk_world *world, rtk_entity player, const rtk_entity_def *first, bool on) {
    const rtk_shape hull = {RTK_SHAPE_HULL, .mesh = unit_cube()};
    assert_ok(rtk_set_mass(world, player, on ? 3 * first->mass : first->mass));
    assert_ok(rtk_set_restitution(world, player, on ? 0.4f : 0));
    assert_ok(rtk_set_model(world, player, on ? "giant.glb" : NULL));
    assert_ok(rtk_set_visible(world, player, !on));
    if (first->character) {
        rtk_character_def options = *first->character;
        options.walk_speed = 4;
        options.half_height = 0.5f;
        assert_ok(rtk_set_character(world, player, on ? &options : NULL));
        return;
    }
    assert_ok(rtk_set_friction(world, player, on ? 0.9f : 0.5f));
    assert_ok(rtk_set_shape(world, player, on ? &hull : NULL));
    if (!first->vehicle) return;
    rtk_vehicle_def options = *first->vehicle;
    options.top_speed = 9;
    assert_ok(rtk_set_vehicle(world, player, on ? &options : NULL));
}

static void play(node *self) {
    const rtk_entity_def *first = &self->game->avatar;
    assert_ok(rtk_set_friction(self->world, node_find(self, "Floor"),
                               rtk_current_tick(self->world) % 200 < 70 ? 0.1f : 0.5f));
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const pad input = *(const pad *)rtk_input_of(self->world, it.entity);
        power_up(self->world, it.entity, first, input.fire);
        const rtk_character_input move = {vec3(input.move.x, 0, input.move.y), .crouch = input.grab};
        const rtk_vehicle_input drive = {.throttle = input.move.y, .steer = input.move.x};
        if (first->character) assert_ok(rtk_character_move(self->world, it.entity, &move));
        if (first->vehicle) assert_ok(rtk_vehicle_drive(self->world, it.entity, &drive));
    }
}

static void press_keys(node *self) {
    const rtk_tick tick = rtk_current_tick(self->world);
    const double choice = floor((double)tick / 21);
    self->input = (pad){{(float)rtk_sin(choice * 2.4), (float)rtk_cos(choice * 1.37)}, tick % 83 < 40, tick % 57 < 20};
}

static void note_motion(node *self) {
    notes *seen = self->game->notes;
    const rtk_tick tick = rtk_current_tick(self->world);
    for (rtk_iter it = rtk_simulated_players(self->world); tick < KEPT_TICKS && rtk_next(&it);) {
        const rtk_motion motion = rtk_get_motion(self->world, it.entity);
        if (!rtk_is_replaying(self->world)) {
            (self->number ? seen->client : seen->server)[tick] = motion;
        } else if (seen->compare_from && tick >= seen->compare_from) {
            seen->replayed_ticks++;
            seen->unequal_ticks += !motion_equal(&motion, &(self->number ? seen->client : seen->server)[tick]);
        }
    }
}

/* With `forces_rollbacks` every snapshot starts a replay, and the server checks a replay of every tick. */
static void play_alone(match *game, bool forces_rollbacks) {
    static notes seen;
    memset(&seen, 0, sizeof seen);
    game->notes = &seen;
    game->no_rolling = game->avatar.character || game->avatar.vehicle;
    game->step = play;
    game->before_tick = press_keys;
    game->after_physics = note_motion;
    game->conditions.rtt_ms = 150;
    game->forces_rollbacks = game->def.check_rollback = forces_rollbacks;
    const node *client = match_begin(game);
    seen.compare_from = rtk_current_tick(client->world) + 32;
    match_run(game, forces_rollbacks ? 6 : 15);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_VIOLATION], 0);
    assert_int_equal(seen.unequal_ticks, 0);
    if (forces_rollbacks)
        assert_at_least(seen.replayed_ticks, 1000);
    else
        assert_int_equal(node_stats(client).rollbacks, 0);
    for (rtk_tick tick = seen.compare_from; tick < rtk_current_tick(game->nodes[0].world); tick++)
        assert_same_motion(&seen.server[tick], &seen.client[tick]);
    assert_at_least(vec3_distance(node_position(client, node_avatar(client, client)), game->avatar.position), 0.5);
}

static match *with_hero(void **state) {
    ((match *)*state)->avatar = hero_def(vec3(0, 1, 0), 70);
    return *state;
}

static match *with_car(void **state) {
    ((match *)*state)->avatar = car_def(vec3(0, 1, 0), 1000);
    return *state;
}

static void a_lone_ball_never_rolls_back(void **state) { play_alone(*state, false); }
static void a_lone_character_never_rolls_back(void **state) { play_alone(with_hero(state), false); }
static void a_lone_vehicle_never_rolls_back(void **state) { play_alone(with_car(state), false); }
static void a_ball_replays_bit_for_bit(void **state) { play_alone(*state, true); }
static void a_character_replays_bit_for_bit(void **state) { play_alone(with_hero(state), true); }
static void a_vehicle_replays_bit_for_bit(void **state) { play_alone(with_car(state), true); }

/* Large enough to take many packets, so that the record which names it arrives first. */
static const rtk_mesh *spiky_ball(void) {
    static rtk_vec3 points[SPIKE_POINTS];
    static const rtk_mesh BALL = {points, NULL, SPIKE_POINTS, 0};
    for (uint32_t i = 0; i < SPIKE_POINTS; i++)
        points[i] = i < 8 ? unit_cube()->vertices[i] : vec3(0.4f * (float)rtk_sin(i), 0.4f * (float)rtk_cos(i), 0);
    return &BALL;
}

static void present_and_late_clients_get_the_changes_and_their_meshes(void **state) {
    match *game = *state;
    rtk_entity_def def = thing_def(FORM_BOX, 0.5f, vec3(9, 0.25f, 0));
    match_add(game, &def);
    game->conditions.loss_pct = 10;
    match_begin(game);
    node *server = &game->nodes[0];
    def = car_def(vec3(-9, 1, 0), 1000);
    node_spawn(server, &def);
    match_run(game, 0.5);
    const rtk_shape hull = {RTK_SHAPE_HULL, .mesh = spiky_ball()};
    assert_ok(rtk_set_shape(server->world, node_find(server, "box"), &hull));
    power_up(server->world, node_find(server, "Car"), &def, true);
    match_run(game, 2);
    match_join(game);
    match_run(game, 3);
    for (const node *client = server + 1; client <= server + 2; client++) {
        const rtk_entity_def crate = drawn_as(client, node_find(client, "box"));
        assert_int_equal(crate.shape.kind, RTK_SHAPE_HULL);
        assert_int_equal(described(client, node_find(client, "box")).shape.mesh->vertex_count, SPIKE_POINTS);
        const rtk_entity_def car = drawn_as(client, node_find(client, "Car"));
        assert_true(car.mass == 3000 && car.friction == 0.9f && car.vehicle->top_speed == 9 && !car.visible);
        assert_string_equal(car.model, "giant.glb");
        assert_int_equal(rtk_set_mass(client->world, node_find(client, "Car"), 5), RTK_NOT_SIMULATED);
    }
    /* A late joiner must know the first values too. */
    power_up(server->world, node_find(server, "Car"), &def, false);
    match_run(game, 2);
    const rtk_entity_def car = drawn_as(server + 2, node_find(server + 2, "Car"));
    assert_true(car.mass == 1000 && car.shape.kind == RTK_SHAPE_BOX && car.vehicle->top_speed == 40 && car.visible);
    assert_converges(game);
}

static void terrain_that_the_server_reshapes_bears_every_player(void **state) {
    match *game = with_hero(state);
    game->no_rolling = true;
    rtk_entity_def def = block_def("Hill", vec3_zero(), vec3(20, 0.1f, 20));
    def.networked = true;
    match_add(game, &def);
    match_begin(game);
    node *server = &game->nodes[0];
    float heights[9] = {0};
    const rtk_height_field grid = {heights, 3, 3};
    const rtk_shape terrain = {RTK_SHAPE_HEIGHT_FIELD, .size = {20, 1, 20}, .height_field = &grid};
    for (int raised = 1; raised <= 2; raised++) {
        for (size_t i = 0; i < COUNT_OF(heights); i++) heights[i] = 0.2f * (float)raised;
        assert_ok(rtk_set_shape(server->world, node_find(server, "Hill"), &terrain));
        match_run(game, 1);
    }
    match_join(game);
    match_run(game, 3);
    for (const node *client = server + 1; client <= server + 2; client++) {
        assert_near(drawn_as(client, node_find(client, "Hill")).shape.height_field->heights[4], 0.4f, 0);
        assert_near(node_position(client, node_avatar(client, client)).y, 1.2, 0.01);
    }
    assert_int_equal(rtk_set_body_type(server->world, node_find(server, "Hill"), RTK_BODY_DYNAMIC), RTK_INVALID);
    assert_converges(game);
}

static void assert_explained(match *game, const char *field, const char *predicted, const char *server) {
    match_run(game, 1);
    const rtk_rollback *last = &node_last(&game->nodes[1], RTK_EVENT_ROLLBACK)->rollback;
    assert_string_equal(last->field, field);
    assert_string_equal(last->predicted, predicted);
    assert_string_equal(last->server, server);
}

static void a_change_that_only_the_server_made_is_explained_by_name(void **state) {
    match *game = with_car(state);
    game->no_rolling = true;
    const node *client = match_begin(game);
    rtk_world *world = game->nodes[0].world;
    const rtk_entity car = node_avatar(&game->nodes[0], client);
    assert_ok(rtk_set_restitution(world, car, 0.25f));
    assert_explained(game, "restitution", "as spawned", "0.25");
    assert_ok(rtk_set_restitution(world, car, 0.251f));
    assert_explained(game, "restitution", "0.25", "0.251");
    assert_ok(rtk_set_shape(world, car, &(rtk_shape){RTK_SHAPE_BOX, .size = {2, 0.5f, 4}}));
    assert_explained(game, "shape", "as spawned", "box 2 0.5 4");
    rtk_vehicle_def options = *game->avatar.vehicle;
    options.wheel_count = 4;
    memcpy(options.wheels, described(&game->nodes[0], car).vehicle->wheels, sizeof options.wheels);
    options.braking = 0;
    assert_ok(rtk_set_vehicle(world, car, &options));
    assert_explained(game, "vehicle.braking", "as spawned", "0");
    assert_ok(rtk_set_model(world, car, "van.glb"));
    assert_explained(game, "model", "as spawned", "\"van.glb\"");
    assert_ok(rtk_set_visible(world, car, false));
    assert_explained(game, "visible", "true", "false");
}

static void crouch_on_grab(node *self) {
    for (rtk_iter it = rtk_simulated_with(self->world, self->game->tally); rtk_next(&it);) {
        const pad input = *(const pad *)rtk_input_of(self->world, it.entity);
        const rtk_character_input move = {vec3(input.move.x, 0, 0), .run = true, .crouch = input.grab};
        assert_ok(rtk_character_move(self->world, it.entity, &move));
    }
}

/* A client holds a far sleeper without its player's input, and a loop over a component visits it. */
static void another_player_is_seen_to_stay_crouched(void **state) {
    match *game = with_hero(state);
    game->no_rolling = true;
    game->step = crouch_on_grab;
    node *other = match_begin(game);
    other->input.move.x = 1;
    match_run(game, 6);
    other->input = (pad){.grab = true};
    const node *viewer = match_join(game);
    match_run(game, 4);
    const uint64_t rollbacks = node_stats(viewer).rollbacks;
    assert_true(rtk_is_asleep(game->nodes[0].world, node_avatar(&game->nodes[0], other)));
    for (int frame = 0; frame < 120; frame++) {
        match_run(game, 1.0 / 60);
        assert_near(drawn_as(viewer, node_avatar(viewer, other)).shape.half_height, 0.02, 1e-4);
        assert_near(node_drawn(viewer, node_avatar(viewer, other)).y, 0.52, 0.005);
    }
    assert_int_equal(node_stats(viewer).rollbacks, rollbacks);
    other->input.grab = false;
    match_run(game, 1);
    assert_near(drawn_as(viewer, node_avatar(viewer, other)).shape.half_height, 0.3, 1e-4);
}

typedef struct duel {
    bool saw_standing[KEPT_TICKS], fired[KEPT_TICKS], hit[2][KEPT_TICKS], hit_plainly[KEPT_TICKS];
    bool is_open;
} duel;

static void aim_at_head(node *self) {
    duel *seen = self->game->notes;
    const rtk_tick next = rtk_current_tick(self->world) + 1;
    if (!seen->is_open) return;
    const rtk_entity target = node_find(self, "Hero");
    self->input.fire = seen->fired[next] = true;
    seen->saw_standing[next] = drawn_as(self, target).shape.half_height > 0.2f;
}

/* Only the server knows when the target ducks. The shot goes over a crouched head. */
static void duck_and_shoot(node *self) {
    duel *seen = self->game->notes;
    const rtk_tick tick = rtk_current_tick(self->world);
    if (self->number == 0)
        assert_ok(
            rtk_character_move(self->world, node_find(self, "Hero"), &(rtk_character_input){.crouch = tick % 64 < 32}));
    for (rtk_iter it = rtk_simulated_players(self->world); seen->fired[tick] && rtk_next(&it);) {
        rtk_query query;
        rtk_query_init(&query, sizeof query);
        query.origin = vec3(20, 1.15f, -5);
        query.translation = vec3(0, 0, 10);
        rtk_hit hit;
        assert_ok(rtk_cast_as_seen(self->world, it.entity, &query, &hit));
        seen->hit[self->number][tick] = hit.entity == node_find(self, "Hero");
        assert_ok(rtk_cast(self->world, &query, &hit));
        if (self->number == 0) seen->hit_plainly[tick] = hit.hit;
    }
}

static void a_shot_meets_the_stance_that_the_shooter_saw(void **state) {
    match *game = *state;
    static duel seen;
    const rtk_entity_def target = hero_def(vec3(20, 0.8f, 0), 70);
    match_add(game, &target);
    game->notes = &seen;
    game->step = duck_and_shoot;
    game->before_tick = aim_at_head;
    game->conditions.rtt_ms = 150;
    game->def.check_rollback = true;
    match_begin(game);
    seen.is_open = true;
    match_run(game, 4);
    uint32_t hits = 0, misses = 0, rewound = 0;
    for (rtk_tick tick = 0; tick < rtk_current_tick(game->nodes[0].world); tick++) {
        if (!seen.fired[tick]) continue;
        assert_int_equal(seen.hit[0][tick], seen.saw_standing[tick]);
        assert_int_equal(seen.hit[1][tick], seen.saw_standing[tick]);
        *(seen.hit[0][tick] ? &hits : &misses) += 1;
        rewound += seen.hit[0][tick] != seen.hit_plainly[tick];
    }
    assert_true(hits > 80 && misses > 80 && rewound > 50);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_VIOLATION], 0);
}

static void interest_measures_to_the_new_shape(void **state) {
    match *game = *state;
    rtk_entity_def def = block_def("Wall", vec3(60, 5, 0), vec3(1, 1, 1));
    def.networked = true;
    game->def.interest_radius = 20;
    const node *client = match_begin(game);
    const rtk_entity wall = node_spawn(&game->nodes[0], &def);
    match_run(game, 1);
    assert_int_equal(rtk_find(client->world, "Wall"), 0);
    assert_ok(rtk_set_shape(game->nodes[0].world, wall, &(rtk_shape){RTK_SHAPE_BOX, .size = {100, 1, 1}}));
    match_run(game, 1);
    assert_near(described(client, node_find(client, "Wall")).shape.size.x, 100, 0);
    assert_ok(rtk_set_shape(game->nodes[0].world, wall, NULL));
    match_run(game, 1);
    assert_int_equal(rtk_find(client->world, "Wall"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_lone_ball_never_rolls_back),
        MATCH_TEST(a_lone_character_never_rolls_back),
        MATCH_TEST(a_lone_vehicle_never_rolls_back),
        MATCH_TEST(a_ball_replays_bit_for_bit),
        MATCH_TEST(a_character_replays_bit_for_bit),
        MATCH_TEST(a_vehicle_replays_bit_for_bit),
        MATCH_TEST(present_and_late_clients_get_the_changes_and_their_meshes),
        MATCH_TEST(terrain_that_the_server_reshapes_bears_every_player),
        MATCH_TEST(a_change_that_only_the_server_made_is_explained_by_name),
        MATCH_TEST(another_player_is_seen_to_stay_crouched),
        MATCH_TEST(a_shot_meets_the_stance_that_the_shooter_saw),
        MATCH_TEST(interest_measures_to_the_new_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
