/* Joining, leaving and being refused. */
#include <stdio.h>

#include "support/match.h"

static void add_crates(match *game, int count) {
    for (int i = 0; i < count; i++) {
        char name[24];
        (void)snprintf(name, sizeof name, "Crate %d", i);
        const rtk_entity_def crate = crate_def(name, vec3(5 + (float)i, 0.25f, 5));
        match_add(game, &crate);
    }
}

static uint32_t count_entities(const node *self) {
    uint32_t count = 0;
    for (rtk_iter it = rtk_entities(self->world); rtk_next(&it);) count++;
    return count;
}

static void assert_same_crates(const node *a, const node *b) {
    assert_int_equal(count_entities(a), count_entities(b));
    for (rtk_iter it = rtk_entities(a->world); rtk_next(&it);) {
        if (rtk_owner(a->world, it.entity)) continue;
        const rtk_entity twin = node_find(b, rtk_name(a->world, it.entity));
        assert_int_equal(rtk_network_id(a->world, it.entity), rtk_network_id(b->world, twin));
        assert_vec3_near(node_position(a, it.entity), node_position(b, twin), 0);
    }
}

static void change_world(node *server, int first_gone) {
    for (int i = first_gone; i < first_gone + 3; i++) {
        char name[24];
        (void)snprintf(name, sizeof name, "Crate %d", i);
        assert_ok(rtk_despawn(server->world, node_find(server, name)));
    }
    const rtk_entity_def added[] = {crate_def("New 1", vec3(-5, 0.25f, (float)first_gone)),
                                    crate_def("New 2", vec3(-7, 0.25f, 0))};
    node_spawn(server, &added[0]);
    node_spawn(server, &added[1]);
}

static void a_client_that_reconnects_equals_a_fresh_one(void **state) {
    match *game = *state;
    add_crates(game, 6);
    node *client = match_begin(game);
    const rtk_entity kept = node_find(client, "Crate 5");
    for (int restarts = 0; restarts < 2; restarts++) {
        rtk_disconnect(client->peer);
        change_world(restarts ? match_serve(game, RTK_SERVER) : &game->nodes[0], restarts);
        match_run(game, 1);
        assert_ok(rtk_connect(client->peer, "server", 7636));
        const node *fresh = match_join(game);
        match_run(game, 3);
        assert_true(rtk_is_connected(client->peer));
        assert_same_crates(client, fresh);
        assert_int_equal(count_entities(client), 1 + 3 + 2 + 2);
        assert_int_equal(rtk_find(client->world, "Crate 0") != 0, restarts);
        assert_int_equal(node_find(client, "Crate 5"), kept);
    }
    assert_converges(game);
}

static void fail_if_destroyed_crate_is_drawn(node *self) {
    for (rtk_iter it = rtk_drawn(self->peer); rtk_next(&it);)
        assert_string_not_equal(rtk_name(self->world, it.entity), "Crate 0");
}

static void a_late_joiner_never_sees_what_was_destroyed(void **state) {
    match *game = *state;
    add_crates(game, 4);
    change_world(match_serve(game, RTK_SERVER), 0);
    match_run(game, 1);
    game->after_frame = fail_if_destroyed_crate_is_drawn;
    const node *client = match_join(game);
    assert_int_equal(rtk_find(client->world, "Crate 0"), 0);
    node_find(client, "New 2");
    assert_int_equal(node_last(client, RTK_EVENT_CONNECTED)->event.entity, node_avatar(client, client));
    assert_int_not_equal(node_avatar(client, client), 0);
}

typedef struct variant {
    bool reversed;
    rtk_field_type points_type;
    float precision;
    uint32_t tick_rate;
    const char *refusal;
} variant;

static rtk_schema *schema_of(const variant *shape) {
    rtk_schema *schema;
    assert_ok(rtk_schema_create(NULL, &schema, NULL));
    for (int i = 0; i < 2; i++) {
        rtk_component component;
        assert_ok(rtk_schema_add_component(schema, i == shape->reversed ? "Health" : "Armour", 8, &component, NULL));
        for (int j = 0; j < 2; j++) {
            const bool is_points = j == shape->reversed;
            rtk_field_def field;
            rtk_field_def_init(&field, sizeof field, is_points ? "points" : "rate",
                               is_points ? shape->points_type : RTK_FIELD_FLOAT, 4 * (size_t)j);
            if (!is_points) field.precision = shape->precision;
            assert_ok(rtk_schema_add_field(schema, component, &field, NULL));
        }
    }
    return schema;
}

