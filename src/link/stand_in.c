/* A link's prospect on the tape, and the answers that a replay's link gives from it. */
#include "link/stand_in.h"

#include "link/pace.h"
#include "link/unreliable.h"

void prospect_write(const link_prospect *self, byte_writer *out) {
    write_varint(out, self->budget_bytes[0]);
    write_varint(out, self->budget_bytes[1]);
    write_varint(out, self->cap_room_bytes);
    write_varint(out, self->unreliable_bytes);
    write_varint(out, self->next_payload);
    write_varint(out, self->payload_bytes);
    write_varint(out, self->messages_wait);
    write_varint(out, self->stream_has_room);
}

void prospect_read(link_prospect *self, byte_reader in) {
    link_prospect read;
    read.budget_bytes[0] = read_count(&in, PACE_UNLIMITED);
    read.budget_bytes[1] = read_count(&in, PACE_UNLIMITED);
    read.cap_room_bytes = read_count(&in, PACE_UNLIMITED);
    read.unreliable_bytes = read_count(&in, INT32_MAX);
    read.next_payload = read_count(&in, UINT32_MAX);
    read.payload_bytes = read_count(&in, UINT32_MAX);
    read.messages_wait = read_count(&in, 1);
    read.stream_has_room = read_count(&in, 1);
    if (!in.failed && reader_left(&in) == 0) *self = read;
}

uint32_t stand_in_begin_frame(stand_in *self) {
    const uint32_t refused = self->left.payload_bytes - self->taped.payload_bytes, taken = self->frame_payload_bytes;
    *self = (stand_in){.taped = self->taped, .left = self->taped};
    return refused <= taken ? refused : 0;
}

uint32_t stand_in_payload_budget(const stand_in *self) {
    return self->is_closed ? 0 : self->left.budget_bytes[self->left.messages_wait];
}

static void spend(uint32_t *room, uint32_t cost) { *room -= least_u32(*room, cost); }

/* The real packet cost more, by its ack and messages. If the cap then refused the next, that one is as if lost. */
uint64_t stand_in_end_packet(stand_in *self, const byte_writer *payload) {
    link_prospect *left = &self->left;
    const uint32_t number = left->next_payload++, cost = PACKET_COST + payload->size;
    if (self->is_closed || payload->failed || left->cap_room_bytes < cost) return LINK_NOT_SENT;
    spend(&left->cap_room_bytes, cost);
    spend(&left->budget_bytes[0], cost);
    spend(&left->budget_bytes[1], cost);
    left->payload_bytes += payload->size;
    self->frame_payload_bytes += payload->size;
    return number;
}

void stand_in_queue_reliable(stand_in *self, link_stats *stats, uint32_t size) {
    uint8_t length[5];
    byte_writer prefix = writer_on(length, sizeof length);
    write_varint(&prefix, size);
    stats->backlog_bytes += prefix.size + size;
    stats->reliable_queued++;
    self->left.messages_wait |= self->left.stream_has_room;
}

void stand_in_queue_unreliable(stand_in *self, uint32_t size) {
    self->left.unreliable_bytes += unreliable_queued_bytes(size);
    self->left.messages_wait = 1;
}
