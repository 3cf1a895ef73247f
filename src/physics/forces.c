/* Pushing bodies. */
#include "base/vector.h"
#include "physics/bodies.h"

static const float LARGEST_FORCE = 1e15f;

static bool can_be_pushed(const entity *root) {
    return record_is_moving_body(root->state) && record_body_type(root->state) == RTK_BODY_DYNAMIC;
}

/* The mass and inertia come from the backend, which may not have heard of the body yet. */
static const body_slot *current_body(rtk_world *world, const entity *root) {
    if (root->changes[CHANGES_PHYSICS] & CHANGED_BODY) bodies_sync(world_bodies(world));
    return entity_body(root);
}

static rtk_vec3 add_within_limit(rtk_vec3 velocity, rtk_vec3 change) {
    const rtk_vec3 sum = vec3_add(velocity, change);
    const float most = GRID_MAX_SPEED;
    return vec3(float_clamp(sum.x, -most, most), float_clamp(sum.y, -most, most), float_clamp(sum.z, -most, most));
}

/* This and the next act at the centre of mass of a dynamic root, and do nothing to any other entity. */
static void forces_kick(rtk_world *world, entity *root, rtk_vec3 impulse, rtk_vec3 angular_impulse) {
    if (!can_be_pushed(root)) return;
    const body_slot *slot = current_body(world, root);
    const uint32_t locks = root->blueprint.def.locks;
    rtk_motion motion = root->state->motion;
    const float mass = slot->id ? slot->mass : root->blueprint.def.mass;
    motion.velocity = add_within_limit(motion.velocity, unlocked(vec3_scale(impulse, 1 / mass), locks));
    if (slot->id && !vec3_is_zero(angular_impulse)) {
        const rtk_quat axes = quat_mul(motion.rotation, slot->inertia.principal_axes);
        const rtk_vec3 along_axes = quat_rotate(quat_inverse(axes), unlocked(angular_impulse, locks >> 3));
        const rtk_vec3 spin = quat_rotate(axes, vec3_mul(along_axes, slot->inertia.inverse_inertia));
        motion.angular_velocity = add_within_limit(motion.angular_velocity, unlocked(spin, locks >> 3));
    }
    pose_write(world, root, &motion);
}

static void forces_push(rtk_world *world, entity *root, rtk_vec3 force, rtk_vec3 torque) {
    if (!can_be_pushed(root) || (vec3_is_zero(force) && vec3_is_zero(torque))) return;
    /* A force that waited for the next tick would be state that no snapshot holds, so it acts at once. */
    if (!bodies_before_step(world_bodies(world)) || !world_bodies(world)->backend.step) {
        forces_kick(world, root, vec3_scale(force, world->dt), vec3_scale(torque, world->dt));
        return;
    }
    bodies_add_force(world_bodies(world), root, force, torque);
    world_set_motion(world, root, &root->state->motion, false, 0);
}

typedef enum push_kind { PUSH_FORCE, PUSH_TORQUE, PUSH_IMPULSE } push_kind;

static rtk_result push(rtk_world *world, rtk_entity handle, push_kind kind, rtk_vec3 value, const rtk_vec3 *point) {
    static const char *const NAMES[] = {"force", "torque", "impulse"};
    entity *subject, *root;
    if (world_readable(world, handle, &subject) != RTK_OK) return RTK_NOT_FOUND;
    const char *name = entity_label(subject);
    if (check_vector(name, NAMES[kind], value, -LARGEST_FORCE, LARGEST_FORCE, &world->error) ||
        (point && check_vector(name, "point", *point, -GRID_MAX_POSITION, GRID_MAX_POSITION, &world->error)))
        return RTK_INVALID;
    const rtk_result result = world_writable(world, entity_root(subject)->handle, &root);
    if (result != RTK_OK) return result;

    if (point) (void)current_body(world, root);
    const rtk_vec3 linear = kind == PUSH_TORQUE ? vec3_zero() : value;
    const rtk_vec3 angular = kind == PUSH_TORQUE ? value
                             : point             ? vec3_cross(vec3_sub(*point, pose_centre(root)), value)
                                                 : vec3_zero();
    (kind == PUSH_IMPULSE ? forces_kick : forces_push)(world, root, linear, angular);
    return RTK_OK;
}

rtk_result rtk_body_add_force(rtk_world *world, rtk_entity handle, rtk_vec3 force) {
    return push(world, handle, PUSH_FORCE, force, NULL);
}

rtk_result rtk_body_add_torque(rtk_world *world, rtk_entity handle, rtk_vec3 torque) {
    return push(world, handle, PUSH_TORQUE, torque, NULL);
}

rtk_result rtk_body_add_impulse(rtk_world *world, rtk_entity handle, rtk_vec3 impulse) {
    return push(world, handle, PUSH_IMPULSE, impulse, NULL);
}

rtk_result rtk_body_add_force_at(rtk_world *world, rtk_entity handle, rtk_vec3 force, rtk_vec3 point) {
    return push(world, handle, PUSH_FORCE, force, &point);
}

rtk_result rtk_body_add_impulse_at(rtk_world *world, rtk_entity handle, rtk_vec3 impulse, rtk_vec3 point) {
    return push(world, handle, PUSH_IMPULSE, impulse, &point);
}

rtk_vec3 rtk_body_velocity_at(rtk_world *world, rtk_entity handle, rtk_vec3 point) {
    entity *subject = world_entity(world, handle);
    if (!subject) return vec3_zero();
    if (entity_root(subject)->control == CONTROL_FOLLOWER) bodies_place_ghosts(world_bodies(world));
    return pose_velocity_at(entity_root(subject), point);
}
