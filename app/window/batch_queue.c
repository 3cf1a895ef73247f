/* Collects the copies of a mesh that a frame draws. */
#include "window/batch.h"

/* Without memory, the copy is left out of this frame. */
void batch_queue(batch *first, const instance *copy) {
    const batch_pass pass = copy->color[3] == UINT8_MAX ? PASS_SOLID : PASS_TRANSLUCENT;
    for (batch *part = first; part; part = part->next) (void)array_push(&MEMORY_LIBC, &part->queues[pass], *copy);
}

void batch_clear(batch *first) {
    for (batch *part = first; part; part = part->next)
        for (int pass = 0; pass < BATCH_PASSES; pass++) part->queues[pass].count = 0;
}
