/* The public calls on poses and transforms, and the rules on which of the two the game may write. */
#include "physics/bodies.h"

#include "base/vector.h"
#include "world/grid.h"
#include "world/parts.h"
#include "world/unused.h"

rtk_vec3 pose_centre(const entity *root) {
    const rtk_motion *motion = &root->state->motion;
    const body_slot *slot = entity_body(root);
    return slot->id ? vec3_add(motion->position, quat_rotate(motion->rotation, slot->inertia.centre))
                    : motion->position;
}

rtk_vec3 pose_velocity_at(const entity *root, rtk_vec3 point) {
    const rtk_motion *motion = &root->state->motion;
    return vec3_add(motion->velocity, vec3_cross(motion->angular_velocity, vec3_sub(point, pose_centre(root))));
}

rtk_motion pose_motion(const rtk_world *world, entity *subject) {
    const entity *root = entity_root(subject);
    if (root->control == CONTROL_FOLLOWER) bodies_place_ghosts(world_bodies(world));
    if (!record_has(subject->state, SLOT_PARENT)) return subject->state->motion;
    const rtk_transform placed = world_transform(world, subject);
    return (rtk_motion){placed.position, placed.rotation, pose_velocity_at(root, placed.position),
                        root->state->motion.angular_velocity};
}

rtk_motion rtk_get_motion(rtk_world *world, rtk_entity handle) {
    entity *subject = world_entity(world, handle);
    return subject ? pose_motion(world, subject) : (rtk_motion){.rotation = quat_identity()};
}

static bool changes_nothing(const entity *root, const rtk_motion *motion) {
    if (motion_equal(motion, &root->state->motion)) return true;
    if (!entity_is_on_grid(root) || record_body_type(root->state) == RTK_BODY_DYNAMIC) return false;
    const rtk_motion snapped = grid_snap(motion);
    return motion_equal(&snapped, &root->state->motion);
}

void pose_write(rtk_world *world, entity *root, const rtk_motion *motion) {
    const rtk_body_type type = record_body_type(root->state);
    if (changes_nothing(root, motion)) return;
    const bool moves = !motion_same_pose(&root->state->motion, motion);
    if (moves && type == RTK_BODY_KINEMATIC) {
        entity_body(root)->scripted_here = true;
        bodies_note_move(world_bodies(world), root);
    } else if (moves && type != RTK_BODY_NONE) {
        world_mark(world, root, CHANGED_SUPPORT);
    }
    const uint16_t rest_ticks = moves && type == RTK_BODY_KINEMATIC ? root->state->rest_ticks : 0;
    /* A kinematic sensor stays awake for a step, to notice the sleepers where it now is. */
    const bool stays_awake = type == RTK_BODY_DYNAMIC || (type == RTK_BODY_KINEMATIC && root->blueprint.def.sensor);
    world_set_motion(world, root, motion, !stays_awake && motion_is_still(motion), rest_ticks);
}

static bool carries_collider(const entity *top) {
    for (const entity *part = top; part; part = entity_next_in_tree(top, part))
        if (part->blueprint.def.shape.kind != RTK_SHAPE_NONE) return true;
    return false;
}

static rtk_result write_local(rtk_world *world, entity *subject, rtk_vec3 position, rtk_quat rotation) {
    parent_state local;
    if (!record_read(subject->state, world->schema, SLOT_PARENT, &local)) {
        const rtk_motion *old = &subject->state->motion;
        pose_write(world, subject, &(rtk_motion){position, rotation, old->velocity, old->angular_velocity});
        return RTK_OK;
    }
    if (vec3_equal(local.position, position) && quat_equal(local.rotation, rotation)) return RTK_OK;
    if (check_vector(entity_label(subject), "position", position, -GRID_MAX_POSITION, GRID_MAX_POSITION, &world->error))
        return RTK_INVALID;
    if (carries_collider(subject)) world_disturb(world, subject);
    return world_write_slot(world, subject, SLOT_PARENT, &(parent_state){local.parent, position, rotation});
}

/* Either may be null, to leave it as it is. Values are checked first, so that every peer refuses a bad one alike. */
static rtk_result find_for_pose(rtk_world *world, rtk_entity handle, const rtk_vec3 *position, const rtk_quat *rotation,
                                entity **subject) {
    if (world_readable(world, handle, subject) != RTK_OK) return RTK_NOT_FOUND;
    const blueprint *made_of = &(*subject)->blueprint;
    const char *name = subject_name(made_of->name);
    const bool placeless = made_of->def.placeless;
    if ((position && check_vector(name, "position", *position, -GRID_MAX_POSITION, GRID_MAX_POSITION, &world->error)) ||
        (rotation && check_rotation(name, "rotation", *rotation, &world->error)))
        return RTK_INVALID;
    if (placeless) return error_set(&world->error, RTK_NOT_ALLOWED, "%s: it is placeless", name);
    return world_writable(world, handle, subject);
}

