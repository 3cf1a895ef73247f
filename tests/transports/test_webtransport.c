/* The WebTransport server, against a bare QUIC client. tests/web has it against Chromium. */
#include <gnutls/crypto.h>
#include <gnutls/x509.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "quic_client.h"
#include "retick/webtransport.h"
#include "support/counting_allocator.h"

static const char HOME[] = "http://localhost:8000";

static rtk_webtransport_def def_for(harbour *self) {
    rtk_webtransport_def def;
    rtk_webtransport_def_init(&def, sizeof def);
    def.logger = &self->logger;
    return def;
}

static void start(harbour *self, rtk_webtransport_def def) {
    assert_int_equal(rtk_webtransport_create(&def, &self->server, NULL), RTK_OK);
}

static void assert_echoes(quic_client *client, size_t payload_size) {
    const uint32_t before = client->datagrams;
    quic_client_send(client, 1 + payload_size);
    while (client->datagrams == before) quic_client_turn(client);
    assert_int_equal(client->last_size, 1 + payload_size);
}

static void await_close(quic_client *client, uint64_t code) {
    while (!client->is_closed) quic_client_turn(client);
    ngtcp2_connection_close_error error;
    ngtcp2_conn_get_connection_close_error(client->quic, &error);
    assert_int_equal(error.error_code, code);
    quic_client_free(client);
}

static void many_clients_each_get_their_own_datagrams(void **state) {
    harbour *self = *state;
    start(self, def_for(self));
    quic_client clients[20];
    for (size_t i = 0; i < 20; i++) quic_client_open(&clients[i], self, HOME);
    for (size_t i = 0; i < 20; i++) assert_echoes(&clients[i], RTK_MAX_DATAGRAM - 60 * i);
    for (size_t i = 0; i < 20; i++) {
        quic_client_turn(&clients[i]);
        assert_int_equal(clients[i].datagrams, 1);
        quic_client_free(&clients[i]);
    }
    char name[96];
    self->server->describe(self->server->self, &self->last_sender, name, sizeof name);
    assert_contains(name, "127.0.0.1:");
    assert_string_equal(self->log, "");
}

static uint64_t take_number(const uint8_t **at) {
    const unsigned bytes = 1U << (**at >> 6);
    uint64_t value = *(*at)++ & 0x3fU;
    for (unsigned i = 1; i < bytes; i++) value = value << 8 | *(*at)++;
    return value;
}

static void the_settings_of_each_draft_are_offered(void **state) {
    harbour *self = *state;
    start(self, def_for(self));
    quic_client client;
    quic_client_open(&client, self, HOME);
    assert_memory_equal(client.control, "\x00\x04", 2);
    const uint8_t *at = client.control + 2;
    assert_int_equal(take_number(&at), client.control_size - 3);
    const uint64_t names[] = {8, 0x33, 0x2b603742, 0xc671706a, 0x14e9cd29, 0x2c7cf000, 0x20b8933b};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_int_equal(take_number(&at), names[i]);
        assert_int_equal(take_number(&at), 1);
    }
    assert_ptr_equal(at, client.control + client.control_size);
    quic_client_free(&client);
}

static void a_connection_that_asks_for_nothing_is_closed_quietly(void **state) {
    harbour *self = *state;
    start(self, def_for(self));
    quic_client spare;
    quic_client_start(&spare, self);
    while (spare.control_size == 0 || !ngtcp2_conn_get_handshake_completed(spare.quic)) quic_client_turn(&spare);
    quic_client_turn(&spare);
    harbour_skip(self, 6);
    await_close(&spare, 0x100);
    assert_lacks(self->log, "stalled");
}

