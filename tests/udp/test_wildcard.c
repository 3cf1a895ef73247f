/* A socket that listens on every address answers from the one that it was asked at. */
#include <string.h>

#include "retick/udp.h"
#include "support/own_network.h"
#include "support/test.h"

static rtk_transport *listen_on(const char *address) {
    rtk_udp_def def;
    rtk_udp_def_init(&def, sizeof def);
    def.address = address;
    def.listens = true;
    rtk_transport *transport;
    assert_int_equal(rtk_udp_create(&def, &transport, NULL), RTK_OK);
    return transport;
}

static rtk_address sender_of_next(rtk_transport *transport) {
    rtk_datagram datagram;
    assert_true(rtk_udp_wait(transport, 5));
    assert_int_equal(transport->receive(transport->self, 0, &datagram, 1), 1);
    return datagram.address;
}

typedef struct call {
    rtk_address server, client; /* Each as the other knows it. */
} call;

static call ask(rtk_transport *client, const char *host, rtk_transport *server) {
    call made;
    uint32_t count = 1;
    assert_int_equal(client->resolve(client->self, host, rtk_udp_port(server), &made.server, &count, NULL), RTK_OK);
    client->send(client->self, 0, &(rtk_datagram){made.server, (const uint8_t *)"ping", 4, 0}, 1);
    made.client = sender_of_next(server);
    return made;
}

/* Several equal datagrams go as one segmented send. */
static void assert_answers(rtk_transport *server, rtk_transport *client, const call *asked) {
    const rtk_datagram answer = {asked->client, (const uint8_t *)"pong", 4, 0}, answers[] = {answer, answer, answer};
    for (uint32_t count = 1; count <= 3; count += 2) {
        server->send(server->self, 0, answers, count);
        for (uint32_t i = 0; i < count; i++) {
            const rtk_address from = sender_of_next(client);
            assert_memory_equal(&from, &asked->server, sizeof from);
        }
    }
}

static void each_client_is_answered_from_the_address_that_it_dialled(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof WILDCARD_CASES / sizeof *WILDCARD_CASES; i++) {
        const wildcard_case *each = &WILDCARD_CASES[i];
        rtk_transport *server = listen_on(each->listens), *client = listen_on(each->client);
        const call first = ask(client, each->dialled, server);
        const call second = ask(client, strchr(each->dialled, ':') ? "fd00::3" : "127.0.0.9", server);
        assert_answers(server, client, &first);
        assert_answers(server, client, &second);
        /* The first 20 bytes name the machine, so dialling another address escapes no rate limit. */
        assert_memory_equal(&first.client, &second.client, 20);
        assert_int_equal(first.client.bytes[31], 0);
        rtk_transport_destroy(client);
        rtk_transport_destroy(server);
    }
}

static void a_listening_socket_can_also_dial(void **state) {
    (void)state;
    rtk_transport *server = listen_on("::"), *client = listen_on("::");
    static const char *const HOSTS[] = {"127.0.0.2", "fd00::2"};
    for (size_t i = 0; i < sizeof HOSTS / sizeof *HOSTS; i++) {
        const call asked = ask(client, HOSTS[i], server);
        assert_answers(server, client, &asked);
    }
    rtk_transport_destroy(client);
    rtk_transport_destroy(server);
}

int main(void) {
    if (!own_network_enter()) return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_client_is_answered_from_the_address_that_it_dialled),
        cmocka_unit_test(a_listening_socket_can_also_dial),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
