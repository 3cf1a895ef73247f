/* The world's bodies in the physics backend. The world holds their state; the backend is told what changed. */
#ifndef PHYSICS_BODIES_H
#define PHYSICS_BODIES_H

#include "physics/state.h"

typedef struct bodies_def {
    const rtk_physics *backend; /* May be null. */
    rtk_vec3 gravity;
    float sleep_speed, sleep_seconds;
    bool replays;
} bodies_def;

rtk_result bodies_create(rtk_world *world, const bodies_def *def, bodies **created, rtk_error *error);
/* Takes the gravity and the sleep settings, for the world's tick rate. */
void bodies_configure(bodies *self, const bodies_def *def);
/* Leaves the backend empty. */
void bodies_destroy(bodies *self);

/* Brings the backend up to date with the world. */
void bodies_sync(bodies *self);
/* The physics of one tick: moves the bodies, finds their contacts, and puts resting islands to sleep. */
void bodies_step(bodies *self);

/* Call it before changing a kinematic body's pose: the next physics step then moves it there, at the velocity
 * which that implies, so that it pushes what is in the way. */
void bodies_note_move(bodies *self, entity *subject);
/* Whether the coming physics step has such a move to make. */
bool bodies_has_move(const bodies *self, const entity *subject);
/* The motion with which the backend gets from `moved_from` to the entity's pose in one step. */
rtk_motion bodies_motion_of_move(const bodies *self, const entity *subject);

/* Rewinds the world and the solver to `tick`, and ends that replay. */
void bodies_begin_replay(bodies *self, rtk_tick tick);
void bodies_end_replay(bodies *self);

/* pose.c: reading and writing an entity's pose, whatever it is: a body, a child or neither. */
/* In world space; a child moves with its root. */
rtk_motion pose_motion(const rtk_world *world, entity *subject);
/* The world-space centre of mass of a root, and the velocity of its material at a point. */
rtk_vec3 pose_centre(const entity *root);
rtk_vec3 pose_velocity_at(const entity *root, rtk_vec3 point);
/* Writes the game's motion for a root: it wakes the body, unless nothing changes. */
void pose_write(rtk_world *world, entity *root, const rtk_motion *motion);

/* Keeps a backend from being freed until it is released. Null for one whose table can't be held. */
rtk_physics *backend_hold(rtk_physics *physics);
void backend_release(rtk_physics *held);

#endif
