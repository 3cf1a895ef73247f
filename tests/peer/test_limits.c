/* Each limit gives a quick error that names it, and harms nobody else. */
#include <stdlib.h>
#include <string.h>

#include "support/match.h"
#include "world/world.h"

static uint8_t bulk[1 << 15];

static rtk_result send_bytes(node *from, rtk_client_id to, uint32_t size) {
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    def.name = "bulk";
    def.to = to;
    def.data = bulk;
    def.data_size = size;
    return rtk_send_rpc(from->peer, &def);
}

static void a_world_holds_65536_entities_and_has_room_again_after_a_despawn(void **state) {
    match *game = *state;
    game->no_physics = true;
    node *server = match_serve(game, RTK_SERVER);
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    rtk_entity last = 0;
    for (int held = 1; held < 65536; held++) last = node_spawn(server, &def);
    assert_int_equal(rtk_spawn(server->world, &def, NULL), RTK_LIMIT);
    assert_mentions(rtk_last_error(server->world)->message, "max_entities is 65536");
    assert_ok(rtk_despawn(server->world, last));
    assert_ok(rtk_spawn(server->world, &def, NULL));
}

static void too_many_different_models_or_controllers_are_refused_by_name(void **state) {
    node *server = match_serve(*state, RTK_SERVER);
    /* Spawning as many would compare each with all before it. */
    assets *held = &server->world->assets;
    while (held->models.count < 65536)
        assert_true(array_push(held->allocator, &held->models, memory_copy_text(held->allocator, "old")));
    while (held->options.count < 65536)
        assert_true(array_push(held->allocator, &held->options, memory_new(held->allocator, 1, sizeof(uint32_t))));
    rtk_entity_def def = crate_def("Crate", vec3(5, 0.25f, 0));
    def.model = "new";
    assert_int_equal(rtk_spawn(server->world, &def, NULL), RTK_LIMIT);
    assert_mentions(rtk_last_error(server->world)->message, "model names: the most is 65536");
    def.model = "old";
    assert_ok(rtk_spawn(server->world, &def, NULL));
    rtk_character_def walker;
    rtk_character_def_init(&walker, sizeof walker);
    def.character = &walker;
    assert_int_equal(rtk_spawn(server->world, &def, NULL), RTK_LIMIT);
    assert_mentions(rtk_last_error(server->world)->message, "controller options: the most is 65536");
}

static void a_scene_or_a_server_s_world_past_max_entities_is_refused_by_name(void **state) {
    match *game = *state;
    const rtk_entity_def crate = crate_def("Crate", vec3(5, 0.25f, 0));
    node *server = match_serve(game, RTK_SERVER);
    game->def.max_entities = 4;
    node *client = match_join(game);
    for (int i = 0; i < 4; i++) {
        node_spawn(server, &crate);
        match_run(game, 0.5);
    }
    assert_mentions(node_last(client, RTK_EVENT_DISCONNECTED)->text, "max_entities is 4");

    rtk_scene *large;
    assert_ok(rtk_scene_create(game->schema, &large, NULL));
    for (int i = 0; i < 5; i++) assert_ok(rtk_scene_add(large, &crate, NULL));
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_SERVER;
    def.scene = large;
    def.max_entities = 4;
    rtk_peer *peer;
    rtk_error error;
    assert_int_equal(rtk_peer_create(&def, &peer, &error), RTK_LIMIT);
    assert_mentions(error.message, "max_entities is 4");
    rtk_scene_destroy(large);
}

