/* The interface to a physics engine. retick/jolt.h fills it; so can an engine of your own.
 *
 * Retick holds every body's state, and decides what sleeps. Each tick it writes the bodies that changed, steps,
 * reads the awake ones and their contacts, and snaps them to a grid. A backend must be deterministic: the same
 * bodies, ids, states and saved solver state give the same bits, in whatever order the bodies were made. */
#ifndef RETICK_PHYSICS_H
#define RETICK_PHYSICS_H

#include "retick/base.h"
#include "retick/workers.h"

typedef enum rtk_body_type { RTK_BODY_NONE, RTK_BODY_STATIC, RTK_BODY_KINEMATIC, RTK_BODY_DYNAMIC } rtk_body_type;

typedef enum rtk_shape_kind {
    RTK_SHAPE_NONE,
    RTK_SHAPE_BOX,
    RTK_SHAPE_SPHERE,
    RTK_SHAPE_CAPSULE,     ///< Along Y.
    RTK_SHAPE_HULL,        ///< The convex hull of a mesh's vertices.
    RTK_SHAPE_MESH,        ///< Triangles, counter-clockwise from outside. For static and kinematic bodies.
    RTK_SHAPE_CYLINDER,    ///< Along Y.
    RTK_SHAPE_HEIGHT_FIELD ///< Terrain that faces +Y. For static and kinematic bodies.
} rtk_shape_kind;

typedef struct rtk_mesh {
    const rtk_vec3 *vertices;
    const uint32_t *indices; ///< Three a triangle.
    uint32_t vertex_count, index_count;
} rtk_mesh;

enum { RTK_MAX_HEIGHT_FIELD_SIDE = 4097 };

/// A grid of heights, centred on the origin in X and Z. Each cell is two triangles, which share the diagonal from its
/// first sample to its last.
typedef struct rtk_height_field {
    const float *heights; ///< Row after row, from -Z; each row runs from -X. NaN is a hole: its triangles are left out.
    uint32_t columns, rows; ///< Each is 2 to RTK_MAX_HEIGHT_FIELD_SIDE.
} rtk_height_field;

typedef struct rtk_shape {
    rtk_shape_kind kind;
    rtk_vec3 size;        ///< A box's full size. A height field spans `x` and `z`, and `y` multiplies its heights.
    float radius;         ///< Of a sphere, capsule or cylinder.
    float half_height;    ///< Of a cylinder, or of the one in a capsule.
    const rtk_mesh *mesh; ///< Of a hull or mesh. In a height field that Retick gives you, it is an empty one.
    const rtk_height_field *height_field;
} rtk_shape;

/// World axes that a body can't move along or turn about.
typedef enum rtk_lock {
    RTK_LOCK_X = 1,
    RTK_LOCK_Y = 2,
    RTK_LOCK_Z = 4,
    RTK_LOCK_TURN_X = 8,
    RTK_LOCK_TURN_Y = 16,
    RTK_LOCK_TURN_Z = 32,
    RTK_LOCK_TURNING = 56,
    RTK_PLANE_XY = RTK_LOCK_Z | RTK_LOCK_TURN_X | RTK_LOCK_TURN_Y,
    RTK_PLANE_XZ = RTK_LOCK_Y | RTK_LOCK_TURN_X | RTK_LOCK_TURN_Z,
    RTK_PLANE_YZ = RTK_LOCK_X | RTK_LOCK_TURN_Y | RTK_LOCK_TURN_Z
} rtk_lock;

enum { RTK_LAYERS = 32 };
#define RTK_ALL_LAYERS UINT32_MAX

/// Small numbers from 1, chosen by Retick, and equal on the server and its clients.
typedef uint32_t rtk_body_id;
/// Stands for the world in a joint, and in a hit or contact for a body that Retick didn't make.
enum { RTK_NO_BODY = 0 };

/// On a client, how far a body takes part. Casts see all three.
typedef enum rtk_body_role {
    RTK_ROLE_SOLID, ///< Collides as on the server.
    RTK_ROLE_GHOST, ///< Stands at a stale pose, so it touches only RTK_ROLE_LOCAL bodies.
    RTK_ROLE_LOCAL  ///< The server lacks it: it touches everything, but never pushes a dynamic solid body.
} rtk_body_role;

typedef struct rtk_collider {
    rtk_shape shape;
    rtk_transform offset; ///< From the body's origin. A capsule takes the largest axis of the scale, and a cylinder's
    ///< radius the larger of X and Z.
} rtk_collider;

/// In place of a collider's index: whether any part of the body may be touched.
#define RTK_WHOLE_BODY UINT32_MAX

