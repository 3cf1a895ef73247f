/* Joints as state. */
#include "world/state.h"

#include "base/vector.h"
#include "options/option.h"
#include "retick/joint.h"
#include "world/joint_drive.h"
#include "world/recipe.h"
#include "world/unused.h"

/* To a backend, a ball joint whose limits are equal is free. */
static const float LEAST_BALL_RADIANS = 1e-4f;
/* An axis that was read from a joint comes back rounded. */
static const float SAME_AXIS = 1e-4f;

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
    } else if (def->kind == RTK_JOINT_HINGE || def->kind == RTK_JOINT_CONE) {
        joint->low = -half_turn;
        joint->high = half_turn;
    }
}

/* With its frames from where the ends are now. */
static rtk_result joint_from_def(rtk_world *self, entity *holder, const rtk_joint_def *def, joint_state *made) {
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
    *made = joint;
    return RTK_OK;
}

/* Null removes the joint. */
static rtk_result write_joint(rtk_world *self, entity *holder, const joint_state *joint, const rtk_joint_def *def) {
    joint_drive_state drive;
    const bool has_drive = joint && joint_drive_from_def(def, &drive);
    const rtk_result result = world_write_slot(self, holder, SLOT_JOINT_DRIVE, has_drive ? &drive : NULL);
    return result != RTK_OK ? result : world_write_slot(self, holder, SLOT_JOINT, joint);
}

rtk_result joint_install(rtk_world *self, entity *holder, const rtk_joint_def *def) {
    joint_state joint;
    const rtk_result result = joint_from_def(self, holder, def, &joint);
    return result != RTK_OK ? result : write_joint(self, holder, &joint, def);
}

bool joint_ends(const rtk_world *self, const entity *holder, joint_state *joint, entity **a, entity **b) {
    if (!record_read(holder->state, self->schema, SLOT_JOINT, joint)) return false;
    *a = world_by_ref(self, joint->a);
    *b = world_by_ref(self, joint->b);
    return *a && entity_exists(*a) && (!joint->b || (*b && entity_exists(*b)));
}

bool joint_holds(const rtk_world *self, const entity *root) {
    FOR_EACH_ENTITY (holder, self->rosters[ROSTER_JOINTS]) {
        joint_state joint;
        entity *a, *b;
        if (entity_exists(holder) && joint_ends(self, holder, &joint, &a, &b) &&
            (entity_root(a) == root || (b && entity_root(b) == root)))
            return true;
    }
    return false;
}

/* Every change of a joint comes here, so this is where a server finds one that its clients won't hear of. */
void joint_wake_ends(rtk_world *self, const entity *holder) {
    joint_state joint;
    entity *ends[2];
    if (!joint_ends(self, holder, &joint, &ends[0], &ends[1])) return;
    for (int i = 0; i < 2; i++) {
        if (!ends[i]) continue;
        entity *root = entity_root(ends[i]);
        world_wake(self, root);
        if (self->authority && !holder->networked && root->networked &&
            record_body_type(root->state) == RTK_BODY_DYNAMIC)
            unused_warn(&self->told_of_unused, &self->logger, unused_unshared_joint(), entity_label(holder));
    }
}

/* Keeps the joint and its frames. Only a change wakes the ends. */
static rtk_result change_drive(rtk_world *self, entity *holder, const rtk_joint_def *def) {
    joint_drive_state drive;
    int32_t words[sizeof drive / sizeof(int32_t)];
    const bool has_drive = joint_drive_from_def(def, &drive);
    const int32_t *old = record_words(holder->state, self->schema, SLOT_JOINT_DRIVE);
    memcpy(words, &drive, sizeof words);
    if (old ? has_drive && memcmp(old, words, sizeof words) == 0 : !has_drive) return RTK_OK;
    joint_wake_ends(self, holder);
    return world_write_slot(self, holder, SLOT_JOINT_DRIVE, has_drive ? &drive : NULL);
}

/* Whether the def is the held joint again, and one of the two has a motor or a spring. Making it anew would move the
 * position that those count from. */
