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

/* Each peer hangs its own copy of the scene's lamp 2 m above the first player. Returns the one who watches. */
static node *hang_lamp(match *game, rtk_body_type body, bool is_by_hand) {
    rtk_entity_def lamp = crate_def("Lamp", vec3(9, 0.25f, 0));
    lamp.networked = false;
    lamp.body = body;
    match_add(game, &lamp);
    node *carrier = match_begin(game), *server = game->nodes;
    assert_ok(rtk_teleport(server->world, node_avatar(server, carrier), vec3(6, 0.5f, 5)));
    if (is_by_hand) spawn_on(server, "Hand", node_avatar(server, carrier));
    node *watcher = match_join(game);
    match_run(game, 2);
    for (node *each = server; each; each = each == server ? watcher : NULL) {
        const rtk_entity holder = is_by_hand ? node_find(each, "Hand") : node_avatar(each, carrier);
        assert_ok(rtk_teleport(each->world, node_find(each, "Lamp"), vec3(6, 2.5f, 5)));
        assert_ok(rtk_set_parent(each->world, node_find(each, "Lamp"), holder));
    }
    return watcher;
}

static void a_scene_entity_that_is_not_networked_drops_in_the_same_place_on_clients(void **state) {
    for (int kind = 0; kind < 3; kind++, match_teardown(state), match_setup(state)) {
        match *game = *state;
        const bool falls = kind == 2;
        const node *watcher = hang_lamp(game, falls ? RTK_BODY_DYNAMIC : RTK_BODY_KINEMATIC, kind == 1);
        leave(game, &game->nodes[1]);
        for (const node *each = game->nodes; each; each = each == game->nodes ? watcher : NULL)
            assert_vec3_near(node_position(each, node_find(each, "Lamp")), vec3(6, falls ? 0.25f : 2.5f, 5), 0.1);
    }
}

