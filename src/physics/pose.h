/* Reading and writing an entity's pose, whatever it is: a body, a child or neither. */
#ifndef PHYSICS_POSE_H
#define PHYSICS_POSE_H

#include "physics/bodies.h"

/* In world space; a child moves with its root. */
rtk_motion pose_motion(const rtk_world *world, entity *subject);
/* The world-space centre of mass of a root, and the velocity of its material at a point. */
rtk_vec3 pose_centre(const entity *root);
rtk_vec3 pose_velocity_at(const entity *root, rtk_vec3 point);
/* Writes the game's motion for a root: it wakes the body, unless nothing changes. */
void pose_write(rtk_world *world, entity *root, const rtk_motion *motion);

#endif
