/* The public calls that change what an entity is to physics: its parent, body type, layer, and whether it is enabled.
 */
#include "base/vector.h"
#include "physics/bodies.h"
#include "world/grid.h"
#include "world/recipe.h"
#include "world/water_def.h"

rtk_entity rtk_parent(const rtk_world *world, rtk_entity handle) {
    const entity *subject = world_entity(world, handle);
    return subject && subject->parent ? subject->parent->handle : 0;
}

bool rtk_is_asleep(const rtk_world *world, rtk_entity handle) {
    entity *subject = world_entity(world, handle);
    return subject && entity_root(subject)->state->asleep;
}

static void disturb(rtk_world *world, entity *subject) {
    joint_wake_ends(world, subject);
    world_disturb(world, subject);
}

static int depth_below(const entity *top, const entity *part) {
    int depth = 0;
    for (; part != top; part = part->parent) depth++;
    return depth;
}

static rtk_result check_parent(rtk_world *world, const entity *child, const entity *parent) {
    const char *name = entity_label(child);
    for (const entity *above = parent; above; above = above->parent)
        if (above == child) return error_set(&world->error, RTK_INVALID, "%s: it can't be its own ancestor", name);
    if (water_check_parent(&child->blueprint.def, true, name, &world->error)) return RTK_INVALID;
    const int above = depth_below(NULL, parent);
    for (const entity *part = child; part; part = entity_next_in_tree(child, part))
        if (above + depth_below(child, part) > MAX_HIERARCHY_DEPTH)
            return error_set(&world->error, RTK_LIMIT, "%s: its parents would go more than %d deep", name,
                             MAX_HIERARCHY_DEPTH);
    if (child->networked && !parent->networked && !parent->from_scene)
        return error_set(&world->error, RTK_INVALID,
                         "%s: it is networked, so its parent must be too, or be in the scene", name);
    return RTK_OK;
}

static const entity *whole_of(const entity *part) {
    while (part->is_built_in && part->parent) part = part->parent;
    return part;
}

rtk_result rtk_set_parent(rtk_world *world, rtk_entity handle, rtk_entity parent_handle) {
    entity *subject, *parent = NULL;
    rtk_result result = world_writable(world, handle, &subject);
    if (result == RTK_OK && parent_handle) result = world_readable(world, parent_handle, &parent);
    if (result == RTK_OK && parent) result = check_parent(world, subject, parent);
    if (result != RTK_OK || parent == subject->parent) return result;

    const rtk_motion motion = pose_motion(world, subject);
    rtk_transform local = world_transform(world, subject);
    record_buffer buffer;
    record *state = &buffer.record;
    record_copy(state, subject->state);
    state->rest_ticks = 0;
    if (parent) {
        const rtk_transform above = world_transform(world, parent);
        local = transform_relative(&above, &local);
        record_write(state, world->schema, SLOT_PARENT, &(parent_state){parent->ref, local.position, local.rotation});
        state->motion = (rtk_motion){.rotation = quat_identity()};
        state->asleep = true;
    } else {
        record_remove(state, world->schema, SLOT_PARENT);
        state->asleep = record_body_type(state) != RTK_BODY_DYNAMIC;
        state->motion = state->asleep ? (rtk_motion){.position = motion.position, .rotation = motion.rotation} : motion;
    }
    if (!scale_is_usable(local.scale) || !grid_holds_position(local.position))
        return error_set(&world->error, RTK_INVALID, "%s: its scale or position would be out of range",
                         entity_label(subject));
    record_set_scale(state, world->schema, local.scale);
    if (subject->parent) disturb(world, subject);
    world_mark(world, subject, CHANGED_SUPPORT);
    const bool stays_built_in = parent && whole_of(parent) == whole_of(subject);
    result = world_write(world, subject, state);
    if (result == RTK_OK) subject->is_built_in = stays_built_in;
    disturb(world, subject);
    return result;
}

rtk_result rtk_set_body_type(rtk_world *world, rtk_entity handle, rtk_body_type type) {
    entity *subject;
    rtk_result result = world_writable(world, handle, &subject);
    if (result == RTK_OK) result = check_body_type(entity_label(subject), &subject->blueprint, type, &world->error);
    if (result != RTK_OK || type == record_body_type(subject->state)) return result;
    result = world_set_core(world, subject, CORE_BITS, CORE_BODY_MASK, (int32_t)type);
    /* A body keeps its velocities only when it becomes dynamic; otherwise it would drift off. */
    rtk_motion motion = subject->state->motion;
    if (type != RTK_BODY_DYNAMIC) motion.velocity = motion.angular_velocity = vec3_zero();
    world_set_motion(world, subject, &motion, type != RTK_BODY_DYNAMIC || record_has(subject->state, SLOT_PARENT), 0);
    disturb(world, subject);
    bodies_sync(world_bodies(world));
    return result;
}

static rtk_result change_core(rtk_world *world, entity *subject, unsigned word, int32_t mask, int32_t value) {
    if ((subject->state->words[word] & mask) == value) return RTK_OK;
    const rtk_result result = world_set_core(world, subject, word, mask, value);
    disturb(world, subject);
    return result;
}

rtk_result rtk_set_layers(rtk_world *world, rtk_entity handle, uint32_t layers, uint32_t collides_with) {
    entity *subject;
    rtk_result result = world_writable(world, handle, &subject);
    if (result != RTK_OK) return result;
    const collision_layers present = record_layers(subject->state, world->schema);
    if (present.layers == layers && present.collides_with == collides_with) return RTK_OK;
    record_buffer state;
    record_copy(&state.record, subject->state);
    record_set_layers(&state.record, world->schema, (collision_layers){layers, collides_with});
    result = world_write(world, subject, &state.record);
    disturb(world, subject);
    return result;
}

rtk_result rtk_set_layer(rtk_world *world, rtk_entity handle, uint32_t layer, uint32_t collides_with) {
    entity *subject;
    rtk_result result = world_writable(world, handle, &subject);
    if (result == RTK_OK) result = check_entity_option(entity_label(subject), "layer", layer, &world->error);
    return result != RTK_OK ? result : rtk_set_layers(world, handle, 1U << layer, collides_with);
}

uint32_t rtk_layers(const rtk_world *world, rtk_entity handle) {
    const entity *subject = world_entity(world, handle);
    return subject ? record_layers(subject->state, world->schema).layers : 0;
}

rtk_result rtk_set_enabled(rtk_world *world, rtk_entity handle, bool enabled) {
    entity *subject;
    const rtk_result result = world_writable(world, handle, &subject);
    return result != RTK_OK ? result
                            : change_core(world, subject, CORE_BITS, CORE_DISABLED, enabled ? 0 : CORE_DISABLED);
}
