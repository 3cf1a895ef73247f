/* A server transport on loopback that echoes datagrams. */
#include "harbour.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <gnutls/x509.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BATCH = 64, TURN_MICROSECONDS = 100, MOST_TURNS = 40000 };

static void write_log(void *user, rtk_log_level level, const char *line) {
    harbour *self = user;
    const size_t used = strlen(self->log);
    if (level > RTK_LOG_DEBUG) (void)snprintf(self->log + used, sizeof self->log - used, "%s\n", line);
}

int harbour_set_up(void **state) {
    static harbour shared;
    shared = (harbour){.logger = {write_log, &shared}, .now = 100, .turns_left = MOST_TURNS};
    *state = &shared;
    return scratch_setup(state);
}

int harbour_tear_down(void **state) {
    rtk_transport_destroy(((harbour *)*state)->server);
    return scratch_teardown(state);
}

void harbour_turn(harbour *self) {
    if (self->turns_left-- == 0) fail_msg("what the test waits for never came. The log:\n%s", self->log);
    usleep(TURN_MICROSECONDS);
    self->now += TURN_MICROSECONDS * 1e-6;
    rtk_datagram batch[BATCH];
    for (uint32_t count; (count = self->server->receive(self->server->self, self->now, batch, BATCH)) > 0;) {
        self->received += count;
        self->last_sender = batch[count - 1].address;
        if (!self->is_mute) self->server->send(self->server->self, self->now, batch, count);
    }
}

void harbour_skip(harbour *self, double seconds) {
    for (int quarter = 0; quarter < 4 * seconds; quarter++) {
        self->now += 0.25;
        harbour_turn(self);
    }
}

void harbour_await_log(harbour *self, const char *text) {
    while (!strstr(self->log, text)) harbour_turn(self);
}

static void write_part(const char *name, const char *ending, gnutls_datum_t text) {
    char path[64];
    (void)snprintf(path, sizeof path, "%s.%s", name, ending);
    scratch_write_bytes(path, text.data, text.size);
    gnutls_free(text.data);
}

void write_certificate(const char *name) {
    gnutls_x509_privkey_t key;
    gnutls_x509_crt_t certificate;
    gnutls_x509_privkey_init(&key);
    gnutls_x509_crt_init(&certificate);
    gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0);
    gnutls_x509_crt_set_version(certificate, 3);
    gnutls_x509_crt_set_serial(certificate, "\1", 1);
    gnutls_x509_crt_set_dn(certificate, "CN=localhost", NULL);
    gnutls_x509_crt_set_subject_alt_name(certificate, GNUTLS_SAN_DNSNAME, "localhost", 9, GNUTLS_FSAN_SET);
    gnutls_x509_crt_set_activation_time(certificate, time(NULL) - 3600);
    gnutls_x509_crt_set_expiration_time(certificate, time(NULL) + 3600);
    gnutls_x509_crt_set_key(certificate, key);
    assert_int_equal(gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA256, 0), 0);
    gnutls_datum_t text;
    assert_int_equal(gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &text), 0);
    write_part(name, "crt", text);
    assert_int_equal(gnutls_x509_privkey_export2(key, GNUTLS_X509_FMT_PEM, &text), 0);
    write_part(name, "key", text);
    gnutls_x509_crt_deinit(certificate);
    gnutls_x509_privkey_deinit(key);
}

int connect_loopback(int type, unsigned port) {
    const int descriptor = socket(AF_INET, type, 0), on = 1;
    const struct sockaddr_in to = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    if (type == SOCK_STREAM) setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    assert_int_equal(connect(descriptor, (const struct sockaddr *)&to, sizeof to), 0);
    assert_int_equal(fcntl(descriptor, F_SETFL, O_NONBLOCK), 0);
    return descriptor;
}