typedef struct rtk_body_def {
    uint32_t size;
    rtk_body_id id;
    rtk_body_type type;
    rtk_body_role role;
    const rtk_collider *colliders;
    uint32_t collider_count;
    rtk_vec3 position;
    rtk_quat rotation;
    float mass, friction, restitution, linear_damping, angular_damping, gravity_scale;
    uint32_t locks;         ///< rtk_lock bits.
    uint32_t layer;         ///< Two bodies touch when each one's layer is in the other's `collides_with`.
    uint32_t collides_with; ///< A bit a layer.
    bool sensor;            ///< Reports contacts with awake bodies, and while awake with sleepers. It pushes nothing.
    bool continuous;        ///< Sweeps its motion, so that it can't pass through thin things.
    /// Set on a body that is in a room. Where either of two bodies has it, two of their colliders touch, or set off a
    /// sensor, only if it says so. Ask with RTK_WHOLE_BODY to drop a pair early. Any thread may call it in a step.
    bool (*meets)(const void *user, rtk_body_id a, uint32_t collider_a, rtk_body_id b, uint32_t collider_b);
    const void *meets_user;
    bool scenery; ///< Static or kinematic on the server too, and for as long as the body lasts.
    /// Null, or the centre of mass in the body's own frame, in place of that of its colliders.
    const rtk_vec3 *center_of_mass;
    /// With `explicit_layers`, a bit for each layer that it is in: none, or several, of which `layer` is the lowest.
    uint32_t layers;
    bool explicit_layers;
    bool one_way_mask; ///< See rtk_set_layers.
} rtk_body_def;

/// `motion.position` is the body's origin; `motion.velocity` is that of its centre of mass.
typedef struct rtk_body_state {
    rtk_body_id id;
    bool awake;
    rtk_motion motion;
    rtk_vec3 force, torque; ///< When written: for the next step only, in place of any written before.
} rtk_body_state;

typedef struct rtk_body_contact {
    rtk_body_id a, b;
    uint32_t collider_a, collider_b;
    rtk_vec3 point;
    rtk_vec3 normal; ///< From `a` to `b`.
    float speed;     ///< How fast they closed along the normal, before the step resolved it.
} rtk_body_contact;

/// In the body's own frame.
typedef struct rtk_mass_properties {
    rtk_vec3 centre;
    rtk_vec3 inverse_inertia; ///< About the principal axes.
    rtk_quat principal_axes;
} rtk_mass_properties;

/// A ray when `shape.kind` is RTK_SHAPE_NONE. Sensors are not hit.
typedef struct rtk_body_query {
    uint32_t size;
    rtk_shape shape;
    rtk_vec3 origin;
    rtk_quat rotation;
    rtk_vec3 translation;
    uint32_t layers; ///< A bit a layer.
    rtk_body_id ignore;
    bool solid_only;  ///< Passes through ghosts and local bodies.
    bool static_only; ///< Passes through kinematic and dynamic bodies.
    /// May be null. The query passes through each collider that it refuses: one in another room, or a hidden one.
    bool (*hits)(const void *user, rtk_body_id id, uint32_t collider);
    const void *hits_user;
} rtk_body_query;

typedef struct rtk_body_hit {
    rtk_body_id id;
    uint32_t collider;
    float fraction; ///< Of the translation.
    rtk_vec3 point;
    rtk_vec3 normal; ///< Out of the body that was hit.
} rtk_body_hit;

typedef enum rtk_joint_kind {
    RTK_JOINT_NONE,
    RTK_JOINT_FIXED,
    RTK_JOINT_HINGE,
    RTK_JOINT_BALL,
    RTK_JOINT_DISTANCE,
    RTK_JOINT_SLIDER,
    RTK_JOINT_CONE
} rtk_joint_kind;

/// The joint holds a frame on `a` to a frame on `b`, each relative to its body's origin. A hinge turns about the
/// frames' X axes, and a slider moves along them from `low` to `high`. Each is at 0 when the frames coincide. The
/// result doesn't depend on where the bodies are now.
typedef struct rtk_body_joint {
    uint32_t size;
    uint32_t id; ///< Equal on all peers; it orders the solving.
    rtk_joint_kind kind;
    rtk_body_id a, b;
    rtk_vec3 anchor_a, anchor_b;
    rtk_quat frame_a, frame_b;
    /// A hinge's angles, free when they span a whole turn; or a distance joint's lengths. A ball joint is free unless
    /// `low` is below `high`: then it twists about X between them, and X swings by at most the larger of their sizes.
    float low, high;
    bool collide; ///< Whether `a` and `b` still touch each other.
    float swing;  ///< How far a cone's X may tilt. It twists about X from `low` to `high`.
    bool breaks;  ///< Whether `read_joint_force` will be asked of it.
} rtk_body_joint;

#define RTK_MAX_JOINT_IMPULSES 24

/// What moves a joint in one step: `b` against `a`, with at most `max_force` on each axis. A slider moves along X, and
/// a hinge turns about it; a cone turns about all three axes of `frame_b`.
typedef struct rtk_joint_drive {
    uint32_t size;
    uint32_t id;
    bool is_spring; ///< A spring pulls it to `target`, and otherwise a motor holds it to `velocity`.
    rtk_vec3 velocity;
    float target; ///< A cone's is a twist with no swing. A distance joint has none: its limits give way instead.
    float max_force;
    float stiffness, damping;             ///< The spring's force for each unit of distance, and of speed.
    float swing_stiffness, swing_damping; ///< The same for a cone's swing.
} rtk_joint_drive;

