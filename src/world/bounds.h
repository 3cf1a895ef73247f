/* The space that an entity and its children take up. */
#ifndef WORLD_BOUNDS_H
#define WORLD_BOUNDS_H

#include "world/world.h"

/* A box that turns with the root, and a ball about the root's origin. Each holds every shape, and the origin. */
typedef struct bounds {
    rtk_vec3 low, high;
    float radius;
} bounds;

bounds bounds_of_tree(const rtk_world *world, const entity *root);
/* From a point to the bounds of a root at that pose; 0 inside them. */
float bounds_distance(const bounds *self, const rtk_motion *pose, rtk_vec3 point);

#endif
