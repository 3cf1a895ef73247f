/* A bare QUIC client. */
#include "quic_client.h"

#include <gnutls/crypto.h>
#include <ngtcp2/ngtcp2_crypto_gnutls.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "retick/webtransport.h"

enum { PACKET_BYTES = 1400, WINDOW_BYTES = 1 << 16 };

static ngtcp2_tstamp clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NGTCP2_SECONDS + (uint64_t)now.tv_nsec;
}

static ngtcp2_conn *on_get_connection(ngtcp2_crypto_conn_ref *reference) {
    return ((quic_client *)reference->user_data)->quic;
}

static void on_random(uint8_t *bytes, size_t size, const ngtcp2_rand_ctx *context) {
    gnutls_rnd(GNUTLS_RND_NONCE, bytes, size);
}

static int on_new_id(ngtcp2_conn *quic, ngtcp2_cid *id, uint8_t *token, size_t size, void *user) {
    id->datalen = size;
    on_random(id->data, size, NULL);
    on_random(token, NGTCP2_STATELESS_RESET_TOKENLEN, NULL);
    return 0;
}

static int on_retry(ngtcp2_conn *quic, const ngtcp2_pkt_hd *header, void *user) {
    ((quic_client *)user)->has_retried = true;
    return ngtcp2_crypto_recv_retry_cb(quic, header, user);
}

static int on_stream_data(ngtcp2_conn *quic, uint32_t flags, int64_t stream, uint64_t offset, const uint8_t *data,
                          size_t size, void *user, void *stream_user) {
    if (stream == 0 && size == 5 && memcmp(data, "\x01\x03\x00\x00\xd9", size) == 0)
        ((quic_client *)user)->is_accepted = true;
    quic_client *self = user;
    if (stream == 3 && size <= sizeof self->control - self->control_size) {
        memcpy(self->control + self->control_size, data, size);
        self->control_size += size;
    }
    return 0;
}

static int on_datagram(ngtcp2_conn *quic, uint32_t flags, const uint8_t *data, size_t size, void *user) {
    ((quic_client *)user)->datagrams++;
    ((quic_client *)user)->last_size = size;
    return 0;
}

static const ngtcp2_callbacks CALLBACKS = {.client_initial = ngtcp2_crypto_client_initial_cb,
                                           .recv_crypto_data = ngtcp2_crypto_recv_crypto_data_cb,
                                           .encrypt = ngtcp2_crypto_encrypt_cb,
                                           .decrypt = ngtcp2_crypto_decrypt_cb,
                                           .hp_mask = ngtcp2_crypto_hp_mask_cb,
                                           .update_key = ngtcp2_crypto_update_key_cb,
                                           .delete_crypto_aead_ctx = ngtcp2_crypto_delete_crypto_aead_ctx_cb,
                                           .delete_crypto_cipher_ctx = ngtcp2_crypto_delete_crypto_cipher_ctx_cb,
                                           .get_path_challenge_data = ngtcp2_crypto_get_path_challenge_data_cb,
                                           .version_negotiation = ngtcp2_crypto_version_negotiation_cb,
                                           .recv_retry = on_retry,
                                           .rand = on_random,
                                           .get_new_connection_id = on_new_id,
                                           .recv_stream_data = on_stream_data,
                                           .recv_datagram = on_datagram};

void quic_client_start(quic_client *self, harbour *harbour) {
    quic_client_start_on(self, harbour, connect_loopback(SOCK_DGRAM, rtk_webtransport_port(harbour->server)));
}

void quic_client_start_on(quic_client *self, harbour *harbour, int descriptor) {
    *self = (quic_client){.harbour = harbour,
                          .descriptor = descriptor,
                          .address = {.sin_family = AF_INET},
                          .reference = {on_get_connection, self}};
    self->path.local = self->path.remote = (ngtcp2_addr){(struct sockaddr *)&self->address, sizeof self->address};
    ngtcp2_settings settings;
    ngtcp2_settings_default(&settings);
    settings.initial_ts = clock_now();
    settings.handshake_timeout = UINT64_MAX;
    settings.no_pmtud = settings.no_tx_udp_payload_size_shaping = 1;
    ngtcp2_transport_params limits;
    ngtcp2_transport_params_default(&limits);
    limits.initial_max_streams_uni = 3;
    limits.initial_max_data = limits.initial_max_stream_data_uni = limits.initial_max_stream_data_bidi_local =
        limits.max_datagram_frame_size = WINDOW_BYTES;
    ngtcp2_cid ids[2] = {{.datalen = NGTCP2_MAX_CIDLEN}, {.datalen = NGTCP2_MAX_CIDLEN}};
    for (int i = 0; i < 2; i++) on_random(ids[i].data, ids[i].datalen, NULL);
    assert_int_equal(ngtcp2_conn_client_new(&self->quic, &ids[0], &ids[1], &self->path, NGTCP2_PROTO_VER_V1, &CALLBACKS,
                                            &settings, &limits, NULL, self),
                     0);
    gnutls_init(&self->tls, GNUTLS_CLIENT);
    gnutls_priority_set_direct(self->tls, "%DISABLE_TLS13_COMPAT_MODE:NORMAL:-VERS-ALL:+VERS-TLS1.3", NULL);
    ngtcp2_crypto_gnutls_configure_client_session(self->tls);
    gnutls_session_set_ptr(self->tls, &self->reference);
    gnutls_certificate_allocate_credentials(&self->credentials);
    gnutls_credentials_set(self->tls, GNUTLS_CRD_CERTIFICATE, self->credentials);
    gnutls_alpn_set_protocols(self->tls, &(gnutls_datum_t){(unsigned char *)"h3", 2}, 1, 0);
    ngtcp2_conn_set_tls_native_handle(self->quic, self->tls);
}

