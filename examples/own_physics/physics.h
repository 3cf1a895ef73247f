/* A physics engine of the game's own: balls that slide without turning, and upright static boxes. */
#ifndef OWN_PHYSICS_PHYSICS_H
#define OWN_PHYSICS_PHYSICS_H

#include <retick/physics.h>

/* Null when out of memory. Free it with rtk_physics_destroy. */
rtk_physics *ball_physics_create(void);

#endif
