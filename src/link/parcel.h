/* What one link has sent while its endpoint is shared among threads, until the endpoint's own thread posts it. */
#ifndef LINK_PARCEL_H
#define LINK_PARCEL_H

#include "link/outbox.h"

typedef struct parcel_datagram {
    uint64_t counter;
    uint32_t offset, size;
} parcel_datagram;

typedef struct parcel {
    ARRAY(uint8_t) bytes;
    ARRAY(parcel_datagram) datagrams;
    uint32_t queued_bytes; /* Of reliable messages, which end the link's stream. */
    bool has_ended;        /* The link has closed, and the endpoint doesn't know yet. */
} parcel;

/* As outbox_space, but null when memory runs out. */
static inline uint8_t *parcel_space(parcel *self, const rtk_allocator *allocator) {
    if (!array_reserve(allocator, &self->bytes, (size_t)self->bytes.count + OUTBOX_HEADROOM + RTK_MAX_DATAGRAM) ||
        !array_reserve(allocator, &self->datagrams, (size_t)self->datagrams.count + 1))
        return NULL;
    return self->bytes.items + self->bytes.count + OUTBOX_HEADROOM;
}

static inline void parcel_commit(parcel *self, uint64_t counter, const uint8_t *data, uint32_t size) {
    ASSERT(self->datagrams.count < self->datagrams.capacity);
    const uint32_t offset = (uint32_t)(data - self->bytes.items);
    self->datagrams.items[self->datagrams.count++] = (parcel_datagram){counter, offset, size};
    self->bytes.count = offset + size;
}

#endif
