/* Taking a caller's def and allocator. */
#ifndef COMMON_OPTIONS_H
#define COMMON_OPTIONS_H

#include <stdlib.h>
#include <string.h>

#include "retick/base.h"

static inline void *adapter_libc_resize(void *user, void *block, size_t size) {
    (void)user;
    if (size > 0) return realloc(block, size);
    free(block);
    return NULL;
}

/* The caller's, or libc's if that or its function is null. */
static inline rtk_allocator adapter_allocator(const rtk_allocator *given) {
    return given && given->resize ? *given : (rtk_allocator){adapter_libc_resize, NULL};
}

static inline uint32_t size_of_def(const void *def) { return *(const uint32_t *)def; }

/* These copy between a complete def and a caller's, which may be older and shorter. Both start with their size. */
static inline void adapter_def_init(void *def, size_t size, const void *defaults) {
    if (!def || size < sizeof(uint32_t)) return;
    memset(def, 0, size);
    memcpy(def, defaults, size < size_of_def(defaults) ? size : size_of_def(defaults));
    *(uint32_t *)def = (uint32_t)size;
}

/* Refuses the `sizeof` of a pointer, and most sizes that were never set. */
static inline bool adapter_def_read(void *full, const void *def) {
    if (!def || size_of_def(def) <= 8 || size_of_def(def) > 4096) return false;
    memcpy(full, def, size_of_def(def) < size_of_def(full) ? size_of_def(def) : size_of_def(full));
    return true;
}

#endif
