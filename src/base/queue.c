/* A first-in, first-out queue of byte strings in one growing block. */
#include "base/queue.h"

#include "base/assert.h"

static size_t stored_size(uint64_t size) { return sizeof size + (((size_t)size + 7) & ~(size_t)7); }

uint8_t *queue_push(byte_queue *self, size_t size) {
    if (self->first > queue_size(self)) {
        memmove(self->bytes.data, self->bytes.data + self->first, queue_size(self));
        self->bytes.size -= self->first;
        self->first = 0;
    }
    const uint64_t stated = size;
    uint8_t *item = write_space(&self->bytes, stored_size(stated));
    self->bytes.failed = false;
    if (!item) return NULL;
    memcpy(item, &stated, sizeof stated);
    self->count++;
    return item + sizeof stated;
}

byte_reader queue_front(const byte_queue *self) {
    ASSERT(self->count > 0);
    uint64_t size;
    memcpy(&size, self->bytes.data + self->first, sizeof size);
    return reader_on(self->bytes.data + self->first + sizeof size, (size_t)size);
}

void queue_pop(byte_queue *self) {
    self->first += (uint32_t)stored_size(queue_front(self).size);
    self->count--;
}

void queue_clear(byte_queue *self) { self->bytes.size = self->first = self->count = 0; }
