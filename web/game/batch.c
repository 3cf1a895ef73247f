/* A batch in a browser, where the page holds the mesh and draws it. */
#include "window/batch.h"

#include "page.h"

#include <stdlib.h>

_Static_assert(sizeof(vertex) == 11 * sizeof(float) && sizeof(instance) == 56, "src/game/types.ts has these sizes");

batch *batch_create(geometry triangles, bool two_sided) {
    batch *self = triangles.vertices ? calloc(1, sizeof *self) : NULL;
    if (self) host_add_geometry(self, triangles.vertices, triangles.count, two_sided);
    free(triangles.vertices);
    return self;
}

bool batch_set_texture(batch *self, const file_bytes *file, const model_part *part, rtk_error *error) {
    (void)error;
    host_set_texture(self, part->image, file->data, (uint32_t)file->size, part->wrap_u, part->wrap_v, part->pixelated);
    return true;
}

void batch_destroy(batch *first) {
    while (first) {
        batch *next = first->next;
        host_drop_geometry(first);
        for (int pass = 0; pass < BATCH_PASSES; pass++) free(first->queues[pass].items);
        free(first);
        first = next;
    }
}
