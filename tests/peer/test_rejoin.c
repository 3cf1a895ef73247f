/* Players whose links break, and who come back. */
#include "support/match.h"

#include "link/state.h"
#include "peer/client/client.h"

static void block(match *game, const node *client, bool up, bool down) {
    rtk_conditions link = game->conditions;
    link.up_blocked = up;
    link.down_blocked = down;
    match_set_conditions(game, client, &link);
}

static void cut(match *game, const node *client, double seconds) {
    block(game, client, true, true);
    match_run(game, seconds);
}

static void mend(match *game, const node *client) {
    block(game, client, false, false);
    match_run(game, 3);
}

static rtk_client_id id_of(const node *client) { return rtk_local_client(client->peer, 0); }
static const char *parting_of(const node *client) { return node_last(client, RTK_EVENT_DISCONNECTED)->text; }

static void assert_plays_on(match *game, node *client) {
    node *server = &game->nodes[0];
    assert_int_equal(client->counts[RTK_EVENT_CONNECTED], 1);
    assert_int_equal(client->counts[RTK_EVENT_DISCONNECTED] + server->counts[RTK_EVENT_PLAYER_LEFT], 0);
    assert_false(rtk_client_is_away(server->peer, id_of(client)) || node_stats(client).away);
    const float before = node_position(server, node_avatar(server, client)).z;
    client->input.move = (rtk_vec2){0, 1};
    match_run(game, 1);
    assert_true(fabsf(node_position(server, node_avatar(server, client)).z - before) > 0.3f);
    client->input.move = (rtk_vec2){0, 0};
    assert_converges(game);
}

static void a_player_comes_back_from_a_new_address_to_the_same_avatar(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity there = node_avatar(server, client), here = node_avatar(client, client);
    cut(game, client, 25);
    assert_true(rtk_client_is_away(server->peer, id_of(client)));
    assert_true(node_last(server, RTK_EVENT_PLAYER_AWAY)->event.entity == there);
    assert_int_equal(client->counts[RTK_EVENT_INTERRUPTED], 1);
    assert_at_most(fabsf(node_stats(client).rejoin_seconds_left - 15), 0.2);
    rtk_network_rebind(rtk_sim_network(game->sim), client->number);
    mend(game, client);
    assert_int_equal(server->counts[RTK_EVENT_PLAYER_REJOINED], 1);
    assert_int_equal(client->counts[RTK_EVENT_REJOINED], 1);
    assert_int_equal(node_stats(client).rejoins, 1);
    assert_true(node_avatar(server, client) == there && node_avatar(client, client) == here);
    assert_plays_on(game, client);
}

static void a_sleeper_comes_back(void **state) {
    match *game = *state;
    node *client = match_begin(game);
    rtk_sim_stall(game->sim, client->number, 30);
    match_run(game, 33);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_PLAYER_REJOINED], 1);
    assert_at_most(node_stats(client).recent_rtt_ms, 150);
    assert_plays_on(game, client);
}

static void a_client_comes_back_before_the_server_has_noticed(void **state) {
    match *game = *state;
    node *client = match_begin(game);
    block(game, client, false, true);
    match_run(game, 20);
    assert_int_equal(client->counts[RTK_EVENT_INTERRUPTED], 1);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_PLAYER_AWAY], 0);
    rtk_network_rebind(rtk_sim_network(game->sim), client->number);
    mend(game, client);
    assert_plays_on(game, client);
}

static void an_absence_may_outlast_the_short_ticks_and_epochs_of_the_wire(void **state) {
    match *game = *state;
    game->def.rejoin_seconds = 600;
    node *client = match_begin(game);
    rtk_sim_stall(game->sim, client->number, 300);
    match_run(game, 15);
    for (int i = 0; i < SCENE_EPOCHS; i++) {
        assert_ok(rtk_load_scene(game->nodes[0].peer, game->scene));
        match_run(game, 0.25);
    }
    match_run(game, 287);
    assert_plays_on(game, client);
}

