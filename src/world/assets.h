/* Meshes, model names and controller options, each held once. */
#ifndef WORLD_ASSETS_H
#define WORLD_ASSETS_H

#include "base/bytes.h"
#include "retick/entity.h"

/* Entities share a mesh with the same contents. */
typedef struct mesh {
    rtk_mesh data;
    uint64_t hash;          /* Of the contents. It names the mesh on the wire. */
    float radius;           /* Of a ball about the origin that holds it. */
    rtk_vec3 low, high;     /* The corners of a box that holds it. */
    rtk_height_field field; /* In place of `data`; see height_field.h. Its box is that of a size of 1. */
} mesh;

/* Owns the meshes, model names and controller options that blueprints point to, until it is freed. */
typedef struct assets {
    const rtk_allocator *allocator;
    ARRAY(mesh *) meshes;
    ARRAY(char *) models;
    ARRAY(void *) options;
} assets;

void assets_free(assets *self);
const mesh *assets_find_mesh(const assets *self, uint64_t hash);
/* Null when memory runs out, or there are too many. */
const char *assets_add_model(assets *self, const char *name);
/* Likewise, for a struct with no padding that starts with its size. */
const void *assets_add_options(assets *self, const void *options, size_t size);
/* Says why one of those two gave null. `held` is how many of that kind there are. */
rtk_result assets_refusal(uint32_t held, const char *what, rtk_error *error);
rtk_result assets_add_mesh(assets *self, const rtk_mesh *data, const char *subject, const mesh **added,
                           rtk_error *error);
void mesh_write(const mesh *self, byte_writer *out);
/* Adds the mesh that mesh_write wrote, unless it is there already. */
rtk_result assets_read_mesh(assets *self, byte_reader *in, rtk_error *error);

#endif
