/* Small blocks that are recycled by size, so that history costs no allocation once it has filled. */
#include "world/pool.h"

#include "base/assert.h"

#include <string.h>

enum { FINE_STEP = 32, FINE_LIMIT = 1024, COARSE_STEP = 1024 };
enum { FIRST_SLAB_BYTES = 64 * 1024, LARGEST_SLAB_BYTES = 4 * 1024 * 1024, EVEN_SLAB_BYTES = 4 * POOL_MAX_BLOCK };

static size_t class_of(size_t size) {
    ASSERT(size > 0 && size <= POOL_MAX_BLOCK);
    if (size <= FINE_LIMIT) return (size + FINE_STEP - 1) / FINE_STEP;
    return FINE_LIMIT / FINE_STEP + (size - FINE_LIMIT + COARSE_STEP - 1) / COARSE_STEP;
}

static size_t bytes_of(size_t size_class) {
    const size_t fine_classes = FINE_LIMIT / FINE_STEP;
    return size_class <= fine_classes ? size_class * FINE_STEP : FINE_LIMIT + (size_class - fine_classes) * COARSE_STEP;
}

static bool add_slab(pool *self) {
    size_t bytes = self->slab_bytes ? 2 * self->slab_bytes : FIRST_SLAB_BYTES;
    if (bytes > LARGEST_SLAB_BYTES) bytes = LARGEST_SLAB_BYTES;
    if (self->grows_evenly) bytes = EVEN_SLAB_BYTES;
    uint8_t *slab = self->allocator->resize(self->allocator->user, NULL, bytes);
    if (!slab) return false;
    memcpy(slab, &self->slabs, sizeof self->slabs);
    self->slabs = slab;
    self->slab_bytes = bytes;
    self->unused = slab + sizeof self->slabs;
    self->unused_bytes = bytes - sizeof self->slabs;
    return true;
}

static void *carve(pool *self, size_t bytes) {
    if (bytes + CACHE_LINE_BYTES > self->unused_bytes && !add_slab(self)) return NULL;
    const size_t alignment = bytes % CACHE_LINE_BYTES ? FINE_STEP : CACHE_LINE_BYTES;
    const size_t padding = -(uintptr_t)self->unused & (alignment - 1);
    uint8_t *block = self->unused + padding;
    self->unused += padding + bytes;
    self->unused_bytes -= padding + bytes;
    self->taken++;
    return block;
}

void *pool_take(pool *self, size_t size) {
    const size_t size_class = class_of(size);
    void *block = self->free_blocks[size_class];
    if (!block) return carve(self, bytes_of(size_class));
    memcpy(&self->free_blocks[size_class], block, sizeof block);
    self->taken++;
    return block;
}

/* An odd number of lines, so that the same member of many such blocks falls in every set of a cache. */
void *pool_take_for_good(pool *self, size_t size) {
    ASSERT(size > 0 && size <= POOL_MAX_BLOCK);
    return carve(self, ((size + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES | 1) * CACHE_LINE_BYTES);
}

void pool_give(pool *self, void *block, size_t size) {
    if (!block) return;
    ASSERT(self->taken > 0);
    void **first = &self->free_blocks[class_of(size)];
    memcpy(block, first, sizeof *first);
    *first = block;
    self->taken--;
}

void pool_destroy(pool *self) {
    while (self->slabs) {
        void *slab = self->slabs;
        memcpy(&self->slabs, slab, sizeof self->slabs);
        memory_free(self->allocator, slab);
    }
    *self = (pool){.allocator = self->allocator};
}