/* QUIC can't send while its window is full of lost packets, and learns of their loss only by sending. */
static void datagrams_flow_again_after_a_whole_window_is_lost(void **state) {
    harbour *self = *state;
    start(self, def_for(self));
    quic_client client;
    quic_client_open(&client, self, HOME);
    static uint8_t data[RTK_MAX_DATAGRAM];
    for (uint32_t size = sizeof data; size > 100; size /= 2) {
        assert_echoes(&client, 10);
        for (int i = 0; i < 300; i++) quic_client_turn(&client);
        for (int i = 0; i < 1000; i++) {
            self->server->send(self->server->self, self->now, &(rtk_datagram){self->last_sender, data, size, 0}, 1);
            while (recv(client.descriptor, data, sizeof data, 0) > 0) continue;
        }
        for (client.last_size = 0; client.last_size != 1 + size; quic_client_turn(&client))
            self->server->send(self->server->self, self->now, &(rtk_datagram){self->last_sender, data, size, 0}, 1);
        harbour_skip(self, 1);
        for (int i = 0; i < 100; i++) quic_client_turn(&client);
    }
    quic_client_free(&client);
}

static void bad_input_closes_only_its_own_connection(void **state) {
    harbour *self = *state;
    rtk_webtransport_def def = def_for(self);
    def.origins = (const char *[]){"https://game.example"};
    def.origin_count = 1;
    start(self, def);
    quic_client good, bad;
    quic_client_open(&good, self, "https://game.example");

    quic_client_open(&bad, self, "https://other.example\n");
    await_close(&bad, 0x10b);
    assert_contains(self->log, "the origin \"https://other.example\\x0a\" isn't allowed");

    quic_client_open(&bad, self, HOME);
    quic_client_write(&bad, 0, "\x04\x00", 2);
    await_close(&bad, 0x105);
    assert_contains(self->log, "an HTTP/3 frame out of place");

    quic_client_open(&bad, self, HOME);
    quic_client_send(&bad, 1 + RTK_MAX_DATAGRAM + 1);
    await_close(&bad, 0x107);
    assert_contains(self->log, "a datagram of over 1152 bytes");

    quic_client_start(&bad, self);
    while (!bad.has_retried) quic_client_turn(&bad);
    harbour_skip(self, 4.5);
    assert_lacks(self->log, "stalled");
    harbour_skip(self, 1.5);
    assert_contains(self->log, "its handshake stalled");
    quic_client_free(&bad);

    uint64_t seed = 1;
    const int noise = connect_loopback(SOCK_DGRAM, rtk_webtransport_port(self->server));
    for (int i = 0; i < 500; i++, harbour_turn(self)) {
        uint8_t packet[1300];
        for (size_t at = 0; at < sizeof packet; at++) packet[at] = (uint8_t)random_next(&seed);
        if (i % 2) memcpy(packet, (uint8_t[]){0xc0, 0, 0, 0, 1, 16}, 6);
        assert_true(send(noise, packet, random_next(&seed) % sizeof packet, 0) >= 0);
    }
    close(noise);

    assert_int_equal(self->received, 0);
    assert_echoes(&good, 100);
    harbour_skip(self, 31);
    assert_contains(self->log, "no link has used it for 30 s");
    await_close(&good, 0x100);
}

static void a_stalled_handshake_gives_way_when_the_server_is_full(void **state) {
    harbour *self = *state;
    rtk_webtransport_def def = def_for(self);
    def.max_connections = 1;
    start(self, def);
    quic_client stalled, player;
    quic_client_start(&stalled, self);
    while (!stalled.has_retried) quic_client_turn(&stalled);
    quic_client_open(&player, self, HOME);
    assert_contains(self->log, "the server is full");
    quic_client_free(&stalled);

    quic_client_start(&stalled, self);
    while (!strstr(self->log, "all 1 connections are in use")) quic_client_turn(&stalled);
    assert_echoes(&player, 10);
    quic_client_free(&stalled);
    quic_client_free(&player);
}

static void assert_served(const quic_client *client, const rtk_certificate_hash *hash) {
    unsigned count;
    const gnutls_datum_t *served = gnutls_certificate_get_peers(client->tls, &count);
    uint8_t sha256[32];
    gnutls_hash_fast(GNUTLS_DIG_SHA256, served->data, served->size, sha256);
    assert_memory_equal(sha256, hash->sha256, sizeof sha256);
}

