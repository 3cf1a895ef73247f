/* Carries a body's state forward in time without simulating it. */
#ifndef PHYSICS_EXTRAPOLATE_H
#define PHYSICS_EXTRAPOLATE_H

#include "physics/bodies.h"

enum { CARRY_MOST_PLANES = 3 };

typedef struct carry_plane {
    rtk_vec3 normal;
    float offset; /* The least that the centre may have along the normal. */
    float friction, restitution;
} carry_plane;

/* What acts on a body while it is carried. */
typedef struct carry_forces {
    rtk_vec3 gravity;
    float fall_scale;               /* Multiplies gravity on the way down. */
    float damping, angular_damping; /* A second. */
    float contact_angular_damping;  /* Likewise, while a body that doesn't roll is touching. */
    float friction;
} carry_forces;

typedef struct carry_flight {
    const blueprint *made_of;
    carry_forces forces;
    float dt, radius;
    carry_plane planes[CARRY_MOST_PLANES];
    uint32_t plane_count;
} carry_flight;

typedef struct carry_particle {
    rtk_vec3 centre, velocity, spin, turned;
} carry_particle;

/* The motion after `ticks` of velocity, damping and `gravity`, integrated as the physics does it. The path bounces
 * off static bodies, so it never ends under a floor or behind a wall. */
rtk_motion carry_forward(rtk_world *world, const entity *subject, const rtk_motion *from, uint32_t ticks,
                         rtk_vec3 gravity);
/* Of the largest ball in a box, sphere or capsule; a guess for any other shape. */
float carry_inner_radius(const rtk_world *world, const entity *subject);

/* The same in parts, for a caller that goes a tick at a time. A flight begins with no planes. */
carry_flight carry_begin(const rtk_world *world, const entity *subject, carry_forces forces);
/* Adds the static plane that blocks the straight way; false when there is none, or it is known. */
bool carry_find_plane(carry_flight *self, rtk_world *world, const entity *subject, rtk_vec3 start, rtk_vec3 end);
/* Adds the planes that the next `ticks` meet, and returns the body after them. */
carry_particle carry_look_ahead(carry_flight *self, rtk_world *world, const entity *subject, carry_particle body,
                                uint32_t ticks);
carry_particle carry_fly(const carry_flight *self, carry_particle body, uint32_t ticks);

#endif