static void an_absence_may_outlast_the_short_ticks_in_one_scene(void **state) {
    match *game = *state;
    game->def.rejoin_seconds = 600;
    node *client = match_begin(game);
    cut(game, client, 300);
    mend(game, client);
    assert_plays_on(game, client);
}

static void an_absent_players_input_is_neutral_on_both_sides(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    cut(game, client, 3);
    client->input.move = (rtk_vec2){1, 0};
    const rtk_vec3 before = node_position(server, node_avatar(server, client));
    match_run(game, 3);
    assert_vec3_near(node_position(server, node_avatar(server, client)), before, 0.01);
    assert_vec3_near(node_position(client, node_avatar(client, client)), before, 0.01);
}

static void expect_next_number(node *self, const rtk_event *event) {
    uint32_t *heard = self->game->notes, number;
    if (event->type != RTK_EVENT_RPC) return;
    assert_int_equal(self->counts[RTK_EVENT_PLAYER_AWAY], self->counts[RTK_EVENT_PLAYER_REJOINED]);
    assert_int_equal(self->counts[RTK_EVENT_INTERRUPTED], self->counts[RTK_EVENT_REJOINED]);
    memcpy(&number, event->data, sizeof number);
    assert_int_equal(number, heard[self->number]++);
}

static void reliable_rpcs_arrive_once_and_in_order_across_a_break(void **state) {
    enum { COUNT = 300 };
    match *game = *state;
    uint32_t heard[2] = {0}, data[100] = {0};
    game->notes = heard;
    game->on_event = expect_next_number;
    node *client = match_begin(game);
    rtk_rpc_def rpc;
    rtk_rpc_def_init(&rpc, sizeof rpc);
    rpc.name = "number";
    rpc.data = data;
    rpc.data_size = sizeof data;
    for (; data[0] < COUNT; data[0]++) {
        if (data[0] == 10) block(game, client, true, true);
        assert_ok(rtk_send_rpc(client->peer, &rpc));
        assert_ok(rtk_send_rpc(game->nodes[0].peer, &rpc));
        match_run(game, 0.07);
    }
    mend(game, client);
    match_run(game, 5);
    assert_int_equal(heard[0], COUNT);
    assert_int_equal(heard[1], COUNT);
}

static void a_room_and_what_is_owned_are_kept(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    assert_ok(rtk_set_client_room(server->peer, id_of(client), 1));
    rtk_entity_def def = crate_def("Owned", (rtk_vec3){5, 0.25f, 0});
    def.owner = id_of(client);
    const rtk_entity owned = node_spawn(server, &def);
    cut(game, client, 15);
    def = crate_def("Shown", (rtk_vec3){-5, 0.25f, 0});
    assert_ok(rtk_set_room(server->world, node_spawn(server, &def), 1));
    def = crate_def("Hidden", (rtk_vec3){-8, 0.25f, 0});
    assert_ok(rtk_set_room(server->world, node_spawn(server, &def), 2));
    mend(game, client);
    assert_int_equal(rtk_owner(server->world, owned), id_of(client));
    assert_true(rtk_find(client->world, "Shown") && !rtk_find(client->world, "Hidden"));
    assert_plays_on(game, client);
}

static void the_window_runs_out(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    cut(game, client, 39);
    assert_int_equal(server->counts[RTK_EVENT_PLAYER_LEFT] + client->counts[RTK_EVENT_DISCONNECTED], 0);
    match_run(game, 2);
    assert_mentions(node_last(server, RTK_EVENT_PLAYER_LEFT)->text, "timed out: nothing received for 40 s");
    assert_mentions(parting_of(client), "timed out");
}

