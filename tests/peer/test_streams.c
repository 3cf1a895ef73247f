/* RPCs keep their order within a stream, wait for no other stream, and report their backlog. */
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "rpc/rpc_parts.h"
#include "support/match.h"

enum { HUGE_BYTES = 900000 };

static uint8_t bulk[HUGE_BYTES];

static rtk_result send_on(node *from, uint32_t stream, const char *name, uint32_t size) {
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    def.name = name;
    def.data = bulk;
    def.data_size = size;
    def.stream = stream;
    return rtk_send_rpc(from->peer, &def);
}

static void relay(node *self, const rtk_event *event) {
    if (self->number == 0 && event->type == RTK_EVENT_RPC) assert_ok(rtk_relay_rpc(self->peer, event));
}

static void assert_last_rpc(const node *hearer, uint32_t count, const char *name) {
    assert_int_equal(hearer->counts[RTK_EVENT_RPC], count);
    assert_string_equal(node_last(hearer, RTK_EVENT_RPC)->text, name);
}

static rtk_client_stats stats_on_server(const match *game, uint32_t index) {
    rtk_client_stats stats;
    assert_true(rtk_get_client_stats(game->nodes[0].peer, index, &stats, sizeof stats));
    return stats;
}

static void a_huge_rpc_holds_up_its_own_stream_and_no_other(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    assert_ok(send_on(server, 3, "huge", HUGE_BYTES));
    assert_ok(send_on(server, 3, "after", 10));
    match_run(game, 2);
    assert_ok(send_on(server, 0, "small", 10));
    match_run(game, 0.2);
    assert_last_rpc(client, 1, "small");
    match_run(game, 16);
    assert_last_rpc(client, 3, "after");
    assert_int_equal(node_last(client, RTK_EVENT_RPC)->event.stream, 3);
    assert_converges(game);
}

static void a_client_s_upload_holds_up_no_other_stream(void **state) {
    match *game = *state;
    game->conditions.up_kbps = 2000;
    game->conditions.queue_ms = 300;
    node *client = match_begin(game), *server = &game->nodes[0];
    assert_ok(send_on(client, 1, "huge", HUGE_BYTES));
    match_run(game, 2);
    assert_at_least(node_stats(client).backlog_ms, 1900);
    assert_ok(send_on(client, 0, "small", 10));
    match_run(game, 0.8);
    assert_last_rpc(server, 1, "small");
    match_run(game, 8);
    assert_last_rpc(server, 2, "huge");
    assert_int_equal(node_stats(client).backlog_bytes, 0);
}

static void with_no_stream_chosen_a_huge_relay_holds_up_no_other_sender(void **state) {
    match *game = *state;
    game->on_event = relay;
    node *hearer = match_begin(game), *uploader = match_join(game), *talker = match_join(game);
    assert_ok(send_on(uploader, 0, "huge", HUGE_BYTES));
    match_run(game, 3);
    assert_ok(send_on(&game->nodes[0], 0, "news", 10));
    match_run(game, 0.2);
    assert_last_rpc(hearer, 1, "news");
    assert_ok(send_on(talker, 0, "talk", 10));
    match_run(game, 0.3);
    assert_last_rpc(hearer, 2, "talk");
    assert_ok(send_on(uploader, 1, "aside", 10));
    match_run(game, 0.3);
    assert_last_rpc(hearer, 3, "aside");
    match_run(game, 15);
    assert_last_rpc(hearer, 4, "huge");
    assert_converges(game);
}

static void a_huge_rpc_holds_up_no_spawn(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    assert_ok(send_on(server, 0, "huge", HUGE_BYTES));
    match_run(game, 1);
    const rtk_entity_def crate = crate_def("Crate", vec3(5, 0.25f, 0));
    node_spawn(server, &crate);
    match_run(game, 0.4);
    node_find(client, "Crate");
}

static void a_huge_unreliable_rpc_holds_up_no_small_one(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    def.data = bulk;
    def.unreliable = true;
    for (int i = 0; i < 2; i++) {
        def.name = i ? "small" : "huge";
        def.data_size = i ? 10 : HUGE_BYTES / 4;
        assert_ok(rtk_send_rpc(server->peer, &def));
    }
    match_run(game, 0.2);
    assert_last_rpc(client, 1, "small");
    match_run(game, 5);
    assert_last_rpc(client, 2, "huge");
}

