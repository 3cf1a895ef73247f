/* What an entity is made from, and the scene that every peer starts with. */
#ifndef RETICK_ENTITY_H
#define RETICK_ENTITY_H

#include "retick/forecast.h"
#include "retick/physics.h"
#include "retick/schema.h"

/// How clients show a networked entity. Its owner always predicts it.
typedef enum rtk_view {
    RTK_VIEW_AUTO,         ///< Interpolated, but eased into the present before it meets what is drawn there.
    RTK_VIEW_PREDICTED,    ///< In the client's present; rolled back and replayed.
    RTK_VIEW_FORECAST,     ///< In the client's present; steered toward an extrapolated target.
    RTK_VIEW_INTERPOLATED, ///< In the recent past, between two snapshots.
    RTK_VIEW_SNAP          ///< At the last snapshot.
} rtk_view;

/// Which of the body's pose and the transform the game writes.
typedef enum rtk_pose_mode {
    RTK_POSE_POSITION,          ///< The body's pose. The transform follows it, and can't be written.
    RTK_POSE_SYNC_TO_TRANSFORM, ///< Either. An edit of the transform wins over the body before physics.
    RTK_POSE_TRANSFORM,         ///< The local transform, which replicates with its scale.
    RTK_POSE_MANUAL             ///< Either; rtk_sync_to_body and rtk_sync_to_transform copy one to the other.
} rtk_pose_mode;

/// For a query's `room`. No entity or client should be put in this one.
#define RTK_EVERY_ROOM UINT32_MAX

/// Drives a hinge, slider or cone: `b` against `a`, about or along the axis. Its units are radians and newton metres,
/// or for a slider metres and newtons.
typedef struct rtk_joint_motor {
    float speed;     ///< A second. With a target, the most that it goes either way, where 0 is no limit.
    float target;    ///< The position that it goes to and holds. With a spring, where that rests.
    float max_force; ///< At which it stalls. With a spring, the most that the spring pulls.
    bool has_target; ///< Set it for a `target` of 0; any other implies it.
    uint8_t reserved[3];
} rtk_joint_motor;

/// Pulls a hinge, slider or cone to position 0 or to its motor's target, or a distance joint to within its limits.
typedef struct rtk_joint_spring {
    float frequency; ///< Swings a second, whatever the two bodies weigh. 0 is no spring.
    float damping;   ///< 0 swings on, and 1 just fails to overshoot.
} rtk_joint_spring;

typedef struct rtk_joint_def {
    uint32_t size;
    rtk_joint_kind kind;
    rtk_entity a; ///< Null: the entity that holds the joint.
    rtk_entity b; ///< Null: the world.
    /// The joined point, in each body's own space. A fixed joint holds the bodies as they are when it is made, and
    /// ignores both. But for a distance joint, `anchor_b` is found from `anchor_a` unless `explicit_anchor_b`.
    rtk_vec3 anchor_a, anchor_b;
    bool explicit_anchor_b;
    rtk_vec3 axis; ///< Of a hinge, slider, cone, or ball joint with limits, in the space of `a`. Default +Y.
    /// A distance joint's lengths, or how far `b` may turn or slide against `a`. A cone or ball joint twists about
    /// `axis` between them, and a ball joint's `axis` swings by at most the larger of their sizes. When `low` is above
    /// `high`, the default, a distance joint keeps its present length and any other moves freely.
    float low, high;
    bool collide; ///< Whether the two bodies still touch each other. Default false.
    uint32_t reserved;
    float swing;       ///< The radians that a cone's axis may tilt. A cone needs it.
    float break_force; ///< The newtons between its ends at which it breaks; see rtk_broken_joints. Default 0: never.
    rtk_joint_motor motor;
    rtk_joint_spring spring;
    bool has_motor; ///< Set it for a motor whose `max_force` is 0; any other implies it.
} rtk_joint_def;

typedef struct rtk_component_value {
    rtk_component component;
    const void *data; ///< The game's struct.
} rtk_component_value;

