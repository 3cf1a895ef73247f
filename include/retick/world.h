/* The simulated state: entities, components, input and effects. The step sees only this.
 *
 * A server simulates every entity. A client simulates its local-only entities, outside replays; and inside a tick,
 * the networked ones that it predicts, and sleeping `auto` bodies. Any other write changes nothing and returns
 * RTK_NOT_SIMULATED. A value that is not finite, or is out of range, is refused with RTK_INVALID. */
#ifndef RETICK_WORLD_H
#define RETICK_WORLD_H

#include "retick/entity.h"

typedef struct rtk_world rtk_world;

/// `for (rtk_iter it = rtk_entities(world); rtk_next(&it);) use(it.entity);`
/// Entities may be spawned and despawned meanwhile.
typedef struct rtk_iter {
    rtk_entity entity;
    uint64_t internal[7];
} rtk_iter;

/// Moves to the next entity, or to the first. False past the last.
RTK_API bool rtk_next(rtk_iter *iter);
/// Every entity, in an order that is the same on all peers.
RTK_API rtk_iter rtk_entities(rtk_world *world);
/// The entities with a component, in that same order. For showing things: a step wants the next.
RTK_API rtk_iter rtk_entities_with(rtk_world *world, rtk_component component);
/// The entities with a component that this peer simulates, in that same order.
RTK_API rtk_iter rtk_simulated_with(rtk_world *world, rtk_component component);
/// The avatars that this peer simulates, in the order of their owners' ids.
RTK_API rtk_iter rtk_simulated_players(rtk_world *world);
/// The entities whose parent this is, without their own children.
RTK_API rtk_iter rtk_children(rtk_world *world, rtk_entity parent);

/// Why the last call on this world, or on its peer, that returned a result code failed.
RTK_API const rtk_error *rtk_last_error(const rtk_world *world);
/// The schema in use, which for a client that adopts is the server's. It lasts as long as the peer.
RTK_API const rtk_schema *rtk_world_schema(const rtk_world *world);
/// The tick being stepped, or the last one stepped.
RTK_API rtk_tick rtk_current_tick(const rtk_world *world);
/// The length of a tick: the step's `dt`.
RTK_API float rtk_tick_seconds(const rtk_world *world);
/// True inside a step, or anything else that a tick calls.
RTK_API bool rtk_in_tick(const rtk_world *world);
/// True while a tick is being stepped again. Skip work that only shows things.
RTK_API bool rtk_is_replaying(const rtk_world *world);
/// True on a server or host.
RTK_API bool rtk_is_authority(const rtk_world *world);

/// Fills a def from one of the scene's prefabs, to be changed and spawned.
RTK_API rtk_result rtk_prefab_def(rtk_world *world, const char *name, rtk_entity_def *def, size_t size);
/// On a client a networked spawn is predicted inside a tick, and refused elsewhere. A replay gives the same handle.
RTK_API rtk_result rtk_spawn(rtk_world *world, const rtk_entity_def *def, rtk_entity *entity);
/// Despawns the entity's children and parts too. A client's prediction of this can be undone.
RTK_API rtk_result rtk_despawn(rtk_world *world, rtk_entity entity);
/// False for null, for RTK_PENDING, and once the entity is despawned.
RTK_API bool rtk_exists(const rtk_world *world, rtk_entity entity);
/// Whether this peer simulates the entity, and so may write to it.
RTK_API bool rtk_is_simulated(const rtk_world *world, rtk_entity entity);
/// The first entity of that name, or null.
RTK_API rtk_entity rtk_find(const rtk_world *world, const char *name);
/// The entity as it is now, without its joint and components, and with the `prefab` that it was made from or null. Its
/// pointers last as long as the entity; copy a character's or vehicle's options to keep them past a change.
RTK_API rtk_result rtk_describe(rtk_world *world, rtk_entity entity, rtk_entity_def *def, size_t size);
/// The entity's name; "" when it has none.
RTK_API const char *rtk_name(const rtk_world *world, rtk_entity entity);
/// The number that the server and all clients know a networked entity by; 0 for any other.
RTK_API uint32_t rtk_network_id(const rtk_world *world, rtk_entity entity);
/// The game's own 64 bits for this entity; 0 for a bad handle.
RTK_API uint64_t rtk_user_data(const rtk_world *world, rtk_entity entity);
/// On any peer, for any entity. It is neither sent nor rolled back.
RTK_API rtk_result rtk_set_user_data(rtk_world *world, rtk_entity entity, uint64_t user_data);

