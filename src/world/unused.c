/* Finds what a def asks for that can't take effect, and says so. */
#include "world/unused.h"

#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/vector.h"
#include "world/controller_def.h"

typedef enum unused_kind {
    UNUSED_LIMITS,
    UNUSED_ANGLES,
    UNUSED_AXIS,
    UNUSED_CAPSULE_SCALE,
    UNUSED_VELOCITY,
    UNUSED_POSITION,
    UNUSED_CHARACTER_SHAPE,
    UNUSED_CHARACTER_DRAG,
    UNUSED_CHILD_SENSOR,
    UNUSED_CHILD_SURFACE,
    UNUSED_CYLINDER_SCALE,
    UNUSED_CHARACTER_CENTER,
    UNUSED_UNSHARED_JOINT,
    UNUSED_DRIVE_WITHOUT_JOINT,
    UNUSED_DRIVE_WITHOUT_BODY,
    UNUSED_KINDS
} unused_kind;

/* The cause and the way out; then what is done instead, when the entity is made all the same. */
static const struct {
    const char *cause, *instead;
} TEXTS[UNUSED_KINDS] = {
    [UNUSED_LIMITS] = {"a fixed joint has no limits; leave them out, or choose another kind", "They are ignored"},
    [UNUSED_ANGLES] = {"its joint's limits go too far round; they are in radians, where half a turn is 3.14",
                       "They are held to half a turn each way"},
    [UNUSED_AXIS] = {"only a hinge, slider or cone, or a ball joint with limits, has an axis; leave it out",
                     "It is ignored"},
    [UNUSED_CAPSULE_SCALE] = {"a capsule or character stays round, so its scale must be equal on x and z",
                              "The shape takes the larger"},
    [UNUSED_CYLINDER_SCALE] = {"a cylinder stays round, so its scale must be equal on x and z",
                               "The shape takes the larger"},
    [UNUSED_CHARACTER_CENTER] = {"a character balances itself, so it has no center_of_mass; leave it out",
                                 "It is ignored"},
    [UNUSED_VELOCITY] = {"a child, a static body or a placeless entity has no velocity of its own; leave it out",
                         "It is ignored"},
    [UNUSED_POSITION] = {"it is placeless, so it has no position; leave out one of the two", "The position is ignored"},
    [UNUSED_CHARACTER_SHAPE] = {"a character is a capsule; set its radius and half_height in place of a shape",
                                "The shape is ignored"},
    [UNUSED_CHARACTER_DRAG] = {"a character has no friction or linear_damping; use its accelerate_seconds",
                               "They are ignored"},
    [UNUSED_CHILD_SENSOR] = {"a body is all sensor or all solid, and this child differs from its root; give it a body "
                             "of its own and no parent, or an empty collides_with",
                             "It is only drawn"},
    [UNUSED_CHILD_SURFACE] =
        {"a child has its root's friction and restitution; leave them out, or give it a body of its own and no parent",
         "They are ignored"},
    [UNUSED_UNSHARED_JOINT] =
        {"it isn't networked, but its joint holds a networked body; give it networked = true",
         "Clients don't hear when the joint is made, changed or broken, and mispredict that body"},
    [UNUSED_DRIVE_WITHOUT_JOINT] =
        {"it holds no joint to take a motor or spring; use the entity that has the joint, and "
         "if that can break, ask for its joint first",
         "The call does nothing"},
    [UNUSED_DRIVE_WITHOUT_BODY] =
        {"its joint has a motor or spring, but neither end is a dynamic body; make one dynamic, "
         "or move a kinematic one by its velocities",
         "The joint moves nothing"},
};

static unused_set bit_if(bool holds, unused_kind kind) { return (unused_set)holds << kind; }

/* For values that were rounded on their way, such as 3.1416 or a scale that came from a parent. */
static bool exceeds(float value, float limit) { return value > limit * 1.001f; }
static bool differ(float a, float b) { return exceeds(a, b) || exceeds(b, a); }

static bool has_limits(const rtk_joint_def *def) { return def->low <= def->high; }

bool joint_has_axis(const rtk_joint_def *def) {
    return def->kind == RTK_JOINT_HINGE || def->kind == RTK_JOINT_SLIDER || def->kind == RTK_JOINT_CONE ||
           (def->kind == RTK_JOINT_BALL && has_limits(def));
}

bool joint_goes_too_far(const rtk_joint_def *def) {
    if (def->kind == RTK_JOINT_HINGE) return exceeds(def->high - def->low, 2 * (float)PI);
    return def->kind == RTK_JOINT_BALL && has_limits(def) && exceeds(float_max(-def->low, def->high), (float)PI);
}

