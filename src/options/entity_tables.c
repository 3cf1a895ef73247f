/* The options of an entity, of its joint, and of a component's field. */
#include "options/tables.h"

#include "retick/character.h"
#include "retick/vehicle.h"
#include "retick/water.h"

#include <math.h>

#define ENTITY(in, member, kind) RTK_OPTION(rtk_entity_def, member, kind), .section = #in
#define FIXED(in, member, kind) ENTITY(in, member, kind), .flags = RTK_OPTION_AT_SPAWN | RTK_OPTION_FIXED
/* It can change. The first value goes with the spawn, and holds until a record says otherwise. */
#define FIRST(in, member, kind) ENTITY(in, member, kind), .flags = RTK_OPTION_AT_SPAWN
#define NESTED(in, member, def, table) ENTITY(in, member, DEF), .size = sizeof(def), .rows = (table)
/* keys/entity.c reads these. */
#define SPECIAL(in, key) .name = #key, .type = RTK_OPTION_SPECIAL, .section = #in
#define WITHIN(most) .low = -(most), .high = (most)

/* A FIXED or FIRST row needs no other code to be kept in the entity's blueprint, sent and compared. A spawn carries
 * those in this order, so a new one goes last, whatever its section. */
const rtk_option ENTITY_OPTIONS[] = {
    {ENTITY(identity, name, TEXT), .high = RTK_MAX_NAME, .help = "It need not be unique."},
    {ENTITY(identity, prefab, TEXT), .help = "A table of keys starts from all of that prefab's keys. A C def takes "
                                             "only its components and joint; `rtk_prefab_def` gives the rest."},
    {ENTITY(identity, enabled, BOOL), .initial = {true},
     .help = "A disabled entity keeps its state, but has no body and isn't drawn."},
    {SPECIAL(identity, components), .help = "A table of fields for each component."},
    {ENTITY(identity, color, COLOR), .help = "Without one, the renderer chooses."},
    {ENTITY(identity, model, TEXT), .high = MAX_MODEL_BYTES, .help = "A model file to draw in place of the shape."},
    {ENTITY(identity, visible, BOOL), .initial = {true},
     .help = "An invisible entity and its children aren't drawn, but still collide."},

    {ENTITY(physics, body, CHOICE), CHOICES("none", "static", "kinematic", "dynamic"),
     .help = "A child's counts only once it is detached."},
    {ENTITY(physics, shape, SHAPE), .low = (double)SHAPE_LEAST_METRES, .high = GRID_MAX_POSITION, .unit = "m",
     .help = "A child's shape is a collider of its ancestor's body. With no body at all, it is only drawn."},
    {FIRST(physics, mass, FLOAT), .initial = {1}, .low = 1e-6, .high = 1e12, .unit = "kg",
     .help = "Of a dynamic body."},
    {FIRST(physics, friction, FLOAT), .initial = {0.5}, .high = 100,
     .help = "How much it resists sliding. Below the default, characters and tyres slip on it."},
    {FIRST(physics, restitution, FLOAT), .high = 1, .help = "How much it bounces."},
    {FIXED(physics, linear_damping, FLOAT), .initial = {0.05}, .high = 1000, .unit = "/s",
     .help = "The fraction of its speed that it loses a second."},
    {FIXED(physics, angular_damping, FLOAT), .initial = {0.05}, .high = 1000, .unit = "/s",
     .help = "The same for its spin."},
    {FIXED(physics, gravity_scale, FLOAT), .initial = {1}, WITHIN(1000), .help = "It multiplies the world's gravity."},
    {ENTITY(physics, layer, UINT), .high = RTK_LAYERS - 1, .help = "Its collision layer."},
    {ENTITY(physics, layers, LAYERS), .given_offset = offsetof(rtk_entity_def, explicit_layers),
     .help = "In place of `layer`: all the layers that it is in, which may be none."},
    {ENTITY(physics, explicit_layers, BOOL), .flags = RTK_OPTION_NO_KEY, .help = "Whether `layers` is given."},
    {ENTITY(physics, collides_with, LAYERS), .initial = {RTK_ALL_LAYERS},
     .help = "Two bodies touch when each lists a layer of the other."},
    {FIXED(physics, sensor, BOOL), .help = "It reports contacts, and pushes nothing."},
    {FIXED(physics, continuous, BOOL), .initial = {true},
     .help = "Its motion is swept when it is fast, so that it can't pass through things. False is cheaper."},
    {NESTED(physics, joint, rtk_joint_def, JOINT_OPTIONS), .help = "The joint that it holds."},
    {NESTED(physics, character, rtk_character_def, CHARACTER_OPTIONS),
     .help = "Makes it a character. The table may be empty."},
    {NESTED(physics, vehicle, rtk_vehicle_def, VEHICLE_OPTIONS), .help = "Makes it a vehicle. The table may be empty."},
    {NESTED(physics, water, rtk_water_def, WATER_OPTIONS), .help = "Makes its box water. The table may be empty."},

    {ENTITY(place, parent, ENTITY), .help = "Its position, rotation and scale are then relative to that entity."},
    {ENTITY(place, position, VEC3), WITHIN(GRID_MAX_POSITION), .unit = "m", .help = "Of its origin."},
    {FIRST(place, rotation, QUAT), .initial = {0, 0, 0, 1}, .help = "A quaternion."},
    {SPECIAL(place, angles_deg),
     .help = "In place of `rotation`: degrees about X, Y and Z, applied in the order Z, X, Y."},
    {FIRST(place, scale, SCALE), .initial = {1, 1, 1}, .low = (double)SCALE_LEAST, .high = (double)SCALE_MOST,
     .help = "A stretched sphere collides as a hull of 218 points. A capsule, cylinder or character needs X and Z "
             "equal, and "
             "takes its length from Y."},
    {ENTITY(place, velocity, VEC3), WITHIN(GRID_MAX_SPEED), .unit = "m/s", .help = "At its start."},
    {ENTITY(place, angular_velocity, VEC3), WITHIN(GRID_MAX_SPEED), .unit = "rad/s",
     .help = "At its start, about the world's axes."},
    {FIXED(place, placeless, BOOL),
     .help = "It has no position, and reaches every client of its room. Left out of a table of keys, it is true for a "
             "networked entity with components and no key that places it."},
    {FIXED(place, pose_mode, CHOICE), CHOICES("position", "sync_to_transform", "transform", "manual"),
     .help = "Which of the body's pose and the transform the game writes."},
    {FIXED(place, locks, FLAGS), CHOICES("x", "y", "z", "turn_x", "turn_y", "turn_z"),
     .help = "The world's axes that it can't move along or turn about."},
    {SPECIAL(place, plane), CHOICES("xy", "xz", "yz"), .help = "Adds the locks of a 2D game."},

    {ENTITY(replication, networked, BOOL),
     .help = "Nothing replicates unless asked. A player's prefab always does. "
             "Left out of a table of keys, it is true for the holder of a joint with a motor, spring or `break_force` "
             "on a networked entity, unless the holder is dynamic."},
    {ENTITY(replication, view, CHOICE), CHOICES("auto", "predicted", "forecast", "interpolated", "snap"),
     .help = "How clients show it. Its owner always predicts it."},
    {SPECIAL(replication, interpolate), .help = "False is short for `view = \"snap\"`."},
    {NESTED(replication, forecast, rtk_forecast_def, FORECAST_OPTIONS),
     .help = "Its own knobs for the forecast view, over the project's."},
    {ENTITY(replication, owner, UINT), .help = "The client whose input drives it. 0 is the server."},
    {ENTITY(replication, owner_simulates, BOOL), .help = "Its owner decides its motion."},
    {ENTITY(replication, sync_rotation, BOOL), .initial = {true},
     .help = "Whether changes to its rotation are sent. If not, clients keep the one that it was made with."},
    {ENTITY(replication, sync_scale, BOOL), .help = "The same for its scale."},
    {ENTITY(replication, priority, FLOAT), .initial = {1}, .low = 1e-3, .high = 1000,
     .help = "Its weight when bandwidth is short."},
    {ENTITY(replication, room, UINT),
     .help = "Only clients in this room see it, and its body meets no other room's. Room 0 is shared."},
    {ENTITY(replication, spawner, ENTITY),
     .help = "For a spawn: whose action it is, by which a predicted copy is matched. Without one, it is the actor."},

    {FIXED(physics, center_of_mass, VEC3), WITHIN(GRID_MAX_POSITION), .unit = "m",
     .given_offset = offsetof(rtk_entity_def, explicit_center_of_mass),
     .help = "In its own space, so it scales with it. Left out, it is the centre of its shapes."},
    {ENTITY(physics, explicit_center_of_mass, BOOL),
     .flags = RTK_OPTION_AT_SPAWN | RTK_OPTION_FIXED | RTK_OPTION_NO_KEY, .help = "Whether `center_of_mass` is given."},
    {FIXED(physics, one_way_mask, BOOL),
     .help = "It stops a body that its `collides_with` leaves out, if that body lists it, and isn't pushed by it."},
    {0},
};

