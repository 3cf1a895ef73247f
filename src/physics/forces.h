/* Pushing bodies. */
#ifndef PHYSICS_FORCES_H
#define PHYSICS_FORCES_H

#include "physics/bodies.h"

/* Both act at the centre of mass of a dynamic root, and do nothing to any other entity. The caller has checked that
 * the values are finite, and that this peer simulates the body. */
void forces_push(rtk_world *world, entity *root, rtk_vec3 force, rtk_vec3 torque);
void forces_kick(rtk_world *world, entity *root, rtk_vec3 impulse, rtk_vec3 angular_impulse);

#endif
