/* Small helpers for the whole adapter. */
#include "common.h"

#include <string.h>

void *script_resize(const rtk_allocator *allocator, void *block, size_t size) {
    if (!block && size == 0) return NULL;
    const rtk_allocator chosen = memory_allocator(allocator);
    return chosen.resize(chosen.user, block, size);
}

void script_copy_sized(void *to, size_t to_size, const void *from, size_t from_size) {
    const uint32_t size = (uint32_t)to_size;
    memcpy(to, from, to_size < from_size ? to_size : from_size);
    memcpy(to, &size, sizeof size);
}
