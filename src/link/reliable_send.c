/* The sending half of the reliable channel. */
#include "link/reliable.h"

enum {
    FRAME_OVERHEAD = FRAME_HEAD_BYTES + STREAM_OFFSET_BYTES,
    MAX_SEGMENT_BYTES = PACKET_BODY_BYTES - FRAMES_LENGTH_BYTES - FRAME_OVERHEAD,
    LEAST_CUT_BYTES = 96,
    FIRST_SEGMENTS = 32,
    FIRST_BYTES = 1024,
    FIRST_FLIGHT_BYTES = 65536,
    QUIET_FLIGHT_BYTES = 4096
};

static segment *segment_at(const stream_sender *self, uint32_t index) {
    return &self->segments[index & (self->segment_capacity - 1)];
}

static uint32_t segment_count(const stream_sender *self) { return self->next_segment - self->first_segment; }

uint32_t stream_sender_uncut_bytes(const stream_sender *self) {
    return self->bytes.size - (uint32_t)(self->cut_offset - self->acked_offset);
}

bool stream_sender_init(stream_sender *self, const rtk_allocator *allocator, uint64_t offset, uint32_t cap_bytes) {
    *self = (stream_sender){.acked_offset = offset,
                            .cut_offset = offset,
                            .segments = memory_new(allocator, FIRST_SEGMENTS, sizeof(segment)),
                            .segment_capacity = FIRST_SEGMENTS,
                            .first_segment = (uint32_t)offset,
                            .next_segment = (uint32_t)offset,
                            .flying_limit_bytes = FIRST_FLIGHT_BYTES,
                            .max_segment_bytes = MAX_SEGMENT_BYTES};
    /* Under a low cap a resend must still find room in the window. */
    if (cap_bytes > 0) self->max_segment_bytes = least_u32(MAX_SEGMENT_BYTES, cap_bytes / 4);
    return self->segments && spool_reserve(&self->bytes, allocator, FIRST_BYTES);
}

void stream_sender_free(stream_sender *self, const rtk_allocator *allocator) {
    memory_free(allocator, self->segments);
    memory_free(allocator, self->bytes.data);
}

bool stream_sender_queue(stream_sender *self, const rtk_allocator *allocator, const void *data, uint32_t size) {
    uint8_t length[5];
    byte_writer prefix = writer_on(length, sizeof length);
    write_varint(&prefix, size);
    const uint32_t end = self->bytes.size;
    if (!spool_extend(&self->bytes, allocator, (size_t)end + prefix.size + size)) return false;
    memcpy(spool_front(&self->bytes) + end, length, prefix.size);
    if (size > 0) memcpy(spool_front(&self->bytes) + end + prefix.size, data, size);
    return true;
}

static bool window_is_open(const stream_sender *self) {
    return segment_count(self) < STREAM_WINDOW_SEGMENTS &&
           self->cut_offset - self->acked_offset + MAX_SEGMENT_BYTES <= STREAM_WINDOW_BYTES;
}

static bool may_cut(const stream_sender *self) { return stream_sender_uncut_bytes(self) > 0 && window_is_open(self); }

bool stream_sender_has_room(const stream_sender *self) {
    return self->flying_bytes < self->flying_limit_bytes && window_is_open(self);
}

bool stream_sender_is_ready(const stream_sender *self) {
    return self->bytes.size > 0 && self->flying_bytes < self->flying_limit_bytes &&
           (self->lost_count > 0 || may_cut(self));
}

static bool make_room_for_segment(stream_sender *self, const rtk_allocator *allocator) {
    if (segment_count(self) < self->segment_capacity) return true;
    const uint32_t capacity = self->segment_capacity * 2;
    segment *segments = memory_new(allocator, capacity, sizeof *segments);
    if (!segments) return false;
    for (uint32_t index = self->first_segment; index != self->next_segment; index++)
        segments[index & (capacity - 1)] = *segment_at(self, index);
    memory_free(allocator, self->segments);
    self->segments = segments;
    self->segment_capacity = capacity;
    return true;
}

/* Adds a segment that is waiting to be sent, which is the same as being lost. */
static bool cut_segment(stream_sender *self, const rtk_allocator *allocator, uint32_t room) {
    const uint32_t size = least_u32(least_u32(room, self->max_segment_bytes), stream_sender_uncut_bytes(self));
    if (!may_cut(self) || size < least_u32(stream_sender_uncut_bytes(self), LEAST_CUT_BYTES)) return false;
    if (!make_room_for_segment(self, allocator)) return false;
    *segment_at(self, self->next_segment++) =
        (segment){.offset = self->cut_offset, .size = size, .state = SEGMENT_LOST};
    self->cut_offset += size;
    self->lost_count++;
    return true;
}

