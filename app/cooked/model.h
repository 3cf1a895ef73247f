/* A model file as a site holds it: the triangles and textures that the program read, and its collision mesh. */
#ifndef APP_COOKED_MODEL_H
#define APP_COOKED_MODEL_H

#include "base/bytes.h"
#include "model/part.h"

#include <retick/physics.h>

typedef struct cooked_part {
    model_part part;
    const void *image; /* The texture's file. Its size is 0 when there is none, or it couldn't be read. */
    size_t image_size;
} cooked_part;

typedef struct cooked_model {
    rtk_mesh mesh;
    cooked_part *parts;
    uint32_t part_count;
} cooked_model;

void cooked_model_write(byte_writer *out, const cooked_model *source);
/* It copies all that it needs. Call cooked_model_free afterward, whether or not it succeeded. */
bool cooked_model_read(cooked_model *self, const void *bytes, size_t size, const char *name, rtk_error *error);
void cooked_model_free(cooked_model *self);

#endif
