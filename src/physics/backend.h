/* Making the backend's bodies and joints from entities. Private to this layer. */
#ifndef PHYSICS_BACKEND_H
#define PHYSICS_BACKEND_H

#include "physics/colliders.h"

/* Makes and destroys bodies and joints for the entities in CHANGES_PHYSICS, as they now are. */
void backend_reconcile(bodies *self);
void backend_destroy_all(bodies *self);

#endif
