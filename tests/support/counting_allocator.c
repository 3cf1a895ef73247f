/* An allocator that counts its calls and can be told to refuse. */
#include "support/counting_allocator.h"

#include <stdlib.h>

static void *counting_resize(void *user, void *block, size_t size) {
    allocation_counts *counts = user;
    const bool is_new = !block;
    if (size == 0) {
        if (!is_new) counts->live--;
        free(block);
        return NULL;
    }
    counts->requests++;
    if (counts->refuse_from > 0 && counts->requests >= counts->refuse_from) return NULL;
    void *resized = realloc(block, size);
    if (resized && is_new) counts->live++;
    return resized;
}

rtk_allocator counting_allocator(allocation_counts *counts) { return (rtk_allocator){counting_resize, counts}; }
