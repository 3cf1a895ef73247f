/* Turns each joint's motor and spring into what the backend applies for one step. */
#include "physics/joints.h"

#include "world/joint_pose.h"

#include <float.h>

/* A motor closes this share of the gap to its target or limit in a tick, at most. */
static const float CLOSING_SHARE = 0.5f;
/* It has arrived within this many metres or radians, and is stalled below this many a second. */
static const float ARRIVED = 1e-3f, STALLED = 2e-3f;
/* A backend's spring turns the short way round, which may be through a limit if the target is further than this. */
static const float FURTHEST_PULL_RADIANS = 3;

typedef struct driven_joint {
    joint_state joint;
    joint_drive_state drive;
    joint_pose pose;
    entity *roots[2]; /* Null for the world. */
} driven_joint;

/* False unless the entity holds a joint with a motor or a spring, and the backend has it. */
static bool find_driven(const rtk_world *world, const entity *holder, driven_joint *found) {
    entity *a, *b;
    if (!entity_body(holder)->joint_id || !record_read(holder->state, world->schema, SLOT_JOINT_DRIVE, &found->drive) ||
        !(found->drive.has_motor || found->drive.frequency > 0) || !joint_ends(world, holder, &found->joint, &a, &b))
        return false;
    found->pose = joint_pose_of(world, &found->joint, a, b);
    found->roots[0] = entity_root(a);
    found->roots[1] = b ? entity_root(b) : NULL;
    return true;
}

static rtk_vec3 centre_of(const entity *root) {
    return vec3_add(root->state->motion.position, centre_offset(root, root->state->motion.rotation));
}

/* About a line through `point`. 0 for a body that can't turn that way. */
static float inverse_inertia_about(const entity *root, rtk_vec3 point, rtk_vec3 axis) {
    const body_slot *body = entity_body(root);
    const rtk_quat principal = quat_mul(root->state->motion.rotation, body->inertia.principal_axes);
    const rtk_vec3 along = quat_rotate(quat_inverse(principal), axis), inverse = body->inertia.inverse_inertia;
    if (inverse.x <= 0 || inverse.y <= 0 || inverse.z <= 0) return 0;
    const rtk_vec3 arm = level(vec3_sub(centre_of(root), point), axis);
    return 1 / (vec3_dot(vec3_div(along, inverse), along) + body->mass * vec3_dot(arm, arm));
}

/* The mass or inertia that the drive moves on one axis of the frames; 0 when neither end can move. It goes by the
 * records' body types, since a client's backend holds some dynamic bodies as kinematic. */
static float moved_mass(const driven_joint *self, rtk_vec3 axis) {
    const bool turns = self->joint.kind == RTK_JOINT_HINGE || self->joint.kind == RTK_JOINT_CONE;
    const rtk_vec3 points[] = {self->pose.point_a, self->pose.point_b};
    const rtk_quat frames[] = {self->pose.frame_a, self->pose.frame_b};
    float inverse = 0;
    for (int i = 0; i < 2; i++) {
        const entity *root = self->roots[i];
        if (!root || record_body_type(root->state) != RTK_BODY_DYNAMIC) continue;
        inverse +=
            turns ? inverse_inertia_about(root, points[i], quat_rotate(frames[i], axis)) : 1 / entity_body(root)->mass;
    }
    return inverse > 0 ? 1 / inverse : 0;
}

static float swung_mass(const driven_joint *self) {
    return 0.5f * (moved_mass(self, vec3(0, 1, 0)) + moved_mass(self, vec3(0, 0, 1)));
}

static bool has_stops(const joint_state *joint) {
    if (joint->kind == RTK_JOINT_SLIDER) return joint->low <= joint->high;
    return joint->high - joint->low < 2 * (float)PI;
}

/* In the frame of `b`. */
static rtk_vec3 way_to_target(const driven_joint *self) {
    if (self->joint.kind == RTK_JOINT_CONE) {
        const rtk_quat goal = quat_mul(self->pose.frame_a, rtk_quat_from_vector(vec3(self->drive.target, 0, 0)));
        return rtk_quat_to_vector(quat_mul(quat_inverse(self->pose.frame_b), goal));
    }
    float way = self->drive.target - joint_position(&self->joint, &self->pose);
    if (self->joint.kind == RTK_JOINT_HINGE && !has_stops(&self->joint) && fabsf(way) > (float)PI)
        way -= copysignf(2 * (float)PI, way);
    return vec3(way, 0, 0);
}

/* The velocity that a motor asks for. `*gap` is how far it has left to go. It slows for a limit as well as for a
 * target, since one that rammed a limit would rattle against it and never sleep. */
