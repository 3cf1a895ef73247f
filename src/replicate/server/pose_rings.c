/* The pages of rings. */
#include "replicate/server/pose_rings.h"

enum { CACHE_LINE_BYTES = 64 };

static bool add_page(pose_rings *self, const rtk_allocator *allocator) {
    const size_t pages = (size_t)self->pages.count + 1;
    if (!array_reserve(allocator, &self->pages, pages) || !array_reserve(allocator, &self->spare, pages * RINGS_A_PAGE))
        return false;
    uint8_t *page = memory_resize(allocator, NULL, sizeof(coded_pose) * RING_ROWS * RINGS_A_PAGE + CACHE_LINE_BYTES);
    if (!page) return false;
    self->pages.items[self->pages.count++] = page;
    coded_pose *first = (coded_pose *)(void *)(page + (0 - (uintptr_t)page) % CACHE_LINE_BYTES);
    for (unsigned column = RINGS_A_PAGE; column-- > 0;) pose_rings_give(self, first + column);
    return true;
}

coded_pose *pose_rings_take(pose_rings *self, const rtk_allocator *allocator) {
    return self->spare.count > 0 || add_page(self, allocator) ? self->spare.items[--self->spare.count] : NULL;
}

void pose_rings_free(pose_rings *self, const rtk_allocator *allocator) {
    for (uint32_t i = 0; i < self->pages.count; i++) memory_free(allocator, self->pages.items[i]);
    array_free(allocator, &self->pages);
    array_free(allocator, &self->spare);
}
