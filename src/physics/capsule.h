/* How a capsule takes a scale that differs between its axes. */
#ifndef PHYSICS_CAPSULE_H
#define PHYSICS_CAPSULE_H

#include "base/vector.h"
#include "retick/physics.h"

/* Y scales its whole length, and the larger of X and Z its radius. One that would be shorter than it is wide becomes a
 * ball of that length, so that a crouching character fits under what its height promises. */
static inline float capsule_scaled_radius(const rtk_shape *capsule, rtk_vec3 scale) {
    return float_min(capsule->radius * float_max(scale.x, scale.z), (capsule->half_height + capsule->radius) * scale.y);
}

/* A backend scales a capsule evenly, so it gets a stretched one at its final size. */
static inline rtk_collider capsule_stretch(rtk_collider collider) {
    rtk_shape *shape = &collider.shape;
    const rtk_vec3 scale = collider.offset.scale;
    if (shape->kind != RTK_SHAPE_CAPSULE || scale.y == float_max(scale.x, scale.z)) return collider;
    const float radius = capsule_scaled_radius(shape, scale);
    shape->half_height = float_max((shape->half_height + shape->radius) * scale.y - radius, 0);
    shape->radius = radius;
    collider.offset.scale = vec3_one();
    return collider;
}

#endif