static void an_rpc_that_waits_for_its_entity_holds_up_only_its_stream(void **state) {
    match *game = *state;
    game->def.send_rate = 4;
    node *client = match_begin(game), *server = &game->nodes[0];
    rtk_entity_def crate = crate_def("Crate", vec3(50, 0.25f, 0));
    crate.view = RTK_VIEW_INTERPOLATED;
    assert_ok(node_rpc(server, "naming", node_spawn(server, &crate)));
    assert_ok(send_on(server, 0, "after", 0));
    assert_ok(send_on(server, 1, "aside", 0));
    match_run(game, 0.1);
    assert_last_rpc(client, 1, "aside");
    match_run(game, 1.5);
    assert_last_rpc(client, 3, "after");
}

static void waiting_rpcs_come_before_a_new_scene_a_kick_or_a_leave(void **state) {
    match *game = *state;
    game->def.max_kbps = 0;
    node *client = match_begin(game), *server = &game->nodes[0];
    assert_ok(send_on(server, 0, "results", 200000));
    assert_ok(rtk_load_scene(server->peer, game->scene));
    match_run(game, 2);
    assert_true(node_last(client, RTK_EVENT_RPC) < node_last(client, RTK_EVENT_SCENE_LOADED));

    /* The first is too large to go at once, so the second waits too. */
    node *leaver = match_join(game);
    for (int i = 0; i < 2; i++) {
        assert_ok(send_on(i ? leaver : server, 1, "huge", HUGE_BYTES));
        assert_ok(send_on(i ? leaver : server, 0, "goodbye", 10));
    }
    assert_ok(rtk_kick(server->peer, rtk_local_client(client->peer, 0), NULL));
    rtk_disconnect(leaver->peer);
    match_run(game, 1);
    assert_last_rpc(client, 2, "goodbye");
    assert_last_rpc(server, 1, "goodbye");
}

typedef struct post {
    uint32_t sent[2][RTK_RPC_STREAMS], heard[2][RTK_RPC_STREAMS]; /* By the sender's node. */
} post;

static void check_order(node *self, const rtk_event *event) {
    if (event->type != RTK_EVENT_RPC) return;
    post *letters = self->game->notes;
    assert_int_equal(strtoul(event->text, NULL, 10), letters->heard[!self->number][event->stream]++);
    assert_memory_equal(event->data, bulk, event->data_size);
}

static void every_stream_stays_whole_and_in_order_on_a_bad_link(void **state) {
    match *game = *state;
    post letters = {0};
    game->notes = &letters;
    game->on_event = check_order;
    game->conditions =
        (rtk_conditions){.size = sizeof game->conditions, .rtt_ms = 150, .jitter_ms = 30, .loss_pct = 10};
    match_begin(game);
    uint64_t random = 1;
    for (int i = 0; i < 600; i++) {
        const uint32_t stream = random_next(&random) % RTK_RPC_STREAMS, most = i % 20 < 2 ? 60000 : 300;
        char name[16];
        (void)snprintf(name, sizeof name, "%u", letters.sent[i % 2][stream]++);
        assert_ok(send_on(&game->nodes[i % 2], stream, name, 1 + (uint32_t)(random_next(&random) % most)));
        match_run(game, 0.005);
    }
    match_run(game, 25);
    assert_memory_equal(letters.heard, letters.sent, sizeof letters.sent);
}

static void keep_line(void *user, rtk_log_level level, const char *line) {
    char *log = user;
    (void)snprintf(log + strlen(log), 4096 - strlen(log), "%s%s\n", level == RTK_LOG_WARNING ? "warning: " : "", line);
}

static void a_growing_backlog_shows_in_the_stats_and_the_log(void **state) {
    match *game = *state;
    static char log[4096];
    static const rtk_logger LOGGER = {keep_line, log};
    game->def.logger = &LOGGER;
    node *client = match_begin(game);
    assert_int_equal(stats_on_server(game, 0).backlog_bytes, 0);
    for (int tick = 0; tick < 64 * 4; tick++) {
        for (int i = 0; i < 20; i++) assert_ok(send_on(&game->nodes[0], 0, "small", 100));
        match_run(game, 1.0 / 64);
    }
    const uint32_t unheard = 64 * 4 * 20 - client->counts[RTK_EVENT_RPC];
    assert_near((double)stats_on_server(game, 0).backlog_bytes, unheard * 109.0, 10000);
    assert_near(stats_on_server(game, 0).backlog_ms, unheard / 1.28, 200);
    assert_mentions(log, "warning: messages to client 1 are 1.0 s behind");
    assert_mentions(log, "warning: messages to client 1 are 2.0 s behind");
    match_run(game, 8);
    assert_int_equal(client->counts[RTK_EVENT_RPC], 64 * 4 * 20);
    assert_int_equal(stats_on_server(game, 0).backlog_bytes, 0);
    assert_mentions(log, "the backlog of messages to client 1 has cleared");
}

