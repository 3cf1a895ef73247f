/* Keeps a character in its place on a dynamic body, whose travel is known only once the physics step is done. */
#ifndef PHYSICS_RIDING_H
#define PHYSICS_RIDING_H

#include "physics/ground.h"

/* Before the physics step: `rider` stands at `point` of `under`, and has been given the velocity for `travel`. */
void riding_begin(entity *rider, const ground *under, rtk_vec3 point, rtk_vec3 travel, rtk_vec3 up, float most_metres);
/* After it: moves the rider by what its ground travelled beyond that, up to `most_metres`. */
void riding_finish(bodies *self, entity *rider);

#endif
