/* Which entities' layers and masks let them act on each other. A backend has the same rule for contacts. */
#ifndef PHYSICS_MASKS_H
#define PHYSICS_MASKS_H

#include "world/layers.h"
#include "world/state.h"

static inline collision_layers entity_layers(const rtk_world *world, const entity *subject) {
    return record_layers(subject->state, world->schema);
}

/* Only a one-way mask makes this differ from the reverse. */
static inline bool layers_stop(const rtk_world *world, const entity *obstacle, const entity *mover) {
    const collision_layers firm = entity_layers(world, obstacle), moving = entity_layers(world, mover);
    return (moving.collides_with & firm.layers) &&
           (obstacle->blueprint.def.one_way_mask || (firm.collides_with & moving.layers));
}

#endif
