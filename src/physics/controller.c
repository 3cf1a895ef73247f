/* What the public calls on characters and vehicles share. */
#include "physics/controller.h"

rtk_result controller_find(rtk_world *world, rtk_entity handle, unsigned slot, entity **subject) {
    if (world_readable(world, handle, subject) != RTK_OK) return RTK_NOT_FOUND;
    const blueprint *made_of = &(*subject)->blueprint;
    if (slot == SLOT_CHARACTER ? made_of->def.character != NULL : made_of->def.vehicle != NULL) return RTK_OK;
    const char *kind = world->schema->slots[slot]->name;
    return error_set(&world->error, RTK_NOT_FOUND, "%s: it is no %s; spawn it with the %s option",
                     entity_label(*subject), kind, kind);
}

rtk_result controller_take_input(rtk_world *world, entity *subject) {
    if (!bodies_before_step(world_bodies(world)))
        return error_set(&world->error, RTK_NOT_ALLOWED, "%s: it can be driven only from the step, before physics",
                         entity_label(subject));
    if (!world_bodies(world)->backend.cast)
        return error_set(&world->error, RTK_UNSUPPORTED, "%s: it needs a physics backend that can cast",
                         entity_label(subject));
    const rtk_result result = world_writable(world, subject->handle, &subject);
    if (result == RTK_OK) entity_body(subject)->input_run = world->run;
    return result;
}

rtk_result controller_apply(rtk_world *world, entity *subject, unsigned slot, const void *words,
                            const rtk_motion *motion, bool asleep, uint32_t rest_ticks) {
    const char *name = entity_label(subject);
    rtk_error *error = &world->error;
    if (check_vector(name, "position", motion->position, -GRID_MAX_POSITION, GRID_MAX_POSITION, error) ||
        check_rotation(name, "rotation", motion->rotation, error) ||
        check_vector(name, "velocity", motion->velocity, -GRID_MAX_SPEED, GRID_MAX_SPEED, error) ||
        check_vector(name, "angular_velocity", motion->angular_velocity, -GRID_MAX_SPEED, GRID_MAX_SPEED, error) ||
        check_number(name, "rest_ticks", (float)rest_ticks, 0, UINT16_MAX, error))
        return RTK_INVALID;
    const rtk_result result = world_writable(world, subject->handle, &subject);
    if (result != RTK_OK) return result;
    if (record_has(subject->state, SLOT_PARENT))
        return error_set(error, RTK_NOT_ALLOWED, "%s: a child has no motion of its own; detach it first", name);

    rtk_motion unit = *motion;
    unit.rotation = quat_unit(motion->rotation);
    world_store_slot(world, subject, slot, words);
    if (!vec3_equal(unit.position, subject->state->motion.position)) world_mark(world, subject, CHANGED_SUPPORT);
    world_set_motion(world, subject, &unit, asleep && motion_is_still(&unit), (uint16_t)rest_ticks);
    return RTK_OK;
}

float controller_scale(const rtk_world *world, const entity *subject) {
    return vec3_largest(record_scale(subject->state, world->schema));
}