static rtk_vec3 motor_velocity(const driven_joint *self, float dt, float *gap) {
    const joint_drive_state *drive = &self->drive;
    if (!drive->has_target) {
        *gap = HUGE_VALF;
        if (!has_stops(&self->joint)) return vec3(drive->speed, 0, 0);
        const float position = joint_position(&self->joint, &self->pose);
        *gap = float_max(drive->speed > 0 ? self->joint.high - position : position - self->joint.low, 0);
        return vec3(copysignf(float_min(fabsf(drive->speed), *gap * CLOSING_SHARE / dt), drive->speed), 0, 0);
    }
    const rtk_vec3 way = way_to_target(self), direction = vec3_normalize_or(way, vec3(1, 0, 0));
    const float mass = moved_mass(self, direction);
    *gap = vec3_length(way);
    float speed = *gap * CLOSING_SHARE / dt;
    /* No faster than half of its force can stop it in the gap. */
    if (mass > 0) speed = float_min(speed, sqrtf(drive->max_force / mass * *gap));
    return vec3_scale(direction, drive->speed > 0 ? float_min(speed, drive->speed) : speed);
}

static void describe_spring(const driven_joint *self, rtk_joint_drive *drive) {
    const float rate = 2 * (float)PI * self->drive.frequency, drag = 2 * self->drive.damping * rate;
    const float mass = moved_mass(self, vec3(1, 0, 0));
    const float swung = self->joint.kind == RTK_JOINT_CONE ? swung_mass(self) : 0;
    drive->is_spring = true;
    drive->stiffness = mass * rate * rate;
    drive->damping = mass * drag;
    drive->swing_stiffness = swung * rate * rate;
    drive->swing_damping = swung * drag;
    drive->target = self->drive.target;
    if (self->joint.kind != RTK_JOINT_HINGE || !has_stops(&self->joint)) return;
    const float angle = joint_position(&self->joint, &self->pose);
    drive->target = float_clamp(drive->target, angle - FURTHEST_PULL_RADIANS, angle + FURTHEST_PULL_RADIANS);
}

static bool is_dynamic(const entity *root) { return root && record_body_type(root->state) == RTK_BODY_DYNAMIC; }

void joints_drive(bodies *self) {
    FOR_EACH_ENTITY (holder, self->world->rosters[ROSTER_JOINTS]) {
        driven_joint driven;
        if (!find_driven(self->world, holder, &driven)) continue;
        if (!self->backend.drive_joint) {
            joints_refuse(self, holder, driven.drive.has_motor ? "motor" : "spring", "drive_joint");
            continue;
        }
        if (!is_dynamic(driven.roots[0]) && !is_dynamic(driven.roots[1]))
            unused_warn(&self->world->told_of_unused, &self->world->logger, unused_drive_without_body(),
                        entity_label(holder));
        rtk_joint_drive drive = {.size = sizeof drive,
                                 .id = entity_body(holder)->joint_id,
                                 .max_force = driven.drive.has_motor ? driven.drive.max_force : FLT_MAX};
        float gap;
        if (driven.drive.frequency > 0)
            describe_spring(&driven, &drive);
        else
            drive.velocity = motor_velocity(&driven, self->world->dt, &gap);
        self->backend.drive_joint(self->backend.self, &drive);
    }
}

/* Of `b` against `a`, in the frame of `b`. */
static rtk_vec3 present_velocity(const driven_joint *self) {
    rtk_vec3 velocities[2] = {vec3_zero(), vec3_zero()};
    for (int i = 0; i < 2; i++) {
        if (!self->roots[i]) continue;
        const rtk_motion *motion = &self->roots[i]->state->motion;
        const rtk_vec3 arm = vec3_sub(self->pose.point_b, centre_of(self->roots[i]));
        velocities[i] = self->joint.kind == RTK_JOINT_SLIDER
                            ? vec3_add(motion->velocity, vec3_cross(motion->angular_velocity, arm))
                            : motion->angular_velocity;
    }
    return quat_rotate(quat_inverse(self->pose.frame_b), vec3_sub(velocities[1], velocities[0]));
}

void joints_keep_awake(bodies *self) {
    FOR_EACH_ENTITY (holder, self->world->rosters[ROSTER_JOINTS]) {
        driven_joint driven;
        if (!find_driven(self->world, holder, &driven) || driven.drive.frequency > 0) continue;
        float gap;
        const rtk_vec3 wanted = motor_velocity(&driven, self->world->dt, &gap);
        const float progress = vec3_dot(present_velocity(&driven), vec3_normalize_or(wanted, vec3_zero()));
        if (gap < ARRIVED || progress <= float_min(STALLED, 0.5f * vec3_length(wanted))) continue;
        for (int i = 0; i < 2; i++) {
            const entity *root = driven.roots[i];
            if (root && !root->state->asleep && entity_body(root)->type == RTK_BODY_DYNAMIC)
                root->state->rest_ticks = 0;
        }
    }
}
