/* Extrapolates a body's state: finds where it will be, without the backend's solver. */
#ifndef PHYSICS_EXTRAPOLATE_H
#define PHYSICS_EXTRAPOLATE_H

#include "physics/bodies.h"

enum { TRAJECTORY_MOST_PLANES = 3 };

typedef struct trajectory_plane {
    rtk_vec3 normal;
    float offset; /* The least that the centre may have along the normal. */
    float friction, restitution;
} trajectory_plane;

/* What acts on a body on the way. */
typedef struct trajectory_forces {
    rtk_vec3 gravity;
    float fall_scale;               /* Multiplies gravity on the way down. */
    float damping, angular_damping; /* A second. */
    float contact_angular_damping;  /* Likewise, while a body that doesn't roll is touching. */
    float friction;
} trajectory_forces;

/* The rules of one body's flight: its forces, and the static planes found so far that it may meet. */
typedef struct trajectory {
    const blueprint *made_of;
    trajectory_forces forces;
    float dt, radius;
    trajectory_plane planes[TRAJECTORY_MOST_PLANES];
    uint32_t plane_count;
} trajectory;

/* The body at one tick of that. `turned` is a rotation vector, from the start. */
typedef struct trajectory_ball {
    rtk_vec3 centre, velocity, spin, turned;
} trajectory_ball;

/* The motion after `ticks` of velocity, damping and `gravity`, integrated as the physics does it. The path bounces
 * off static bodies, so it never ends under a floor or behind a wall. */
rtk_motion extrapolate_motion(rtk_world *world, const entity *subject, const rtk_motion *from, uint32_t ticks,
                              rtk_vec3 gravity);
/* Of the largest ball in a box, sphere or capsule; a guess for any other shape. */
float entity_inner_radius(const rtk_world *world, const entity *subject);

/* The same in parts, for a caller that goes a tick at a time. A trajectory begins with no planes. */
trajectory trajectory_begin(const rtk_world *world, const entity *subject, trajectory_forces forces);
/* Adds the static plane that blocks the straight way; false when there is none, or it is known. */
bool trajectory_find_plane(trajectory *self, rtk_world *world, const entity *subject, rtk_vec3 start, rtk_vec3 end);
/* Adds the planes that the next `ticks` meet, and returns the body after them. */
trajectory_ball trajectory_look_ahead(trajectory *self, rtk_world *world, const entity *subject, trajectory_ball body,
                                      uint32_t ticks);
trajectory_ball trajectory_advance(const trajectory *self, trajectory_ball body, uint32_t ticks);

#endif
