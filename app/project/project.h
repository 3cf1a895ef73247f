/* A game, as read from its folder. Any number of sessions can share one, and it must outlive them. */
#ifndef APP_PROJECT_PROJECT_H
#define APP_PROJECT_PROJECT_H

#include "project/heights.h"
#include "project/model.h"
#include "project/name_index.h"
#include "project/settings.h"
#include "project/toml.h"

typedef struct loaded_scene loaded_scene;

typedef struct project {
    folder files;
    toml_document *document; /* project.toml */
    settings settings;       /* With the command line's overrides. */
    rtk_schema *schema;
    const rtk_scene *scene; /* scene.toml; null when there is none. */
    loaded_scene *scenes;
    mesh_cache *meshes;
    height_cache *heights;
    name_index placed_prefabs; /* Of the scenes' unnamed entities, whose user data counts into it from 1. */
} project;

/* Call project_close afterward, whether or not it succeeded. */
bool project_open(project *self, const options *flags, rtk_error *error);
void project_close(project *self);

/* For showing: its name, or else that of the prefab that a scene placed it from. */
const char *project_entity_name(const project *self, const rtk_world *world, rtk_entity entity);

/* Reads a scene file the first time that it is asked for. RTK_NOT_FOUND when there is no such file. */
rtk_result project_scene(project *self, const char *name, const rtk_scene **scene, rtk_error *error);

#endif
