/* What the WebTransport server's table and its QUIC connections share. */
#ifndef WEBTRANSPORT_STATE_H
#define WEBTRANSPORT_STATE_H

#include "certificates.h"
#include "common/backlog.h"
#include "common/sockets.h"
#include "http3.h"

enum { QUIC_ID_BYTES = 16, QUIC_TAG_BYTES = 8, QUIC_SECRET_BYTES = 32, QUIC_PACKET_BYTES = 1500 };
enum { WEBTRANSPORT_RECEIVE_BATCH = 64 };

typedef struct quic_connection quic_connection;

/* Its address and name last until the slot is used again. */
typedef struct webtransport_slot {
    quic_connection *connection;
    rtk_address address;
    char name[ADDRESS_TEXT_BYTES];
    bool is_open;          /* Whether its session was accepted. */
    bool is_idle;          /* Whether QUIC is set up, and no session is asked for, as on Firefox's spare connection. */
    double active_seconds; /* When it started or, once open, when the peer last sent to it. */
} webtransport_slot;

typedef struct webtransport {
    rtk_transport transport;
    adapter_support support;
    int descriptor;
    ip_address local;
    origin_list origins;
    certificate_series certificates;
    uint8_t token_secret[QUIC_SECRET_BYTES];
    webtransport_slot *slots;
    uint32_t capacity, extent; /* No slot from `extent` on was ever used. */
    uint32_t serial;

    /* The datagrams of the `receive` that is running. */
    rtk_datagram *batch;
    uint32_t batch_count, batch_capacity;
    uint8_t received[WEBTRANSPORT_RECEIVE_BATCH][RTK_MAX_DATAGRAM];
} webtransport;

typedef struct quic_path {
    ip_address local, remote;
} quic_path;

/* socket.c */
rtk_result webtransport_listen(webtransport *self, const char *host, uint16_t port, rtk_error *error);
/* Returns the size, or -1 when no packet is waiting. */
ssize_t webtransport_receive(const webtransport *self, uint8_t packet[QUIC_PACKET_BYTES], quic_path *path);
void webtransport_send(const webtransport *self, const quic_path *path, const uint8_t *packet, size_t size);

/* slots.c */
/* Null when the server is full. The caller closes any connection that is still in it. */
webtransport_slot *webtransport_find_slot(webtransport *self);
/* Readies the slot that was found, or logs that there was none. */
webtransport_slot *webtransport_take_slot(webtransport *self, webtransport_slot *slot, const ip_address *from);
void webtransport_deliver(webtransport *self, const webtransport_slot *from, http3_bytes payload);

/* quic.c. All but quic_queue may close the connection, which empties its slot. */
void quic_read_packet(webtransport *server, quic_path *from, const uint8_t *data, size_t size);
/* Returns how many datagrams wait. */
uint32_t quic_queue(quic_connection *self, const rtk_datagram *datagram);
/* Sends what waits, and runs the connection's timers. */
void quic_flush(quic_connection *self);
void quic_close(quic_connection *self, rtk_log_level level, const char *reason);

#endif
