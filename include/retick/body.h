/* Simulated poses, the hierarchy, forces, joints, contacts and queries. world.h says who may write what. */
#ifndef RETICK_BODY_H
#define RETICK_BODY_H

#include "retick/world.h"

/// The simulated world-space motion; a child's is derived from its parent's. At rest at the origin for a bad handle.
RTK_API rtk_motion rtk_get_motion(rtk_world *world, rtk_entity entity);
/// This is motion, and clients smooth it. A kinematic body gets there during the next physics step, at the implied
/// velocity, and so carries riders. After a write from outside a tick, this peer draws the new value at once.
RTK_API rtk_result rtk_set_position(rtk_world *world, rtk_entity entity, rtk_vec3 position);
/// As rtk_set_position. The rotation is normalised; a zero one is refused.
RTK_API rtk_result rtk_set_rotation(rtk_world *world, rtk_entity entity, rtk_quat rotation);
/// An entity with no body drifts at its velocities too, touching nothing.
RTK_API rtk_result rtk_set_velocity(rtk_world *world, rtk_entity entity, rtk_vec3 velocity);
/// In radians a second, about the world's axes.
RTK_API rtk_result rtk_set_angular_velocity(rtk_world *world, rtk_entity entity, rtk_vec3 angular_velocity);
/// Moves the entity at once. No peer draws it between the two places, even if packets are lost.
RTK_API rtk_result rtk_teleport(rtk_world *world, rtk_entity entity, rtk_vec3 position);

/// The transform relative to the parent, or to the world when there is none.
RTK_API rtk_transform rtk_get_transform(rtk_world *world, rtk_entity entity);
/// RTK_NOT_ALLOWED for a body in RTK_POSE_POSITION mode.
RTK_API rtk_result rtk_set_transform(rtk_world *world, rtk_entity entity, const rtk_transform *transform);
/// In any pose mode. It scales the entity's shape too. A capsule or character needs X and Z equal, and takes its
/// height from Y.
RTK_API rtk_result rtk_set_scale(rtk_world *world, rtk_entity entity, rtk_vec3 scale);
/// For RTK_POSE_MANUAL: copies the transform to the body's pose.
RTK_API rtk_result rtk_sync_to_body(rtk_world *world, rtk_entity entity);
/// For RTK_POSE_MANUAL: copies the body's pose to the transform.
RTK_API rtk_result rtk_sync_to_transform(rtk_world *world, rtk_entity entity);

/// Null for a root.
RTK_API rtk_entity rtk_parent(const rtk_world *world, rtk_entity entity);
/// Keeps the world pose. While it has a parent, a body is a collider of its ancestor's body; detached, by a null
/// parent, it is a body again, moving as that point of the ancestor did.
RTK_API rtk_result rtk_set_parent(rtk_world *world, rtk_entity entity, rtk_entity parent);

/// The body keeps its velocities only if it becomes dynamic.
RTK_API rtk_result rtk_set_body_type(rtk_world *world, rtk_entity entity, rtk_body_type type);
/// `layer` is below RTK_LAYERS, and `collides_with` has a bit a layer. Two bodies touch when each has the other's.
RTK_API rtk_result rtk_set_layer(rtk_world *world, rtk_entity entity, uint32_t layer, uint32_t collides_with);
/// The same for a body in any number of layers, a bit each. Two bodies touch when each one's `collides_with` has a
/// layer of the other. A body with `one_way_mask` doesn't object to what its `collides_with` lacks: it stops such a
/// body, and isn't pushed by it. Given to every body, that is Godot's rule for `collision_layer` and `collision_mask`.
RTK_API rtk_result rtk_set_layers(rtk_world *world, rtk_entity entity, uint32_t layers, uint32_t collides_with);
/// A bit for each layer that it is in; 0 for a bad handle.
RTK_API uint32_t rtk_layers(const rtk_world *world, rtk_entity entity);
/// A disabled entity keeps its state, but has no body and isn't drawn.
RTK_API rtk_result rtk_set_enabled(rtk_world *world, rtk_entity entity, bool enabled);
/// A sleeping body costs no time and no bytes until something wakes it.
RTK_API bool rtk_is_asleep(const rtk_world *world, rtk_entity entity);

