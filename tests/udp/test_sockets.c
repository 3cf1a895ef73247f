/* The UDP transport on real sockets, each of which this test opens on loopback. */
#include <stdio.h>
#include <unistd.h>

#include "link/link.h"
#include "retick/udp.h"
#include "support/counting_allocator.h"
#include "support/test.h"

static rtk_result try_open(const char *address, uint16_t port, rtk_transport **transport, rtk_error *error) {
    rtk_udp_def def;
    rtk_udp_def_init(&def, sizeof def);
    def.address = address;
    def.port = port;
    def.listens = address != NULL;
    return rtk_udp_create(&def, transport, error);
}

/* A listener on `address`, or a client's socket for null. */
static rtk_transport *open_udp(const char *address) {
    rtk_transport *transport = NULL;
    if (try_open(address, 0, &transport, NULL) != RTK_OK && address && strchr(address, ':')) skip();
    assert_non_null(transport);
    return transport;
}

static rtk_address address_of(rtk_transport *client, const char *host, const rtk_transport *server) {
    rtk_address address;
    uint32_t count = 1;
    assert_int_equal(client->resolve(client->self, host, rtk_udp_port(server), &address, &count, NULL), RTK_OK);
    return address;
}

static rtk_datagram receive_one(rtk_transport *transport) {
    rtk_datagram datagram;
    assert_true(rtk_udp_wait(transport, 5));
    assert_int_equal(transport->receive(transport->self, 0, &datagram, 1), 1);
    return datagram;
}

static void assert_echo(const char *host, const char *described) {
    rtk_transport *server = open_udp(host);
    rtk_transport *client = open_udp(NULL);
    const rtk_datagram sent = {address_of(client, host, server), (const uint8_t *)"ping", 4, 0};
    client->send(client->self, 0, &sent, 1);
    const rtk_datagram heard = receive_one(server);
    char text[80];
    char expected[80];
    server->describe(server->self, &heard.address, text, sizeof text);
    (void)snprintf(expected, sizeof expected, "%s:%u", described, rtk_udp_port(client));
    assert_string_equal(text, expected);
    server->send(server->self, 0, &heard, 1);
    const rtk_datagram echo = receive_one(client);
    assert_memory_equal(echo.data, "ping", 4);
    assert_memory_equal(&echo.address, &sent.address, sizeof sent.address);
    assert_false(rtk_udp_wait(client, 0.001));
    rtk_transport_destroy(client);
    rtk_transport_destroy(server);
}

static void ipv4_echoes(void **state) {
    (void)state;
    assert_echo("127.0.0.1", "127.0.0.1");
}

static void ipv6_echoes(void **state) {
    (void)state;
    assert_echo("[::1]", "[::1]");
}

static void a_batch_keeps_its_boundaries_order_and_addresses(void **state) {
    (void)state;
    enum { COUNT = 150 };
    rtk_transport *servers[2] = {open_udp("127.0.0.1"), open_udp("127.0.0.1")};
    rtk_transport *client = open_udp(NULL);
    static uint8_t data[COUNT][RTK_MAX_DATAGRAM];
    rtk_datagram batch[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        memset(data[i], (int)i, sizeof data[i]);
        const uint32_t size = i < 60 ? RTK_MAX_DATAGRAM : 100 + i / 3 % 4 * 50;
        batch[i] =
            (rtk_datagram){address_of(client, "127.0.0.1", servers[i / 70 % 2]), data[i], i == 100 ? 0 : size, 0};
    }
    client->send(client->self, 0, batch, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        const rtk_datagram datagram = receive_one(servers[i / 70 % 2]);
        assert_int_equal(datagram.size, batch[i].size);
        assert_memory_equal(datagram.data, data[i], datagram.size);
    }
    rtk_transport_destroy(client);
    rtk_transport_destroy(servers[0]);
    rtk_transport_destroy(servers[1]);
}

/* The kernel turns stamping on a moment after it is asked, so the first datagram may lack its age. */
static void a_datagram_knows_how_long_it_waited_and_an_oversized_one_shows(void **state) {
    (void)state;
    rtk_transport *server = open_udp("127.0.0.1");
    rtk_transport *client = open_udp(NULL);
    static const uint8_t large[2000];
    const rtk_datagram sent = {address_of(client, "127.0.0.1", server), large, sizeof large, 0};
    rtk_datagram heard = {0};
    for (int attempt = 0; attempt < 50 && heard.age_seconds < 0.029F; attempt++) {
        client->send(client->self, 0, &sent, 1);
        usleep(30000);
        heard = receive_one(server);
    }
    assert_at_least(heard.age_seconds, 0.029F);
    assert_at_least(heard.size, RTK_MAX_DATAGRAM + 1);
    rtk_transport_destroy(client);
    rtk_transport_destroy(server);
}

