/* Joints as state. */
#include "world/state.h"

#include "base/vector.h"
#include "retick/body.h"
#include "world/recipe.h"
#include "world/unused.h"

/* To a backend, a ball joint whose limits are equal is free. */
static const float LEAST_BALL_RADIANS = 1e-4f;

/* The rotation that takes +X to `axis`. */
static rtk_quat frame_along(rtk_vec3 axis) {
    const rtk_vec3 unit = vec3_normalize_or(axis, vec3(1, 0, 0));
    if (unit.x < -0.9999f) return (rtk_quat){0, 1, 0, 0};
    return quat_normalize((rtk_quat){0, -unit.z, unit.y, 1 + unit.x});
}

static rtk_transform pose_of(const rtk_world *self, const entity *subject) {
    rtk_transform pose = subject ? world_transform(self, subject) : transform_identity();
    pose.scale = vec3_one();
    return pose;
}

/* Angles that go too far are held to half a turn each way, of which unused.c warns. */
static void set_limits(joint_state *joint, const rtk_joint_def *def, float length) {
    const bool limited = def->low <= def->high;
    const float half_turn = (float)PI, most = joint_goes_too_far(def) ? half_turn : HUGE_VALF;
    joint->low = 1;
    joint->high = -1;
    if (def->kind == RTK_JOINT_DISTANCE) {
        joint->low = limited ? def->low : length;
        joint->high = limited ? def->high : length;
    } else if (def->kind != RTK_JOINT_FIXED && limited) {
        joint->low = float_clamp(def->low, -most, most);
        joint->high = float_clamp(def->high, -most, most);
        if (def->kind == RTK_JOINT_BALL && joint->low == joint->high) joint->high += LEAST_BALL_RADIANS;
    } else if (def->kind == RTK_JOINT_HINGE) {
        joint->low = -half_turn;
        joint->high = half_turn;
    }
}

rtk_result joint_install(rtk_world *self, entity *holder, const rtk_joint_def *def) {
    entity *a = def->a ? world_entity(self, def->a) : holder, *b = world_entity(self, def->b);
    if (!a || (def->b && !b))
        return error_set(&self->error, RTK_NOT_FOUND, "%s: an end of its joint doesn't exist", entity_label(holder));
    if (a == b)
        return error_set(&self->error, RTK_INVALID, "%s: its joint has the same entity at both ends",
                         entity_label(holder));

    const rtk_transform pose_a = pose_of(self, a), pose_b = pose_of(self, b);
    joint_state joint = {.kind = def->kind, .a = a->ref, .b = b ? b->ref : 0, .collide = def->collide};
    joint.anchor_a = def->kind == RTK_JOINT_FIXED ? vec3_zero() : def->anchor_a;
    joint.frame_a = joint_has_axis(def) ? frame_along(def->axis) : quat_identity();
    const rtk_transform on_a = {joint.anchor_a, joint.frame_a, vec3_one()}, placed = transform_compose(&pose_a, &on_a);
    const rtk_transform on_b = transform_relative(&pose_b, &placed);
    const bool given = def->kind == RTK_JOINT_DISTANCE || (def->kind != RTK_JOINT_FIXED && def->explicit_anchor_b);
    joint.anchor_b = given ? def->anchor_b : on_b.position;
    joint.frame_b = on_b.rotation;

    set_limits(&joint, def, vec3_distance(placed.position, transform_point(&pose_b, joint.anchor_b)));
    return world_write_slot(self, holder, SLOT_JOINT, &joint);
}

bool joint_ends(const rtk_world *self, const entity *holder, joint_state *joint, entity **a, entity **b) {
    if (!record_read(holder->state, self->schema, SLOT_JOINT, joint)) return false;
    *a = world_by_ref(self, joint->a);
    *b = world_by_ref(self, joint->b);
    return *a && entity_exists(*a) && (!joint->b || (*b && entity_exists(*b)));
}

void joint_wake_ends(rtk_world *self, const entity *holder) {
    joint_state joint;
    entity *ends[2];
    if (!joint_ends(self, holder, &joint, &ends[0], &ends[1])) return;
    for (int i = 0; i < 2; i++)
        if (ends[i]) world_wake(self, entity_root(ends[i]));
}

rtk_result rtk_set_joint(rtk_world *world, rtk_entity holder, const rtk_joint_def *given) {
    entity *subject;
    rtk_joint_def def = {.kind = RTK_JOINT_NONE};
    rtk_result result = world_writable(world, holder, &subject);
    if (result == RTK_OK && given) result = joint_def_read(&def, given, entity_label(subject), &world->error);
    if (result == RTK_OK) result = unused_refuse(unused_in_joint(&def), entity_label(subject), &world->error);
    if (result != RTK_OK) return result;
    unused_warn(&world->told_of_unused, &world->logger, unused_in_joint(&def), entity_label(subject));
    joint_wake_ends(world, subject);
    if (def.kind == RTK_JOINT_NONE) return world_write_slot(world, subject, SLOT_JOINT, NULL);
    result = joint_install(world, subject, &def);
    joint_wake_ends(world, subject);
    return result;
}

rtk_result rtk_get_joint(rtk_world *world, rtk_entity holder, rtk_joint_def *def, size_t size) {
    entity *subject;
    joint_state joint;
    if (world_readable(world, holder, &subject) != RTK_OK) return RTK_NOT_FOUND;
    if (!record_read(subject->state, world->schema, SLOT_JOINT, &joint))
        return error_set(&world->error, RTK_NOT_FOUND, "%s: it holds no joint", entity_label(subject));
    rtk_joint_def held = {.kind = (rtk_joint_kind)joint.kind,
                          .a = world_resolve(world, joint.a),
                          .b = world_resolve(world, joint.b),
                          .anchor_a = joint.anchor_a,
                          .anchor_b = joint.anchor_b,
                          .explicit_anchor_b = true,
                          .axis = quat_rotate(joint.frame_a, vec3(1, 0, 0)),
                          .low = joint.low,
                          .high = joint.high,
                          .collide = joint.collide};
    /* The record keeps such a joint, idle, since a rollback may undo the despawn. */
    if (!held.a || (joint.b && !held.b))
        return error_set(&world->error, RTK_NOT_FOUND, "%s: its joint went with one of its ends",
                         entity_label(subject));
    if (!joint_has_axis(&held)) held.axis = vec3(0, 1, 0);
    sized_write(def, size, &held, sizeof held);
    return RTK_OK;
}