void stream_sender_write(stream_sender *self, const rtk_allocator *allocator, byte_writer *frames, uint64_t counter,
                         departure *packet) {
    if (!stream_sender_is_ready(self) || writer_room(frames) <= FRAME_OVERHEAD) return;
    const uint32_t room = writer_room(frames) - FRAME_OVERHEAD;
    uint32_t first = self->lost_count > 0 ? self->first_segment : self->next_segment;
    while (first != self->next_segment && segment_at(self, first)->state != SEGMENT_LOST) first++;

    uint32_t size = 0;
    uint32_t end = first;
    for (; end != self->next_segment || cut_segment(self, allocator, room - size); end++) {
        segment *next = segment_at(self, end);
        if (next->state != SEGMENT_LOST || next->size > room - size) break;
        next->state = SEGMENT_FLYING;
        next->counter = counter;
        next->sent_time = packet->time;
        size += next->size;
        self->lost_count--;
    }
    if (size == 0) return;
    const uint64_t offset = segment_at(self, first)->offset;
    write_frame_head(frames, FRAME_STREAM, STREAM_OFFSET_BYTES + size);
    write_fixed(frames, offset, STREAM_OFFSET_BYTES);
    write_bytes(frames, spool_front(&self->bytes) + (offset - self->acked_offset), size);
    self->flying_bytes += size;
    packet->first_segment = first;
    packet->segment_count = (uint16_t)(end - first);
}

static void retire(stream_sender *self, uint32_t size) {
    byte_reader reader = reader_on(spool_front(&self->bytes), self->bytes.size);
    while (reader.at < size) {
        if (self->undelivered_bytes == 0) {
            byte_reader prefix = reader;
            const uint32_t length = (uint32_t)read_varint(&prefix);
            self->undelivered_bytes = prefix.at - reader.at + length;
        }
        const uint32_t step = least_u32(self->undelivered_bytes, size - reader.at);
        reader.at += step;
        self->undelivered_bytes -= step;
        self->delivered_count += self->undelivered_bytes == 0;
    }
    spool_consume(&self->bytes, size);
    self->acked_offset += size;
}

void stream_sender_acked(stream_sender *self, const departure *packet) {
    for (uint32_t i = 0; i < packet->segment_count; i++) {
        const uint32_t index = packet->first_segment + i;
        if (index - self->first_segment >= segment_count(self)) continue;
        segment *acked = segment_at(self, index);
        if (acked->state == SEGMENT_ACKED) continue;
        ASSERT(acked->state == SEGMENT_FLYING ? self->flying_bytes >= acked->size : self->lost_count > 0);
        if (acked->state == SEGMENT_FLYING) self->flying_bytes -= acked->size;
        if (acked->state == SEGMENT_LOST) self->lost_count--;
        acked->state = SEGMENT_ACKED;
        self->flying_limit_bytes = least_u32(self->flying_limit_bytes + acked->size, STREAM_WINDOW_BYTES / 2);
    }
    while (segment_count(self) > 0 && segment_at(self, self->first_segment)->state == SEGMENT_ACKED)
        retire(self, segment_at(self, self->first_segment++)->size);
    ASSERT(segment_count(self) > 0
               ? segment_at(self, self->first_segment)->offset == self->acked_offset
               : self->acked_offset == self->cut_offset && !self->flying_bytes && !self->lost_count);
    /* What the path carried once says little about the next burst. */
    if (self->bytes.size == 0) self->flying_limit_bytes = FIRST_FLIGHT_BYTES;
}

void stream_sender_find_losses(stream_sender *self, uint64_t heard, double passed_time, double silent_time) {
    for (uint32_t index = self->first_segment; index != self->next_segment; index++) {
        segment *sent = segment_at(self, index);
        if (sent->state != SEGMENT_FLYING || sent->sent_time > (sent->counter < heard ? passed_time : silent_time))
            continue;
        sent->state = SEGMENT_LOST;
        self->flying_bytes -= sent->size;
        self->lost_count++;
    }
}

void stream_sender_slow_down(stream_sender *self) { self->flying_limit_bytes = QUIET_FLIGHT_BYTES; }
