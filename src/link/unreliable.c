/* The unreliable channel. */
#include "link/unreliable.h"

#define STALE_SECONDS 2.0

enum { FRAGMENT_HEADER_BYTES = 12, SMALL_MESSAGE_BYTES = 65536 };

typedef struct queued_message {
    double time;
    uint32_t size;
} queued_message;

static uint32_t fragment_count(uint32_t size) { return (size - 1) / FRAGMENT_BYTES + 1; }

uint32_t unreliable_queued_bytes(uint32_t size) { return (uint32_t)sizeof(queued_message) + size; }

bool unreliable_queue(unreliable_sender *self, const rtk_allocator *allocator, const void *data, uint32_t size,
                      double now) {
    const queued_message header = {now, size};
    const uint32_t end = self->queue.size;
    if (!spool_extend(&self->queue, allocator, end + sizeof header + size)) return false;
    memcpy(spool_front(&self->queue) + end, &header, sizeof header);
    if (size > 0) memcpy(spool_front(&self->queue) + end + sizeof header, data, size);
    return true;
}

static bool write_whole(byte_writer *frames, const uint8_t *data, uint32_t size) {
    if (writer_room(frames) < FRAME_HEAD_BYTES + size) return false;
    write_frame_head(frames, FRAME_MESSAGE, size);
    write_bytes(frames, data, size);
    return true;
}

/* True once the last fragment is written. */
static bool write_fragments(unreliable_sender *self, byte_writer *frames, const uint8_t *data, uint32_t size,
                            double now) {
    for (; self->next_fragment < fragment_count(size); self->next_fragment++) {
        const uint32_t start = self->next_fragment * FRAGMENT_BYTES;
        const uint32_t piece = least_u32(size - start, FRAGMENT_BYTES);
        if (writer_room(frames) < FRAME_HEAD_BYTES + FRAGMENT_HEADER_BYTES + piece) return false;
        write_frame_head(frames, FRAME_FRAGMENT, FRAGMENT_HEADER_BYTES + piece);
        write_u32(frames, self->message_id);
        write_u32(frames, size);
        write_u32(frames, self->next_fragment);
        write_bytes(frames, data + start, piece);
        self->fragment_time = now;
    }
    return true;
}

void unreliable_write(unreliable_sender *self, byte_writer *frames, double now) {
    while (self->queue.size > 0) {
        queued_message header;
        memcpy(&header, spool_front(&self->queue), sizeof header);
        const uint8_t *data = spool_front(&self->queue) + sizeof header;
        const bool stale = now - (self->next_fragment > 0 ? self->fragment_time : header.time) > STALE_SECONDS;
        if (!stale && !(header.size <= FRAGMENT_BYTES ? write_whole(frames, data, header.size)
                                                      : write_fragments(self, frames, data, header.size, now)))
            return;
        self->message_id += self->next_fragment > 0;
        self->next_fragment = 0;
        spool_consume(&self->queue, (uint32_t)sizeof header + header.size);
    }
}

static void release(partial_message *slot, const rtk_allocator *allocator) {
    memory_free(allocator, slot->bytes.data);
    *slot = (partial_message){0};
}

/* Only one slot at a time holds a large buffer, which bounds what a peer can make us keep. */
static bool begin_message(unreliable_receiver *self, partial_message *slot, const rtk_allocator *allocator, uint32_t id,
                          uint32_t size) {
    const uint32_t count = fragment_count(size);
    for (unsigned i = 0; i < FRAGMENT_SLOTS && size + count > SMALL_MESSAGE_BYTES; i++)
        if (&self->slots[i] != slot && self->slots[i].bytes.capacity > SMALL_MESSAGE_BYTES)
            release(&self->slots[i], allocator);
    if (!spool_reserve(&slot->bytes, allocator, (size_t)size + count)) return false;
    memset(slot->bytes.data + size, 0, count);
    slot->id = id;
    slot->size = size;
    slot->missing = count;
    return true;
}

bool unreliable_assemble(unreliable_receiver *self, const rtk_allocator *allocator, byte_reader frame,
                         uint32_t max_bytes, byte_reader *message) {
    const uint32_t id = read_u32(&frame);
    const uint32_t size = read_u32(&frame);
    const uint32_t index = read_u32(&frame);
    if (frame.failed || size == 0 || size > max_bytes || index >= fragment_count(size)) return false;
    const uint32_t start = index * FRAGMENT_BYTES;
    if (reader_left(&frame) != least_u32(size - start, FRAGMENT_BYTES)) return false;

    partial_message *slot = &self->slots[id % FRAGMENT_SLOTS];
    const bool is_newer = slot->size == 0 || id - slot->id - 1 < UINT32_MAX / 2;
    if (is_newer && !begin_message(self, slot, allocator, id, size)) return false;
    if (slot->id != id || slot->size != size || slot->bytes.data[size + index]) return false;
    slot->bytes.data[size + index] = 1;
    memcpy(slot->bytes.data + start, frame.data + frame.at, reader_left(&frame));
    *message = reader_on(slot->bytes.data, size);
    return --slot->missing == 0;
}

void unreliable_receiver_clear(unreliable_receiver *self, const rtk_allocator *allocator) {
    for (unsigned i = 0; i < FRAGMENT_SLOTS; i++) release(&self->slots[i], allocator);
}
