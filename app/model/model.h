/* A glTF or OBJ file of a project, as triangles in one space with their colours and textures. */
#ifndef APP_MODEL_MODEL_H
#define APP_MODEL_MODEL_H

#include <retick/base.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "project/folder.h"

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

typedef struct model model;

/* Null on failure. A model has at least one triangle, and finite positions. It must not outlive `files`. */
model *model_read(const folder *files, const char *name, rtk_error *error);
void model_destroy(model *self);

size_t model_part_count(const model *self);
model_part model_part_at(const model *self, size_t index);
/* The image file of a part that has one, from inside the model or from beside it. */
bool model_read_image(const model *self, size_t index, file_bytes *file, rtk_error *error);

#ifdef __cplusplus
}
#endif

#endif
