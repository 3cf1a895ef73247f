/* Spawning and despawning, in a way that a replay repeats. */
#ifndef WORLD_SPAWN_H
#define WORLD_SPAWN_H

#include "world/life.h"
#include "world/recipe.h"

/* Gives an entity that doesn't exist now the recipe's blueprint, state and settings, and a fresh life. */
rtk_result entity_follow_recipe(rtk_world *self, entity *subject, const recipe *from);
/* A spawn that a client predicted, or that a replay may repeat, with this key and name; or null. */
entity *world_find_spawn(const rtk_world *self, spawn_key key, rtk_tick born, const char *name,
                         bool (*is_wanted)(const entity *candidate));

#endif
