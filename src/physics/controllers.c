/* Stepping the controllers in one order on every peer. */
#include "physics/controller.h"

static bool has_controller(void *context, entity *subject) {
    (void)context;
    return entity_exists(subject) && blueprint_has_controller(&subject->blueprint);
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
    if (subject->control == CONTROL_FORECAST) return subject->blueprint.def.vehicle != NULL;
    return subject->control != CONTROL_SLEEPER || !subject->state->asleep || controller_has_input(world, subject);
}

void controllers_step(bodies *self) {
    rtk_world *world = self->world;
    entity_list *list = &world->rosters[ROSTER_CONTROLLERS];
    if (list->count == 0) return;
    world_sift(world, ROSTER_CONTROLLERS, has_controller, NULL);
    sort_by_order(list);
    /* Characters go first: a vehicle's tyres must know the weight of its passengers. */
    FOR_EACH_ENTITY (subject, *list)
        if (subject->blueprint.def.character && is_stepped(world, subject)) character_step(self, subject);
    FOR_EACH_ENTITY (subject, *list)
        if (subject->blueprint.def.vehicle && is_stepped(world, subject)) vehicle_step(self, subject);
    bodies_sync(self);
}

void controllers_finish(bodies *self) {
    FOR_EACH_ENTITY (subject, self->world->rosters[ROSTER_CONTROLLERS]) riding_finish(self, subject);
}