/// The client whose input drives the entity; 0 for the server.
RTK_API rtk_client_id rtk_owner(const rtk_world *world, rtk_entity entity);
/// Server only. The new owner's input drives the entity from the next tick; 0 takes it back. The owner
/// need not have joined yet.
RTK_API rtk_result rtk_set_owner(rtk_world *world, rtk_entity entity, rtk_client_id owner);
/// Server only. Lets whichever client owns this root body decide its motion: the server takes the states that the
/// owner sends, subject to `validate_state`, and simulates it only between them. A server's rtk_teleport still wins.
RTK_API rtk_result rtk_set_owner_simulates(rtk_world *world, rtk_entity entity, bool owner_simulates);
/// The client's avatar, or null.
RTK_API rtk_entity rtk_avatar(const rtk_world *world, rtk_client_id client);
/// Server only. Makes a networked entity the avatar of its owner, in place of any other. When that player leaves, it
/// is despawned with the children that were spawned on it and never left it. What rtk_set_parent attached from
/// elsewhere drops, in the room that it was in. One of the scene's stays.
RTK_API rtk_result rtk_set_avatar(rtk_world *world, rtk_entity entity);
/// Server only. Changes how clients show the entity; they blend the change.
RTK_API rtk_result rtk_set_view(rtk_world *world, rtk_entity entity, rtk_view view);
/// Server only. Changes the entity's weight when bandwidth is short.
RTK_API rtk_result rtk_set_priority(rtk_world *world, rtk_entity entity, float priority);
/// Server only. Only clients in that room then see the entity and its children, and its body doesn't meet those of
/// other rooms. Room 0 is shared: all see it, and its bodies meet every room's. But one there that a player owns
/// meets only room 0 and that player's room.
RTK_API rtk_result rtk_set_room(rtk_world *world, rtk_entity entity, uint32_t room);
/// Server only. Changes whether the entity's rotation and scale are sent.
RTK_API rtk_result rtk_set_sync(rtk_world *world, rtk_entity entity, bool sync_rotation, bool sync_scale);
/// 0xRRGGBBAA, for the renderer. It replicates.
RTK_API rtk_result rtk_set_color(rtk_world *world, rtk_entity entity, uint32_t color);

/// Whether the entity has the component.
RTK_API bool rtk_has(const rtk_world *world, rtk_entity entity, rtk_component component);
/// Copies the component into the game's struct. RTK_NOT_FOUND when the entity lacks it.
RTK_API rtk_result rtk_get(rtk_world *world, rtk_entity entity, rtk_component component, void *data);
/// Adds the component if need be. Values are rounded to their precision at once, so all peers read the same.
RTK_API rtk_result rtk_set(rtk_world *world, rtk_entity entity, rtk_component component, const void *data);
/// Takes the component off the entity, if it has it.
RTK_API rtk_result rtk_remove(rtk_world *world, rtk_entity entity, rtk_component component);

/// The owner's input for this tick, as the game's struct; all zero when there is none. Valid until the next tick.
/// A client sees the last known input of other players.
RTK_API const void *rtk_input_of(rtk_world *world, rtk_entity entity);
/// Whether the named button went down in this tick. The first name that is no button's is logged as a warning.
RTK_API bool rtk_pressed(rtk_world *world, rtk_entity entity, const char *button);
/// Whether it came up in this tick.
RTK_API bool rtk_released(rtk_world *world, rtk_entity entity, const char *button);
/// True when the owner's input for this tick didn't arrive in time, and a stand-in is used.
RTK_API bool rtk_input_is_missing(const rtk_world *world, rtk_entity entity);
/// Gives an entity that nobody owns its input, until the next call. Clients that predict it get it too.
RTK_API rtk_result rtk_supply_input(rtk_world *world, rtk_entity entity, const void *input);

/// Says which entity the step is dealing with: the default random stream, spawner and caster. Null is none, as at the
/// start of `step` and `after_physics`. Reading an entity's input makes it the actor, and so does the outermost loop
/// over rtk_entities, rtk_entities_with or rtk_simulated_*. Each such loop ends the actors that its last turn named.
RTK_API void rtk_set_actor(rtk_world *world, rtk_entity actor);
/// 64 random bits that the server, a prediction and a replay agree on. Each entity has a stream of its own, so it
/// doesn't matter what else a peer simulates. Null: the actor's, or with no actor the world's.
RTK_API uint64_t rtk_random(rtk_world *world, rtk_entity stream);

/// Raises a sound, particle or the like from inside a tick; see RTK_EVENT_EFFECT_START. `source` may be null.
/// The name, the source and the tick, give or take a few, identify it across replays and peers.
RTK_API rtk_result rtk_effect(rtk_world *world, const char *name, rtk_entity source, rtk_vec3 position, float strength);

#endif