static const rtk_option MOTOR_OPTIONS[] = {
    {RTK_OPTION(rtk_joint_motor, speed, FLOAT), WITHIN(GRID_MAX_SPEED),
     .help = "In rad/s, or m/s for a slider. With a `target`, the most that it goes either way, where 0 is no limit."},
    {RTK_OPTION(rtk_joint_motor, target, FLOAT), WITHIN(GRID_MAX_POSITION),
     .given_offset = offsetof(rtk_joint_motor, has_target),
     .help = "The position that it goes to and holds. Left out, it keeps to `speed`."},
    {RTK_OPTION(rtk_joint_motor, has_target, BOOL), .flags = RTK_OPTION_NO_KEY, .help = "Whether `target` is given."},
    {RTK_OPTION(rtk_joint_motor, max_force, FLOAT), .high = (double)JOINT_MOST_FORCE, .flags = RTK_OPTION_REQUIRED,
     .help = "At which it stalls: newton metres, or newtons for a slider."},
    {0},
};

static const rtk_option SPRING_OPTIONS[] = {
    {RTK_OPTION(rtk_joint_spring, frequency, FLOAT), .low = 0.01, .high = JOINT_MOST_HZ, .unit = "Hz",
     .flags = RTK_OPTION_REQUIRED | RTK_OPTION_OR_ZERO,
     .help = "How fast it swings, whatever the two bodies weigh. 0 is no spring."},
    {RTK_OPTION(rtk_joint_spring, damping, FLOAT), .high = JOINT_MOST_DAMPING,
     .help = "0 swings on, and 1 just fails to overshoot."},
    {0},
};