static void a_carrier_that_was_only_out_of_interest_still_has_it(void **state) {
    match *game = *state;
    game->def.interest_radius = 15;
    const node *watcher = hang_lamp(game, RTK_BODY_KINEMATIC, false), *server = game->nodes;
    assert_ok(rtk_teleport(server->world, rtk_avatar(server->world, 2), vec3(-12, 0.5f, -12)));
    match_run(game, 2);
    assert_false(rtk_avatar(watcher->world, 1));
    assert_ok(rtk_teleport(server->world, rtk_avatar(server->world, 1), vec3(-8, 0.5f, -8)));
    match_run(game, 2);
    assert_vec3_near(node_position(watcher, node_find(watcher, "Lamp")), vec3(-8, 2.5f, -8), 0.1);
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

static void only_what_was_spawned_on_the_avatar_and_never_left_it_goes(void **state) {
    match *game = *state;
    node *leaver = match_begin(game), *server = game->nodes, *other = match_join(game);
    const rtk_entity avatar = node_avatar(server, leaver), regained = spawn_on(server, "Regained", avatar);
    const rtk_entity bag = spawn_on(server, "Bag", 0), back = spawn_on(server, "Back", avatar);
    pick_up(server, bag, avatar, 2);
    pick_up(server, spawn_on(server, "Gift", node_avatar(server, other)), avatar, 4);
    pick_up(server, spawn_on(server, "Coin", bag), avatar, 6);
    match_run(game, 0.5);
    assert_ok(rtk_set_parent(server->world, regained, 0));
    pick_up(server, regained, avatar, 8);
    const rtk_entity gun = spawn_on(server, "Gun", avatar);
    match_run(game, 0.5);
    assert_ok(rtk_set_parent(server->world, gun, back));
    leave(game, leaver);

    assert_false(rtk_exists(server->world, gun) || rtk_exists(server->world, back));
    const char *const kept[] = {"Bag", "Gift", "Coin", "Regained"};
    for (int i = 0; i < 4; i++) assert_int_equal(rtk_parent(other->world, node_find(other, kept[i])), 0);
}

static void what_drops_stays_in_the_room_that_it_was_in(void **state) {
    match *game = *state;
    node *leaver = match_begin(game), *server = game->nodes, *mate = match_join(game), *stranger = match_join(game);
    assert_ok(rtk_set_room(server->world, node_avatar(server, leaver), 7));
    assert_ok(rtk_set_client_room(server->peer, 2, 7));
    const rtk_entity loot = spawn_on(server, "Loot", 0);
    match_run(game, 0.5);
    pick_up(server, loot, node_avatar(server, leaver), 3);
    leave(game, leaver);
    assert_int_equal(rtk_parent(mate->world, node_find(mate, "Loot")), 0);
    assert_false(rtk_find(stranger->world, "Loot"));
}

static void a_joint_goes_with_either_of_its_ends(void **state) {
    match *game = *state;
    node *leaver = match_begin(game), *server = game->nodes, *watcher = match_join(game);
    rtk_joint_def joint;
    rtk_joint_def_init(&joint, sizeof joint);
    joint.kind = RTK_JOINT_DISTANCE;
    joint.b = node_avatar(server, leaver);
    assert_ok(rtk_set_joint(server->world, spawn_on(server, "Tied", 0), &joint));
    joint.a = joint.b;
    joint.b = 0;
    assert_ok(rtk_set_joint(server->world, spawn_on(server, "Holder", 0), &joint));
    match_run(game, 1);
    assert_ok(rtk_get_joint(watcher->world, node_find(watcher, "Tied"), &joint, sizeof joint));
    rtk_disconnect(leaver->peer);
    for (int seconds = 1; seconds <= 8; seconds++) {
        match_run(game, 1);
        for (const node *each = server; each; each = each == server ? watcher : NULL) {
            assert_int_equal(rtk_get_joint(each->world, node_find(each, "Tied"), &joint, sizeof joint), RTK_NOT_FOUND);
            assert_int_equal(rtk_get_joint(each->world, node_find(each, "Holder"), &joint, sizeof joint),
                             RTK_NOT_FOUND);
        }
    }
}

static void assert_calls_give(node *server, rtk_client_id id, rtk_result expected) {
    rtk_rpc_def rpc;
    rtk_rpc_def_init(&rpc, sizeof rpc);
    rpc.name = "hello";
    rpc.to = id;
    assert_int_equal(rtk_send_rpc(server->peer, &rpc), expected);
    assert_int_equal(rtk_set_client_room(server->peer, id, 2), expected);
    assert_int_equal(rtk_set_client_focus(server->peer, id, 0), expected);
    assert_int_equal(rtk_refresh_interest(server->peer, id, 0), expected);
    assert_int_equal(rtk_kick(server->peer, id, NULL), expected);
}

static void a_client_can_be_named_until_the_game_has_heard_that_it_left(void **state) {
    match *game = *state;
    match_begin(game);
    node *server = game->nodes;
    assert_ok(rtk_kick(server->peer, 1, NULL));
    /* Frames in which the game polls nothing. */
    for (int frame = 0; frame < 3; frame++) {
        assert_calls_give(server, 1, RTK_OK);
        rtk_flush(server->peer);
        assert_ok(rtk_receive(server->peer, rtk_sim_now(game->sim)));
    }
    assert_int_equal(rtk_clients(server->peer, NULL, 0), 0);
    assert_calls_give(server, 2, RTK_NOT_FOUND);
    match_run(game, 1);
    assert_int_equal(server->counts[RTK_EVENT_PLAYER_LEFT], 1);
    assert_calls_give(server, 1, RTK_NOT_FOUND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(what_was_picked_up_drops_and_what_was_spawned_on_the_avatar_goes),
        MATCH_TEST(a_scene_entity_that_is_not_networked_drops_in_the_same_place_on_clients),
        MATCH_TEST(a_carrier_that_was_only_out_of_interest_still_has_it),
        MATCH_TEST(a_player_who_is_carried_outlasts_the_carrier),
        MATCH_TEST(an_avatar_that_the_scene_made_returns_to_the_server),
        MATCH_TEST(only_what_was_spawned_on_the_avatar_and_never_left_it_goes),
        MATCH_TEST(what_drops_stays_in_the_room_that_it_was_in),
        MATCH_TEST(a_joint_goes_with_either_of_its_ends),
        MATCH_TEST(a_client_can_be_named_until_the_game_has_heard_that_it_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
