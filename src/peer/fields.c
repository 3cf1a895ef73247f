/* The public calls that read and write one field by its name. */
#include "peer/peer.h"
#include "retick/draw.h"
#include "world/named_fields.h"

enum { STACK_STRUCT_BYTES = 8192 };

/* One call's field, and room for the game's struct. Only a struct that is mostly padding needs the heap. */
typedef struct field_call {
    rtk_world *world;
    named_field field;
    void *data;
    uint64_t room[STACK_STRUCT_BYTES / sizeof(uint64_t)];
} field_call;

static rtk_result begin(field_call *self, rtk_world *world, const char *component_name, const char *field_name) {
    self->world = world;
    self->data = self->room;
    if (named_field_find(world->schema, component_name, field_name, &self->field, &world->error) != RTK_OK)
        return RTK_NOT_FOUND;
    const size_t size = self->field.kind->struct_size;
    if (size > sizeof self->room) self->data = memory_new(&world->allocator, 1, size);
    return self->data ? RTK_OK : error_no_memory(&world->error, field_name);
}

static rtk_result end(field_call *self, rtk_result result) {
    if (self->data != self->room) memory_free(&self->world->allocator, self->data);
    return result;
}

static rtk_result end_read(field_call *self, rtk_result result, const void *data, rtk_field_value *values,
                           uint32_t capacity, uint32_t *count) {
    const uint32_t found = result == RTK_OK ? named_field_unpack(&self->field, data, values, capacity) : 0;
    if (count) *count = found;
    return end(self, result);
}

rtk_result rtk_get_field(rtk_world *world, rtk_entity handle, const char *component_name, const char *field_name,
                         rtk_field_value *values, uint32_t capacity, uint32_t *count) {
    field_call call;
    rtk_result result = begin(&call, world, component_name, field_name);
    if (result == RTK_OK && !component_name)
        return end_read(&call, result, rtk_input_of(world, handle), values, capacity, count);
    entity *subject;
    const component *kind;
    if (result == RTK_OK) result = world_find_component(world, handle, call.field.id, &subject, &kind);
    if (result == RTK_OK) {
        const field_context context = world_field_context(world);
        const component alone = named_field_alone(&call.field);
        component_decode(&alone, record_words(subject->state, world->schema, kind->slot), call.data, &context);
    }
    return end_read(&call, result, call.data, values, capacity, count);
}

rtk_result rtk_get_drawn_field(rtk_peer *peer, rtk_entity handle, const char *component_name, const char *field_name,
                               rtk_field_value *values, uint32_t capacity, uint32_t *count) {
    field_call call;
    rtk_result result = begin(&call, peer->world, component_name, field_name);
    if (result == RTK_OK && !component_name)
        result = error_set(&peer->world->error, RTK_INVALID, "the input isn't drawn; read it with rtk_get_field");
    if (result == RTK_OK) result = rtk_get_drawn(peer, handle, call.field.id, call.data);
    return end_read(&call, result, call.data, values, capacity, count);
}

/* Makes the whole input struct from `words`, with the one field changed. */
static rtk_result change_input(field_call *self, const int32_t *words, const rtk_field_value *values, uint32_t count) {
    const field_context context = world_field_context(self->world);
    component_decode(self->field.kind, words, self->data, &context);
    component_lift_zeros(self->field.kind, self->data);
    return named_field_pack(&self->field, values, count, self->data, &self->world->error);
}

static rtk_result supply(field_call *self, const entity *subject, const rtk_field_value *values, uint32_t count) {
    input_frame before = {0};
    record_read(subject->state, self->world->schema, SLOT_INPUT, before.words);
    const rtk_result result = change_input(self, before.words, values, count);
    return result != RTK_OK ? result : rtk_supply_input(self->world, subject->handle, self->data);
}

static rtk_result write_field(field_call *self, entity *subject, const rtk_field_value *values, uint32_t count) {
    rtk_world *world = self->world;
    rtk_result result = named_field_pack(&self->field, values, count, self->data, &world->error);
    if (result != RTK_OK) return result;
    record_buffer state;
    record_copy(&state.record, subject->state);
    const field_context context = world_field_context(world);
    const component alone = named_field_alone(&self->field);
    result = component_encode(&alone, self->data, record_add(&state.record, world->schema, alone.slot), &context,
                              entity_label(subject), &world->error);
    if (result == RTK_OK) result = world_writable(world, subject->handle, &subject);
    return result != RTK_OK ? result : world_write(world, subject, &state.record);
}

rtk_result rtk_set_field(rtk_world *world, rtk_entity handle, const char *component_name, const char *field_name,
                         const rtk_field_value *values, uint32_t count) {
    field_call call;
    entity *subject;
    rtk_result result = begin(&call, world, component_name, field_name);
    if (result == RTK_OK) result = world_readable(world, handle, &subject);
    if (result == RTK_OK)
        result = (component_name ? write_field(&call, subject, values, count) : supply(&call, subject, values, count));
    return end(&call, result);
}

rtk_result rtk_set_input_field(rtk_peer *peer, uint32_t slot, const char *field_name, const rtk_field_value *values,
                               uint32_t count) {
    field_call call;
    rtk_result result = begin(&call, peer->world, NULL, field_name);
    if (result == RTK_OK) result = change_input(&call, peer->sampler.latest.words, values, count);
    if (result == RTK_OK) result = rtk_set_input(peer, slot, call.data);
    return end(&call, result);
}
