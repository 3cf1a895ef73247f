/* RPCs, and references to entities that may not have arrived. */
#include "support/match.h"

static void set_uplink_blocked(match *game, const node *client, bool blocked) {
    rtk_conditions conditions = game->conditions;
    conditions.up_blocked = blocked;
    match_set_conditions(game, client, &conditions);
}

static void a_late_message_about_a_dead_entity_reaches_no_other(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity_def first = crate_def("A", vec3(5, 0.25f, 0)), second = crate_def("B", vec3(7, 0.25f, 0));
    const rtk_entity a = node_spawn(server, &first);
    const uint32_t slot_mask = (1 << 20) - 1, id_of_a = rtk_network_id(server->world, a);
    match_run(game, 1);
    assert_ok(node_rpc(client, "early", node_find(client, "A")));
    match_run(game, 0.5);
    assert_int_equal(node_last(server, RTK_EVENT_RPC)->first_named, a);

    /* A slot rests for seconds before it is used again, so the message is held up for longer than that. */
    set_uplink_blocked(game, client, true);
    assert_ok(node_rpc(client, "late", node_find(client, "A")));
    assert_ok(rtk_despawn(server->world, a));
    match_run(game, 7);
    const rtk_entity b = node_spawn(server, &second);
    assert_int_equal((uint32_t)b, (uint32_t)a);
    assert_int_equal(rtk_network_id(server->world, b) & slot_mask, id_of_a & slot_mask);
    set_uplink_blocked(game, client, false);
    match_run(game, 2);
    assert_string_equal(node_last(server, RTK_EVENT_RPC)->text, "late");
    assert_int_equal(node_last(server, RTK_EVENT_RPC)->first_named, 0);
    assert_false(rtk_exists(server->world, a));
}

static void a_message_from_before_a_scene_load_names_nothing_of_the_new_scene(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity_def crate = crate_def("Crate", vec3(5, 0.25f, 0));
    /* The second crate has its ordinal's second generation, as the second scene's entities would. */
    assert_ok(rtk_despawn(server->world, node_spawn(server, &crate)));
    match_run(game, 7);
    node_spawn(server, &crate);
    match_run(game, 1);
    rtk_scene *next;
    assert_ok(rtk_scene_create(game->schema, &next, NULL));
    for (int i = 0; i < 2; i++) assert_ok(rtk_scene_add(next, &crate, NULL));
    assert_ok(rtk_scene_add_prefab(next, "Player", &game->avatar, NULL));

    assert_ok(node_rpc(client, "open", node_find(client, "Crate")));
    assert_ok(rtk_load_scene(server->peer, next));
    match_run(game, 0.5);
    assert_int_equal(node_last(server, RTK_EVENT_RPC)->first_named, 0);
    rtk_sim_remove(game->sim, 0);
    rtk_scene_destroy(next);
}

static void entities_that_name_each_other_resolve_in_either_order(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    for (int first = 0; first < 2; first++) {
        rtk_entity_def defs[] = {crate_def("A", vec3(5, 0.25f, 0)), crate_def("B", vec3(7, 0.25f, 0))};
        defs[!first].room = 1;
        const rtk_entity pair[] = {node_spawn(server, &defs[0]), node_spawn(server, &defs[1])};
        for (int i = 0; i < 2; i++) node_set_tally(server, pair[i], (tally){.other = pair[!i]});
        match_run(game, 1);
        assert_int_equal(node_tally(client, node_find(client, defs[first].name)).other, RTK_PENDING);

        assert_ok(rtk_set_room(server->world, pair[!first], 0));
        match_run(game, 1);
        assert_int_equal(node_tally(client, node_find(client, "A")).other, node_find(client, "B"));
        assert_int_equal(node_tally(client, node_find(client, "B")).other, node_find(client, "A"));
        assert_ok(rtk_despawn(server->world, pair[0]));
        match_run(game, 1);
        assert_int_equal(node_tally(client, node_find(client, "B")).other, 0);
        assert_ok(rtk_despawn(server->world, pair[1]));
        match_run(game, 1);
    }
}