/// Everything that it points to is copied.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): grouped by topic, and never stored in bulk.
typedef struct rtk_entity_def {
    uint32_t size;
    const char *name;   ///< At most RTK_MAX_NAME bytes; need not be unique.
    const char *prefab; ///< Gives only its components, under `components`, and joint. See rtk_prefab_def for the rest.

    rtk_entity parent; ///< With one, position, rotation and scale are relative to it; see rtk_set_parent.
    rtk_vec3 position;
    rtk_quat rotation;
    rtk_vec3 scale;
    rtk_vec3 velocity, angular_velocity;
    bool placeless; ///< It has no position, like a scoreboard, and reaches every client of its room.
    rtk_pose_mode pose_mode;

    rtk_body_type body;
    rtk_shape shape;   ///< With no body, it is a collider of the nearest ancestor that has one; else only drawn.
    float mass;        ///< Default 1.
    float friction;    ///< Default 0.5.
    float restitution; ///< How much it bounces, from 0, the default, to 1.
    float linear_damping, angular_damping; ///< The fraction of the speed lost a second. Default 0.05.
    float gravity_scale;                   ///< Default 1.
    uint32_t locks;                        ///< rtk_lock bits; RTK_PLANE_XY makes a 2D game.
    uint32_t layer, collides_with;         ///< See rtk_set_layer. By default it is in layer 0, and touches all.
    bool sensor;                           ///< It reports contacts, and pushes nothing.
    bool continuous;                       ///< Swept when fast, so that it can't pass through things. Default true.
    bool enabled;                          ///< Default true; see rtk_set_enabled.
    const rtk_joint_def *joint;            ///< May be null; see rtk_set_joint.
    /// One of these makes it a character or a vehicle, and dynamic unless `body` is set. See their own headers.
    const struct rtk_character_def *character;
    const struct rtk_vehicle_def *vehicle;

    bool networked; ///< Default false: nothing replicates unless asked.
    rtk_view view;
    rtk_client_id owner; ///< Whose input drives it. Default 0, the server.
    bool sync_rotation;  ///< Default true. When false, clients that interpolate it keep its first rotation.
    bool sync_scale;     ///< Default false: clients keep its first scale.
    float priority;      ///< Its weight when bandwidth is short. Default 1.
    uint32_t room;       ///< See rtk_set_room.
    const rtk_forecast_def *forecast; ///< Its own knobs for the forecast view, over its prefab's. May be null.
    bool owner_simulates;             ///< See rtk_set_owner_simulates.
    /// The entity whose action this spawn is, by which a client's predicted copy is matched with the server's.
    /// Default: the actor; see rtk_set_actor.
    rtk_entity spawner;

    uint32_t color;    ///< 0xRRGGBBAA, for the renderer. 0 leaves the choice to it.
    const char *model; ///< A name for the renderer, at most 255 bytes.

    const rtk_component_value *components;
    uint32_t component_count;
    uint64_t user_data; ///< Stays on this peer.
    bool visible;       ///< Default true; see rtk_set_visible.
    /// In its own space, so it scales with it. It counts unless it is zero and not `explicit_center_of_mass`; then
    /// the centre is that of its shapes.
    rtk_vec3 center_of_mass;
    /// A bit for each layer that it is in, in place of `layer`. It counts unless it is 0 and not `explicit_layers`.
    /// A def that Retick fills has just `layer` for an entity in one layer; rtk_layers always gives the bits.
    uint32_t layers;
    bool explicit_center_of_mass, explicit_layers;
    bool one_way_mask;                 ///< See rtk_set_layers.
    const struct rtk_water_def *water; ///< Makes it water; see retick/water.h.
} rtk_entity_def;

/// Fills in the defaults: at the origin, with no body, and not networked.
RTK_API void rtk_entity_def_init(rtk_entity_def *def, size_t size);
/// Fills in the defaults. Then choose a `kind`.
RTK_API void rtk_joint_def_init(rtk_joint_def *def, size_t size);

/// Entities and prefabs. The server and its clients load the same scene, which is checked when they connect; a
/// client's copy of a networked scene entity becomes its replica. Several peers may share one.
typedef struct rtk_scene rtk_scene;

/// An empty scene, whose entities may have the components of `schema`.
RTK_API rtk_result rtk_scene_create(rtk_schema *schema, rtk_scene **scene, rtk_error *error);
/// It is freed once no peer uses it. Null is ignored.
RTK_API void rtk_scene_destroy(rtk_scene *scene);
/// Adds an entity that every peer starts with. It copies `def`.
RTK_API rtk_result rtk_scene_add(rtk_scene *scene, const rtk_entity_def *def, rtk_error *error);
/// Adds a pattern for spawns: see rtk_prefab_def, and the `player` of rtk_peer_def.
RTK_API rtk_result rtk_scene_add_prefab(rtk_scene *scene, const char *name, const rtk_entity_def *def,
                                        rtk_error *error);
/// Names the scene's entity number `index`, from 0 in the order added, as a parent, joint end or entity field in
/// the defs given to that scene. It may be one that is added later.
RTK_API rtk_entity rtk_scene_entity(uint32_t index);

#endif
