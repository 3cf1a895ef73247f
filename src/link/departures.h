/* Remembers the packets that were sent lately, until an ack can no longer be expected for them. */
#ifndef LINK_DEPARTURES_H
#define LINK_DEPARTURES_H

#include "link/wire.h"

typedef struct departure {
    double time;
    uint32_t first_segment; /* The run of reliable segments that it carried. */
    uint16_t segment_count;
    uint16_t cost_bytes;
    bool has_payload, acked;
    uint32_t payload_number; /* Only for a tape; see link_prospect. */
} departure;

typedef struct departures {
    departure *ring;
    uint32_t capacity;
    uint64_t oldest, next; /* The counters that the ring holds; `next` is the coming packet's. */
    uint64_t heard;        /* One past the highest counter that the other side has reported. */
} departures;

bool departures_init(departures *self, const rtk_allocator *allocator, uint64_t first_counter);
void departures_free(departures *self, const rtk_allocator *allocator);
/* Gives the packet the next counter. The ring grows rather than forget one younger than `keep_seconds`. */
uint64_t departures_add(departures *self, const rtk_allocator *allocator, const departure *packet, double keep_seconds);

/* Null for a packet that is forgotten or was never sent. */
static inline departure *departures_find(const departures *self, uint64_t counter) {
    return counter >= self->oldest && counter < self->next ? &self->ring[counter & (self->capacity - 1)] : NULL;
}

#endif