static void a_reference_to_an_entity_that_died_unseen_becomes_null(void **state) {
    match *game = *state;
    node *early = match_begin(game), *server = &game->nodes[0];
    rtk_entity_def def = crate_def("Target", vec3(5, 0.25f, 0));
    const rtk_entity target = node_spawn(server, &def);
    rtk_joint_def rope;
    rtk_joint_def_init(&rope, sizeof rope);
    rope.kind = RTK_JOINT_DISTANCE;
    rope.b = target;
    def = crate_def("Holder", vec3(7, 0.25f, 0));
    def.joint = &rope;
    node_set_tally(server, node_spawn(server, &def), (tally){.other = target});
    node_set_tally(server, node_avatar(server, early), (tally){.other = target});
    match_run(game, 1);
    assert_ok(rtk_despawn(server->world, target));
    const uint64_t rollbacks = node_stats(early).rollbacks;
    match_run(game, 4);
    assert_int_equal(node_stats(early).rollbacks, rollbacks);

    node *late = match_join(game);
    assert_int_equal(node_tally(late, node_find(late, "Holder")).other, 0);
    assert_int_equal(rtk_get_joint(late->world, node_find(late, "Holder"), &rope, sizeof rope), RTK_NOT_FOUND);
    assert_ok(node_rpc(server, "mourn", target));
    match_run(game, 0.5);
    assert_int_equal(node_last(late, RTK_EVENT_RPC)->first_named, 0);

    def = crate_def("Hidden", vec3(9, 0.25f, 0));
    def.room = 1;
    const rtk_entity hidden = node_spawn(server, &def);
    node_set_tally(server, node_find(server, "Holder"), (tally){.other = hidden});
    assert_ok(node_rpc(server, "look", hidden));
    match_run(game, 1);
    assert_int_equal(node_tally(late, node_find(late, "Holder")).other, RTK_PENDING);
    assert_int_equal(late->counts[RTK_EVENT_RPC], 2);
    assert_ok(rtk_despawn(server->world, hidden));
    match_run(game, 4);
    assert_int_equal(node_tally(late, node_find(late, "Holder")).other, 0);
}

static void a_reference_to_a_dead_entity_outlasts_every_generation_of_its_id(void **state) {
    match *game = *state;
    game->no_physics = true;
    game->def.tick_rate = 2;
    node *server = match_serve(game, RTK_SERVER);
    const rtk_entity_def def = crate_def("Crate", vec3(5, 0.25f, 0));
    const rtk_entity holder = node_spawn(server, &def);
    rtk_entity latest = node_spawn(server, &def);
    const uint64_t first_id = rtk_network_id(server->world, latest);
    node_set_tally(server, holder, (tally){.other = latest});
    do {
        assert_ok(rtk_despawn(server->world, latest));
        match_run(game, 15);
        latest = node_spawn(server, &def);
        assert_int_equal(node_tally(server, holder).other, 0);
    } while (rtk_network_id(server->world, latest) != first_id);
}

static void an_rpc_waits_for_the_entity_that_it_names_and_keeps_its_place(void **state) {
    match *game = *state;
    game->conditions.loss_pct = 20;
    node *client = match_begin(game), *server = &game->nodes[0];
    for (int round = 0; round < 10; round++) {
        const rtk_entity_def def = crate_def("Thrown", vec3(5, 3, 0));
        const rtk_entity thrown = node_spawn(server, &def);
        assert_ok(node_rpc(server, "look", thrown));
        assert_ok(node_rpc(server, "after", 0));
        match_run(game, 1.5);
        const heard_event *after = node_last(client, RTK_EVENT_RPC);
        assert_string_equal(after->text, "after");
        assert_int_equal(after[-1].first_named, node_find(client, "Thrown"));
        assert_ok(rtk_despawn(server->world, thrown));
    }
    const rtk_entity_def def = crate_def("Brief", vec3(5, 3, 0));
    const rtk_entity brief = node_spawn(server, &def);
    assert_ok(node_rpc(server, "gone", brief));
    assert_ok(rtk_despawn(server->world, brief));
    match_run(game, 1.5);
    assert_string_equal(node_last(client, RTK_EVENT_RPC)->text, "gone");
    assert_int_equal(node_last(client, RTK_EVENT_RPC)->first_named, 0);
}

static double drop_large(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)user, (void)from, (void)to, (void)data;
    return size + 48 > 1200 ? -1 : 0;
}

