/* Reads glTF and OBJ files of a project, through assimp. */
#ifndef APP_PROJECT_MODEL_H
#define APP_PROJECT_MODEL_H

#include "project/folder.h"

#include <retick/physics.h>

struct aiScene;

/* The file as triangles in one space, after assimp's `extra_steps`. Null on failure. Free it with aiReleaseImport. */
const struct aiScene *model_import(const folder *files, const char *name, unsigned extra_steps, rtk_error *error);

/* The collision meshes read so far. Null is an empty one. */
typedef struct mesh_cache mesh_cache;

/* All the triangles of a model file, as one mesh that lasts as long as the cache. */
rtk_result mesh_cache_load(mesh_cache **cache, const folder *files, const char *name, const rtk_mesh **mesh,
                           rtk_error *error);
void mesh_cache_destroy(mesh_cache *cache);

#endif
