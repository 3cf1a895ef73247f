/* A body's colliders are entities of its root's tree, numbered in the order of a walk. Private to this layer. */
#ifndef PHYSICS_COLLIDERS_H
#define PHYSICS_COLLIDERS_H

#include "physics/state.h"

bool backend_is_collider(const bodies *self, const entity *root, const entity *part);
/* The entity behind a body's collider number. */
const entity *backend_collider(const bodies *self, const entity *root, uint32_t index);

#endif