static void a_schema_matches_in_any_order_and_a_difference_is_named(void **state) {
    match *game = *state;
    const variant variants[] = {
        {false, RTK_FIELD_INT, 0.5f, 64, NULL},
        {true, RTK_FIELD_INT, 0.5f, 64, NULL},
        {false, RTK_FIELD_FLOAT, 0.5f, 64, "Health.points has type int on the server, and type float on the client"},
        {false, RTK_FIELD_INT, 0.25f, 64, "Health.rate has precision 0.5 on the server, and precision 0.25"},
        {false, RTK_FIELD_INT, 0.5f, 60, "tick rate (tick_rate) differs: it is 64 on the server, and 60"}};
    rtk_schema *schemas[5];
    node *nodes[5];
    game->has_prefab = true;
    game->def.player = NULL;
    game->def.step = NULL;
    for (int i = 0; i < 5; i++) {
        game->def.schema = schemas[i] = schema_of(&variants[i]);
        game->def.tick_rate = variants[i].tick_rate;
        nodes[i] = i == 0 ? match_serve(game, RTK_SERVER) : match_add_client(game);
    }
    rtk_entity_def def = crate_def("Knight", vec3_zero());
    def.body = RTK_BODY_NONE;
    const struct {
        int32_t points;
        float rate;
    } health = {7, 1.5f};
    def.components = &(rtk_component_value){rtk_schema_find(schemas[0], "Health"), &health};
    def.component_count = 1;
    node_spawn(nodes[0], &def);
    match_run(game, 2);

    struct {
        float rate;
        int32_t points;
    } reversed = {0};
    assert_ok(
        rtk_get(nodes[1]->world, node_find(nodes[1], "Knight"), rtk_schema_find(schemas[1], "Health"), &reversed));
    assert_int_equal(reversed.points, 7);
    assert_near(reversed.rate, 1.5, 0);
    for (int i = 2; i < 5; i++) assert_mentions(node_last(nodes[i], RTK_EVENT_DISCONNECTED)->text, variants[i].refusal);
    for (uint32_t i = 0; i < 5; i++) rtk_sim_remove(game->sim, i);
    for (int i = 0; i < 5; i++) rtk_schema_destroy(schemas[i]);
}

static void another_scene_is_refused_by_the_entity_that_differs(void **state) {
    match *game = *state;
    add_crates(game, 3);
    match_serve(game, RTK_SERVER);
    rtk_scene *first = game->scene;
    game->scene = NULL;
    game->has_prefab = false;
    add_crates(game, 2);
    const rtk_entity_def moved = crate_def("Crate 2", vec3(0, 9, 0));
    match_add(game, &moved);
    const node *client = match_add_client(game);
    match_run(game, 1);
    assert_mentions(node_last(client, RTK_EVENT_DISCONNECTED)->text, "the scene differs at Crate 2");
    rtk_sim_remove(game->sim, 0);
    rtk_scene_destroy(first);
}

static void a_host_s_player_counts_toward_a_full_server(void **state) {
    match *game = *state;
    game->def.max_clients = 2;
    match_serve(game, RTK_HOST);
    match_join(game);
    const node *third = match_add_client(game);
    match_run(game, 1);
    assert_mentions(node_last(third, RTK_EVENT_DISCONNECTED)->text, "full");
}

static void check_avatar_outlasts_its_player(node *self) {
    if (self->number != 0 || self->counts[RTK_EVENT_PLAYER_LEFT] == 0 || self->game->notes) return;
    assert_true(rtk_exists(self->world, node_last(self, RTK_EVENT_PLAYER_LEFT)->event.entity));
    self->game->notes = self;
}

static void a_kicked_client_is_told_why_and_its_things_are_cleared_up(void **state) {
    match *game = *state;
    add_crates(game, 1);
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity avatar = node_avatar(server, client), crate = node_find(server, "Crate 0");
    assert_ok(rtk_set_owner(server->world, crate, 1));
    game->after_frame = check_avatar_outlasts_its_player;
    assert_ok(rtk_kick(server->peer, 1, "no rolling here"));
    match_run(game, 1);
    assert_non_null(game->notes);
    assert_mentions(node_last(client, RTK_EVENT_DISCONNECTED)->text, "no rolling here");
    assert_false(rtk_exists(server->world, avatar));
    assert_true(rtk_exists(server->world, crate));
    assert_int_equal(rtk_owner(server->world, crate), 0);
    assert_false(node_stats(server).connected);
    assert_near(node_stats(server).rtt_ms, 100, 2);
}

