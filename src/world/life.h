/* The doors through which an entity's life changes. entity.h draws its states.
 *
 * Only life.c writes `life`, `control`, `born`, `died`, `server_died` and `free_at`, which lint checks. */
#ifndef WORLD_LIFE_H
#define WORLD_LIFE_H

#include "world/recipe.h"
#include "world/state.h"

/* Each makes an absent entity that has no ref yet. Null, with the world's error set, past a limit. */
entity *life_add(rtk_world *world, bool networked, bool from_scene);
entity *life_add_replica(rtk_world *world);
/* For a spawn: the entity is born in this tick. One that a rollback undid keeps the end that it had. */
void life_begin(rtk_world *world, entity *subject);
/* After life_begin, for a scene's entity: it has always existed, and on a client waits for the server's word. */
void life_enter_scene(rtk_world *world, entity *subject);

/* Makes the game see the entity, or not, and runs the game's hook if that is a change. */
void life_set_exists(rtk_world *world, entity *subject, bool exists);
void life_set_control(rtk_world *world, entity *subject, entity_control control);
/* Moves its birth back to `tick`, if it was later. */
void life_backdate(entity *subject, rtk_tick tick);

/* The game's despawn, which a rollback can undo if it was made inside a tick. */
void life_despawn(rtk_world *world, entity *subject);
/* Ends an entity at once and for good. */
void life_discard(rtk_world *world, entity *subject);
/* Frees the slots of the released entities whose time has come. */
void life_collect(rtk_world *world);

/* On a client, what the server says of a networked entity. The ticks are a peer's, so nothing is assumed of them. A
 * spawn also brings back an entity that was released, as when it returns into the client's interest. */
void life_hear_birth(entity *subject, rtk_tick born);
void life_hear_spawn(rtk_world *world, entity *subject);
void life_hear_despawn(entity *subject, rtk_tick tick);
/* The server has sent its state. Nothing happens unless it was unconfirmed. */
void life_confirm(entity *subject);
/* Takes back a despawn that this peer made inside a tick. The server's stands, if one was heard of. */
void life_undo_despawn(entity *subject);
/* For an entity that prediction lets go of. It has no end of its own, and lasts until the server's is shown. */
void life_forget_despawn(entity *subject);

/* A rollback to the world's tick: first the later despawns are undone, then the states restored, then the later spawns
 * undone. The replay calls life_replay as each tick begins and ends, which makes exist just what existed then. */
void life_undo_later_despawns(rtk_world *world);
void life_undo_later_spawns(rtk_world *world);
void life_replay(rtk_world *world);
/* Back in the present: drops the spawns that the replay didn't repeat, or leaves them to the server's word. */
void life_end_replay(rtk_world *world);
/* For a local entity when the present jumps: whatever has happened to it, happened before any tick. */
void life_forget_ticks(entity *subject);

/* Lets the game read an entity that has just gone, without any hook or index knowing. Pass the result to the second. */
entity_life life_pretend_to_exist(entity *subject);
void life_stop_pretending(entity *subject, entity_life real);

/* spawn.c: spawning and despawning, in a way that a replay repeats. */
/* Gives an entity that doesn't exist now the recipe's blueprint, state and settings, and a fresh life. */
rtk_result entity_follow_recipe(rtk_world *self, entity *subject, const recipe *from);
/* A spawn that a client predicted, or that a replay may repeat, with this key and name; or null. */
entity *world_find_spawn(const rtk_world *self, spawn_key key, rtk_tick born, const char *name,
                         bool (*is_wanted)(const entity *candidate));

/* forget.c: striking the refs of entities that are gone for good out of the records that still hold them. */
/* Between ticks: looks at the next few entities in turn, and puts REF_GONE in place of each such ref. */
void world_forget_gone(rtk_world *self);

#endif
