/* Prefabs of several entities, such as a ragdoll, a trailer or a rope. The prefab's own entity is the whole, and the
 * others are its parts. They are spawned, predicted, seen and despawned together. */
#ifndef RETICK_PARTS_H
#define RETICK_PARTS_H

#include "retick/world.h"

/// The most parts of one prefab, beside the whole.
#define RTK_MAX_PARTS 63

/// Adds a part to a prefab, before that is placed in the scene or another is made from it. The part needs a name that
/// no other of the prefab has. Without a parent, its pose and velocities are relative to the whole's. `networked`,
/// `owner` and `room` are the whole's; so are `view` and `color`, unless it has its own. Placing the prefab with
/// rtk_scene_add then adds the whole and each part in turn, which rtk_scene_entity counts.
RTK_API rtk_result rtk_scene_add_part(rtk_scene *scene, const char *prefab, const rtk_entity_def *def,
                                      rtk_error *error);
/// Names a part as a parent, joint end or entity field, in the defs of its prefab and of the other parts. They count
/// from 1 in the order added, and 0 is the whole. It may be one that is added later.
RTK_API rtk_entity rtk_scene_part(uint32_t number);

/// The part of that name, from the whole or from any of its parts. Null when there is none.
RTK_API rtk_entity rtk_part(const rtk_world *world, rtk_entity entity, const char *name);
/// The whole that a part belongs to, or null while this client lacks that. Any other entity is its own whole.
RTK_API rtk_entity rtk_whole(const rtk_world *world, rtk_entity entity);
/// The parts of the entity's whole, in the prefab's order.
RTK_API rtk_iter rtk_parts(rtk_world *world, rtk_entity entity);

#endif
