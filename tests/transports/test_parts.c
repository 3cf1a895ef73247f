/* The transports' parts that need no socket: combining, origins and HTTP/3 framing. */
#include <string.h>

#include "base/memory.h"
#include "retick/network.h"
#include "support/program.h"
#include "webtransport/http3.h"

static void a_combined_transport_answers_each_client_on_its_own_part(void **state) {
    rtk_network *networks[2];
    rtk_transport *parts[2], *clients[2], *server;
    for (uint8_t i = 0; i < 2; i++) {
        assert_int_equal(rtk_network_create(1, NULL, &networks[i], NULL), RTK_OK);
        assert_int_equal(rtk_network_node(networks[i], 0, &parts[i], NULL), RTK_OK);
        assert_int_equal(rtk_network_node(networks[i], 1, &clients[i], NULL), RTK_OK);
        rtk_datagram datagram = {.data = &i, .size = 1};
        clients[i]->resolve(clients[i]->self, "server", 1, &datagram.address, &(uint32_t){1}, NULL);
        for (int copy = 0; copy < 3; copy++) clients[i]->send(clients[i]->self, 0, &datagram, 1);
    }
    assert_int_equal(rtk_transport_combine(parts, 2, NULL, &server, NULL), RTK_OK);
    /* Both clients have the same address on their own network, and neither waits for the other to run dry. */
    rtk_datagram datagram;
    for (int i = 0; i < 2; i++) {
        assert_int_equal(server->receive(server->self, 1, &datagram, 1), 1);
        server->send(server->self, 1, &datagram, 1);
    }
    for (uint8_t i = 0; i < 2; i++) {
        assert_int_equal(clients[i]->receive(clients[i]->self, 2, &datagram, 1), 1);
        assert_int_equal(datagram.data[0], i);
        assert_int_equal(clients[i]->receive(clients[i]->self, 2, &datagram, 1), 0);
    }
    rtk_transport *refused;
    assert_int_equal(rtk_transport_combine(&server, 1, NULL, &refused, NULL), RTK_INVALID);
    assert_int_equal(rtk_transport_combine(parts, 0, NULL, &refused, NULL), RTK_INVALID);
    rtk_transport_destroy(server);
    for (int i = 0; i < 2; i++) rtk_network_destroy(networks[i]);
}

static void a_page_needs_the_servers_host_or_a_listed_origin(void **state) {
    const adapter_support support = adapter_support_make(NULL, NULL);
    origin_list list = {0};
    rtk_error error;
    assert_int_equal(origin_list_create(&list, &support, (const char *[]){"https://a.test/"}, 1, &error), RTK_INVALID);
    assert_contains(error.message, "\"https://a.test/\" is malformed");
    assert_int_equal(origin_list_create(&list, &support, (const char *[]){"https://a.test"}, 1, NULL), RTK_OK);
    const struct {
        const char *origin, *authority;
        bool allowed;
    } cases[] = {{"", "game.test", true},
                 {"https://A.test", "game.test", true},
                 {"https://game.test:1", "game.test:2", true},
                 {"http://[2001:db8::1]:1", "[2001:db8::1]:2", true},
                 {"http://localhost:1", "127.0.0.1:2", true},
                 {"http://[2001:db8::2]:1", "[2001:db8::1]:1", false},
                 {"http://localhost", "game.test", false},
                 {"http://127.0.0.1.b.test", "127.0.0.1", false},
                 {"http://a.test", "game.test", false},
                 {"https://a.test.b.test", "game.test", false},
                 {"null", "", false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (origin_list_allows(&list, cases[i].origin, cases[i].authority) != cases[i].allowed)
            fail_msg("wrong for %s at %s", cases[i].origin, cases[i].authority);
    origin_list_destroy(&list, &support);
}

#define BYTES(text)                                                                                                    \
    { (const uint8_t *)(text), sizeof(text) - 1 }
#define SETTINGS "\x00\x04\x02\x33\x01"
#define REQUEST "\x01\x1b\x00\x00\xcf\x27\x02:protocol\x0cwebtransport"

static void framing_gives_the_same_verdict_however_the_bytes_are_cut(void **state) {
    const struct {
        http3_bytes control, session;
        unsigned code; /* 0 when the session stays open. */
    } cases[] = {
        {BYTES(SETTINGS), BYTES(REQUEST), 0},
        {BYTES(SETTINGS "\x21\x02hi\x0d\x01\x00"), BYTES("\x21\x00" REQUEST "\x00\x03\x17\x01z"), 0},
        {BYTES(SETTINGS), BYTES(REQUEST "\x00\x01\x68\x00\x06\x43\x04\x00\x00\x00\x00"), HTTP3_NO_ERROR},
        {BYTES("\x00\x07\x01\x00"), BYTES(REQUEST), HTTP3_MISSING_SETTINGS},
        {BYTES("\x00\x04\x00"), BYTES(REQUEST), HTTP3_SETTINGS_ERROR},
        {BYTES("\x00\x04\x04\x33\x01\x02\x00"), BYTES(REQUEST), HTTP3_SETTINGS_ERROR},
        {BYTES("\x00\x04\x02\x33\x40"), BYTES(REQUEST), HTTP3_FRAME_ERROR},
        {BYTES(SETTINGS "\x04\x00"), BYTES(REQUEST), HTTP3_FRAME_UNEXPECTED},
        {BYTES("\x01"), BYTES(REQUEST), HTTP3_STREAM_CREATION_ERROR},
        {BYTES(SETTINGS), BYTES("\x00\x00"), HTTP3_FRAME_UNEXPECTED},
        {BYTES(SETTINGS), BYTES(REQUEST REQUEST), HTTP3_FRAME_UNEXPECTED},
        {BYTES(SETTINGS), BYTES("\x01\xff\xff\xff\xff\xff\xff\xff\xff"), HTTP3_EXCESSIVE_LOAD},
        {BYTES(SETTINGS), BYTES("\x01\x03\x00\x00\xd1"), HTTP3_MESSAGE_ERROR},
        {BYTES(SETTINGS), BYTES("\x01\x03\x05\x00\x80"), HTTP3_MESSAGE_ERROR},
        {BYTES(SETTINGS), BYTES("\x01\x00"), HTTP3_MESSAGE_ERROR},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t step = 1; step < 64; step++) {
            http3_session session = {0};
            for (int64_t stream = 2; stream >= 0; stream -= 2) {
                const http3_bytes all = stream ? cases[i].control : cases[i].session;
                for (size_t at = 0; at < all.size; at += step)
                    http3_receive(&session, stream, all.data + at, all.size - at < step ? all.size - at : step);
            }
            if (session.code != cases[i].code || http3_wants_session(&session) != (cases[i].code == 0))
                fail_msg("case %zu in steps of %zu gave 0x%x", i, step, session.code);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_combined_transport_answers_each_client_on_its_own_part),
        cmocka_unit_test(a_page_needs_the_servers_host_or_a_listed_origin),
        cmocka_unit_test(framing_gives_the_same_verdict_however_the_bytes_are_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
