/* QUIC connections. This is the only file that calls ngtcp2, and it is written for release 0.12. */
#include <gnutls/crypto.h>
#include <ngtcp2/ngtcp2_crypto.h>
#include <ngtcp2/ngtcp2_crypto_gnutls.h>
#include <string.h>

#include "state.h"

#define TLS_PRIORITIES                                                                                                 \
    "%DISABLE_TLS13_COMPAT_MODE:NORMAL:-VERS-ALL:+VERS-TLS1.3:-CIPHER-ALL:+AES-128-GCM:+AES-256-GCM:+CHACHA20-"        \
    "POLY1305"

enum { SLOT_BYTES = 2, STREAM_WINDOW_BYTES = 16 << 10, IDLE_SECONDS = 30, TOKEN_SECONDS = 10, LONG_HEADER = 0x80 };
enum { REASON_BYTES = 400, MAX_UNGUARDED_BYTES = 1000 };

/* Constant bytes that wait to go on a stream. */
typedef struct stream_output {
    int64_t stream;
    http3_bytes left;
} stream_output;

struct quic_connection {
    webtransport *server;
    webtransport_slot *slot;
    ngtcp2_conn *quic;
    gnutls_session_t tls;
    ngtcp2_crypto_conn_ref reference;
    server_certificate *certificate;
    /* Each of its ids starts with its slot's number and this tag, but for the one from the retry. */
    uint8_t tag[QUIC_TAG_BYTES];
    ngtcp2_cid retry_id;
    stream_output control, acceptance;
    size_t unguarded_bytes; /* Of the datagrams sent since the last stream data. */
    http3_session http;
    datagram_backlog outgoing;
};

/* QUIC measures round trips, so it needs a finer time than the frame's. */
static ngtcp2_tstamp clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NGTCP2_SECONDS + (uint64_t)now.tv_nsec;
}

static bool fill_random(uint8_t *bytes, size_t size) { return gnutls_rnd(GNUTLS_RND_RANDOM, bytes, size) == 0; }

static ngtcp2_path path_from(quic_path *ends) {
    return (ngtcp2_path){.local = {&ends->local.any, ip_address_size(&ends->local)},
                         .remote = {&ends->remote.any, ip_address_size(&ends->remote)}};
}

static void send_packet(const webtransport *server, const ngtcp2_path *to, const uint8_t *packet, ngtcp2_ssize size) {
    if (size <= 0) return;
    quic_path ends = {0};
    memcpy(&ends.local, to->local.addr, to->local.addrlen);
    memcpy(&ends.remote, to->remote.addr, to->remote.addrlen);
    webtransport_send(server, &ends, packet, (size_t)size);
}

/* Ending. */

/* Tells the client `error`, unless that is null, and frees the connection. */
static void end(quic_connection *self, const ngtcp2_connection_close_error *error, rtk_log_level level,
                const char *reason) {
    webtransport *server = self->server;
    adapter_log(&server->support, level, "closed the WebTransport connection with %s: %s", self->slot->name, reason);
    if (error) {
        uint8_t packet[QUIC_PACKET_BYTES];
        ngtcp2_path_storage to;
        ngtcp2_path_storage_zero(&to);
        const ngtcp2_ssize size =
            ngtcp2_conn_write_connection_close(self->quic, &to.path, NULL, packet, sizeof packet, error, clock_now());
        send_packet(server, &to.path, packet, size);
    }
    if (self->quic) ngtcp2_conn_del(self->quic);
    if (self->tls) gnutls_deinit(self->tls);
    certificate_release(self->certificate, &server->support);
    self->slot->connection = NULL;
    memory_free(&server->support.allocator, self);
}

static void end_in_http(quic_connection *self, http3_code code, rtk_log_level level, const char *reason) {
    ngtcp2_connection_close_error error;
    ngtcp2_connection_close_error_set_application_error(&error, code, NULL, 0);
    end(self, &error, level, reason);
}

void quic_close(quic_connection *self, rtk_log_level level, const char *reason) {
    end_in_http(self, HTTP3_NO_ERROR, level, reason);
}

