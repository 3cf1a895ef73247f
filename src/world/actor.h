/* The actor: the entity that the step is dealing with. It is the default random stream, spawner and caster. A client
 * simulates only some entities, so the actor must never be one that was merely dealt with earlier. */
#ifndef WORLD_ACTOR_H
#define WORLD_ACTOR_H

#include "world/world.h"

/* Also for an entity that was despawned in this tick, and so may still shatter. Null when there is none. */
entity *world_recent_entity(const rtk_world *self, rtk_entity handle);
/* What the step did before physics has no bearing on what it does after. */
void world_begin_after_physics(rtk_world *self);
/* The actor, if other peers know it. */
const entity *world_default_spawner(const rtk_world *self);
/* The `stream` of a spawn in this tick. It follows from what a prediction knows, long before it has the server's ref.
 */
uint32_t world_stream_of_spawn(const rtk_world *self, const entity *spawner, const char *name, uint32_t ordinal);

#endif
