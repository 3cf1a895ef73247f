/* What characters and vehicles share: when they step, what they stand on, and how they keep their state. */
#ifndef PHYSICS_CONTROLLERS_H
#define PHYSICS_CONTROLLERS_H

#include "base/vector.h"
#include "physics/bodies.h"

#define RADIANS_PER_DEGREE ((float)(PI / 180))

/* Steps every controller that this peer simulates. The backend is up to date, and kinematic bodies have the
 * velocities of the coming physics step. */
void controllers_step(bodies *self);
void character_step(bodies *physics, entity *subject);
void vehicle_step(bodies *physics, entity *subject);

/* These find the entity of a public call, or set the world's error. `slot` is SLOT_CHARACTER or SLOT_VEHICLE. */
rtk_result controller_find(rtk_world *world, rtk_entity handle, unsigned slot, entity **subject);
/* Also notes that the input in its body slot is for this tick; the caller then writes that. */
rtk_result controller_take_input(rtk_world *world, entity *subject);
/* Checks the motion, then writes it and the controller's words. */
rtk_result controller_apply(rtk_world *world, entity *subject, unsigned slot, const void *words,
                            const rtk_motion *motion, bool asleep, uint32_t rest_ticks);
void controller_store(rtk_world *world, entity *subject, unsigned slot, const void *words);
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

typedef struct ground {
    entity *body;   /* Null for one that Retick didn't make. */
    float distance; /* That the cast travelled. */
    rtk_vec3 point, normal;
} ground;

typedef struct ground_probe {
    rtk_vec3 origin, direction;
    float length;
    float radius; /* 0 is a ray. */
} ground_probe;

/* Sees what the subject's body would collide with on the server. */
bool ground_find(const bodies *self, const entity *subject, const ground_probe *probe, ground *found);
/* How the coming physics step moves a point that is fixed to the ground, and turns it. False when it doesn't. */
bool ground_travel(const bodies *self, const ground *under, rtk_vec3 point, rtk_vec3 *travel, rtk_quat *turn);
static inline bool ground_is_dynamic(const ground *under) {
    return under->body && entity_body(under->body)->type == RTK_BODY_DYNAMIC;
}

/* What a controller does to dynamic ground, as accelerations of its own mass. */
typedef struct ground_load {
    rtk_vec3 weight;   /* Steady. */
    rtk_vec3 reaction; /* To its own change of velocity. */
    bool wakes;
} ground_load;

void ground_press(bodies *self, const entity *subject, const ground *under, const ground_load *load);

#endif