/* A page sees every failure as the same error, so the browser's own words go in the log. */
static void end_as_client_asked(quic_connection *self) {
    ngtcp2_connection_close_error error;
    ngtcp2_conn_get_connection_close_error(self->quic, &error);
    char reason[REASON_BYTES];
    (void)snprintf(reason, sizeof reason, "the other side closed it, with code 0x%llx: %.*s",
                   (unsigned long long)error.error_code, (int)error.reasonlen,
                   error.reason ? (const char *)error.reason : "");
    end(self, NULL, self->slot->is_open || self->slot->is_idle ? RTK_LOG_DEBUG : RTK_LOG_WARNING, reason);
}

static void end_on_failure(quic_connection *self, int failure) {
    ngtcp2_connection_close_error error;
    char reason[REASON_BYTES];
    if (failure == NGTCP2_ERR_DRAINING) {
        end_as_client_asked(self);
    } else if (failure == NGTCP2_ERR_IDLE_CLOSE) {
        end(self, NULL, RTK_LOG_DEBUG, "the other side went away");
    } else if (failure == NGTCP2_ERR_CRYPTO) {
        ngtcp2_connection_close_error_set_transport_error_tls_alert(&error, ngtcp2_conn_get_tls_alert(self->quic), NULL,
                                                                    0);
        (void)snprintf(reason, sizeof reason, "its TLS handshake failed, with alert %u",
                       ngtcp2_conn_get_tls_alert(self->quic));
        end(self, &error, RTK_LOG_WARNING, reason);
    } else {
        ngtcp2_connection_close_error_set_transport_error_liberr(&error, failure, NULL, 0);
        (void)snprintf(reason, sizeof reason, "QUIC failed with %s", ngtcp2_strerror(failure));
        end(self, failure == NGTCP2_ERR_DROP_CONN ? NULL : &error, RTK_LOG_WARNING, reason);
    }
}

/* What ngtcp2 calls. */

static ngtcp2_conn *on_get_connection(ngtcp2_crypto_conn_ref *reference) {
    return ((quic_connection *)reference->user_data)->quic;
}

static void on_random(uint8_t *bytes, size_t size, const ngtcp2_rand_ctx *context) {
    (void)context;
    if (!fill_random(bytes, size)) memset(bytes, 0, size);
}

static bool make_id(const quic_connection *self, ngtcp2_cid *id) {
    const uint16_t slot = (uint16_t)(self->slot - self->server->slots);
    id->datalen = QUIC_ID_BYTES;
    if (!fill_random(id->data, id->datalen)) return false;
    memcpy(id->data, &slot, SLOT_BYTES);
    memcpy(id->data + SLOT_BYTES, self->tag, QUIC_TAG_BYTES);
    return true;
}

static int on_new_id(ngtcp2_conn *quic, ngtcp2_cid *id, uint8_t *reset_token, size_t size, void *user) {
    (void)quic, (void)size;
    return make_id(user, id) && fill_random(reset_token, NGTCP2_STATELESS_RESET_TOKENLEN) ? 0
                                                                                          : NGTCP2_ERR_CALLBACK_FAILURE;
}

/* The windows are never widened: a session has no use for more than they first hold. */
static int on_stream_data(ngtcp2_conn *quic, uint32_t flags, int64_t stream, uint64_t offset, const uint8_t *data,
                          size_t size, void *user, void *stream_user) {
    (void)quic, (void)offset, (void)stream_user;
    quic_connection *self = user;
    http3_receive(&self->http, stream, data, size);
    if (flags & NGTCP2_STREAM_DATA_FLAG_FIN) http3_end_stream(&self->http, stream);
    return 0;
}

static int on_stream_reset(ngtcp2_conn *quic, int64_t stream, uint64_t size, uint64_t code, void *user,
                           void *stream_user) {
    (void)quic, (void)size, (void)code, (void)stream_user;
    http3_end_stream(&((quic_connection *)user)->http, stream);
    return 0;
}

static int on_datagram(ngtcp2_conn *quic, uint32_t flags, const uint8_t *data, size_t size, void *user) {
    (void)quic, (void)flags;
    quic_connection *self = user;
    http3_bytes payload;
    if (http3_unwrap_datagram(&self->http, data, size, &payload) && self->slot->is_open)
        webtransport_deliver(self->server, self->slot, payload);
    return 0;
}

static int on_handshake_done(ngtcp2_conn *quic, void *user) {
    quic_connection *self = user;
    self->control.left = HTTP3_GREETING;
    return ngtcp2_conn_open_uni_stream(quic, &self->control.stream, NULL) == 0 ? 0 : NGTCP2_ERR_CALLBACK_FAILURE;
}

