/* Small blocks that are recycled by size, so that history costs no allocation once it has filled. */
#ifndef WORLD_POOL_H
#define WORLD_POOL_H

#include "base/memory.h"

enum { POOL_CLASSES = 40, POOL_MAX_BLOCK = 8192, CACHE_LINE_BYTES = 64 };

/* Sizes are rounded up to a class. A block comes from its class's free list, or else off the end of the newest slab.
 * One that is a whole number of cache lines starts on a line. Slabs go back to the allocator only when the pool is
 * destroyed. */
typedef struct pool {
    const rtk_allocator *allocator;
    void *free_blocks[POOL_CLASSES];
    void *slabs;
    uint8_t *unused;
    size_t unused_bytes, slab_bytes;
    size_t taken;      /* Blocks that haven't been given back. */
    bool grows_evenly; /* Its slabs are all small. Otherwise each is twice the last, which suits a pool that history
                          fills. */
} pool;

/* Uninitialised, or null. `size` is at most POOL_MAX_BLOCK. */
void *pool_take(pool *self, size_t size);
/* The same for a block that is never given back. It starts on a cache line. */
void *pool_take_for_good(pool *self, size_t size);
/* `size` is what it was taken with. Null is ignored. */
void pool_give(pool *self, void *block, size_t size);
void pool_destroy(pool *self);

#endif