static rtk_result write_pose(rtk_world *world, entity *subject, const rtk_vec3 *position, const rtk_quat *rotation) {
    const rtk_transform parent = subject->parent ? world_transform(world, subject->parent) : transform_identity();
    rtk_transform local = record_local(subject->state, world->schema);
    const rtk_transform wanted = {position ? *position : vec3_zero(), rotation ? quat_unit(*rotation) : quat_identity(),
                                  vec3_one()};
    const rtk_transform relative = subject->parent ? transform_relative(&parent, &wanted) : wanted;
    if (position) local.position = relative.position;
    if (rotation) local.rotation = relative.rotation;
    return write_local(world, subject, local.position, local.rotation);
}

rtk_result rtk_set_position(rtk_world *world, rtk_entity handle, rtk_vec3 position) {
    entity *subject;
    const rtk_result result = find_for_pose(world, handle, &position, NULL, &subject);
    return result != RTK_OK ? result : write_pose(world, subject, &position, NULL);
}

rtk_result rtk_set_rotation(rtk_world *world, rtk_entity handle, rtk_quat rotation) {
    entity *subject;
    const rtk_result result = find_for_pose(world, handle, NULL, &rotation, &subject);
    return result != RTK_OK ? result : write_pose(world, subject, NULL, &rotation);
}

static rtk_result teleport(rtk_world *world, entity *subject, rtk_vec3 position) {
    const rtk_result result = write_pose(world, subject, &position, NULL);
    if (result != RTK_OK) return result;
    body_slot *slot = entity_body(subject);
    slot->moved_run = slot->moved_tick = slot->edited_run = 0;
    world_mark(world, subject, CHANGED_SUPPORT);
    return world_set_core(world, subject, CORE_TELEPORTS, ~0,
                          (int32_t)((uint32_t)subject->state->words[CORE_TELEPORTS] + 1));
}

/* A child goes with its parent. */
static bool follows_teleport(const entity *part) {
    return !record_has(part->state, SLOT_PARENT) && !part->blueprint.def.placeless && entity_is_simulated(part);
}

rtk_result rtk_teleport(rtk_world *world, rtk_entity handle, rtk_vec3 position) {
    entity *subject;
    rtk_result result = find_for_pose(world, handle, &position, NULL, &subject);
    if (result != RTK_OK) return result;
    const rtk_vec3 shift = vec3_sub(position, world_transform(world, subject).position);
    FOR_EACH_PART (part, subject)
        if (follows_teleport(part) && !grid_holds_position(vec3_add(part->state->motion.position, shift)))
            return error_set(&world->error, RTK_INVALID, "%s: the position of its part %s would be out of range",
                             entity_label(subject), entity_label(part));
    FOR_EACH_PART (part, subject)
        if (result == RTK_OK && follows_teleport(part))
            result = teleport(world, part, vec3_add(part->state->motion.position, shift));
    return result != RTK_OK ? result : teleport(world, subject, position);
}

static rtk_result write_velocity(rtk_world *world, rtk_entity handle, rtk_vec3 value, bool angular) {
    entity *subject;
    if (world_readable(world, handle, &subject) != RTK_OK) return RTK_NOT_FOUND;
    const char *name = entity_label(subject);
    if (check_vector(name, angular ? "angular_velocity" : "velocity", value, -GRID_MAX_SPEED, GRID_MAX_SPEED,
                     &world->error))
        return RTK_INVALID;
    const rtk_result result = find_for_pose(world, handle, NULL, NULL, &subject);
    if (result != RTK_OK) return result;
    if (record_has(subject->state, SLOT_PARENT) || record_body_type(subject->state) == RTK_BODY_STATIC)
        return error_set(&world->error, RTK_NOT_ALLOWED, "%s: a child or a static body has no velocity of its own",
                         name);
    rtk_motion motion = subject->state->motion;
    *(angular ? &motion.angular_velocity : &motion.velocity) = value;
    pose_write(world, subject, &motion);
    return RTK_OK;
}

rtk_result rtk_set_velocity(rtk_world *world, rtk_entity handle, rtk_vec3 velocity) {
    return write_velocity(world, handle, velocity, false);
}

