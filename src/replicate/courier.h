/* Packs one client's items into packets under its budget, and remembers what each packet carried. */
#ifndef REPLICATE_COURIER_H
#define REPLICATE_COURIER_H

#include "replicate/archive.h"

/* Part of a packet that is not yet acknowledged: a range of ordinals, or with `end` 0, a fragment of the set. */
typedef struct parcel {
    uint64_t sequence;
    snapshot_number number;
    rtk_tick tick;
    uint32_t first, end;
} parcel;

typedef struct courier {
    const rtk_allocator *allocator;
    ARRAY(parcel) parcels; /* In the order sent. */
    snapshot_number newest_acked;

    /* The snapshot being written. */
    const snapshot_sink *sink;
    snapshot_number number;
    rtk_tick tick;
    bool set_is_empty, open;
    uint32_t budget_bytes, overhead_bytes, packets, first_unsent;
    byte_writer packet;
} courier;

void courier_free(courier *self);
void courier_begin(courier *self, const snapshot_sink *sink, snapshot_number number, rtk_tick tick,
                   uint32_t budget_bytes, uint32_t overhead_bytes, bool set_is_empty);
/* The largest item that the budget still allows. */
uint32_t courier_room(const courier *self);
/* Claims `size` bytes for the caller to fill, in this packet or a new one. Null when they don't fit the budget. */
uint8_t *courier_add(courier *self, item_kind kind, uint32_t size, uint32_t first, uint32_t end);
/* Sends the last packet, or an empty one if there was none. Returns the bytes of the packets' own headers. */
uint32_t courier_end(courier *self);
/* Takes out one parcel of that packet. False when none is left. */
bool courier_take_acked(courier *self, uint64_t sequence, parcel *acked);

#endif
