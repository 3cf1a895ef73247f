/* Filling packets, and matching their acks to what they carried. */
#include "replicate/server/packet_writer.h"

enum {
    HEADER_BYTES = 2,
    ITEM_HEADER_BYTES = 2,
    PEER_BYTES_GUESS = 8,    /* What the peer writes first, for sums made before a packet is begun. */
    REORDER_SNAPSHOTS = 16,  /* A sent item counts as lost once a snapshot this much newer is acknowledged, */
    PATIENCE_SNAPSHOTS = 512 /* or after this long in any case. */
};

void packet_writer_free(packet_writer *self) { array_free(self->allocator, &self->sent_items); }

static void drop_sent_items(packet_writer *self, uint32_t first, uint32_t count) {
    self->sent_items.count -= count;
    memmove(self->sent_items.items + first, self->sent_items.items + first + count,
            (self->sent_items.count - first) * sizeof(sent_item));
}

void packet_writer_begin(packet_writer *self, const snapshot_sink *sink, snapshot_number number, rtk_tick tick,
                         uint32_t budget_bytes, uint32_t overhead_bytes, bool set_is_empty) {
    uint32_t lost = 0;
    for (; lost < self->sent_items.count; lost++) {
        const snapshot_number sent = self->sent_items.items[lost].number;
        if (sent + REORDER_SNAPSHOTS > self->newest_acked && sent + PATIENCE_SNAPSHOTS > number) break;
    }
    if (lost) drop_sent_items(self, 0, lost);
    self->sink = sink;
    self->number = number;
    self->tick = tick;
    self->set_is_empty = set_is_empty;
    self->budget_bytes = budget_bytes;
    self->overhead_bytes = overhead_bytes;
    self->packets = 0;
    self->open = false;
}

uint32_t packet_writer_room(const packet_writer *self) {
    const uint32_t budget = less(self->budget_bytes, ITEM_HEADER_BYTES);
    const uint32_t in_new = less(budget, self->overhead_bytes + PEER_BYTES_GUESS + HEADER_BYTES);
    const uint32_t space = self->open ? less(self->packet.capacity - self->packet.size, ITEM_HEADER_BYTES) : 0;
    const uint32_t in_open = space < budget ? space : budget;
    return in_open > in_new ? in_open : in_new;
}

static void close_packet(packet_writer *self) {
    if (!self->open) return;
    const uint64_t sequence = self->sink->end_packet(self->sink->user, &self->packet);
    for (uint32_t i = self->first_unsent; i < self->sent_items.count; i++)
        self->sent_items.items[i].sequence = sequence;
    self->open = false;
}

static void open_packet(packet_writer *self) {
    close_packet(self);
    self->packet = self->sink->begin_packet(self->sink->user);
    const uint32_t low_tick = self->tick & ((1U << WIRE_TICK_BITS) - 1);
    write_u16(&self->packet, low_tick | (uint32_t)self->set_is_empty << WIRE_TICK_BITS);
    self->budget_bytes = less(self->budget_bytes, self->overhead_bytes + self->packet.size);
    self->first_unsent = self->sent_items.count;
    self->open = true;
    self->packets++;
}

static bool has_space(const packet_writer *self, uint32_t size) {
    return self->open && !self->packet.failed && size + ITEM_HEADER_BYTES <= self->packet.capacity - self->packet.size;
}

uint8_t *packet_writer_add(packet_writer *self, item_kind kind, uint32_t size, uint32_t first, uint32_t end) {
    if (size > packet_writer_room(self) ||
        !array_reserve(self->allocator, &self->sent_items, (size_t)self->sent_items.count + 1))
        return NULL;
    if (!has_space(self, size)) open_packet(self);
    if (!has_space(self, size)) return NULL;
    const uint32_t start = self->packet.size;
    write_varint(&self->packet, 2 * size + kind);
    uint8_t *space = write_space(&self->packet, size);
    self->budget_bytes = less(self->budget_bytes, self->packet.size - start);

    sent_item *next = &self->sent_items.items[self->sent_items.count];
    if (self->sent_items.count > self->first_unsent && first > 0 && next[-1].end == first) {
        next[-1].end = end;
    } else {
        *next = (sent_item){.number = self->number, .tick = self->tick, .first = first, .end = end};
        self->sent_items.count++;
    }
    return space;
}

uint32_t packet_writer_end(packet_writer *self) {
    if (self->packets == 0 && self->budget_bytes >= self->overhead_bytes + PEER_BYTES_GUESS + HEADER_BYTES)
        open_packet(self);
    close_packet(self);
    return self->packets * HEADER_BYTES;
}

bool packet_writer_take_acked(packet_writer *self, uint64_t sequence, sent_item *acked) {
    for (uint32_t i = 0; i < self->sent_items.count; i++) {
        if (self->sent_items.items[i].sequence != sequence) continue;
        *acked = self->sent_items.items[i];
        if (acked->number > self->newest_acked) self->newest_acked = acked->number;
        drop_sent_items(self, i, 1);
        return true;
    }
    return false;
}
