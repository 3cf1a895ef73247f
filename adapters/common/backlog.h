/* Datagrams that wait for a connection. The oldest give way, so a slow reader gets newer snapshots. */
#ifndef COMMON_BACKLOG_H
#define COMMON_BACKLOG_H

#include "retick/transport.h"

enum { BACKLOG_DATAGRAMS = 64 };

typedef struct waiting_datagram {
    double since_seconds;
    uint32_t size;
    uint8_t data[RTK_MAX_DATAGRAM];
} waiting_datagram;

/* All zero is empty. */
typedef struct datagram_backlog {
    uint32_t first, count;
    waiting_datagram items[BACKLOG_DATAGRAMS];
} datagram_backlog;

/* A datagram that is too large is dropped. */
void backlog_push(datagram_backlog *self, double seconds, const uint8_t *data, size_t size);
/* The oldest, or null. */
const waiting_datagram *backlog_peek(const datagram_backlog *self);
void backlog_pop(datagram_backlog *self);
/* Drops what has waited so long that sending it would only hold back its successors. */
void backlog_drop_stale(datagram_backlog *self, double seconds);

#endif