static void a_server_takes_32_clients_and_can_be_set_to_1024(void **state) {
    (void)state;
    rtk_sim_def settings;
    rtk_sim_def_init(&settings, sizeof settings);
    rtk_sim *sim;
    assert_ok(rtk_sim_create(&settings, &sim, NULL));
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    rtk_peer *peers[34];
    for (uint32_t number = 0; number < 34; number++) {
        def.role = number ? RTK_CLIENT : RTK_SERVER;
        assert_ok(rtk_sim_add(sim, number, &def, 0, &peers[number], NULL));
        if (number) assert_ok(rtk_connect(peers[number], "server", 1));
        if (number >= 32) rtk_sim_run(sim, 0.5);
    }
    assert_int_equal(rtk_clients(peers[0], NULL, 0), 32);
    rtk_event event;
    assert_true(rtk_poll_event(peers[33], &event));
    assert_int_equal(event.type, RTK_EVENT_DISCONNECTED);
    assert_mentions(event.text, "full");

    rtk_error error;
    def.role = RTK_SERVER;
    def.max_clients = 1025;
    assert_int_equal(rtk_sim_add(sim, 0, &def, 0, NULL, &error), RTK_INVALID);
    assert_mentions(error.message, "max_clients is 1025; use 1 to 1024");
    def.max_clients = 1024;
    assert_ok(rtk_sim_add(sim, 0, &def, 0, NULL, &error));
    rtk_sim_destroy(sim);
}

static void a_client_that_sends_past_the_server_s_message_size_is_dropped(void **state) {
    match *game = *state;
    game->def.max_message_bytes = 1000;
    node *server = match_serve(game, RTK_SERVER);
    game->def.max_message_bytes = 2000;
    node *client = match_join(game);
    assert_ok(send_bytes(client, RTK_TO_SERVER, 1000));
    assert_ok(send_bytes(client, RTK_TO_SERVER, 1001));
    match_run(game, 0.5);
    assert_int_equal(server->counts[RTK_EVENT_RPC], 1);
    assert_mentions(node_last(client, RTK_EVENT_DISCONNECTED)->text, "max_message_bytes is 1000");
}

static void send_for(match *game, node *client, int messages_a_second, int seconds) {
    for (int slice = 0; slice < 10 * seconds && rtk_is_connected(client->peer); slice++) {
        for (int i = 0; i < messages_a_second / 10; i++) assert_ok(send_bytes(client, RTK_TO_SERVER, 0));
        match_run(game, 0.1);
    }
}

static void a_client_may_send_1000_messages_a_second_and_is_dropped_for_more(void **state) {
    match *game = *state;
    node *client = match_begin(game), *other = match_join(game);
    send_for(game, client, 990, 6);
    assert_true(rtk_is_connected(client->peer));
    send_for(game, client, 1500, 6);
    assert_mentions(node_last(client, RTK_EVENT_DISCONNECTED)->text, "max_messages_per_second is 1000");
    assert_true(rtk_is_connected(other->peer));
}

static void an_outage_doesn_t_make_a_client_within_the_rate_look_like_a_flood(void **state) {
    match *game = *state;
    node *client = match_begin(game);
    rtk_conditions cut = game->conditions;
    cut.up_blocked = true;
    match_set_conditions(game, client, &cut);
    send_for(game, client, 900, 5);
    match_set_conditions(game, client, &game->conditions);
    match_run(game, 4);
    assert_true(rtk_is_connected(client->peer));
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_RPC], 4500);
}

static void rpcs_that_are_never_polled_end_the_link_by_name(void **state) {
    match *game = *state;
    game->def.max_events = 16;
    node *client = match_begin(game);
    for (int i = 0; i < 17; i++) assert_ok(send_bytes(client, RTK_TO_SERVER, 0));
    match_run(game, 0.5);
    assert_mentions(node_last(client, RTK_EVENT_DISCONNECTED)->text, "max_events is 16");
    assert_mentions(node_last(&game->nodes[0], RTK_EVENT_PLAYER_LEFT)->text, "max_events is 16");
}

/* Counts bytes, by a header on each block. */
typedef struct tape_measure {
    size_t held, most;
} tape_measure;

static void *measuring_resize(void *user, void *block, size_t size) {
    tape_measure *self = user;
    size_t *header = block ? (size_t *)block - 2 : NULL;
    self->held += size - (header ? *header : 0);
    if (self->held > self->most) self->most = self->held;
    if (size == 0) {
        free(header);
        return NULL;
    }
    size_t *resized = realloc(header, size + 2 * sizeof *header);
    assert_non_null(resized);
    *resized = size;
    return resized + 2;
}

