/* What characters and vehicles share: how they take input, and how they keep their state. */
#ifndef PHYSICS_CONTROLLER_H
#define PHYSICS_CONTROLLER_H

#include "base/vector.h"
#include "physics/bodies.h"

#define RADIANS_PER_DEGREE ((float)(PI / 180))

/* These find the entity of a public call, or set the world's error. `slot` is SLOT_CHARACTER or SLOT_VEHICLE. */
rtk_result controller_find(rtk_world *world, rtk_entity handle, unsigned slot, entity **subject);
/* Also notes that the input in its body slot is for this tick; the caller then writes that. */
rtk_result controller_take_input(rtk_world *world, entity *subject);
/* Checks the motion, then writes it and the controller's words. */
rtk_result controller_apply(rtk_world *world, entity *subject, unsigned slot, const void *words,
                            const rtk_motion *motion, bool asleep, uint32_t rest_ticks);
/* A controller's lengths grow with the largest axis of its entity's scale. */
float controller_scale(const rtk_world *world, const entity *subject);

static inline bool controller_has_input(const rtk_world *world, const entity *subject) {
    return entity_body(subject)->input_run == world->run;
}

/* A number as a count of `1 / steps`, and back. */
static inline int32_t to_steps(float value, float steps) {
    return (int32_t)floorf(float_clamp(value * steps, -2e9f, 2e9f) + 0.5f);
}
static inline float from_steps(int32_t count, float steps) { return (float)count / steps; }

#endif
