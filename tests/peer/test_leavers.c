/* A player who leaves takes only what was theirs. */
#include "support/match.h"

static void leave(match *game, node *client) {
    match_run(game, 0.5);
    rtk_disconnect(client->peer);
    match_run(game, 3);
}

static rtk_entity spawn_on(node *server, const char *name, rtk_entity parent) {
    rtk_entity_def def = crate_def(name, vec3(0, 1, 0));
    def.parent = parent;
    return node_spawn(server, &def);
}

static void pick_up(node *server, rtk_entity item, rtk_entity holder, float x) {
    assert_ok(rtk_teleport(server->world, item, vec3(x, 2, 0)));
    assert_ok(rtk_set_parent(server->world, item, holder));
}

static void assert_dropped(const node *self, const char *name, float x) {
    const rtk_entity item = node_find(self, name);
    assert_int_equal(rtk_parent(self->world, item), 0);
    assert_int_equal(rtk_owner(self->world, item), 0);
    assert_vec3_near(node_position(self, item), vec3(x, 0.25f, 0), 0.3);
}

static void what_was_picked_up_drops_and_what_was_spawned_on_the_avatar_goes(void **state) {
    match *game = *state;
    const rtk_entity_def flag = crate_def("Flag", vec3(9, 0.25f, 0)), loot = crate_def("Loot", vec3(-9, 0.25f, 0));
    match_add(game, &flag);
    node *leaver = match_begin(game), *server = game->nodes;
    const rtk_entity avatar = node_avatar(server, leaver), found = node_spawn(server, &loot);
    assert_ok(rtk_teleport(server->world, avatar, vec3(0, 0.5f, 5)));
    assert_ok(rtk_set_body_type(server->world, avatar, RTK_BODY_KINEMATIC));
    const node *watcher = match_join(game);
    const rtk_entity hand = spawn_on(server, "Hand", avatar);
    spawn_on(server, "Glove", hand);
    pick_up(server, node_find(server, "Flag"), hand, 3);
    pick_up(server, found, avatar, -3);
    assert_ok(rtk_set_owner(server->world, found, 1));
    rtk_entity_def label = crate_def("Label", vec3_zero());
    label.parent = found;
    label.body = RTK_BODY_NONE;
    label.shape = (rtk_shape){0};
    node_spawn(server, &label);
    leave(game, leaver);

    for (const node *each = server; each; each = each == server ? watcher : NULL) {
        assert_false(rtk_avatar(each->world, 1) || rtk_find(each->world, "Hand") || rtk_find(each->world, "Glove"));
        assert_dropped(each, "Flag", 3);
        assert_dropped(each, "Loot", -3);
        assert_int_equal(rtk_parent(each->world, node_find(each, "Label")), node_find(each, "Loot"));
    }
}

static void a_player_who_is_carried_outlasts_the_carrier(void **state) {
    match *game = *state;
    node *leaver = match_begin(game), *server = game->nodes, *rider = match_join(game);
    pick_up(server, node_avatar(server, rider), node_avatar(server, leaver), 0);
    leave(game, leaver);
    assert_true(rtk_exists(rider->world, node_avatar(rider, rider)));
    assert_int_equal(rtk_parent(rider->world, node_avatar(rider, rider)), 0);
}

static void an_avatar_that_the_scene_made_returns_to_the_server(void **state) {
    match *game = *state;
    const rtk_entity_def kart = crate_def("Kart", vec3(9, 0.25f, 0));
    match_add(game, &kart);
    node *leaver = match_begin(game), *server = game->nodes;
    assert_ok(rtk_set_owner(server->world, node_find(server, "Kart"), 1));
    assert_ok(rtk_set_avatar(server->world, node_find(server, "Kart")));
    leave(game, leaver);
    assert_dropped(server, "Kart", 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(what_was_picked_up_drops_and_what_was_spawned_on_the_avatar_goes),
        MATCH_TEST(a_player_who_is_carried_outlasts_the_carrier),
        MATCH_TEST(an_avatar_that_the_scene_made_returns_to_the_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
