/* Makes a scene from a scene file's [[entity]] and [prefab.NAME]. */
#ifndef APP_PROJECT_SCENE_H
#define APP_PROJECT_SCENE_H

#include "project/heights.h"
#include "project/model.h"
#include "project/name_index.h"
#include "project/values.h"

/* What a scene draws on from the rest of its project. */
typedef struct scene_sources {
    const rtk_schema *schema;
    const folder *files;
    mesh_cache **meshes;
    height_cache **heights;
    uint32_t max_entities;
    name_index *placed_prefabs; /* See project.h. */
} scene_sources;

bool scene_read_toml(rtk_scene *scene, const scene_sources *sources, const place *file, const rtk_value *root);

#endif
