/* The receiving half of the reliable channel. */
#include "link/reliable.h"

enum { FIRST_BYTES = 1024, FIRST_ISLANDS = 16, MAX_LENGTH_BYTES = 5 };

bool stream_receiver_init(stream_receiver *self, const rtk_allocator *allocator) {
    *self = (stream_receiver){0};
    return spool_reserve(&self->bytes, allocator, FIRST_BYTES) &&
           array_reserve(allocator, &self->islands, FIRST_ISLANDS);
}

void stream_receiver_start(stream_receiver *self, uint64_t offset) { self->read_offset = self->whole_offset = offset; }

void stream_receiver_free(stream_receiver *self, const rtk_allocator *allocator) {
    memory_free(allocator, self->bytes.data);
    array_free(allocator, &self->islands);
}

/* Merges the range with the islands that it touches. */
static void add_range(stream_receiver *self, stream_range range) {
    stream_range *islands = self->islands.items;
    uint32_t after = self->islands.count;
    while (after > 0 && islands[after - 1].start > range.end) after--;
    uint32_t first = after;
    for (; first > 0 && islands[first - 1].end >= range.start; first--) {
        if (islands[first - 1].start < range.start) range.start = islands[first - 1].start;
        if (islands[first - 1].end > range.end) range.end = islands[first - 1].end;
    }
    const bool fills_hole = range.start == self->whole_offset;
    const uint32_t kept = fills_hole ? first : first + 1;
    ASSERT(kept + self->islands.count - after <= self->islands.capacity);
    memmove(islands + kept, islands + after, (self->islands.count - after) * sizeof *islands);
    self->islands.count = kept + self->islands.count - after;
    if (fills_hole)
        self->whole_offset = range.end;
    else
        islands[first] = range;
}

bool stream_receiver_store(stream_receiver *self, const rtk_allocator *allocator, byte_reader frame,
                           uint32_t ahead_bytes) {
    const uint64_t offset =
        counter_unwrap(read_fixed(&frame, STREAM_OFFSET_BYTES), 8 * STREAM_OFFSET_BYTES, self->whole_offset);
    const stream_range range = {offset > self->whole_offset ? offset : self->whole_offset,
                                offset + reader_left(&frame)};
    if (range.end <= range.start) return true;
    if (range.end - self->whole_offset > ahead_bytes) return false;
    if (range.start > self->whole_offset && (self->islands.count >= STREAM_WINDOW_SEGMENTS ||
                                             !array_reserve(allocator, &self->islands, self->islands.count + 1)))
        return false;
    if (!spool_extend(&self->bytes, allocator, (size_t)(range.end - self->read_offset))) return false;
    memcpy(spool_front(&self->bytes) + (range.start - self->read_offset),
           frame.data + frame.at + (range.start - offset), (size_t)(range.end - range.start));
    add_range(self, range);
    ASSERT(self->whole_offset - self->read_offset <= self->bytes.size);
    return true;
}

stream_read stream_receiver_next(stream_receiver *self, uint32_t max_bytes, byte_reader *message) {
    const uint32_t whole = (uint32_t)(self->whole_offset - self->read_offset);
    byte_reader reader = reader_on(spool_front(&self->bytes), least_u32(whole, MAX_LENGTH_BYTES));
    const uint64_t size = read_varint(&reader);
    if (reader.failed) return whole < MAX_LENGTH_BYTES ? STREAM_WAITING : STREAM_TOO_LARGE;
    if (size > max_bytes) return STREAM_TOO_LARGE;
    if (size > whole - reader.at) return STREAM_WAITING;
    *message = reader_on(reader.data + reader.at, (size_t)size);
    spool_consume(&self->bytes, reader.at + message->size);
    self->read_offset += reader.at + size;
    return STREAM_MESSAGE;
}