static const ngtcp2_callbacks CALLBACKS = {.recv_client_initial = ngtcp2_crypto_recv_client_initial_cb,
                                           .recv_crypto_data = ngtcp2_crypto_recv_crypto_data_cb,
                                           .encrypt = ngtcp2_crypto_encrypt_cb,
                                           .decrypt = ngtcp2_crypto_decrypt_cb,
                                           .hp_mask = ngtcp2_crypto_hp_mask_cb,
                                           .update_key = ngtcp2_crypto_update_key_cb,
                                           .delete_crypto_aead_ctx = ngtcp2_crypto_delete_crypto_aead_ctx_cb,
                                           .delete_crypto_cipher_ctx = ngtcp2_crypto_delete_crypto_cipher_ctx_cb,
                                           .get_path_challenge_data = ngtcp2_crypto_get_path_challenge_data_cb,
                                           .version_negotiation = ngtcp2_crypto_version_negotiation_cb,
                                           .rand = on_random,
                                           .get_new_connection_id = on_new_id,
                                           .handshake_completed = on_handshake_done,
                                           .recv_stream_data = on_stream_data,
                                           .stream_reset = on_stream_reset,
                                           .recv_datagram = on_datagram};

/* Starting. */

static bool start_tls(quic_connection *self) {
    static const gnutls_datum_t protocol = {(unsigned char *)"h3", 2};
    if (gnutls_init(&self->tls, GNUTLS_SERVER | GNUTLS_NO_TICKETS) != 0) return false;
    self->reference = (ngtcp2_crypto_conn_ref){on_get_connection, self};
    gnutls_session_set_ptr(self->tls, &self->reference);
    ngtcp2_conn_set_tls_native_handle(self->quic, self->tls);
    return gnutls_priority_set_direct(self->tls, TLS_PRIORITIES, NULL) == 0 &&
           ngtcp2_crypto_gnutls_configure_server_session(self->tls) == 0 &&
           gnutls_credentials_set(self->tls, GNUTLS_CRD_CERTIFICATE, self->certificate->credentials) == 0 &&
           gnutls_alpn_set_protocols(self->tls, &protocol, 1, GNUTLS_ALPN_MANDATORY) == 0;
}

static bool start_quic(quic_connection *self, const ngtcp2_path *path, const ngtcp2_pkt_hd *header,
                       const ngtcp2_cid *first_id) {
    ngtcp2_settings settings;
    ngtcp2_settings_default(&settings);
    settings.initial_ts = clock_now();
    settings.token = header->token;
    settings.no_pmtud = 1;
    settings.handshake_timeout = UINT64_MAX;
    /* The others take every loss for congestion, and would starve a game on a lossy radio link. */
    settings.cc_algo = NGTCP2_CC_ALGO_BBR;

    ngtcp2_transport_params limits;
    ngtcp2_transport_params_default(&limits);
    limits.original_dcid = *first_id;
    limits.retry_scid = self->retry_id = header->dcid;
    limits.retry_scid_present = 1;
    limits.initial_max_streams_bidi = 1;
    limits.initial_max_streams_uni = HTTP3_CLIENT_STREAMS;
    limits.initial_max_stream_data_bidi_remote = limits.initial_max_stream_data_uni = STREAM_WINDOW_BYTES;
    limits.initial_max_data = (uint64_t)STREAM_WINDOW_BYTES * (HTTP3_CLIENT_STREAMS + 1);
    limits.max_udp_payload_size = limits.max_datagram_frame_size = QUIC_PACKET_BYTES;
    limits.max_idle_timeout = IDLE_SECONDS * NGTCP2_SECONDS;

    ngtcp2_cid id;
    ngtcp2_conn *quic = NULL;
    if (!fill_random(self->tag, sizeof self->tag) || !make_id(self, &id) ||
        ngtcp2_conn_server_new(&quic, &header->scid, &id, path, header->version, &CALLBACKS, &settings, &limits, NULL,
                               self) != 0)
        return false;
    self->quic = quic;
    return true;
}

