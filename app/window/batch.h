/* A mesh on the GPU, with the copies of it that this frame draws in one call. In a browser, web/game/batch.c
 * stands in for batch.c. */
#ifndef APP_WINDOW_BATCH_H
#define APP_WINDOW_BATCH_H

#include "base/memory.h"
#include "model/part.h"
#include "project/folder.h"
#include "window/geometry.h"

/* What the surface shader paints. shaders/surface.frag has the same numbers. */
typedef enum pattern { PATTERN_NONE, PATTERN_BOX, PATTERN_BALL, PATTERN_CAPSULE } pattern;

typedef struct instance {
    rtk_transform transform;
    uint8_t color[4]; /* sRGB, and alpha. */
    float stretch;    /* A capsule's half height. */
    float pattern, finish;
} instance;

typedef enum batch_pass { PASS_SOLID, PASS_TRANSLUCENT, BATCH_PASSES } batch_pass;

typedef struct batch {
    struct batch *next; /* The next part of the same model. */
    uint32_t layout, vertex_buffer, instance_buffer;
    uint32_t texture; /* 0 for none. The batch owns it. */
    uint32_t vertex_count;
    bool two_sided;
    ARRAY(instance) queues[BATCH_PASSES];
} batch;

/* Frees the geometry. Null when memory ran out, here or in making the geometry. */
batch *batch_create(geometry triangles, bool two_sided);
/* Gives it the image in `file`, as `part` wraps and filters it. The error doesn't name the file. */
bool batch_set_texture(batch *self, const file_bytes *file, const model_part *part, rtk_error *error);
/* These three take in the parts that follow, and accept null. */
void batch_destroy(batch *first);
void batch_queue(batch *first, const instance *copy);
void batch_clear(batch *first);

/* Draws one part's queue with the program in use. */
void batch_draw(const batch *self, batch_pass pass);

#endif
