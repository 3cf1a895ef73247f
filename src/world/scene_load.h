/* Putting a scene into a world. */
#ifndef WORLD_SCENE_LOAD_H
#define WORLD_SCENE_LOAD_H

#include "world/scene.h"
#include "world/state.h"

/* Which entities a load replaces. */
typedef enum replace_extent {
    REPLACE_REPLICAS, /* Only the networked entities, as a client does before it connects again. */
    REPLACE_SCENE,    /* All but this peer's local spawns. */
    REPLACE_ALL
} replace_extent;

/* Replaces entities by the scene's, whose networked ones get `generation`. When the scene is the one loaded already,
 * its entities keep their handles. `scene` may be null. */
rtk_result world_load_scene(rtk_world *self, const rtk_scene *scene, uint32_t generation, replace_extent extent);
/* Checks that what the scene names exists, and that it fits. */
rtk_result scene_check(const rtk_scene *scene, uint32_t max_entities, rtk_error *error);
#endif
