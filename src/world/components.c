/* The public calls on components and input. */
#include "world/state.h"

static rtk_result find_kind(rtk_world *world, rtk_component id, const component **kind) {
    *kind = schema_game_component(world->schema, id);
    return *kind ? RTK_OK : error_set(&world->error, RTK_NOT_FOUND, "there is no component number %u", id);
}

bool rtk_has(const rtk_world *world, rtk_entity handle, rtk_component id) {
    const entity *subject = world_entity(world, handle);
    const component *kind = schema_game_component(world->schema, id);
    return subject && kind && record_has(subject->state, kind->slot);
}

rtk_result world_find_component(rtk_world *world, rtk_entity handle, rtk_component id, entity **subject,
                                const component **kind) {
    if (world_readable(world, handle, subject) != RTK_OK || find_kind(world, id, kind) != RTK_OK) return RTK_NOT_FOUND;
    if (record_has((*subject)->state, (*kind)->slot)) return RTK_OK;
    return error_set(&world->error, RTK_NOT_FOUND, "%s: it has no %s", entity_label(*subject), (*kind)->name);
}

rtk_result rtk_get(rtk_world *world, rtk_entity handle, rtk_component id, void *data) {
    entity *subject;
    const component *kind;
    if (world_find_component(world, handle, id, &subject, &kind) != RTK_OK) return RTK_NOT_FOUND;
    const field_context context = world_field_context(world);
    component_decode(kind, record_words(subject->state, world->schema, kind->slot), data, &context);
    return RTK_OK;
}

rtk_result rtk_set(rtk_world *world, rtk_entity handle, rtk_component id, const void *data) {
    entity *subject;
    const component *kind;
    if (world_readable(world, handle, &subject) != RTK_OK || find_kind(world, id, &kind) != RTK_OK)
        return RTK_NOT_FOUND;
    record_buffer state;
    record_copy(&state.record, subject->state);
    const field_context context = world_field_context(world);
    rtk_result result = component_encode(kind, data, record_add(&state.record, world->schema, kind->slot), &context,
                                         entity_label(subject), &world->error);
    if (result == RTK_OK) result = world_writable(world, handle, &subject);
    return result != RTK_OK ? result : world_write(world, subject, &state.record);
}

rtk_result rtk_remove(rtk_world *world, rtk_entity handle, rtk_component id) {
    entity *subject;
    const component *kind;
    rtk_result result = world_writable(world, handle, &subject);
    if (result == RTK_OK) result = find_kind(world, id, &kind);
    return result != RTK_OK ? result : world_write_slot(world, subject, kind->slot, NULL);
}

static const int32_t *input_words(const rtk_world *world, const entity *subject) {
    return subject ? record_words(subject->state, world->schema, SLOT_INPUT) : NULL;
}

static const int32_t *read_input(rtk_world *world, rtk_entity handle) {
    entity *subject = world_entity(world, handle);
    if (subject && world->in_tick) world->acting = subject;
    return input_words(world, subject);
}

const void *rtk_input_of(rtk_world *world, rtk_entity handle) {
    const int32_t *words = read_input(world, handle);
    if (!words) return world->inputs.neutral;
    void *copy = input_copies_room(&world->inputs, &world->allocator, world->run, handle,
                                   &world_entity(world, handle)->input_place);
    if (!copy) {
        world_fail_no_memory(world);
        return world->inputs.neutral;
    }
    const field_context context = world_field_context(world);
    component_decode(world->schema->slots[SLOT_INPUT], words, copy, &context);
    return copy;
}

static void tell_of_unknown_button(rtk_world *world, const char *name) {
    error_write(&world->error, RTK_NOT_FOUND, "the input has no button \"%s\"", name ? name : "");
    if (!world->told_of_unknown_button) log_line(&world->logger, RTK_LOG_WARNING, "%s", world->error.message);
    world->told_of_unknown_button = true;
}

static bool button_has(rtk_world *world, rtk_entity handle, const char *name, int32_t bit) {
    const field *button = component_field(world->schema->slots[SLOT_INPUT], name);
    const int32_t *words = read_input(world, handle);
    if (button && button->def.type == RTK_FIELD_BUTTON) return words && (words[button->first_word] & bit);
    tell_of_unknown_button(world, name);
    return false;
}

bool rtk_pressed(rtk_world *world, rtk_entity handle, const char *button) {
    return button_has(world, handle, button, BUTTON_PRESSED);
}

bool rtk_released(rtk_world *world, rtk_entity handle, const char *button) {
    return button_has(world, handle, button, BUTTON_RELEASED);
}

bool rtk_input_is_missing(const rtk_world *world, rtk_entity handle) {
    const int32_t *words = input_words(world, world_entity(world, handle));
    return words && (words[INPUT_FLAGS] & INPUT_MISSING);
}