/* The server keeps nothing for a client until it has shown, by returning this token, that it owns its address. */
static void send_retry(const webtransport *server, const ngtcp2_path *to, const ngtcp2_pkt_hd *header) {
    uint8_t token[NGTCP2_CRYPTO_MAX_RETRY_TOKENLEN], packet[QUIC_PACKET_BYTES];
    ngtcp2_cid id = {.datalen = QUIC_ID_BYTES};
    if (!fill_random(id.data, id.datalen)) return;
    const ngtcp2_ssize token_size =
        ngtcp2_crypto_generate_retry_token(token, server->token_secret, QUIC_SECRET_BYTES, header->version,
                                           to->remote.addr, to->remote.addrlen, &id, &header->dcid, clock_now());
    if (token_size < 0) return;
    send_packet(server, to, packet,
                ngtcp2_crypto_write_retry(packet, sizeof packet, header->version, &header->scid, &id, &header->dcid,
                                          token, (size_t)token_size));
}

static quic_connection *admit(webtransport *server, quic_path *from, const uint8_t *data, size_t size) {
    const ngtcp2_path path = path_from(from);
    ngtcp2_pkt_hd header;
    ngtcp2_cid first_id;
    if (ngtcp2_accept(&header, data, size) != 0) return NULL;
    if (header.token.len == 0 || header.token.base[0] != NGTCP2_CRYPTO_TOKEN_MAGIC_RETRY) {
        send_retry(server, &path, &header);
        return NULL;
    }
    if (ngtcp2_crypto_verify_retry_token(&first_id, header.token.base, header.token.len, server->token_secret,
                                         QUIC_SECRET_BYTES, header.version, path.remote.addr, path.remote.addrlen,
                                         &header.dcid, TOKEN_SECONDS * NGTCP2_SECONDS, clock_now()) != 0)
        return NULL;
    webtransport_slot *slot = webtransport_find_slot(server);
    if (slot && slot->connection)
        quic_close(slot->connection, RTK_LOG_WARNING, "the server is full, and it hadn't finished its handshake");
    slot = webtransport_take_slot(server, slot, &from->remote);
    quic_connection *self = slot ? memory_new(&server->support.allocator, 1, sizeof *self) : NULL;
    if (!self) return NULL;
    slot->connection = self;
    self->slot = slot;
    self->server = server;
    self->certificate = certificates_hold(&server->certificates);
    if (start_quic(self, &path, &header, &first_id) && start_tls(self)) return self;
    end(self, NULL, RTK_LOG_WARNING, "out of memory");
    return NULL;
}

/* Reading. */

static quic_connection *find(const webtransport *server, const ngtcp2_version_cid *ids, bool is_handshake) {
    if (ids->dcidlen != QUIC_ID_BYTES) return NULL;
    uint16_t slot;
    memcpy(&slot, ids->dcid, SLOT_BYTES);
    quic_connection *found = slot < server->extent ? server->slots[slot].connection : NULL;
    if (found && memcmp(found->tag, ids->dcid + SLOT_BYTES, QUIC_TAG_BYTES) == 0) return found;
    for (uint32_t i = 0; is_handshake && i < server->extent; i++) {
        found = server->slots[i].connection;
        if (found && memcmp(found->retry_id.data, ids->dcid, QUIC_ID_BYTES) == 0) return found;
    }
    return NULL;
}

static void answer_request(quic_connection *self) {
    const http3_request *request = &self->http.request;
    if (origin_list_allows(&self->server->origins, request->origin, request->authority)) {
        self->acceptance = (stream_output){HTTP3_SESSION_STREAM, HTTP3_ACCEPTANCE};
        self->slot->is_open = true;
        return;
    }
    char reason[REASON_BYTES];
    (void)snprintf(reason, sizeof reason, "the origin \"%s\" isn't allowed; add it to the allowed origins",
                   request->origin);
    end_in_http(self, HTTP3_REQUEST_REJECTED, RTK_LOG_WARNING, reason);
}

void quic_read_packet(webtransport *server, quic_path *from, const uint8_t *data, size_t size) {
    ngtcp2_version_cid ids;
    if (ngtcp2_pkt_decode_version_cid(&ids, data, size, QUIC_ID_BYTES) != 0) return;
    const bool is_handshake = data[0] & LONG_HEADER;
    if (is_handshake && ids.version != NGTCP2_PROTO_VER_V1) return;
    quic_connection *self = find(server, &ids, is_handshake);
    if (!self && is_handshake) self = admit(server, from, data, size);
    if (!self) return;
    const ngtcp2_path path = path_from(from);
    const int failure = ngtcp2_conn_read_pkt(self->quic, &path, NULL, data, size, clock_now());
    const http3_session *http = &self->http;
    self->slot->is_idle = ngtcp2_conn_get_handshake_completed(self->quic) && !http->has_request && !http->headers.size;
    if (failure != 0)
        end_on_failure(self, failure);
    else if (http->ending)
        end_in_http(self, http->code, http->code == HTTP3_NO_ERROR ? RTK_LOG_DEBUG : RTK_LOG_WARNING, http->ending);
    else if (http3_wants_session(http) && !self->slot->is_open)
        answer_request(self);
}