/// In newtons, at the centre of mass, for the next physics step. Any force or impulse but zero wakes a dynamic
/// body; on any other it does nothing.
RTK_API rtk_result rtk_body_add_force(rtk_world *world, rtk_entity entity, rtk_vec3 force);
/// In newton metres, about the world's axes, for the next physics step.
RTK_API rtk_result rtk_body_add_torque(rtk_world *world, rtk_entity entity, rtk_vec3 torque);
/// In newton seconds, at the centre of mass. It changes the velocity at once.
RTK_API rtk_result rtk_body_add_impulse(rtk_world *world, rtk_entity entity, rtk_vec3 impulse);
/// A force at a world-space point, which turns the body too.
RTK_API rtk_result rtk_body_add_force_at(rtk_world *world, rtk_entity entity, rtk_vec3 force, rtk_vec3 point);
/// An impulse at a world-space point, which turns the body too.
RTK_API rtk_result rtk_body_add_impulse_at(rtk_world *world, rtk_entity entity, rtk_vec3 impulse, rtk_vec3 point);
/// The velocity of the body's material at a world-space point.
RTK_API rtk_vec3 rtk_body_velocity_at(rtk_world *world, rtk_entity entity, rtk_vec3 point);

/// A joint is state of the entity that holds it, one each; hold further ones on entities with no body. It lasts
/// until it is replaced, removed by a null `def`, or an end is despawned. It acts while both ends have a body.
RTK_API rtk_result rtk_set_joint(rtk_world *world, rtk_entity holder, const rtk_joint_def *def);
/// The joint that the entity holds; RTK_NOT_FOUND when it holds none.
RTK_API rtk_result rtk_get_joint(rtk_world *world, rtk_entity holder, rtk_joint_def *def, size_t size);

typedef enum rtk_contact_phase { RTK_CONTACT_BEGIN, RTK_CONTACT_STAY, RTK_CONTACT_END } rtk_contact_phase;

typedef struct rtk_contact {
    rtk_contact_phase phase;
    bool sensor;
    rtk_entity a, b;                   ///< The bodies. One may be null: a body that Retick didn't make.
    rtk_entity collider_a, collider_b; ///< The child colliders that touch, or the bodies again.
    rtk_vec3 point;
    rtk_vec3 normal; ///< From `a` to `b`.
    float speed;     ///< How fast they closed along the normal.
    uint32_t reserved[3];
} rtk_contact;

/// The contacts of the latest physics step, one a pair, in a fixed order. Pairs that sleep are left out, and don't
/// end. Valid until the next step.
RTK_API uint32_t rtk_contacts(const rtk_world *world, const rtk_contact **contacts);
/// The body to give rtk_set_actor while handling a contact: a player's, else the networked one, else the one that
/// moves. Every peer picks the same.
RTK_API rtk_entity rtk_contact_actor(const rtk_world *world, const rtk_contact *contact);
/// Whether two bodies touched in the latest physics step, or sleep in contact.
RTK_API bool rtk_touching(const rtk_world *world, rtk_entity a, rtk_entity b);

typedef struct rtk_query {
    uint32_t size;
    rtk_shape shape; ///< None, the default, is a ray. A box, sphere, capsule or cylinder otherwise.
    rtk_vec3 origin;
    rtk_quat rotation;
    rtk_vec3 translation; ///< Direction times distance.
    uint32_t layers;      ///< A bit a layer. Default all.
    rtk_entity ignore;
    /// It hits this room and room 0, or with RTK_EVERY_ROOM all. The default, 0, is the rooms that the caster can
    /// touch: the shooter, else `ignore`, else the step's actor. With none of those, it is all rooms.
    uint32_t room;
} rtk_query;

typedef struct rtk_hit {
    bool hit;
    rtk_entity entity;   ///< The body; null for one that Retick didn't make.
    rtk_entity collider; ///< The child collider, or the body again.
    float fraction;      ///< Of the translation.
    rtk_vec3 point, normal;
    bool clamped; ///< rtk_cast_as_seen would have gone back past `max_rewind_seconds`, and stopped there.
    uint32_t reserved[4];
} rtk_hit;

/// A ray that hits all layers. Then set `origin` and `translation`.
RTK_API void rtk_query_init(rtk_query *query, size_t size);
/// Finds the nearest body along the way, at its simulated pose. A miss is RTK_OK too. No query sees sensors.
RTK_API rtk_result rtk_cast(rtk_world *world, const rtk_query *query, rtk_hit *hit);
/// The same against the bodies as the owner of `shooter` drew them when this tick's input was sampled: lag
/// compensation. The server and that player's prediction get the same answer. It is exact on ticks with a button
/// down, and else within two ticks. It passes through what is hidden from that player.
/// It is rtk_cast when nobody owns `shooter`, and on other clients.
RTK_API rtk_result rtk_cast_as_seen(rtk_world *world, rtk_entity shooter, const rtk_query *query, rtk_hit *hit);
/// The bodies that the shape overlaps at its origin, in a fixed order. Valid until the next query.
RTK_API rtk_result rtk_overlap(rtk_world *world, const rtk_query *query, const rtk_entity **entities, uint32_t *count);

#endif
