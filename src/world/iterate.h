/* Iterators over entities. */
#ifndef WORLD_ITERATE_H
#define WORLD_ITERATE_H

#include "world/world.h"

/* The entities that exist and that `accepts`, in the order of rtk_entities. */
rtk_iter world_iterate(const rtk_world *self, bool (*accepts)(const entity *candidate, const void *argument),
                       const void *argument);

#endif