void quic_client_free(quic_client *self) {
    ngtcp2_conn_del(self->quic);
    gnutls_deinit(self->tls);
    gnutls_certificate_free_credentials(self->credentials);
    close(self->descriptor);
}

static bool send_packet(const quic_client *self, const uint8_t *packet, ngtcp2_ssize size) {
    return size > 0 && send(self->descriptor, packet, (size_t)size, 0) == size;
}

void quic_client_turn(quic_client *self) {
    harbour_turn(self->harbour);
    uint8_t packet[PACKET_BYTES];
    for (ssize_t size; !self->is_closed && (size = recv(self->descriptor, packet, sizeof packet, 0)) > 0;)
        self->is_closed = ngtcp2_conn_read_pkt(self->quic, &self->path, NULL, packet, (size_t)size, clock_now()) != 0;
    if (self->is_closed) return;
    assert_int_equal(ngtcp2_conn_handle_expiry(self->quic, clock_now()), 0);
    while (send_packet(self, packet, ngtcp2_conn_write_pkt(self->quic, NULL, NULL, packet, sizeof packet, clock_now())))
        continue;
}

/* ngtcp2 keeps the pointer, in case it must send the bytes again. */
void quic_client_write(quic_client *self, int64_t stream, const void *data, size_t size) {
    for (ngtcp2_ssize taken = -1; taken < 0; quic_client_turn(self)) {
        uint8_t packet[PACKET_BYTES];
        send_packet(self, packet,
                    ngtcp2_conn_write_stream(self->quic, NULL, NULL, packet, sizeof packet, &taken, 0, stream, data,
                                             size, clock_now()));
    }
}

void quic_client_send(quic_client *self, size_t size) {
    static uint8_t zeros[PACKET_BYTES];
    const ngtcp2_vec data = {zeros, size};
    for (int taken = 0; !taken; quic_client_turn(self)) {
        uint8_t packet[PACKET_BYTES];
        send_packet(self, packet,
                    ngtcp2_conn_writev_datagram(self->quic, NULL, NULL, packet, sizeof packet, &taken, 0, 0, &data,
                                                size > 0, clock_now()));
    }
}

void quic_client_open(quic_client *self, harbour *harbour, const char *origin) {
    quic_client_start(self, harbour);
    quic_client_request(self, origin);
}

void quic_client_request(quic_client *self, const char *origin) {
    while (!ngtcp2_conn_get_handshake_completed(self->quic)) quic_client_turn(self);
    int64_t control, session;
    assert_int_equal(ngtcp2_conn_open_uni_stream(self->quic, &control, NULL), 0);
    assert_int_equal(ngtcp2_conn_open_bidi_stream(self->quic, &session, NULL), 0);
    quic_client_write(self, control, "\x00\x04\x02\x33\x01", 5);

    /* A HEADERS frame: :method CONNECT, :protocol, :authority, and the name of an origin. */
    static const char START[] = "\x01\x40\x00"
                                "\x00\x00\xcf"
                                "\x27\x02:protocol\x0cwebtransport"
                                "\x50\x09"
                                "127.0.0.1"
                                "\x26origin";
    static uint8_t request[256];
    size_t size = sizeof START - 1;
    memcpy(request, START, size);
    request[size++] = (uint8_t)strlen(origin);
    for (const char *at = origin; *at; at++) request[size++] = (uint8_t)*at;
    request[2] = (uint8_t)(size - 3);
    quic_client_write(self, session, request, size);
    while (!self->is_accepted && !self->is_closed) quic_client_turn(self);
}