#define JOINT(member, kind) RTK_OPTION(rtk_joint_def, member, kind)

/* A scene on the wire carries these in this order. */
const rtk_option JOINT_OPTIONS[] = {
    {JOINT(kind, CHOICE), CHOICES("none", "fixed", "hinge", "ball", "distance", "slider", "cone"),
     .initial = {RTK_JOINT_FIXED}, .flags = RTK_OPTION_REQUIRED,
     .help = "How the two ends may move against each other."},
    {JOINT(a, ENTITY), .help = "One end. Without it, the entity that holds the joint."},
    {JOINT(b, ENTITY), .help = "The other end. Without it, the world."},
    {JOINT(anchor_a, VEC3), WITHIN(GRID_MAX_POSITION), .unit = "m", .help = "The joined point, in the space of `a`."},
    {JOINT(anchor_b, VEC3), WITHIN(GRID_MAX_POSITION), .unit = "m",
     .given_offset = offsetof(rtk_joint_def, explicit_anchor_b),
     .help = "The same in the space of `b`. Left out, it is the same point as `anchor_a`, but for a distance joint."},
    {JOINT(explicit_anchor_b, BOOL), .flags = RTK_OPTION_NO_KEY, .help = "Whether `anchor_b` is given."},
    {JOINT(axis, VEC3), .initial = {0, 1, 0}, WITHIN(GRID_MAX_POSITION),
     .help = "Of a hinge, slider, cone, or ball joint with `limits`, in the space of `a`."},
    {"limits", RTK_OPTION_INTERVAL, offsetof(rtk_joint_def, low), .initial = {1, -1}, WITHIN(GRID_MAX_POSITION),
     .help =
         "A distance joint's lengths, or the radians or metres that `b` may move against `a` from where the joint is "
         "made. A hinge's span at most a whole turn. A cone or ball joint twists about `axis` between the two, each "
         "within half a turn, and a ball joint's `axis` swings as far as the larger."},
    {JOINT(collide, BOOL), .help = "Whether the two bodies still touch."},
    {JOINT(swing, FLOAT), .high = (double)JOINT_MOST_SWING, .unit = "rad",
     .help = "How far a cone's `axis` may tilt. A cone needs it."},
    {JOINT(break_force, FLOAT), .high = (double)JOINT_MOST_FORCE, .unit = "N",
     .help = "The force between its ends at which it breaks. 0 is never."},
    {JOINT(motor, TABLE), .size = sizeof(rtk_joint_motor), .rows = MOTOR_OPTIONS,
     .given_offset = offsetof(rtk_joint_def, has_motor), .help = "Drives a hinge, slider or cone."},
    {JOINT(has_motor, BOOL), .flags = RTK_OPTION_NO_KEY, .help = "Whether `motor` is given."},
    {JOINT(spring, TABLE), .size = sizeof(rtk_joint_spring), .rows = SPRING_OPTIONS,
     .help =
         "Pulls a hinge, slider or cone to position 0 or to its motor's `target`, or a distance joint to within its "
         "`limits`."},
    {0},
};

