/* Allocation through the caller's allocator, and growable arrays on top of it. */
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static void *libc_resize(void *user, void *block, size_t size) {
    (void)user;
    if (size > 0) return realloc(block, size);
    free(block);
    return NULL;
}

const rtk_allocator MEMORY_LIBC = {libc_resize, NULL};

rtk_allocator memory_allocator(const rtk_allocator *allocator) {
    return allocator && allocator->resize ? *allocator : MEMORY_LIBC;
}

void *memory_new(const rtk_allocator *allocator, size_t count, size_t item_size) {
    if (item_size > 0 && count > SIZE_MAX / item_size) return NULL;
    const size_t size = count * item_size > 0 ? count * item_size : 1;
    void *block = allocator->resize(allocator->user, NULL, size);
    return block ? memset(block, 0, size) : NULL;
}

void memory_free(const rtk_allocator *allocator, void *block) {
    if (block) allocator->resize(allocator->user, block, 0);
}

void *memory_resize(const rtk_allocator *allocator, void *block, size_t size) {
    const rtk_allocator chosen = memory_allocator(allocator);
    return block || size > 0 ? chosen.resize(chosen.user, block, size) : NULL;
}

void *memory_copy(const rtk_allocator *allocator, const void *data, size_t size) {
    void *copy = memory_new(allocator, size, 1);
    return copy && size > 0 ? memcpy(copy, data, size) : copy;
}

char *memory_copy_text(const rtk_allocator *allocator, const char *text) {
    return memory_copy(allocator, text, strlen(text) + 1);
}

bool memory_grow(const rtk_allocator *allocator, void *items_pointer, uint32_t *capacity, size_t wanted,
                 size_t item_size) {
    if (wanted > UINT32_MAX / 2) return false;
    size_t grown = *capacity > 0 ? *capacity : 8;
    while (grown < wanted) grown *= 2;
    if (grown > SIZE_MAX / item_size) return false;

    uint8_t *items;
    memcpy(&items, items_pointer, sizeof items);
    items = allocator->resize(allocator->user, items, grown * item_size);
    if (!items) return false;
    memset(items + *capacity * item_size, 0, (grown - *capacity) * item_size);
    memcpy(items_pointer, &items, sizeof items);
    *capacity = (uint32_t)grown;
    return true;
}

bool sized_read(void *to, const void *from) {
    if (!from) return false;
    uint32_t ours, theirs;
    memcpy(&ours, to, sizeof ours);
    memcpy(&theirs, from, sizeof theirs);
    if (theirs <= 8 || theirs > 4096) return false;
    memcpy(to, from, theirs < ours ? theirs : ours);
    memcpy(to, &ours, sizeof ours);
    return true;
}

void sized_write(void *to, size_t size, const void *from, size_t from_size) {
    const uint32_t stated = (uint32_t)size;
    if (!to || size < sizeof stated) return;
    memset(to, 0, size);
    memcpy(to, from, size < from_size ? size : from_size);
    memcpy(to, &stated, sizeof stated);
}
