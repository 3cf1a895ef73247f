/* Terrain, cylinders, a set centre of mass and wide layers on a client: predicted, replayed, and sent. */
#include "terrain.h"

static void drive_players(node *self) {
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const pad input = *(const pad *)rtk_input_of(self->world, it.entity);
        const rtk_vec3 way = vec3(input.move.x, 0, input.move.y);
        assert_ok(rtk_set_layers(self->world, it.entity, input.fire ? 1U << 31 | 2 : 1, RTK_ALL_LAYERS));
        if (self->game->avatar.character)
            assert_ok(rtk_character_move(self->world, it.entity, &(rtk_character_input){.direction = way}));
        else if (self->game->avatar.vehicle)
            assert_ok(rtk_vehicle_drive(self->world, it.entity, &(rtk_vehicle_input){.throttle = 0.3f, .steer = 1}));
        else
            assert_ok(rtk_body_add_force(self->world, it.entity, vec3_scale(way, 6)));
    }
}

static void wander(node *self) {
    const rtk_tick tick = rtk_current_tick(self->world), choice = tick / 41;
    self->input = (pad){{(float)rtk_sin((double)choice * 2.4), (float)rtk_cos((double)choice * 1.3)}, tick % 150 < 40};
}

static void play_alone(match *game, rtk_entity_def avatar) {
    rtk_entity_def terrain = terrain_def(vec3(0, 2, 0), hills);
    terrain.layers = 1U << 30 | 1;
    match_add(game, &terrain);
    game->avatar = avatar;
    game->no_rolling = game->def.check_rollback = true;
    game->step = drive_players;
    game->before_tick = wander;
    game->conditions.rtt_ms = 150;
    const node *client = match_begin(game);
    const rtk_vec3 start = node_position(client, node_avatar(client, client));
    float furthest = 0;
    for (int i = 0; i < 6; i++) {
        match_run(game, 1);
        const rtk_vec3 at = node_position(client, node_avatar(client, client));
        assert_at_least(at.y, 1.5);
        furthest = fmaxf(furthest, vec3_distance(at, start));
    }
    assert_at_least(furthest, 1);
    assert_int_equal(node_stats(client).rollbacks, 0);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_VIOLATION] + client->counts[RTK_EVENT_VIOLATION], 0);
}

static void a_lone_walker_on_terrain_never_rolls_back(void **state) { play_alone(*state, hero_def(vec3(0, 4, 0), 70)); }

static void a_lone_car_with_a_low_centre_never_rolls_back(void **state) {
    rtk_entity_def def = car_def(vec3(0, 4, 0), 1200);
    def.center_of_mass.y = -0.3f;
    play_alone(*state, def);
}

static void a_lone_weighted_cylinder_never_rolls_back(void **state) {
    rtk_entity_def def = cylinder_def(vec3(0, 4, 0), 0.5f, 0.4f);
    def.rotation = lying();
    def.center_of_mass.x = 0.1f;
    def.one_way_mask = true;
    play_alone(*state, def);
}

static float of_8_bits(float x, float z) { return floorf(127 + 200 * hills(x, z)) / 255; }
static float of_16_bits(float x, float z) { return floorf(32000 + 60000 * hills(x, z)) / 65535; }
static float with_holes(float x, float z) { return x == z ? NAN : hills(x, z); }

static void assert_has_heights(const node *client, const char *name, float (*height)(float x, float z)) {
    const rtk_shape sent = terrain_def(vec3_zero(), height).shape;
    rtk_entity_def seen;
    assert_ok(rtk_describe(client->world, node_find(client, name), &seen, sizeof seen));
    assert_true(seen.shape.kind == sent.kind && vec3_equal(seen.shape.size, sent.size));
    assert_int_equal(seen.shape.height_field->columns, TERRAIN_COLUMNS);
    for (int i = 0; i < TERRAIN_COLUMNS * TERRAIN_ROWS; i++) {
        const float ours = seen.shape.height_field->heights[i], theirs = sent.height_field->heights[i];
        assert_true(ours == theirs || (isnan(ours) && isnan(theirs)));
    }
}

static void a_late_joiner_gets_spawned_and_changed_shapes_exactly(void **state) {
    static const char *const NAMES[] = {"Coarse", "Fine", "Holed"};
    float (*const heights[])(float, float) = {of_8_bits, of_16_bits, with_holes};
    match *game = *state;
    node *server = match_serve(game, RTK_SERVER);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        rtk_entity_def def = terrain_def(vec3(100, 5, 50 * (float)i), heights[i]);
        def.name = NAMES[i];
        def.networked = true;
        node_spawn(server, &def);
    }
    rtk_entity_def def = cylinder_def(vec3(9, 1, 0), 0.5f, 0.7f), seen;
    def.center_of_mass.y = -0.2f;
    def.layers = 1U << 31 | 1;
    def.collides_with = 0x00ff00ff;
    def.one_way_mask = true;
    node_spawn(server, &def);
    match_run(game, 1);
    const node *client = match_join(game);
    match_run(game, 3);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) assert_has_heights(client, NAMES[i], heights[i]);
    assert_ok(rtk_describe(client->world, node_find(client, "Barrel"), &seen, sizeof seen));
    assert_true(seen.shape.kind == RTK_SHAPE_CYLINDER && seen.shape.half_height == def.shape.half_height);
    assert_true(vec3_equal(seen.center_of_mass, def.center_of_mass) && seen.one_way_mask);
    assert_true(seen.layers == def.layers && seen.collides_with == def.collides_with);

    const rtk_shape changed = terrain_def(vec3_zero(), hills).shape;
    assert_ok(rtk_set_shape(server->world, node_find(server, "Fine"), &changed));
    match_run(game, 2);
    assert_has_heights(client, "Fine", hills);
    assert_converges(game);
}

static void mispredicted_layers_are_explained_by_name(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    assert_ok(rtk_set_layers(server->world, node_avatar(server, client), 1U << 31 | 1, RTK_ALL_LAYERS));
    match_run(game, 1);
    const rtk_rollback *told = &node_last(client, RTK_EVENT_ROLLBACK)->rollback;
    assert_string_equal(told->field, "layers");
    assert_string_equal(told->predicted, "0x00000001");
    assert_string_equal(told->server, "0x80000001");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_lone_walker_on_terrain_never_rolls_back),
        MATCH_TEST(a_lone_car_with_a_low_centre_never_rolls_back),
        MATCH_TEST(a_lone_weighted_cylinder_never_rolls_back),
        MATCH_TEST(a_late_joiner_gets_spawned_and_changed_shapes_exactly),
        MATCH_TEST(mispredicted_layers_are_explained_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
