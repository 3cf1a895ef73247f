/* What a later release may add to the session within this version of the protocol. */
#include "peer/client/client.h"
#include "peer/server/server.h"
#include "session/wire.h"
#include "support/match.h"

static peer_link *link_of(const node *from) {
    return from->peer->client ? from->peer->client->link : from->peer->server->players.items[0]->link;
}

static void send_unknown(const node *from, uint8_t type, link_channel channel) {
    write_text(message_begin(&from->peer->message, type), "news");
    assert_ok(peer_send_message(from->peer, link_of(from), channel));
}

static void optional_messages_are_skipped_and_counted(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    for (int i = 0; i < 2; i++) {
        send_unknown(&game->nodes[i], MESSAGE_FIRST_OPTIONAL, LINK_RELIABLE);
        send_unknown(&game->nodes[i], UINT8_MAX, LINK_UNRELIABLE);
        assert_ok(node_rpc(&game->nodes[i], "after", 0));
    }
    match_run(game, 0.5);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(game->nodes[i].counts[RTK_EVENT_RPC], 1);
        assert_int_equal(game->nodes[i].peer->dropped_payloads, 0);
    }
    assert_int_equal(client->peer->client->session.snapshots.messages,
                     link_statistics(link_of(server))->reliable_queued);

    send_unknown(server, MESSAGE_FIRST_OPTIONAL - 1, LINK_RELIABLE);
    match_run(game, 0.5);
    assert_mentions(node_last(client, RTK_EVENT_DISCONNECTED)->text, "doesn't know");
}

static void a_greeting_may_have_more_flags_and_more_bytes(void **state) {
    match *game = *state;
    const node *client = match_begin(game), *server = &game->nodes[0];
    uint8_t bytes[4096];
    byte_writer out = writer_on(bytes, sizeof bytes);
    hello_write(&client->peer->def, &client->peer->files, "", &out);
    bytes[0] |= 0xc0;
    write_text(&out, "news");
    byte_reader in = reader_on(bytes, out.size);
    hello said;
    assert_ok(hello_read(&server->peer->def, &server->peer->files, game->scene, &in, &said, NULL));
    assert_true(said.predicts && !said.adopts);

    out = writer_on(bytes, sizeof bytes);
    welcome_write(&server->peer->def, &(welcome){.id = 1, .tick = 1}, false, &out);
    bytes[2] |= 0xfe;
    write_text(&out, "news");
    in = reader_on(bytes, out.size);
    rtk_peer_def def = client->peer->def;
    welcome terms;
    assert_ok(welcome_read(&def, &in, &terms, NULL, NULL));
    assert_false(terms.has_physics);
}

static void a_new_cause_of_rollback_reads_as_unknown(void **state) {
    match *game = *state;
    const node *client = match_begin(game);
    rollback_write(client->world, &(rtk_rollback){.cause = (rtk_cause)(RTK_MAX_CAUSES - 1)},
                   message_begin(&client->peer->message, MESSAGE_ROLLBACK));
    assert_ok(peer_send_message(client->peer, link_of(client), LINK_UNRELIABLE));
    match_run(game, 0.5);
    assert_int_equal(node_last(&game->nodes[0], RTK_EVENT_ROLLBACK)->rollback.cause, RTK_CAUSE_UNKNOWN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(optional_messages_are_skipped_and_counted),
        MATCH_TEST(a_greeting_may_have_more_flags_and_more_bytes),
        MATCH_TEST(a_new_cause_of_rollback_reads_as_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