static void messages_up_to_the_limit_cross_a_path_of_small_datagrams(void **state) {
    match *game = *state;
    rtk_network_set_filter(rtk_sim_network(game->sim), drop_large, NULL);
    game->def.max_kbps = 0;
    node *ends[2] = {match_begin(game), &game->nodes[0]};
    const uint32_t limit = game->def.max_message_bytes, sizes[] = {limit - 1, limit, limit + 1, 3};
    static uint8_t data[(1 << 20) + 1];
    for (int from = 0; from < 2; from++) {
        for (int i = 0; i < 4; i++) {
            rtk_rpc_def def;
            rtk_rpc_def_init(&def, sizeof def);
            def.name = "bulk";
            def.data = data;
            def.data_size = sizes[i];
            assert_int_equal(rtk_send_rpc(ends[from]->peer, &def), i == 2 ? RTK_LIMIT : RTK_OK);
            if (i == 2) assert_mentions(rtk_last_error(ends[from]->world)->message, "max_message_bytes");
        }
        match_run(game, 6);
        const heard_event *last = node_last(ends[!from], RTK_EVENT_RPC);
        assert_int_equal(ends[!from]->counts[RTK_EVENT_RPC], 3);
        assert_int_equal(last[-2].event.data_size, limit - 1);
        assert_int_equal(last[-1].event.data_size, limit);
        assert_int_equal(last->event.data_size, 3);
    }
}

static void a_relayed_rpc_keeps_its_sender_and_is_not_echoed(void **state) {
    match *game = *state;
    node *sender = match_begin(game), *other = match_join(game), *server = &game->nodes[0];
    assert_ok(node_rpc(sender, "wave", 0));
    match_run(game, 0.5);
    assert_int_equal(other->counts[RTK_EVENT_RPC], 0);
    rtk_event heard = node_last(server, RTK_EVENT_RPC)->event;
    heard.text = "wave";
    assert_true(heard.for_all);
    assert_ok(rtk_relay_rpc(server->peer, &heard));
    match_run(game, 0.5);
    assert_int_equal(node_last(other, RTK_EVENT_RPC)->event.client, rtk_local_client(sender->peer, 0));
    assert_int_equal(sender->counts[RTK_EVENT_RPC], 0);
}

static void send_from_tick(node *self) {
    if (self->number != 0) *(rtk_result *)self->game->notes = node_rpc(self, "bang", 0);
}

static void a_client_can_t_send_before_connecting_or_from_a_tick(void **state) {
    match *game = *state;
    match_serve(game, RTK_SERVER);
    node *client = match_add_client(game);
    assert_int_equal(node_rpc(client, "early", 0), RTK_NOT_CONNECTED);
    rtk_result from_tick = RTK_OK;
    game->notes = &from_tick;
    game->step = send_from_tick;
    match_run(game, 1);
    assert_int_equal(from_tick, RTK_NOT_ALLOWED);
    assert_mentions(rtk_last_error(client->world)->message, "effect");
}

static void raise_each_tick(node *self) {
    const rtk_entity avatar = rtk_avatar(self->world, 1);
    if (avatar) assert_ok(rtk_effect(self->world, "step", avatar, vec3_zero(), 1));
}

static void assert_effects_follow_connecting(node *self, const rtk_event *event) {
    if (self->number == 0) return;
    bool *has_connected = self->game->notes;
    *has_connected |= event->type == RTK_EVENT_CONNECTED;
    if (event->type >= RTK_EVENT_EFFECT_START && event->type <= RTK_EVENT_EFFECT_CANCEL) assert_true(*has_connected);
}

static void a_client_hears_no_effect_of_the_match_before_it_has_connected(void **state) {
    match *game = *state;
    bool has_connected = false;
    game->notes = &has_connected;
    game->step = raise_each_tick;
    game->on_event = assert_effects_follow_connecting;
    node *client = match_begin(game);
    game->step = NULL;
    match_run(game, 2);
    assert_at_least(client->counts[RTK_EVENT_EFFECT_START], 30);
    assert_int_equal(client->counts[RTK_EVENT_EFFECT_START],
                     client->counts[RTK_EVENT_EFFECT_CONFIRM] + client->counts[RTK_EVENT_EFFECT_CANCEL]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_late_message_about_a_dead_entity_reaches_no_other),
        MATCH_TEST(a_message_from_before_a_scene_load_names_nothing_of_the_new_scene),
        MATCH_TEST(entities_that_name_each_other_resolve_in_either_order),
        MATCH_TEST(a_reference_to_an_entity_that_died_unseen_becomes_null),
        MATCH_TEST(a_reference_to_a_dead_entity_outlasts_every_generation_of_its_id),
        MATCH_TEST(an_rpc_waits_for_the_entity_that_it_names_and_keeps_its_place),
        MATCH_TEST(messages_up_to_the_limit_cross_a_path_of_small_datagrams),
        MATCH_TEST(a_relayed_rpc_keeps_its_sender_and_is_not_echoed),
        MATCH_TEST(a_client_can_t_send_before_connecting_or_from_a_tick),
        MATCH_TEST(a_client_hears_no_effect_of_the_match_before_it_has_connected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