static void only_the_client_that_stops_acknowledging_is_dropped_and_memory_is_bounded(void **state) {
    static tape_measure memory;
    match *game = *state;
    static const rtk_allocator MEASURED = {measuring_resize, &memory};
    game->def.max_kbps = 0;
    game->def.allocator = &MEASURED;
    game->conditions.rtt_ms = 20;
    node *server = match_serve(game, RTK_SERVER);
    game->def.allocator = NULL;
    node *clients[4];
    for (int i = 0; i < 4; i++) clients[i] = match_join(game);
    const rtk_client_id silent = rtk_local_client(clients[2]->peer, 0);
    rtk_conditions cut = game->conditions;
    cut.up_blocked = true;
    match_set_conditions(game, clients[2], &cut);

    const size_t before = memory.held;
    for (int i = 0; i < 300; i++) {
        assert_ok(send_bytes(server, RTK_TO_ALL, sizeof bulk));
        match_run(game, 0.025);
    }
    match_run(game, 1);
    assert_int_equal(server->counts[RTK_EVENT_PLAYER_LEFT], 1);
    assert_int_equal(node_last(server, RTK_EVENT_PLAYER_LEFT)->event.client, silent);
    assert_mentions(node_last(server, RTK_EVENT_PLAYER_LEFT)->text, "limit of 8388608 bytes");
    assert_mentions(node_last(clients[2], RTK_EVENT_DISCONNECTED)->text, "backlog");
    /* A buffer grows by doubling. */
    assert_at_most(memory.most - before, 20 << 20);
    assert_at_most(memory.held, before + (4 << 20));
    for (int i = 0; i < 4; i++)
        if (i != 2) assert_int_equal(clients[i]->counts[RTK_EVENT_RPC], 300);
    rtk_sim_excuse_drops(game->sim);
    assert_converges(game);
}

static void play_goes_on_at_a_new_address_once_that_is_proven(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_client_id id = rtk_local_client(client->peer, 0);
    rtk_network_rebind(rtk_sim_network(game->sim), client->number);
    assert_ok(node_rpc(server, "after", 0));
    client->input.move.x = 1;
    /* Proof takes a packet up, a challenge down and its answer up; the next snapshot takes 50 ms more. */
    const uint64_t snapshots = node_stats(client).snapshots;
    match_run(game, 0.19);
    assert_int_equal(node_stats(client).snapshots, snapshots);
    assert_int_equal(client->counts[RTK_EVENT_RPC], 0);

    match_run(game, 1);
    assert_at_least(node_stats(client).snapshots, snapshots + 25);
    assert_int_equal(client->counts[RTK_EVENT_RPC], 1);
    assert_at_least(node_position(server, node_avatar(server, client)).x, 0.5);
    assert_int_equal(rtk_local_client(client->peer, 0), id);
    assert_int_equal(client->counts[RTK_EVENT_DISCONNECTED] + client->counts[RTK_EVENT_RESYNC], 0);
    assert_int_equal(server->counts[RTK_EVENT_PLAYER_LEFT], 0);
    assert_converges(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_world_holds_65536_entities_and_has_room_again_after_a_despawn),
        MATCH_TEST(too_many_different_models_or_controllers_are_refused_by_name),
        MATCH_TEST(a_scene_or_a_server_s_world_past_max_entities_is_refused_by_name),
        cmocka_unit_test(a_server_takes_32_clients_and_can_be_set_to_1024),
        MATCH_TEST(a_client_that_sends_past_the_server_s_message_size_is_dropped),
        MATCH_TEST(a_client_may_send_1000_messages_a_second_and_is_dropped_for_more),
        MATCH_TEST(an_outage_doesn_t_make_a_client_within_the_rate_look_like_a_flood),
        MATCH_TEST(rpcs_that_are_never_polled_end_the_link_by_name),
        MATCH_TEST(only_the_client_that_stops_acknowledging_is_dropped_and_memory_is_bounded),
        MATCH_TEST(play_goes_on_at_a_new_address_once_that_is_proven),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
