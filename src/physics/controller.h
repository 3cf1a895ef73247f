/* Characters and vehicles: how both take input and keep their state, and then the calls of each file that steps them.
 */
#ifndef PHYSICS_CONTROLLER_H
#define PHYSICS_CONTROLLER_H

#include "base/vector.h"
#include "physics/bodies.h"
#include "physics/ground.h"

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

/* character_state.c: a character's state, between its words and its public form. */
rtk_character_state character_load(const rtk_world *world, const entity *subject);
character_words character_pack(const rtk_world *world, const rtk_character_state *state);

/* riding.c: keeps a character in its place on a dynamic body, whose travel is known only after the physics step. */
/* Before the physics step: `rider` stands at `point` of `under`, and has been given the velocity for `travel`. */
void riding_begin(entity *rider, const ground *under, rtk_vec3 point, rtk_vec3 travel, rtk_vec3 up, float most_metres);
/* After it: moves the rider by what its ground travelled beyond that, up to `most_metres`. */
void riding_finish(bodies *self, entity *rider);

/* stance.c: a character's height. */
static inline bool character_is_crouched(const entity *subject) {
    return record_core_bits(subject->state) & CORE_CROUCHED;
}
/* Of its origin above the ground, at scale 1. */
float stance_height(const entity *subject);
/* After a change of that height: moves it so that its feet stay where they were. */
void stance_keep_feet(rtk_world *world, entity *subject, float height_before);
/* Crouches or stands up, by this tick's input and the room above it. */
void stance_step(bodies *physics, entity *subject);

/* character.c: one tick of a character. */
void character_step(bodies *physics, entity *subject);

/* vehicle_state.c: what a vehicle's step and its public calls share. */
rtk_vehicle_state vehicle_load(const rtk_world *world, const entity *subject);
vehicle_words vehicle_pack(const rtk_world *world, const rtk_vehicle_state *state);
/* The angle of a fully steered wheel, to the right, at a speed. */
float vehicle_steer_angle(const bodies *physics, const entity *subject, float steering, float speed);
/* Casts one wheel's ray. `drop` is how far its centre hangs below its place when pressed flat; negative past that. */
bool vehicle_find_ground(const bodies *physics, const entity *subject, uint32_t wheel, ground *found, float *drop);

/* vehicle.c: one tick of a vehicle. */
void vehicle_step(bodies *physics, entity *subject);

/* controllers.c: stepping the controllers in one order on every peer. */
/* Steps every controller that this peer simulates. The backend is up to date, and kinematic bodies have the
 * velocities of the coming physics step. */
void controllers_step(bodies *self);
/* After the physics step, once its bodies are read back. */
void controllers_finish(bodies *self);

#endif