static void the_server_restarts_its_scene_and_loads_another_with_everyone_connected(void **state) {
    match *game = *state;
    add_crates(game, 4);
    game->conditions.loss_pct = 10;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity first = node_find(client, "Crate 0");
    change_world(server, 0);
    match_run(game, 1);
    assert_ok(rtk_load_scene(server->peer, game->scene));
    match_run(game, 2);
    assert_int_equal(client->counts[RTK_EVENT_SCENE_LOADED], 1);
    assert_int_equal(node_find(client, "Crate 0"), first);
    assert_int_equal(rtk_find(client->world, "New 1"), 0);

    rtk_scene *other;
    assert_ok(rtk_scene_create(game->schema, &other, NULL));
    rtk_entity_def ledge = crate_def("Ledge", vec3(0, -3, 0));
    ledge.body = RTK_BODY_STATIC;
    ledge.shape.size = vec3(20, 1, 20);
    ledge.networked = false;
    assert_ok(rtk_scene_add(other, &ledge, NULL));
    assert_ok(rtk_scene_add_prefab(other, "Player", &game->avatar, NULL));
    assert_ok(rtk_load_scene(server->peer, other));
    match_run(game, 3);
    const node *late = match_join(game);
    node_find(late, "Ledge");
    assert_int_equal(rtk_find(client->world, "Floor"), 0);
    assert_near(node_position(client, node_avatar(client, client)).y, -2, 0.05);
    assert_int_equal(client->counts[RTK_EVENT_DISCONNECTED], 0);
    assert_converges(game);
    rtk_sim_remove(game->sim, 0);
    rtk_scene_destroy(other);
}

static void fail_if_secret_is_found(node *self) {
    if (self->number != 0) assert_int_equal(rtk_find(self->world, "Secret"), 0);
    if (self->number != 0) node_find(self, "Crate 0");
}

static void a_restart_shows_nothing_hidden_and_is_announced_in_the_present(void **state) {
    match *game = *state;
    add_crates(game, 1);
    rtk_entity_def secret = crate_def("Secret", vec3(0, 0.25f, 9));
    secret.room = 1;
    match_add(game, &secret);
    const node *client = match_begin(game);
    const rtk_tick before = rtk_current_tick(client->world);
    game->after_frame = fail_if_secret_is_found;
    assert_ok(rtk_load_scene(game->nodes[0].peer, game->scene));
    match_run(game, 1);
    assert_at_least(node_last(client, RTK_EVENT_SCENE_LOADED)->event.tick, before + 3);
}

static void a_client_can_adopt_the_server_s_game(void **state) {
    match *game = *state;
    add_crates(game, 2);
    game->def.tick_rate = 30;
    match_serve(game, RTK_SERVER);
    rtk_peer_def_init(&game->def, sizeof game->def);
    game->def.adopts = true;
    game->def.predicts = false;
    game->no_physics = true;
    node *viewer = match_join(game);
    match_run(game, 2);
    assert_int_equal(rtk_peer_settings(viewer->peer)->tick_rate, 30);
    assert_int_not_equal(rtk_schema_find(rtk_world_schema(viewer->world), "Tally"), 0);
    node_find(viewer, "Floor");
    assert_int_equal(rtk_current_view(viewer->peer, node_avatar(viewer, viewer)), RTK_VIEW_INTERPOLATED);
    assert_converges(game);
}

static void a_bad_setting_is_refused_by_name(void **state) {
    (void)state;
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_SERVER;
    def.send_rate = 65;
    rtk_peer *peer = NULL;
    rtk_error error;
    assert_int_equal(rtk_peer_create(&def, &peer, &error), RTK_INVALID);
    assert_string_equal(error.message, "send_rate is 65; use 1 to 64, or 0 for half the tick rate");
    def.send_rate = 0;
    def.player = "Nobody";
    assert_int_equal(rtk_peer_create(&def, &peer, &error), RTK_NOT_FOUND);
    assert_mentions(error.message, "Nobody");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_client_that_reconnects_equals_a_fresh_one),
        MATCH_TEST(a_late_joiner_never_sees_what_was_destroyed),
        MATCH_TEST(a_schema_matches_in_any_order_and_a_difference_is_named),
        MATCH_TEST(another_scene_is_refused_by_the_entity_that_differs),
        MATCH_TEST(a_host_s_player_counts_toward_a_full_server),
        MATCH_TEST(a_kicked_client_is_told_why_and_its_things_are_cleared_up),
        MATCH_TEST(the_server_restarts_its_scene_and_loads_another_with_everyone_connected),
        MATCH_TEST(a_restart_shows_nothing_hidden_and_is_announced_in_the_present),
        MATCH_TEST(a_client_can_adopt_the_server_s_game),
        MATCH_TEST(a_bad_setting_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
