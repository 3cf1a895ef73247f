/* A queue of bytes that stays contiguous, so that a message can be read in place. */
#ifndef LINK_SPOOL_H
#define LINK_SPOOL_H

#include "base/assert.h"
#include "base/memory.h"

typedef struct spool {
    uint8_t *data;
    uint32_t start, size, capacity;
} spool;

/* Makes the queue at least `size` long. On failure its contents are unchanged. */
bool spool_extend(spool *self, const rtk_allocator *allocator, size_t size);
bool spool_reserve(spool *self, const rtk_allocator *allocator, size_t size);
/* Gives back the memory that a burst took, if the queue is empty. */
void spool_trim(spool *self, const rtk_allocator *allocator);

static inline uint8_t *spool_front(const spool *self) { return self->data + self->start; }
static inline void spool_consume(spool *self, uint32_t size) {
    ASSERT(size <= self->size);
    self->size -= size;
    self->start = self->size > 0 ? self->start + size : 0;
}

#endif
