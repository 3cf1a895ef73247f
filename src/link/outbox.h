/* Collects datagrams where they are built, and hands them to the transport in batches. */
#ifndef LINK_OUTBOX_H
#define LINK_OUTBOX_H

#include "link/wire.h"

/* A packet's header and ack are written last, in front of its payload. */
enum { OUTBOX_HEADROOM = PACKET_HEADER_BYTES + 1 + ACK_MAX_BYTES, OUTBOX_DATAGRAMS = 256 };

typedef struct outbox {
    rtk_transport *transport;
    double caller_time;
    uint8_t *arena;
    uint32_t used, capacity, count;
    const peer_link *last_link; /* That sealed the last datagram since the endpoint's flush, if one did. */
    rtk_datagram datagrams[OUTBOX_DATAGRAMS];
} outbox;

static inline void outbox_send(outbox *self) {
    if (self->count > 0) self->transport->send(self->transport->self, self->caller_time, self->datagrams, self->count);
    self->count = self->used = 0;
}

/* Where the next datagram may be built: OUTBOX_HEADROOM is free before it, and RTK_MAX_DATAGRAM after. */
static inline uint8_t *outbox_space(outbox *self) {
    if (self->count == OUTBOX_DATAGRAMS || self->capacity - self->used < OUTBOX_HEADROOM + RTK_MAX_DATAGRAM)
        outbox_send(self);
    return self->arena + self->used + OUTBOX_HEADROOM;
}

/* Adds a datagram whose bytes stay where they are until it is sent. `from` may be null. */
static inline void outbox_add(outbox *self, const peer_link *from, const rtk_address *address, const uint8_t *data,
                              uint32_t size) {
    ASSERT(self->count < OUTBOX_DATAGRAMS && size <= RTK_MAX_DATAGRAM);
    self->datagrams[self->count++] = (rtk_datagram){.address = *address, .data = data, .size = size};
    self->last_link = from;
}

/* Adds one that was built in outbox_space. */
static inline void outbox_commit(outbox *self, const peer_link *from, const rtk_address *address, const uint8_t *data,
                                 uint32_t size) {
    ASSERT(data + size <= self->arena + self->capacity);
    outbox_add(self, from, address, data, size);
    self->used = (uint32_t)(data + size - self->arena);
}

static inline void outbox_copy(outbox *self, const rtk_address *address, const uint8_t *data, uint32_t size) {
    outbox_commit(self, NULL, address, memcpy(outbox_space(self), data, size), size);
}

#endif
