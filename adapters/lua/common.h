/* Small helpers for the whole adapter. */
#ifndef LUA_COMMON_H
#define LUA_COMMON_H

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

/* `allocator` may be null, or have a null function, for libc's. */
void *script_resize(const rtk_allocator *allocator, void *block, size_t size);

/* Copies the part that both sides know of a struct that starts with its size, and keeps `to_size` as the size. */
void script_copy_sized(void *to, size_t to_size, const void *from, size_t from_size);

#endif