static void failures_are_named(void **state) {
    (void)state;
    rtk_transport *first = open_udp("127.0.0.1");
    rtk_transport *second = NULL;
    rtk_error error;
    char expected[64];
    (void)snprintf(expected, sizeof expected, "port %u is in use", rtk_udp_port(first));
    assert_int_equal(try_open("localhost", rtk_udp_port(first), &second, &error), RTK_IO);
    assert_non_null(strstr(error.message, expected));
    assert_int_equal(try_open("", 0, &second, &error), RTK_INVALID);
    assert_int_equal(rtk_udp_create(NULL, &second, NULL), RTK_INVALID);

    allocation_counts counts = {.refuse_from = 1};
    const rtk_allocator allocator = counting_allocator(&counts);
    rtk_udp_def def;
    rtk_udp_def_init(&def, sizeof def);
    def.allocator = &allocator;
    assert_int_equal(rtk_udp_create(&def, &second, &error), RTK_NO_MEMORY);
    assert_null(second);
    rtk_transport_destroy(first);
}

static void admit(void *user, peer_link *link) {
    (void)user;
    link_admit(link);
}

static void count_bytes(void *user, peer_link *link, link_channel channel, const uint8_t *data, uint32_t size) {
    (void)link, (void)channel, (void)data;
    *(uint32_t *)user += size;
}

/* "localhost" names two addresses, and the same port at the other one isn't this test's, so it listens on both and
 * leaves one unread. */
static void assert_localhost_reaches(const char *bound, const char *unread) {
    rtk_transport *transports[2] = {open_udp(bound), open_udp(NULL)};
    rtk_transport *silent = NULL;
    if (try_open(unread, rtk_udp_port(transports[0]), &silent, NULL) != RTK_OK) {
        for (int i = 0; i < 2; i++) rtk_transport_destroy(transports[i]);
        skip();
    }
    static const uint8_t message[1 << 20];
    uint32_t received = 0;
    endpoint *endpoints[2];
    for (int i = 0; i < 2; i++) {
        const endpoint_def def = {.listens = i == 0,
                                  .transport = transports[i],
                                  .handlers = {.user = &received, .opened = admit, .message = count_bytes},
                                  .max_links = 1,
                                  .max_message_bytes = sizeof message,
                                  .max_backlog_bytes = 2 * sizeof message,
                                  .timeout_seconds = 10};
        assert_int_equal(endpoint_create(&def, &endpoints[i], NULL), RTK_OK);
    }
    peer_link *link = NULL;
    assert_int_equal(endpoint_dial(endpoints[1], "localhost", rtk_udp_port(transports[0]), &link, NULL), RTK_OK);
    assert_int_equal(link_send(link, LINK_RELIABLE, message, sizeof message, NULL), RTK_OK);
    for (int frame = 0; frame < 2000 && received == 0; frame++) {
        rtk_udp_wait(transports[frame % 2], 0.001);
        endpoint_receive(endpoints[frame % 2], frame * 0.002);
        endpoint_flush(endpoints[frame % 2], frame * 0.002);
    }
    assert_int_equal(received, sizeof message);
    for (int i = 0; i < 2; i++) endpoint_destroy(endpoints[i], "done");
    for (int i = 0; i < 2; i++) rtk_transport_destroy(transports[i]);
    rtk_transport_destroy(silent);
}

static void localhost_carries_a_mebibyte_whichever_family_the_server_bound(void **state) {
    (void)state;
    assert_localhost_reaches("127.0.0.1", "::1");
    assert_localhost_reaches("::1", "127.0.0.1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ipv4_echoes),
        cmocka_unit_test(ipv6_echoes),
        cmocka_unit_test(a_batch_keeps_its_boundaries_order_and_addresses),
        cmocka_unit_test(a_datagram_knows_how_long_it_waited_and_an_oversized_one_shows),
        cmocka_unit_test(failures_are_named),
        cmocka_unit_test(localhost_carries_a_mebibyte_whichever_family_the_server_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
