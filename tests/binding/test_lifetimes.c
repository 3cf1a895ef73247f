/* Destroying what a peer uses in any order, as a garbage collector does. */
#include "binding/pair.h"
#include "support/match.h"

enum { OBJECTS = 6, ORDERS = 720 };

static void destroy_object(pair *game, int object) {
    switch (object) {
    case 0: rtk_schema_destroy(game->schema), game->schema = NULL; break;
    case 1: rtk_scene_destroy(game->scene), game->scene = NULL; break;
    case 2: rtk_physics_destroy(game->host.physics), game->host.physics = NULL; break;
    case 3: rtk_transport_destroy(game->host.transport), game->host.transport = NULL; break;
    case 4: rtk_network_destroy(game->network), game->network = NULL; break;
    default: rtk_peer_destroy(game->host.peer), game->host.peer = NULL;
    }
}

static void every_order_frees_everything_and_the_peers_run_meanwhile(void **state) {
    (void)state;
    for (int order = 0; order < ORDERS; order++) {
        pair game = {0};
        pair_start(&game);
        int left[OBJECTS] = {0, 1, 2, 3, 4, 5};
        for (int count = OBJECTS, digits = order; count > 0; digits /= count--) {
            destroy_object(&game, left[digits % count]);
            left[digits % count] = left[count - 1];
            pair_run(&game, 1);
        }
        pair_finish(&game);
    }
}

static void a_match_is_played_on_what_was_destroyed_at_its_start(void **state) {
    (void)state;
    pair game = {0};
    pair_start(&game);
    rtk_scene *next;
    rtk_entity_def def = crate_def("Barrel", vec3_zero());
    assert_ok(rtk_scene_create(game.schema, &next, NULL));
    assert_ok(rtk_scene_add(next, &def, NULL));
    assert_ok(rtk_scene_add_prefab(next, "Player", &def, NULL));
    assert_ok(rtk_load_scene(game.host.peer, next));
    rtk_scene_destroy(next);
    for (int object = 0; object < OBJECTS - 1; object++) destroy_object(&game, object);
    pair_run(&game, 90);
    assert_true(rtk_is_connected(game.client.peer) && rtk_find(game.client.world, "Barrel"));
    pair_finish(&game);
}

static void count_destruction(void *self) { ++*(int *)self; }

static void a_combined_transport_holds_its_parts(void **state) {
    (void)state;
    pair game = {0};
    pair_start(&game);
    int destructions = 0;
    rtk_transport part = *game.host.transport, *parts[] = {&part}, *combined;
    part.holds = 0;
    part.self = &destructions;
    part.destroy = count_destruction;
    assert_ok(rtk_transport_combine(parts, 1, NULL, &combined, NULL));
    rtk_transport_destroy(&part);
    assert_int_equal(destructions, 0);
    rtk_transport_destroy(combined);
    assert_int_equal(destructions, 1);
    pair_finish(&game);
}

static void an_adopted_schema_outlives_a_reconnect(void **state) {
    (void)state;
    pair game = {.client_adopts = true};
    pair_start(&game);
    pair_run(&game, 60);
    const rtk_schema *first = rtk_world_schema(game.client.world);
    const rtk_field_def *points = rtk_schema_find_field(first, "Score", "points");
    assert_ok(rtk_connect(game.client.peer, "server", 7636));
    pair_run(&game, 60);
    assert_true(rtk_is_connected(game.client.peer));
    assert_ptr_equal(rtk_world_schema(game.client.world), first);

    rtk_peer_destroy(game.host.peer);
    rtk_peer_def other;
    rtk_peer_def_init(&other, sizeof other);
    other.role = RTK_SERVER;
    other.transport = game.host.transport;
    assert_ok(rtk_peer_create(&other, &game.host.peer, NULL));
    pair_run(&game, 30);
    assert_ok(rtk_connect(game.client.peer, "server", 7636));
    pair_run(&game, 60);
    assert_true(rtk_is_connected(game.client.peer));
    assert_int_equal(rtk_schema_count(rtk_world_schema(game.client.world)), 0);
    assert_string_equal(points->name, "points");
    assert_int_equal(rtk_schema_count(first), 1);
    pair_finish(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_order_frees_everything_and_the_peers_run_meanwhile),
        cmocka_unit_test(a_match_is_played_on_what_was_destroyed_at_its_start),
        cmocka_unit_test(a_combined_transport_holds_its_parts),
        cmocka_unit_test(an_adopted_schema_outlives_a_reconnect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