static bool changes_only_drive(const rtk_world *self, const entity *holder, const rtk_joint_def *def,
                               const joint_state *made) {
    joint_state held;
    joint_drive_state drive = {0};
    record_read(holder->state, self->schema, SLOT_JOINT_DRIVE, &drive);
    if (!(joint_is_driven(def) || drive.has_motor || drive.frequency > 0) ||
        !record_read(holder->state, self->schema, SLOT_JOINT, &held))
        return false;
    const bool is_distance = def->kind == RTK_JOINT_DISTANCE;
    const bool same_limits =
        is_distance && def->low > def->high ? held.low == held.high : held.low == made->low && held.high == made->high;
    const rtk_vec3 x = vec3(1, 0, 0);
    return held.kind == made->kind && held.a == made->a && held.b == made->b && held.collide == made->collide &&
           same_limits && vec3_equal(held.anchor_a, made->anchor_a) &&
           (!(is_distance || def->explicit_anchor_b) || vec3_equal(held.anchor_b, made->anchor_b)) &&
           vec3_distance(quat_rotate(held.frame_a, x), quat_rotate(made->frame_a, x)) < SAME_AXIS;
}

rtk_result rtk_set_joint(rtk_world *world, rtk_entity holder, const rtk_joint_def *given) {
    entity *subject;
    rtk_joint_def def = {.kind = RTK_JOINT_NONE};
    rtk_result result = world_writable(world, holder, &subject);
    if (result == RTK_OK && given) result = joint_def_read(&def, given, entity_label(subject), &world->error);
    if (result == RTK_OK) result = unused_refuse(unused_in_joint(&def), entity_label(subject), &world->error);
    if (result != RTK_OK) return result;
    unused_warn(&world->told_of_unused, &world->logger, unused_in_joint(&def), entity_label(subject));
    joint_state joint;
    const bool removes = def.kind == RTK_JOINT_NONE;
    if (!removes) result = joint_from_def(world, subject, &def, &joint);
    if (result != RTK_OK) return result;
    if (!removes && changes_only_drive(world, subject, &def, &joint)) return change_drive(world, subject, &def);
    joint_wake_ends(world, subject);
    result = write_joint(world, subject, removes ? NULL : &joint, &def);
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
    joint_drive_state drive;
    if (record_read(subject->state, world->schema, SLOT_JOINT_DRIVE, &drive)) joint_drive_to_def(&drive, &held);
    sized_write(def, size, &held, sizeof held);
    return RTK_OK;
}

/* A missing joint is no mistake for sure, as it may have broken. */
static rtk_result read_for_change(rtk_world *self, rtk_entity holder, bool adds, entity **subject, rtk_joint_def *def) {
    const rtk_result result = world_writable(self, holder, subject);
    if (result != RTK_OK) return result;
    if (adds && !record_has((*subject)->state, SLOT_JOINT))
        unused_warn(&self->told_of_unused, &self->logger, unused_drive_without_joint(), entity_label(*subject));
    return rtk_get_joint(self, holder, def, sizeof *def);
}

static rtk_result check_and_change(rtk_world *self, entity *holder, rtk_joint_def *def) {
    if (options_check(JOINT_OPTIONS, def, entity_label(holder), "joint.", &self->error) != RTK_OK ||
        joint_drive_check(def, entity_label(holder), &self->error) != RTK_OK)
        return RTK_INVALID;
    return change_drive(self, holder, def);
}

rtk_result rtk_set_joint_motor(rtk_world *world, rtk_entity holder, const rtk_joint_motor *motor) {
    entity *subject;
    rtk_joint_def def;
    const rtk_result result = read_for_change(world, holder, motor != NULL, &subject, &def);
    if (result != RTK_OK) return result;
    def.has_motor = motor != NULL;
    def.motor = motor ? *motor : (rtk_joint_motor){0};
    return check_and_change(world, subject, &def);
}

rtk_result rtk_set_joint_spring(rtk_world *world, rtk_entity holder, const rtk_joint_spring *spring) {
    entity *subject;
    rtk_joint_def def;
    const rtk_result result = read_for_change(world, holder, spring != NULL, &subject, &def);
    if (result != RTK_OK) return result;
    def.spring = spring ? *spring : (rtk_joint_spring){0};
    return check_and_change(world, subject, &def);
}