/* Writing. */

typedef struct packet_draft {
    ngtcp2_path_storage to;
    ngtcp2_tstamp time;
    uint8_t bytes[QUIC_PACKET_BYTES];
} packet_draft;

/* Each of the next three returns the packet's size, 0 when it can't be sent yet, or a failure. */

static ngtcp2_ssize write_datagram(quic_connection *self, packet_draft *packet) {
    const waiting_datagram *next = backlog_peek(&self->outgoing);
    const ngtcp2_vec parts[] = {{(uint8_t *)HTTP3_DATAGRAM_PREFIX.data, HTTP3_DATAGRAM_PREFIX.size},
                                {(uint8_t *)next->data, next->size}};
    int taken = 0;
    const ngtcp2_ssize size =
        ngtcp2_conn_writev_datagram(self->quic, &packet->to.path, NULL, packet->bytes, sizeof packet->bytes, &taken, 0,
                                    0, parts, next->size > 0 ? 2 : 1, packet->time);
    if (!taken) return size;
    backlog_pop(&self->outgoing);
    self->unguarded_bytes += (size_t)size;
    return size;
}

/* A waiting datagram shares the packet, if it fits. */
static ngtcp2_ssize write_stream(quic_connection *self, stream_output *output, packet_draft *packet) {
    ngtcp2_ssize taken = 0;
    const ngtcp2_ssize size =
        ngtcp2_conn_write_stream(self->quic, &packet->to.path, NULL, packet->bytes, sizeof packet->bytes, &taken,
                                 self->outgoing.count > 0 ? NGTCP2_WRITE_STREAM_FLAG_MORE : 0, output->stream,
                                 output->left.data, output->left.size, packet->time);
    if (taken > 0) {
        output->left = (http3_bytes){output->left.data + taken, output->left.size - (size_t)taken};
        self->unguarded_bytes = 0;
    }
    return size == NGTCP2_ERR_WRITE_MORE ? write_datagram(self, packet) : size;
}

/* ngtcp2 0.12 starts no probe timer for a packet that holds only a datagram, so a connection whose whole window of
 * them is lost never sends again. A filler on the control stream guards against that, well within the least window. */
static ngtcp2_ssize write_packet(quic_connection *self, packet_draft *packet) {
    if (self->outgoing.count > 0 && self->control.left.size == 0 && self->unguarded_bytes > MAX_UNGUARDED_BYTES)
        self->control.left = HTTP3_FILLER;
    if (self->control.left.size > 0) return write_stream(self, &self->control, packet);
    if (self->acceptance.left.size > 0) return write_stream(self, &self->acceptance, packet);
    if (self->outgoing.count > 0) return write_datagram(self, packet);
    return ngtcp2_conn_write_pkt(self->quic, &packet->to.path, NULL, packet->bytes, sizeof packet->bytes, packet->time);
}

uint32_t quic_queue(quic_connection *self, const rtk_datagram *datagram) {
    backlog_push(&self->outgoing, self->server->support.seconds, datagram->data, datagram->size);
    return self->outgoing.count;
}

/* Packets aren't paced here, since the next chance to send is a frame away; the link paces itself. */
void quic_flush(quic_connection *self) {
    packet_draft packet;
    packet.time = clock_now();
    ngtcp2_path_storage_zero(&packet.to);
    backlog_drop_stale(&self->outgoing, self->server->support.seconds);
    const bool is_due = ngtcp2_conn_get_expiry(self->quic) <= packet.time;
    ngtcp2_ssize size = is_due ? ngtcp2_conn_handle_expiry(self->quic, packet.time) : 0;
    while (size >= 0 && (size = write_packet(self, &packet)) > 0)
        send_packet(self->server, &packet.to.path, packet.bytes, size);
    if (size < 0) end_on_failure(self, (int)size);
}