rtk_result rtk_set_angular_velocity(rtk_world *world, rtk_entity handle, rtk_vec3 angular_velocity) {
    return write_velocity(world, handle, angular_velocity, true);
}

static bool has_own_transform(const entity *subject) {
    return subject->blueprint.def.pose_mode == RTK_POSE_MANUAL && !record_has(subject->state, SLOT_PARENT);
}

rtk_transform rtk_get_transform(rtk_world *world, rtk_entity handle) {
    const entity *subject = world_entity(world, handle);
    if (!subject) return transform_identity();
    if (subject->control == CONTROL_FOLLOWER) bodies_place_ghosts(world_bodies(world));
    const rtk_transform local = record_local(subject->state, world->schema);
    pose_state pose = {local.position, local.rotation};
    if (has_own_transform(subject)) record_read(subject->state, world->schema, SLOT_TRANSFORM, &pose);
    if (entity_body(subject)->edited_run == world->run && bodies_before_step(world_bodies(world)))
        pose = entity_body(subject)->edit;
    return (rtk_transform){pose.position, pose.rotation, local.scale};
}

rtk_result rtk_set_scale(rtk_world *world, rtk_entity handle, rtk_vec3 scale) {
    entity *subject;
    if (world_readable(world, handle, &subject) != RTK_OK) return RTK_NOT_FOUND;
    rtk_result result = check_vector(entity_label(subject), "scale", scale, SCALE_LEAST, SCALE_MOST, &world->error);
    const bool is_same = vec3_equal(scale, record_scale(subject->state, world->schema));
    if (result == RTK_OK && !is_same)
        result = unused_refuse(unused_in_scale(subject->blueprint.def.shape.kind, scale), entity_label(subject),
                               &world->error);
    if (result == RTK_OK) result = world_writable(world, handle, &subject);
    if (result != RTK_OK || is_same) return result;
    record_buffer state;
    record_copy(&state.record, subject->state);
    record_set_scale(&state.record, world->schema, scale);
    result = world_write(world, subject, &state.record);
    world_disturb(world, subject);
    return result;
}

rtk_result rtk_set_transform(rtk_world *world, rtk_entity handle, const rtk_transform *transform) {
    entity *subject;
    rtk_result result = find_for_pose(world, handle, &transform->position, &transform->rotation, &subject);
    if (result != RTK_OK) return result;
    const rtk_pose_mode mode = subject->blueprint.def.pose_mode;
    const bool is_body = record_body_type(subject->state) != RTK_BODY_NONE && !record_has(subject->state, SLOT_PARENT);
    if (is_body && mode == RTK_POSE_POSITION)
        return error_set(&world->error, RTK_NOT_ALLOWED,
                         "%s: its transform follows its body; set its position and rotation, or give it the pose mode "
                         "sync_to_transform",
                         entity_label(subject));
    result = rtk_set_scale(world, handle, transform->scale);
    if (result != RTK_OK) return result;

    const pose_state pose = {transform->position, quat_unit(transform->rotation)};
    if (has_own_transform(subject)) return world_write_slot(world, subject, SLOT_TRANSFORM, &pose);
    if (is_body && mode == RTK_POSE_SYNC_TO_TRANSFORM && bodies_before_step(world_bodies(world))) {
        entity_body(subject)->edit = pose;
        entity_body(subject)->edited_run = world->run;
        world_enlist(world, ROSTER_DRIVEN, subject);
    }
    return write_local(world, subject, pose.position, pose.rotation);
}

static rtk_result find_manual(rtk_world *world, rtk_entity handle, entity **subject) {
    const rtk_result result = world_writable(world, handle, subject);
    if (result != RTK_OK || has_own_transform(*subject)) return result;
    return error_set(&world->error, RTK_NOT_ALLOWED, "%s: only a root in the manual pose mode is synced by hand",
                     entity_label(*subject));
}

rtk_result rtk_sync_to_body(rtk_world *world, rtk_entity handle) {
    entity *subject;
    const rtk_result result = find_manual(world, handle, &subject);
    if (result != RTK_OK) return result;
    const rtk_transform own = rtk_get_transform(world, handle);
    return write_local(world, subject, own.position, own.rotation);
}

rtk_result rtk_sync_to_transform(rtk_world *world, rtk_entity handle) {
    entity *subject;
    const rtk_result result = find_manual(world, handle, &subject);
    if (result != RTK_OK) return result;
    return world_write_slot(world, subject, SLOT_TRANSFORM,
                            &(pose_state){subject->state->motion.position, subject->state->motion.rotation});
}