static void a_stream_past_the_last_is_refused(void **state) {
    node *server = match_serve(*state, RTK_SERVER);
    assert_int_equal(send_on(server, RTK_RPC_STREAMS, "lost", 0), RTK_INVALID);
    assert_mentions(rtk_last_error(server->world)->message, "its stream is 16; use 0 to 15");
}

static rtk_result add_part(rpc_parts *parts, uint32_t number, uint32_t kind, uint32_t size, byte_reader *whole) {
    static rtk_allocator allocator;
    allocator = memory_allocator(NULL);
    uint8_t bytes[128];
    byte_writer out = writer_on(bytes, sizeof bytes);
    rpc_part_write_head(number, (rpc_part_kind)kind, &out);
    write_bytes(&out, bulk, size);
    byte_reader in = reader_on(bytes, out.size);
    return rpc_parts_add(parts, &allocator, &in, (rpc_part_limits){2, 100}, whole, NULL);
}

static void unfinished_rpcs_are_bounded_and_an_abandoned_one_is_forgotten(void **state) {
    (void)state;
    rpc_parts parts = {0};
    byte_reader whole;
    assert_ok(add_part(&parts, 7, RPC_PART_MORE, 40, &whole));
    assert_ok(add_part(&parts, 9, RPC_PART_MORE, 40, &whole));
    assert_int_equal(add_part(&parts, 8, RPC_PART_MORE, 1, &whole), RTK_LIMIT);
    assert_int_equal(add_part(&parts, 7, RPC_PART_LAST, 21, &whole), RTK_LIMIT);
    assert_int_equal(add_part(&parts, 7, 3, 1, &whole), RTK_INVALID);
    assert_ok(add_part(&parts, 9, RPC_PART_ABANDONED, 0, &whole));
    assert_int_equal(whole.size, 0);
    assert_ok(add_part(&parts, 7, RPC_PART_LAST, 60, &whole));
    assert_int_equal(whole.size, 100);
    const rtk_allocator allocator = memory_allocator(NULL);
    rpc_parts_free(&parts, &allocator);
}

static void the_backlog_falls_as_a_large_rpc_leaves(void **state) {
    match *game = *state;
    const node *client = match_begin(game);
    assert_ok(send_on(game->nodes, 1, "huge", HUGE_BYTES));
    for (int i = 0; i < 3; i++) {
        const uint64_t before = stats_on_server(game, 0).backlog_bytes;
        match_run(game, 2);
        assert_at_most(stats_on_server(game, 0).backlog_bytes + 50000, before);
    }
    assert_int_equal(client->counts[RTK_EVENT_RPC], 0);
}

int main(void) {
    for (size_t i = 0; i < sizeof bulk; i++) bulk[i] = (uint8_t)hash_scramble(i);
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_huge_rpc_holds_up_its_own_stream_and_no_other),
        MATCH_TEST(a_client_s_upload_holds_up_no_other_stream),
        MATCH_TEST(with_no_stream_chosen_a_huge_relay_holds_up_no_other_sender),
        MATCH_TEST(a_huge_rpc_holds_up_no_spawn),
        MATCH_TEST(a_huge_unreliable_rpc_holds_up_no_small_one),
        MATCH_TEST(an_rpc_that_waits_for_its_entity_holds_up_only_its_stream),
        MATCH_TEST(waiting_rpcs_come_before_a_new_scene_a_kick_or_a_leave),
        MATCH_TEST(every_stream_stays_whole_and_in_order_on_a_bad_link),
        MATCH_TEST(a_growing_backlog_shows_in_the_stats_and_the_log),
        MATCH_TEST(a_stream_past_the_last_is_refused),
        cmocka_unit_test(unfinished_rpcs_are_bounded_and_an_abandoned_one_is_forgotten),
        MATCH_TEST(the_backlog_falls_as_a_large_rpc_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
