/* Stepping the controllers in one order on every peer. */
#ifndef PHYSICS_CONTROLLERS_H
#define PHYSICS_CONTROLLERS_H

#include "physics/bodies.h"

/* Steps every controller that this peer simulates. The backend is up to date, and kinematic bodies have the
 * velocities of the coming physics step. */
void controllers_step(bodies *self);
/* After the physics step, once its bodies are read back. */
void controllers_finish(bodies *self);

#endif