static void zero_on_either_side_ends_the_link_at_the_time_out(void **state) {
    match *game = *state;
    for (int side = 0; side < 2; side++) {
        game->def.rejoin_seconds = side == 0 ? 0.0f : 30.0f;
        node *server = match_serve(game, RTK_SERVER);
        game->def.rejoin_seconds = side == 1 ? 0.0f : 30.0f;
        node *client = match_join(game);
        cut(game, client, 10.5);
        assert_mentions(parting_of(client), "for 10 s");
        assert_mentions(node_last(server, RTK_EVENT_PLAYER_LEFT)->text, "for 10 s");
        assert_int_equal(server->counts[RTK_EVENT_PLAYER_AWAY] + client->counts[RTK_EVENT_INTERRUPTED], 0);
    }
}

static void one_who_was_kicked_while_away_is_told_why(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    cut(game, client, 5);
    assert_ok(rtk_kick(server->peer, id_of(client), "banned"));
    match_run(game, 3);
    mend(game, client);
    assert_string_equal(parting_of(client), "banned");
    assert_int_equal(rtk_clients(server->peer, NULL, 0), 0);
}

static void one_who_leaves_keeps_no_place(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    rtk_disconnect(client->peer);
    match_run(game, 5);
    assert_int_equal(rtk_clients(server->peer, NULL, 0) + server->counts[RTK_EVENT_PLAYER_AWAY], 0);
}

static bool admit_as_seven(rtk_admission *admission, rtk_error *refusal, void *user) {
    (void)refusal;
    ++*(int *)user;
    admission->client = 7;
    return true;
}

static void a_full_server_keeps_the_place_and_authorizes_once(void **state) {
    match *game = *state;
    int asked = 0;
    game->def.max_clients = 1;
    game->def.authorize = admit_as_seven;
    game->def.authorize_user = &asked;
    node *client = match_begin(game);
    cut(game, client, 12);
    node *other = match_add_client(game);
    match_run(game, 1);
    assert_mentions(parting_of(other), "full");
    rtk_network_rebind(rtk_sim_network(game->sim), client->number);
    mend(game, client);
    assert_int_equal(asked, 1);
    assert_plays_on(game, client);
}

static void a_newcomer_with_the_id_of_one_who_is_away_replaces_them(void **state) {
    match *game = *state;
    int asked = 0;
    game->def.authorize = admit_as_seven;
    game->def.authorize_user = &asked;
    node *client = match_begin(game), *server = &game->nodes[0];
    cut(game, client, 3);
    node *successor = match_join(game);
    assert_int_equal(id_of(successor), 7);
    assert_int_equal(server->counts[RTK_EVENT_PLAYER_LEFT], 1);
    assert_true(node_avatar(server, successor) != 0);
    mend(game, client);
    assert_mentions(parting_of(client), "replaced");
}

static void a_wrong_ticket_gets_no_place(void **state) {
    match *game = *state;
    node *client = match_begin(game);
    const rtk_client_id id = id_of(client);
    peer_link *link = client->peer->client->link;
    cut(game, client, 12);
    link->ticket[0] ^= 1;
    link->session.send_key[0] ^= 1;
    mend(game, client);
    assert_mentions(parting_of(client), "couldn't rejoin");
    assert_true(rtk_client_is_away(game->nodes[0].peer, id));
}

static void restart_unheard(match *game, const node *client) {
    block(game, client, true, true);
    match_serve(game, RTK_SERVER);
    match_run(game, 1);
    mend(game, client);
}

static void a_restarted_server_with_the_same_key_says_so(void **state) {
    match *game = *state;
    static const rtk_key KEY = {{1, 2, 3}};
    game->def.secret_key = &KEY;
    node *client = match_begin(game);
    restart_unheard(game, client);
    assert_mentions(parting_of(client), "the server has restarted");
}

