/* The triangles of a model, in the form that the program draws and collides with. */
#ifndef APP_MODEL_PART_H
#define APP_MODEL_PART_H

#include <retick/base.h>

typedef struct model_vertex {
    rtk_vec3 position;
    rtk_vec3 normal; /* Zero when the file gives none. */
    rtk_vec2 uv;     /* From the image's top left. */
    rtk_vec3 color;  /* Linear: the vertex's times its material's. */
} model_vertex;

typedef enum model_wrap { MODEL_REPEAT, MODEL_CLAMP, MODEL_MIRROR } model_wrap;

/* The triangles that share a texture, or have none. */
typedef struct model_part {
    const model_vertex *vertices;
    const uint32_t *indices; /* Three a triangle, counter-clockwise from outside. */
    uint32_t vertex_count, index_count;
    const char *image; /* The texture's name, for messages. Null when there is none. */
    model_wrap wrap_u, wrap_v;
    bool pixelated;
} model_part;

#endif