/// What a backend must declare. Retick refuses by name what needs one that it lacks.
typedef enum rtk_physics_feature {
    RTK_PHYSICS_CYLINDERS = 1,
    RTK_PHYSICS_HEIGHT_FIELDS = 2,
    RTK_PHYSICS_CENTER_OF_MASS = 4,
    RTK_PHYSICS_LAYERS = 8, ///< Layers above 15, and a body's `layers`.
    RTK_PHYSICS_ONE_WAY_MASKS = 16
} rtk_physics_feature;

/// A convex shape that a plane cuts, in the shape's own frame.
typedef struct rtk_submersion {
    float volume;    ///< Of the whole shape.
    float share;     ///< Of that volume, below the plane.
    rtk_vec3 centre; ///< Of what is below the plane.
} rtk_submersion;

/// The first six functions are required. Without another, calls that need it return RTK_UNSUPPORTED.
typedef struct rtk_physics {
    uint32_t size; ///< sizeof(rtk_physics)
    void *self;

    /// The body starts asleep. A mesh or height field that it refers to outlives it.
    rtk_result (*create_body)(void *self, const rtk_body_def *def, rtk_error *error);
    /// Retick destroys the body's joints first.
    void (*destroy_body)(void *self, rtk_body_id id);
    /// Switches between kinematic and dynamic, and among roles. Never to or from static.
    void (*set_body_mode)(void *self, rtk_body_id id, rtk_body_type type, rtk_body_role role);
    void (*write_bodies)(void *self, const rtk_body_state *states, uint32_t count);
    /// Moves the awake bodies; a kinematic one by its velocities. A sleeping dynamic body wakes when an awake one
    /// touches it or is jointed to it. Nothing falls asleep by itself.
    rtk_result (*step)(void *self, float dt, rtk_vec3 gravity, rtk_error *error);
    /// The awake bodies, in any order, valid until the next call of any function.
    uint32_t (*read_bodies)(void *self, const rtk_body_state **states);

    /// What touched in the last step, in any order, valid until the next step. A pair may come more than once.
    uint32_t (*read_contacts)(void *self, const rtk_body_contact **contacts);
    /// Without it, a body has the inertia of a solid ball.
    void (*read_mass)(void *self, rtk_body_id id, rtk_mass_properties *properties);
    /// The nearest hit; of equally near ones, that with the lowest id.
    bool (*cast)(void *self, const rtk_body_query *query, rtk_body_hit *hit);
    /// Stores up to `capacity` bodies that the shape overlaps at its origin, each once, in any order. Returns how
    /// many there are, which may be more.
    uint32_t (*overlap)(void *self, const rtk_body_query *query, rtk_body_id *ids, uint32_t capacity);
    rtk_result (*create_joint)(void *self, const rtk_body_joint *joint, rtk_error *error);
    void (*destroy_joint)(void *self, uint32_t id);

    /// Saves what the solver carries from step to step beside the bodies' states, such as cached contacts.
    /// Returns the bytes needed; when that is above `capacity`, Retick calls again with more room.
    size_t (*save_solver)(void *self, void *buffer, size_t capacity);
    /// Puts that back, passing over bodies and joints that no longer exist. Size 0 clears it.
    void (*restore_solver)(void *self, const void *buffer, size_t size);
    /// Bracket a replay, which starts with `restore_solver`. The `held` bodies are dynamic ones that Retick keeps out
    /// of it, and puts back before `end_replay`. Their solver state must come out as it went in, as must the whole
    /// state of any body that Retick didn't make.
    void (*begin_replay)(void *self, const rtk_body_id *held, uint32_t count);
    void (*end_replay)(void *self);

    /// Frees the backend, the table included.
    void (*destroy)(void *self);

    /// Drives the joint in the next step alone, and keeps what the solver has cached for it. Only a backend that has
    /// this is given sliders and cones.
    void (*drive_joint)(void *self, const rtk_joint_drive *drive);
    /// The largest force, in newtons, that the joint passed between its bodies in the last step. 0 if it didn't act.
    float (*read_joint_force)(void *self, uint32_t id);

    uint32_t features; ///< rtk_physics_feature bits.

    /// For water: finds the part of a convex shape whose points lie less than `height` along the unit vector `normal`.
    void (*submerge)(void *self, const rtk_shape *shape, rtk_vec3 normal, float height, rtk_submersion *submersion);

    uint32_t holds; ///< Retick's own; start it at 0.

    /// Stores the joint's warm start, as up to RTK_MAX_JOINT_IMPULSES numbers, and returns how many. With these two, a
    /// client that starts to predict a moving joint goes on with the server's bits.
    uint32_t (*read_joint_impulses)(void *self, uint32_t id, float *impulses);
    /// Takes another peer's, which are finite. It ignores a `count` that isn't this joint's.
    void (*write_joint_impulses)(void *self, uint32_t id, const float *impulses, uint32_t count);

    /// Lends it the peer's workers, until it is called again with null. They must not change any result.
    void (*use_workers)(void *self, const rtk_workers *workers);
} rtk_physics;

/// Destroys a backend of any kind, once no peer uses it. Null is ignored.
RTK_API void rtk_physics_destroy(rtk_physics *physics);

#endif
