/* Putting a scene into a world. */
#ifndef WORLD_SCENE_LOAD_H
#define WORLD_SCENE_LOAD_H

#include "world/scene.h"
#include "world/state.h"

typedef enum stage_extent {
    STAGE_REPLICAS, /* Only the networked entities, as a client does before it connects again. */
    STAGE_SCENE,    /* All but this peer's local spawns. */
    STAGE_ALL
} stage_extent;

/* Replaces entities by the scene's, whose networked ones get `generation`. When the scene is the one loaded already,
 * its entities keep their handles. `scene` may be null. */
rtk_result world_stage(rtk_world *self, const rtk_scene *scene, uint32_t generation, stage_extent extent);
/* Checks that what the scene names exists, and that it fits. */
rtk_result scene_check(const rtk_scene *scene, uint32_t max_entities, rtk_error *error);
#endif