static void another_key_is_never_shown_the_ticket(void **state) {
    match *game = *state;
    node *client = match_begin(game);
    restart_unheard(game, client);
    const endpoint *stranger = game->nodes[0].peer->endpoint;
    assert_true(stranger->link_count > 0);
    for (uint32_t i = 0; i < stranger->link_count; i++) assert_int_equal(stranger->links[i]->stats.packets_in, 0);
    match_run(game, 8);
    assert_mentions(parting_of(client), "another has its address");
}

static void keep_tape(void *user, const uint8_t *data, uint32_t size) { write_bytes(user, data, size); }

static void no_tape_has_the_ticket(void **state) {
    match *game = *state;
    static uint8_t bytes[1 << 20];
    static byte_writer taped;
    taped = writer_on(bytes, sizeof bytes);
    game->def.tape = &(rtk_tape){.size = sizeof(rtk_tape), .user = &taped, .write = keep_tape};
    node *client = match_begin(game);
    cut(game, client, 12);
    mend(game, client);
    const uint8_t *ticket = client->peer->client->link->ticket;
    assert_true(!taped.failed && taped.size > 1000 && node_stats(client).rejoins == 1);
    for (uint32_t at = 0; at + LINK_TICKET_BYTES <= taped.size; at++)
        assert_true(memcmp(bytes + at, ticket, LINK_TICKET_BYTES) != 0);
}

static void a_hung_server_shows_within_a_second(void **state) {
    match *game = *state;
    game->def.rejoin_seconds = 0;
    node *client = match_begin(game);
    assert_at_most(node_stats(client).silent_ms, 100);
    rtk_sim_stall(game->sim, 0, 1.5);
    match_run(game, 0.9);
    assert_true(node_stats(client).silent_ms >= (float)RTK_SILENT_MS);
    assert_true(node_stats(client).recent_rtt_ms >= (float)RTK_SILENT_MS);
    match_run(game, 3);
    assert_at_most(node_stats(client).silent_ms, 100);
    assert_at_most(node_stats(client).recent_rtt_ms, 150);
}

static void the_outage_fault_makes_clients_rejoin(void **state) {
    match *game = *state;
    node *client = match_begin(game);
    rtk_sim_set_faults(game->sim, RTK_FAULT_OUTAGE);
    match_run(game, 90);
    assert_true(game->nodes[0].counts[RTK_EVENT_PLAYER_REJOINED] > 0);
    assert_int_equal(client->counts[RTK_EVENT_DISCONNECTED], 0);
    assert_converges(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_player_comes_back_from_a_new_address_to_the_same_avatar),
        MATCH_TEST(a_sleeper_comes_back),
        MATCH_TEST(a_client_comes_back_before_the_server_has_noticed),
        MATCH_TEST(an_absence_may_outlast_the_short_ticks_and_epochs_of_the_wire),
        MATCH_TEST(an_absence_may_outlast_the_short_ticks_in_one_scene),
        MATCH_TEST(an_absent_players_input_is_neutral_on_both_sides),
        MATCH_TEST(reliable_rpcs_arrive_once_and_in_order_across_a_break),
        MATCH_TEST(a_room_and_what_is_owned_are_kept),
        MATCH_TEST(the_window_runs_out),
        MATCH_TEST(zero_on_either_side_ends_the_link_at_the_time_out),
        MATCH_TEST(one_who_was_kicked_while_away_is_told_why),
        MATCH_TEST(one_who_leaves_keeps_no_place),
        MATCH_TEST(a_full_server_keeps_the_place_and_authorizes_once),
        MATCH_TEST(a_newcomer_with_the_id_of_one_who_is_away_replaces_them),
        MATCH_TEST(a_wrong_ticket_gets_no_place),
        MATCH_TEST(a_restarted_server_with_the_same_key_says_so),
        MATCH_TEST(another_key_is_never_shown_the_ticket),
        MATCH_TEST(no_tape_has_the_ticket),
        MATCH_TEST(a_hung_server_shows_within_a_second),
        MATCH_TEST(the_outage_fault_makes_clients_rejoin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
