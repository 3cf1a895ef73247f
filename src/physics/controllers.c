/* Stepping the controllers in one order on every peer, and what their public calls share. */
#include "physics/controllers.h"

#include "world/grid.h"

static bool has_controller(void *context, entity *subject) {
    (void)context;
    return subject->exists && blueprint_has_controller(&subject->blueprint);
}

/* The list stays sorted from tick to tick, so this is one pass. */
static void sort_by_order(entity_list *list) {
    for (uint32_t i = 1; i < list->count; i++) {
        entity *const moving = list->items[i];
        uint32_t at = i;
        for (; at && entity_order(list->items[at - 1]) > entity_order(moving); at--)
            list->items[at] = list->items[at - 1];
        list->items[at] = moving;
    }
}

/* A client's sleeper may rest on something that the client doesn't simulate, so only input or a touch wakes it. */
static bool is_stepped(const rtk_world *world, const entity *subject) {
    const body_slot *slot = entity_body(subject);
    if (!slot->id || slot->type != RTK_BODY_DYNAMIC) return false;
    if (subject->control == CONTROL_FORECAST) return subject->blueprint.vehicle != NULL;
    return subject->control != CONTROL_SLEEPER || !subject->state->asleep || controller_has_input(world, subject);
}

void controllers_step(bodies *self) {
    rtk_world *world = self->world;
    entity_list *list = &world->rosters[ROSTER_CONTROLLERS];
    if (list->count == 0) return;
    world_sift(world, ROSTER_CONTROLLERS, has_controller, NULL);
    sort_by_order(list);
    FOR_EACH_ENTITY (subject, *list)
        if (is_stepped(world, subject)) (subject->blueprint.character ? character_step : vehicle_step)(self, subject);
    bodies_sync(self);
}

rtk_result controller_find(rtk_world *world, rtk_entity handle, unsigned slot, entity **subject) {
    if (world_readable(world, handle, subject) != RTK_OK) return RTK_NOT_FOUND;
    const blueprint *made_of = &(*subject)->blueprint;
    if (slot == SLOT_CHARACTER ? made_of->character != NULL : made_of->vehicle != NULL) return RTK_OK;
    const char *kind = world->schema->slots[slot]->name;
    return error_set(&world->error, RTK_NOT_FOUND, "%s: it is no %s; spawn it with the %s option",
                     entity_label(*subject), kind, kind);
}

rtk_result controller_take_input(rtk_world *world, entity *subject) {
    if (!bodies_before_step(world->bodies))
        return error_set(&world->error, RTK_NOT_ALLOWED, "%s: it can be driven only from the step, before physics",
                         entity_label(subject));
    if (!world->bodies->backend.cast)
        return error_set(&world->error, RTK_UNSUPPORTED, "%s: it needs a physics backend that can cast",
                         entity_label(subject));
    const rtk_result result = world_writable(world, subject->handle, &subject);
    if (result == RTK_OK) entity_body(subject)->input_run = world->run;
    return result;
}

void controller_store(rtk_world *world, entity *subject, unsigned slot, const void *words) {
    const int32_t *old = record_words(subject->state, world->schema, slot);
    if (old && memcmp(old, words, schema_slot_words(world->schema, slot) * sizeof *old) == 0) return;
    record_buffer state;
    record_copy(&state.record, subject->state);
    record_write(&state.record, world->schema, slot, words);
    if (!world_assign(world, subject, &state.record)) world->out_of_memory = true;
}

rtk_result controller_apply(rtk_world *world, entity *subject, unsigned slot, const void *words,
                            const rtk_motion *motion, bool asleep, uint32_t rest_ticks) {
    const char *name = entity_label(subject);
    rtk_error *error = &world->error;
    if (check_vector(name, "position", motion->position, -GRID_MAX_POSITION, GRID_MAX_POSITION, error) ||
        check_rotation(name, "rotation", motion->rotation, error) ||
        check_vector(name, "velocity", motion->velocity, -GRID_MAX_SPEED, GRID_MAX_SPEED, error) ||
        check_vector(name, "angular_velocity", motion->angular_velocity, -GRID_MAX_SPEED, GRID_MAX_SPEED, error) ||
        check_number(name, "rest_ticks", (float)rest_ticks, 0, UINT8_MAX, error))
        return RTK_INVALID;
    const rtk_result result = world_writable(world, subject->handle, &subject);
    if (result != RTK_OK) return result;
    if (record_has(subject->state, SLOT_PARENT))
        return error_set(error, RTK_NOT_ALLOWED, "%s: a child has no motion of its own; detach it first", name);

    rtk_motion unit = *motion;
    unit.rotation = quat_unit(motion->rotation);
    controller_store(world, subject, slot, words);
    if (!vec3_equal(unit.position, subject->state->motion.position)) world_mark(world, subject, CHANGED_SUPPORT);
    world_set_motion(world, subject, &unit, asleep && motion_is_still(&unit), (uint8_t)rest_ticks);
    return RTK_OK;
}

float controller_scale(const rtk_world *world, const entity *subject) {
    const rtk_vec3 scale = record_scale(subject->state, world->schema);
    return float_max(scale.x, float_max(scale.y, scale.z));
}
