/* A first-in, first-out queue of byte strings in one growing block. */
#ifndef BASE_QUEUE_H
#define BASE_QUEUE_H

#include "base/bytes.h"

typedef struct byte_queue {
    byte_writer bytes;
    uint32_t first, count;
} byte_queue;

static inline byte_queue queue_on(const rtk_allocator *allocator) {
    return (byte_queue){.bytes = writer_growing(allocator)};
}
static inline uint32_t queue_size(const byte_queue *self) { return self->bytes.size - self->first; }
/* Room for an item, aligned to 8 bytes and valid until the next call; null when memory runs out. */
uint8_t *queue_push(byte_queue *self, size_t size);
/* The oldest item of a queue that isn't empty. */
byte_reader queue_front(const byte_queue *self);
void queue_pop(byte_queue *self);
void queue_clear(byte_queue *self);

#endif
