/* The collision meshes of a project's model files. */
#ifndef APP_PROJECT_MODEL_H
#define APP_PROJECT_MODEL_H

#include "project/folder.h"

#include <retick/physics.h>

/* The collision meshes read so far. Null is an empty one. */
typedef struct mesh_cache mesh_cache;

/* All the triangles of a model file, as one mesh that lasts as long as the cache. */
rtk_result mesh_cache_load(mesh_cache **cache, const folder *files, const char *name, const rtk_mesh **mesh,
                           rtk_error *error);
void mesh_cache_destroy(mesh_cache *cache);

#endif