#define FIELD(member, kind) RTK_OPTION(rtk_field_def, member, kind)

/* Which of these a field may have depends on its type, so world/schema.c checks them. */
const rtk_option FIELD_OPTIONS[] = {
    {FIELD(type, CHOICE), .flags = RTK_OPTION_REQUIRED,
     CHOICES("bool", "int", "float", "vec2", "vec3", "quat", "string", "entity", "timer", "button"),
     .help = "What the field holds."},
    {FIELD(precision, FLOAT), .high = 1e9,
     .help = "The step that a float or each axis is rounded to when written. 0 keeps all bits."},
    {FIELD(min, DOUBLE), .initial = {-HUGE_VAL}, .help = "A number below it is refused."},
    {FIELD(max, DOUBLE), .initial = {HUGE_VAL}, .help = "A number above it is refused."},
    {FIELD(tolerance, FLOAT), .initial = {0.01}, .high = HUGE_VAL,
     .help = "How far a prediction may be off before it rolls back. Discrete fields are exact."},
    {FIELD(send, CHOICE), CHOICES("always", "once", "owner"),
     .help = "Once is as it is when the entity reaches each client. Of the owner's, others read zero."},
    {FIELD(smooth, BOOL),
     .help = "Whether its drawn value is blended between ticks. For floats, vectors and rotations it starts as true."},
    {FIELD(capacity, UINT), .initial = {64}, .low = 2, .high = MAX_STRING_CAPACITY, .unit = "bytes",
     .help = "Of a string, with its terminator."},
    {FIELD(count, UINT), .high = MAX_LIST_COUNT, .help = "Above 0, the field is a list of up to that many values."},
    {0},
};
