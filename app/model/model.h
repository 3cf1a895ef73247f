/* A glTF or OBJ file of a project, as triangles in one space with their colours and textures. */
#ifndef APP_MODEL_MODEL_H
#define APP_MODEL_MODEL_H

#include "model/part.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "project/folder.h"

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