static void a_renewal_serves_the_announced_successor_and_drops_nobody(void **state) {
    harbour *self = *state;
    rtk_webtransport_def def = def_for(self);
    def.renewal_seconds = 10;
    start(self, def);
    rtk_certificate_hash before[2], after[2];
    assert_int_equal(rtk_webtransport_hashes(self->server, before), 2);
    quic_client early, late;
    quic_client_open(&early, self, HOME);
    assert_served(&early, &before[0]);

    harbour_skip(self, 11);
    quic_client_open(&late, self, HOME);
    assert_served(&late, &before[1]);
    rtk_webtransport_hashes(self->server, after);
    assert_memory_equal(&after[0], &before[1], sizeof *after);
    assert_memory_not_equal(&after[1], &before[1], sizeof *after);
    assert_echoes(&early, 10);
    quic_client_free(&early);
    quic_client_free(&late);
}

static void a_given_certificate_is_served_and_a_bad_one_is_named(void **state) {
    harbour *self = *state;
    write_certificate("ours");
    write_certificate("other");
    rtk_webtransport_def def = def_for(self);
    rtk_error error;
    def.certificate = "ours.crt";
    assert_int_equal(rtk_webtransport_create(&def, &self->server, &error), RTK_INVALID);
    assert_contains(error.message, "give both");
    def.private_key = "lost.key";
    assert_int_equal(rtk_webtransport_create(&def, &self->server, &error), RTK_NOT_FOUND);
    assert_contains(error.message, "lost.key");
    def.private_key = "other.key";
    assert_int_equal(rtk_webtransport_create(&def, &self->server, &error), RTK_INVALID);
    assert_contains(error.message, "belong together");

    def.private_key = "ours.key";
    start(self, def);
    rtk_certificate_hash hashes[2];
    assert_int_equal(rtk_webtransport_hashes(self->server, hashes), 0);
    quic_client client;
    quic_client_open(&client, self, HOME);
    gnutls_certificate_set_x509_trust_file(client.credentials, "ours.crt", GNUTLS_X509_FMT_PEM);
    unsigned faults = 1;
    assert_int_equal(gnutls_certificate_verify_peers3(client.tls, "localhost", &faults), 0);
    assert_int_equal(faults, 0);
    quic_client_free(&client);
}

static void every_allocation_may_fail(void **state) {
    harbour *self = *state;
    allocation_counts counts = {0};
    const rtk_allocator allocator = counting_allocator(&counts);
    rtk_webtransport_def def = def_for(self);
    def.allocator = &allocator;
    def.origins = (const char *[]){"*"};
    def.origin_count = 1;
    for (size_t first = 1; !self->server; first++) {
        assert_int_equal(counts.live, 0);
        counts = (allocation_counts){.refuse_from = first};
        const rtk_result result = rtk_webtransport_create(&def, &self->server, NULL);
        assert_int_equal(result, self->server ? RTK_OK : RTK_NO_MEMORY);
    }
    quic_client client;
    quic_client_start(&client, self);
    for (const size_t before = counts.requests; counts.requests == before;) quic_client_turn(&client);
    quic_client_free(&client);
    counts.refuse_from = 0;
    quic_client_open(&client, self, HOME);
    assert_echoes(&client, 10);
    quic_client_free(&client);
    rtk_transport_destroy(self->server);
    self->server = NULL;
    assert_int_equal(counts.live, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        harbour_test(many_clients_each_get_their_own_datagrams),
        harbour_test(the_settings_of_each_draft_are_offered),
        harbour_test(a_connection_that_asks_for_nothing_is_closed_quietly),
        harbour_test(datagrams_flow_again_after_a_whole_window_is_lost),
        harbour_test(bad_input_closes_only_its_own_connection),
        harbour_test(a_stalled_handshake_gives_way_when_the_server_is_full),
        harbour_test(a_renewal_serves_the_announced_successor_and_drops_nobody),
        harbour_test(a_given_certificate_is_served_and_a_bad_one_is_named),
        harbour_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
