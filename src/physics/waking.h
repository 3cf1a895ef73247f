/* Wakes the sleepers that a change by the game concerns. */
#ifndef PHYSICS_WAKING_H
#define PHYSICS_WAKING_H

#include "physics/state.h"

/* Wakes what slept on, or hung from, an entity that the game has moved, changed or taken away. For a static sensor,
 * that is what was inside it, and what is now. */
void bodies_wake_unsupported(bodies *self);

#endif
