/* Carries a body's state forward in time without simulating it. */
#ifndef PREDICT_CARRY_H
#define PREDICT_CARRY_H

#include "physics/bodies.h"

/* The motion after `ticks` of velocity, damping and `gravity`, integrated as the physics does it. The path bounces
 * off static bodies, so it never ends under a floor or behind a wall. */
rtk_motion carry_forward(rtk_world *world, const entity *subject, const rtk_motion *from, uint32_t ticks,
                         rtk_vec3 gravity);
/* Of the largest ball in a box, sphere or capsule; a guess for any other shape. */
float carry_inner_radius(const rtk_world *world, const entity *subject);

#endif
