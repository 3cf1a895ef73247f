/* A WebTransport server that listens on every address answers from the one that it was asked at. */
#include "common/sockets.h"
#include "quic_client.h"
#include "retick/webtransport.h"
#include "support/own_network.h"

/* Like a NAT, a connected socket drops what comes from any other address. */
static int dial(const wildcard_case *path, uint16_t port) {
    ip_address local, remote;
    uint32_t count = 1;
    int descriptor;
    assert_int_equal(ip_listen(path->client, 0, SOCK_DGRAM, &descriptor, &local, NULL), RTK_OK);
    assert_int_equal(ip_look_up(path->dialled, port, &remote, &count, NULL), RTK_OK);
    assert_int_equal(connect(descriptor, &remote.any, ip_address_size(&remote)), 0);
    return descriptor;
}

static void a_session_opens_and_echoes_at_any_address_of_the_machine(void **state) {
    harbour *self = *state;
    for (size_t i = 0; i < sizeof WILDCARD_CASES / sizeof *WILDCARD_CASES; i++) {
        rtk_webtransport_def def;
        rtk_webtransport_def_init(&def, sizeof def);
        def.address = WILDCARD_CASES[i].listens;
        rtk_transport_destroy(self->server);
        assert_int_equal(rtk_webtransport_create(&def, &self->server, NULL), RTK_OK);
        quic_client client;
        quic_client_start_on(&client, self, dial(&WILDCARD_CASES[i], rtk_webtransport_port(self->server)));
        quic_client_request(&client, "http://127.0.0.1");
        assert_true(client.is_accepted);
        quic_client_send(&client, 100);
        while (client.datagrams == 0) quic_client_turn(&client);
        assert_int_equal(client.last_size, 100);
        quic_client_free(&client);
    }
}

int main(void) {
    if (!own_network_enter()) return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {harbour_test(a_session_opens_and_echoes_at_any_address_of_the_machine)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
