/* A bare QUIC client, which sends whatever HTTP/3 bytes a test gives it. */
#ifndef TESTS_TRANSPORTS_QUIC_CLIENT_H
#define TESTS_TRANSPORTS_QUIC_CLIENT_H

#include <gnutls/gnutls.h>
#include <netinet/in.h>
#include <ngtcp2/ngtcp2_crypto.h>

#include "harbour.h"

typedef struct quic_client {
    harbour *harbour;
    int descriptor;
    struct sockaddr_in address;
    ngtcp2_path path;
    ngtcp2_conn *quic;
    gnutls_session_t tls;
    gnutls_certificate_credentials_t credentials;
    ngtcp2_crypto_conn_ref reference;
    bool has_retried, is_accepted, is_closed;
    uint32_t datagrams;
    size_t last_size;
    uint8_t control[128]; /* The start of the server's control stream. */
    size_t control_size;
} quic_client;

/* Starts the handshake with the harbour's server. */
void quic_client_start(quic_client *self, harbour *harbour);
/* The same on a connected socket that doesn't block, which it takes. */
void quic_client_start_on(quic_client *self, harbour *harbour, int descriptor);
void quic_client_free(quic_client *self);
/* A frame of the server, and one of the client. */
void quic_client_turn(quic_client *self);
/* Starts, sends settings and a request for "127.0.0.1", and runs until that is accepted or the connection closes. */
void quic_client_open(quic_client *self, harbour *harbour, const char *origin);
/* All of that but the start. */
void quic_client_request(quic_client *self, const char *origin);
void quic_client_write(quic_client *self, int64_t stream, const void *data, size_t size);
/* Sends `size` zeros as a QUIC datagram: the session's number, then a payload. */
void quic_client_send(quic_client *self, size_t size);

#endif
