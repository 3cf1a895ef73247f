/* A schema as bytes, and what differs between two. */
#include <stdio.h>

#include "base/error.h"
#include "world/field_layout.h"
#include "world/schema.h"

static void write_fields(const component *owner, byte_writer *out) {
    write_varint(out, owner->declared_fields.count);
    for (uint32_t i = 0; i < owner->declared_fields.count; i++) {
        const rtk_field_def *def = &owner->declared_fields.items[i].def;
        write_text(out, def->name);
        write_u8(out, def->type);
        write_u8(out, def->send);
        write_varint(out, 2 * def->count + def->smooth);
        write_varint(out, def->capacity);
        write_f32(out, def->precision);
        write_f32(out, def->tolerance);
        write_f64(out, def->min);
        write_f64(out, def->max);
    }
}

void schema_write(const rtk_schema *self, byte_writer *out) {
    write_fields(self->slots[SLOT_INPUT], out);
    write_varint(out, self->game_count);
    for (unsigned slot = SLOT_FIRST_GAME; slot < SLOT_FIRST_GAME + self->game_count; slot++) {
        write_text(out, self->slots[slot]->name);
        write_fields(self->slots[slot], out);
    }
}

static rtk_result read_fields(rtk_schema *self, rtk_component id, byte_reader *in, rtk_error *error) {
    component *owner = (component *)schema_component(self, id);
    for (uint32_t left = read_count(in, UINT16_MAX); left > 0; left--) {
        char name[RTK_MAX_NAME + 1];
        read_text(in, name, sizeof name);
        rtk_field_def def;
        rtk_field_def_init(&def, sizeof def, name, (rtk_field_type)read_count(in, RTK_FIELD_BUTTON),
                           owner->struct_size);
        def.send = (rtk_send)read_count(in, RTK_SEND_OWNER);
        const uint32_t count_and_smooth = read_count(in, UINT16_MAX);
        def.count = count_and_smooth / 2;
        def.smooth = count_and_smooth % 2;
        def.capacity = read_count(in, UINT32_MAX);
        def.precision = read_f32(in);
        def.tolerance = read_f32(in);
        def.min = read_f64(in);
        def.max = read_f64(in);
        if (in->failed) break;
        if (def.count) {
            def.length_offset = def.offset;
            def.offset = owner->struct_size += 8;
        }
        owner->struct_size += (uint32_t)(field_struct_size(&def) + 7) & ~7U;
        const rtk_result result = rtk_schema_add_field(self, id, &def, error);
        if (result != RTK_OK) return result;
    }
    return RTK_OK;
}

rtk_result schema_read(const rtk_allocator *allocator, byte_reader *in, rtk_schema **schema, rtk_error *error) {
    rtk_schema *self = NULL;
    rtk_result result = rtk_schema_create(allocator, &self, error);
    if (result != RTK_OK) return result;
    result = read_fields(self, RTK_INPUT, in, error);
    for (uint32_t left = read_count(in, RTK_MAX_COMPONENTS); left > 0 && result == RTK_OK && !in->failed; left--) {
        char name[RTK_MAX_NAME + 1];
        read_text(in, name, sizeof name);
        rtk_component id = 0;
        result = rtk_schema_add_component(self, name, 0, &id, error);
        if (result == RTK_OK) result = read_fields(self, id, in, error);
    }
    if (in->failed) result = error_set(error, RTK_INVALID, "the schema is malformed");
    if (result != RTK_OK) {
        rtk_schema_destroy(self);
        return result;
    }
    schema_freeze(self);
    *schema = self;
    return RTK_OK;
}

/* Describes the property of `shown` in which it differs from `other`; false when they agree. */
static bool describe_difference(const rtk_field_def *shown, const rtk_field_def *other, char *text, size_t capacity) {
    static const char *const SEND_NAMES[] = {"always", "once", "to the owner"};
    if (shown->type != other->type)
        (void)snprintf(text, capacity, "type %s", field_type_name(shown->type));
    else if (shown->count != other->count)
        (void)snprintf(text, capacity, "count %u", shown->count);
    else if (shown->precision != other->precision)
        (void)snprintf(text, capacity, "precision %.9g", (double)shown->precision);
    else if (shown->min != other->min || shown->max != other->max)
        (void)snprintf(text, capacity, "range %g to %g", shown->min, shown->max);
    else if (shown->type == RTK_FIELD_STRING && shown->capacity != other->capacity)
        (void)snprintf(text, capacity, "capacity %u", shown->capacity);
    else if (shown->send != other->send)
        (void)snprintf(text, capacity, "send rule '%s'", SEND_NAMES[shown->send]);
    else
        return false;
    return true;
}

/* Finds what `ours` has that `theirs` lacks or has otherwise. */
static rtk_result compare_one_way(const rtk_schema *ours, const char *our_side, const rtk_schema *theirs,
                                  const char *their_side, rtk_error *error) {
    for (rtk_component id = RTK_INPUT; id <= ours->game_count; id++) {
        const component *mine = schema_component(ours, id);
        const rtk_component their_id = id == RTK_INPUT ? RTK_INPUT : rtk_schema_find(theirs, mine->name);
        if (id != RTK_INPUT && !their_id)
            return error_set(error, RTK_MISMATCH, "the schema differs: only the %s has component %s", our_side,
                             mine->name);
        for (uint32_t i = 0; i < mine->declared_fields.count; i++) {
            const field *own = &mine->declared_fields.items[i];
            const field *other = component_field(schema_component(theirs, their_id), own->name);
            if (!other)
                return error_set(error, RTK_MISMATCH, "the schema differs: only the %s has %s.%s", our_side, mine->name,
                                 own->name);
            char here[96], there[96];
            if (describe_difference(&own->def, &other->def, here, sizeof here) &&
                describe_difference(&other->def, &own->def, there, sizeof there))
                return error_set(error, RTK_MISMATCH, "the schema differs: %s.%s has %s on the %s, and %s on the %s",
                                 mine->name, own->name, here, our_side, there, their_side);
        }
    }
    return RTK_OK;
}

rtk_result schema_compare(const rtk_schema *server, const rtk_schema *client, rtk_error *error) {
    const rtk_result result = compare_one_way(server, "server", client, "client", error);
    return result != RTK_OK ? result : compare_one_way(client, "client", server, "server", error);
}
