/* A queue of bytes that stays contiguous. */
#include "link/spool.h"

#include <string.h>

enum { KEPT_BYTES = 16384 };

/* Sliding the contents down must free an eighth as much as it moves, which bounds the copying for each byte. */
bool spool_reserve(spool *self, const rtk_allocator *allocator, size_t size) {
    if (size <= self->capacity - self->start) return true;
    const size_t wanted = self->start > 0 ? size + size / 8 : size;
    if (wanted > self->capacity && !memory_grow(allocator, &self->data, &self->capacity, wanted, 1)) return false;
    memmove(self->data, self->data + self->start, self->size);
    self->start = 0;
    return true;
}

bool spool_extend(spool *self, const rtk_allocator *allocator, size_t size) {
    if (!spool_reserve(self, allocator, size)) return false;
    if (size > self->size) self->size = (uint32_t)size;
    return true;
}

void spool_trim(spool *self, const rtk_allocator *allocator) {
    if (self->size > 0 || self->capacity <= KEPT_BYTES) return;
    uint8_t *smaller = allocator->resize(allocator->user, self->data, KEPT_BYTES);
    if (smaller) *self = (spool){.data = smaller, .capacity = KEPT_BYTES};
}
