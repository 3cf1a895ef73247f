/* Packs one client's items into packets under its budget, and remembers what each packet carried. */
#ifndef REPLICATE_SERVER_PACKET_WRITER_H
#define REPLICATE_SERVER_PACKET_WRITER_H

#include "replicate/server/capture_log.h"

/* Part of a packet that is not yet acknowledged: a range of ordinals, or with `end` 0, a fragment of the set. */
typedef struct sent_item {
    uint64_t sequence;
    snapshot_number number;
    rtk_tick tick;
    uint32_t first, end;
} sent_item;

typedef struct packet_writer {
    const rtk_allocator *allocator;
    ARRAY(sent_item) sent_items; /* In the order sent. */
    snapshot_number newest_acked;

    /* The snapshot being written. */
    const snapshot_sink *sink;
    snapshot_number number;
    rtk_tick tick;
    bool set_is_empty, open;
    uint32_t budget_bytes, overhead_bytes, packets, first_unsent;
    byte_writer packet;
} packet_writer;

/* What is left of a budget, which stops at 0. */
static inline uint32_t less(uint32_t bytes, uint32_t spent) { return bytes > spent ? bytes - spent : 0; }

void packet_writer_free(packet_writer *self);
void packet_writer_begin(packet_writer *self, const snapshot_sink *sink, snapshot_number number, rtk_tick tick,
                         uint32_t budget_bytes, uint32_t overhead_bytes, bool set_is_empty);
/* The largest item that the budget still allows. */
uint32_t packet_writer_room(const packet_writer *self);
/* Claims `size` bytes for the caller to fill, in this packet or a new one. Null when they don't fit the budget. */
uint8_t *packet_writer_add(packet_writer *self, item_kind kind, uint32_t size, uint32_t first, uint32_t end);
/* Sends the last packet, or an empty one if there was none. Returns the bytes of the packets' own headers. */
uint32_t packet_writer_end(packet_writer *self);
/* Takes out one sent item of that packet. False when none is left. */
bool packet_writer_take_acked(packet_writer *self, uint64_t sequence, sent_item *acked);

#endif