unused_set unused_in_joint(const rtk_joint_def *def) {
    if (def->kind == RTK_JOINT_NONE) return 0;
    return bit_if(def->kind == RTK_JOINT_FIXED && has_limits(def), UNUSED_LIMITS) |
           bit_if(joint_goes_too_far(def), UNUSED_ANGLES) |
           bit_if(!joint_has_axis(def) && (def->axis.x != 0 || def->axis.z != 0), UNUSED_AXIS);
}

unused_set unused_unshared_joint(void) { return bit_if(true, UNUSED_UNSHARED_JOINT); }
unused_set unused_drive_without_joint(void) { return bit_if(true, UNUSED_DRIVE_WITHOUT_JOINT); }
unused_set unused_drive_without_body(void) { return bit_if(true, UNUSED_DRIVE_WITHOUT_BODY); }

unused_set unused_in_scale(rtk_shape_kind kind, rtk_vec3 scale) {
    return bit_if(kind == RTK_SHAPE_CAPSULE && differ(scale.x, scale.z), UNUSED_CAPSULE_SCALE) |
           bit_if(kind == RTK_SHAPE_CYLINDER && differ(scale.x, scale.z), UNUSED_CYLINDER_SCALE);
}

static bool is_crouched(const rtk_entity_def *given) {
    rtk_character_def options;
    return controller_take_character(&options, given->character, "", NULL) == RTK_OK &&
           character_capsule(&options, true).half_height == given->shape.half_height;
}

/* A def that was read from a prefab or an entity already holds the capsule, and the zeros. */
static unused_set unused_in_character(const rtk_entity_def *given, const rtk_shape *capsule) {
    rtk_entity_def usual;
    rtk_entity_def_init(&usual, sizeof usual);
    const rtk_shape *shape = &given->shape;
    const bool is_its_own = shape->kind == RTK_SHAPE_CAPSULE &&
                            (given->prefab || (shape->radius == capsule->radius &&
                                               (shape->half_height == capsule->half_height || is_crouched(given))));
    return bit_if(shape->kind != RTK_SHAPE_NONE && !is_its_own, UNUSED_CHARACTER_SHAPE) |
           bit_if(!vec3_is_zero(given->center_of_mass), UNUSED_CHARACTER_CENTER) |
           bit_if((given->friction != 0 && given->friction != usual.friction) ||
                      (given->linear_damping != 0 && given->linear_damping != usual.linear_damping),
                  UNUSED_CHARACTER_DRAG);
}

unused_set unused_in_entity(const rtk_entity_def *given, const rtk_shape *shape) {
    const bool moves = !vec3_is_zero(given->velocity) || !vec3_is_zero(given->angular_velocity);
    const bool is_held = given->parent || given->placeless || given->body == RTK_BODY_STATIC ||
                         (given->water && given->body == RTK_BODY_NONE);
    return unused_in_scale(shape->kind, given->scale) | bit_if(moves && is_held, UNUSED_VELOCITY) |
           bit_if(given->placeless && !given->parent && !vec3_is_zero(given->position), UNUSED_POSITION) |
           (given->character ? unused_in_character(given, shape) : 0);
}

unused_set unused_in_child(const blueprint *child, bool has_body, const blueprint *root) {
    if (child->def.sensor != root->def.sensor) return bit_if(true, UNUSED_CHILD_SENSOR);
    if (has_body || (child->def.friction == root->def.friction && child->def.restitution == root->def.restitution))
        return 0;
    rtk_entity_def usual;
    rtk_entity_def_init(&usual, sizeof usual);
    return bit_if((child->def.friction != root->def.friction && child->def.friction != usual.friction) ||
                      (child->def.restitution != root->def.restitution && child->def.restitution != usual.restitution),
                  UNUSED_CHILD_SURFACE);
}

rtk_result unused_refuse(unused_set found, const char *subject, rtk_error *error) {
    for (unsigned kind = 0; kind < UNUSED_KINDS; kind++)
        if (found >> kind & 1 && kind != UNUSED_AXIS)
            return error_set(error, RTK_INVALID, "%s: %s", subject, TEXTS[kind].cause);
    return RTK_OK;
}

static bool is_news(unused_log *self, uint64_t hash) {
    for (uint32_t i = 0; i < self->count; i++)
        if (self->hashes[i] == hash) return false;
    if (self->count == UNUSED_WARNINGS) return false;
    self->hashes[self->count++] = hash;
    return true;
}

void unused_warn(unused_log *self, const rtk_logger *logger, unused_set found, const char *subject) {
    for (unsigned kind = 0; found >> kind; kind++) {
        if (!(found >> kind & 1) || !is_news(self, hash_bytes(kind, subject, strlen(subject)))) continue;
        log_line(logger, RTK_LOG_WARNING, "%s: %s. %s%s", subject, TEXTS[kind].cause, TEXTS[kind].instead,
                 self->count == UNUSED_WARNINGS ? ". Further such warnings are left out" : "");
    }
}
