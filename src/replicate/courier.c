/* Packets and their parcels. */
#include "replicate/courier.h"

enum {
    HEADER_BYTES = 2,
    ITEM_HEADER_BYTES = 2,
    PEER_BYTES_GUESS = 8,    /* What the peer writes first, for sums made before a packet is begun. */
    REORDER_SNAPSHOTS = 16,  /* A parcel counts as lost once a snapshot this much newer is acknowledged, */
    PATIENCE_SNAPSHOTS = 512 /* or after this long in any case. */
};

void courier_free(courier *self) { array_free(self->allocator, &self->parcels); }

static void drop_parcels(courier *self, uint32_t first, uint32_t count) {
    self->parcels.count -= count;
    memmove(self->parcels.items + first, self->parcels.items + first + count,
            (self->parcels.count - first) * sizeof(parcel));
}

void courier_begin(courier *self, const snapshot_sink *sink, snapshot_number number, rtk_tick tick,
                   uint32_t budget_bytes, uint32_t overhead_bytes, bool set_is_empty) {
    uint32_t lost = 0;
    for (; lost < self->parcels.count; lost++) {
        const snapshot_number sent = self->parcels.items[lost].number;
        if (sent + REORDER_SNAPSHOTS > self->newest_acked && sent + PATIENCE_SNAPSHOTS > number) break;
    }
    if (lost) drop_parcels(self, 0, lost);
    self->sink = sink;
    self->number = number;
    self->tick = tick;
    self->set_is_empty = set_is_empty;
    self->budget_bytes = budget_bytes;
    self->overhead_bytes = overhead_bytes;
    self->packets = 0;
    self->open = false;
}

static uint32_t less(uint32_t from, uint32_t taken) { return from > taken ? from - taken : 0; }

uint32_t courier_room(const courier *self) {
    const uint32_t budget = less(self->budget_bytes, ITEM_HEADER_BYTES);
    const uint32_t in_new = less(budget, self->overhead_bytes + PEER_BYTES_GUESS + HEADER_BYTES);
    const uint32_t space = self->open ? less(self->packet.capacity - self->packet.size, ITEM_HEADER_BYTES) : 0;
    const uint32_t in_open = space < budget ? space : budget;
    return in_open > in_new ? in_open : in_new;
}

static void close_packet(courier *self) {
    if (!self->open) return;
    const uint64_t sequence = self->sink->end_packet(self->sink->user, &self->packet);
    for (uint32_t i = self->first_unsent; i < self->parcels.count; i++) self->parcels.items[i].sequence = sequence;
    self->open = false;
}

static void open_packet(courier *self) {
    close_packet(self);
    self->packet = self->sink->begin_packet(self->sink->user);
    const uint32_t low_tick = self->tick & ((1U << WIRE_TICK_BITS) - 1);
    write_u16(&self->packet, low_tick | (uint32_t)self->set_is_empty << WIRE_TICK_BITS);
    self->budget_bytes = less(self->budget_bytes, self->overhead_bytes + self->packet.size);
    self->first_unsent = self->parcels.count;
    self->open = true;
    self->packets++;
}

static bool has_space(const courier *self, uint32_t size) {
    return self->open && !self->packet.failed && size + ITEM_HEADER_BYTES <= self->packet.capacity - self->packet.size;
}

uint8_t *courier_add(courier *self, item_kind kind, uint32_t size, uint32_t first, uint32_t end) {
    if (size > courier_room(self) || !array_reserve(self->allocator, &self->parcels, (size_t)self->parcels.count + 1))
        return NULL;
    if (!has_space(self, size)) open_packet(self);
    if (!has_space(self, size)) return NULL;
    const uint32_t start = self->packet.size;
    write_varint(&self->packet, 2 * size + kind);
    uint8_t *space = write_space(&self->packet, size);
    self->budget_bytes = less(self->budget_bytes, self->packet.size - start);

    parcel *next = &self->parcels.items[self->parcels.count];
    if (self->parcels.count > self->first_unsent && first > 0 && next[-1].end == first) {
        next[-1].end = end;
    } else {
        *next = (parcel){.number = self->number, .tick = self->tick, .first = first, .end = end};
        self->parcels.count++;
    }
    return space;
}

uint32_t courier_end(courier *self) {
    if (self->packets == 0 && self->budget_bytes >= self->overhead_bytes + PEER_BYTES_GUESS + HEADER_BYTES)
        open_packet(self);
    close_packet(self);
    return self->packets * HEADER_BYTES;
}

bool courier_take_acked(courier *self, uint64_t sequence, parcel *acked) {
    for (uint32_t i = 0; i < self->parcels.count; i++) {
        if (self->parcels.items[i].sequence != sequence) continue;
        *acked = self->parcels.items[i];
        if (acked->number > self->newest_acked) self->newest_acked = acked->number;
        drop_parcels(self, i, 1);
        return true;
    }
    return false;
}
