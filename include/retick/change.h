/* Changing what an entity was made with, as a power-up does. rtk_describe reads the present values.
 *
 * Each change is state: it replicates, rolls back, and may be predicted. world.h says who may write what. A value has
 * the range that it has in rtk_entity_def, and a call that changes nothing costs next to nothing. */
#ifndef RETICK_CHANGE_H
#define RETICK_CHANGE_H

#include "retick/character.h"
#include "retick/vehicle.h"

/// In kilograms. The body keeps its velocities.
RTK_API rtk_result rtk_set_mass(rtk_world *world, rtk_entity entity, float mass);
/// Characters and tyres slip on ground whose friction is below the default. A character has none of its own.
RTK_API rtk_result rtk_set_friction(rtk_world *world, rtk_entity entity, float friction);
/// How much it bounces, from 0 to 1.
RTK_API rtk_result rtk_set_restitution(rtk_world *world, rtk_entity entity, float restitution);
/// It keeps its mass, origin and joints, and wakes what it touches. A mesh is copied. Null gives it its first shape
/// again. A character's capsule is set by rtk_set_character instead.
RTK_API rtk_result rtk_set_shape(rtk_world *world, rtk_entity entity, const rtk_shape *shape);

/// Replaces all of a character's options; start from a copy of those that rtk_describe gives. Null gives it its first
/// ones again. When its height changes, its feet stay in place. RTK_NOT_FOUND when the entity is no character.
RTK_API rtk_result rtk_set_character(rtk_world *world, rtk_entity entity, const rtk_character_def *options);
/// The same for a vehicle. A `wheel_count` of 0 puts four wheels under the corners of its present shape.
RTK_API rtk_result rtk_set_vehicle(rtk_world *world, rtk_entity entity, const rtk_vehicle_def *options);

/// A name for the renderer, of at most 255 bytes. With "" it has no model; null gives it its first one again.
RTK_API rtk_result rtk_set_model(rtk_world *world, rtk_entity entity, const char *model);
/// rtk_drawn leaves out an invisible entity and its children. They still collide, replicate and are hit by casts.
RTK_API rtk_result rtk_set_visible(rtk_world *world, rtk_entity entity, bool visible);

#endif
