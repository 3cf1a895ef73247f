/* Declaring and finding a field by its name, and moving its values in and out of the game's struct. */
#include "world/named_fields.h"

#include <float.h>

#include "base/error.h"
#include "base/vector.h"

enum { FIELD_ALIGNMENT = 8 };

static uint32_t aligned(size_t size) {
    return (uint32_t)((size + FIELD_ALIGNMENT - 1) / FIELD_ALIGNMENT * FIELD_ALIGNMENT);
}

static rtk_result place_field(rtk_schema *schema, rtk_component id, const rtk_field_def *given, rtk_error *error) {
    component *owner = (component *)schema_component(schema, id);
    const uint32_t size_before = owner->struct_size;
    rtk_field_def def;
    rtk_field_def_init(&def, sizeof def, NULL, RTK_FIELD_BOOL, 0);
    if (!sized_read(&def, given))
        return error_set(error, RTK_INVALID, "a field of %s was not filled by rtk_field_def_init", owner->name);
    def.length_offset = aligned(size_before);
    def.offset = def.length_offset + (def.count ? FIELD_ALIGNMENT : 0U);
    owner->struct_size = def.offset + aligned(field_struct_size(&def));
    const rtk_result result = rtk_schema_add_field(schema, id, &def, error);
    if (result != RTK_OK) owner->struct_size = size_before;
    return result;
}

rtk_result rtk_schema_declare(rtk_schema *schema, const char *name, const rtk_field_def *def, rtk_error *error) {
    if (schema->frozen)
        return error_set(error, RTK_NOT_ALLOWED,
                         "the schema is in use; declare everything before making a scene or peer");
    rtk_component id = rtk_schema_find(schema, name);
    const bool is_new = name && !id;
    rtk_result result = is_new ? rtk_schema_add_component(schema, name, 0, &id, error) : RTK_OK;
    if (result != RTK_OK || !def) return result;
    result = place_field(schema, id, def, error);
    if (result != RTK_OK && is_new) {
        component *unwanted = &schema->declared[SLOT_FIRST_GAME + --schema->game_count];
        array_free(&schema->allocator, &unwanted->fields);
        array_free(&schema->allocator, &unwanted->declared_fields);
    }
    return result;
}

rtk_result named_field_find(const rtk_schema *schema, const char *component_name, const char *field_name,
                            named_field *found, rtk_error *error) {
    found->id = rtk_schema_find(schema, component_name);
    found->kind = schema_component(schema, found->id);
    found->declared = NULL;
    if (component_name && !found->id)
        return error_set(error, RTK_NOT_FOUND, "there is no component \"%s\"", component_name);
    found->declared = component_field(found->kind, field_name);
    if (found->declared) return RTK_OK;
    return error_set(error, RTK_NOT_FOUND, "%s has no field \"%s\"", component_name ? component_name : "the input",
                     field_name ? field_name : "");
}

const rtk_field_def *rtk_schema_find_field(const rtk_schema *schema, const char *component_name, const char *name) {
    named_field found;
    return named_field_find(schema, component_name, name, &found, NULL) == RTK_OK ? &found.declared->def : NULL;
}

component named_field_alone(const named_field *self) {
    component alone = *self->kind;
    while (alone.fields.items->first_word != self->declared->first_word) alone.fields.items++;
    alone.fields.count = 1 + self->declared->def.count;
    return alone;
}

static size_t float_count(const rtk_field_def *def) { return rtk_field_value_size(def) / sizeof(float); }

/* Returns what is wrong with the value, or null. */
static const char *pack_value(const rtk_field_def *def, const rtk_field_value *value, uint8_t *to) {
    const double first = value->numbers[0];
    switch (def->type) {
    case RTK_FIELD_BOOL:
    case RTK_FIELD_BUTTON: *to = first != 0; return first == 0 || first == 1 ? NULL : "is no bool; use 0 or 1";
    case RTK_FIELD_INT:
        if (!(first >= INT32_MIN && first <= INT32_MAX) || first != floor(first))
            return "is not a whole number of 32 bits";
        memcpy(to, &(int32_t){(int32_t)first}, sizeof(int32_t));
        return NULL;
    case RTK_FIELD_ENTITY: memcpy(to, &value->entity, sizeof value->entity); return NULL;
    case RTK_FIELD_STRING:
        if (!memchr(value->text, 0, def->capacity)) return "is too long for its capacity";
        memset(to, 0, def->capacity);
        memcpy(to, value->text, strlen(value->text) + 1);
        return NULL;
    default:
        for (size_t axis = 0; axis < float_count(def); axis++) {
            if (!(fabs(value->numbers[axis]) <= (double)FLT_MAX)) return "is not finite";
            memcpy(to + axis * sizeof(float), &(float){(float)value->numbers[axis]}, sizeof(float));
        }
        return NULL;
    }
}

rtk_result named_field_pack(const named_field *self, const rtk_field_value *values, uint32_t count, void *data,
                            rtk_error *error) {
    const rtk_field_def *def = &self->declared->def;
    const char *owner = self->kind->name;
    if (count && !values) return error_set(error, RTK_INVALID, "%s.%s: values is null", owner, def->name);
    if (!def->count && count != 1)
        return error_set(error, RTK_INVALID, "%s.%s is no list, but has %u values; give 1", owner, def->name, count);
    if (def->count && count > def->count)
        return error_set(error, RTK_INVALID, "%s.%s has %u items; use at most %u", owner, def->name, count, def->count);
    for (uint32_t i = 0; i < count; i++) {
        const char *fault = pack_value(def, &values[i], (uint8_t *)data + def->offset + i * rtk_field_value_size(def));
        if (fault) return error_set(error, RTK_INVALID, "%s.%s %s", owner, def->name, fault);
    }
    if (def->count) memcpy((uint8_t *)data + def->length_offset, &count, sizeof count);
    return RTK_OK;
}

rtk_result rtk_pack_field(const rtk_schema *schema, const char *component_name, const char *name,
                          const rtk_field_value *values, uint32_t count, void *data, rtk_error *error) {
    named_field found;
    if (named_field_find(schema, component_name, name, &found, error) != RTK_OK) return RTK_NOT_FOUND;
    if (!data) return error_set(error, RTK_INVALID, "%s.%s: data is null", found.kind->name, name);
    return named_field_pack(&found, values, count, data, error);
}

static void unpack_value(const rtk_field_def *def, const uint8_t *from, rtk_field_value *value) {
    int32_t whole;
    float number;
    *value = (rtk_field_value){0};
    switch (def->type) {
    case RTK_FIELD_BOOL:
    case RTK_FIELD_BUTTON: value->numbers[0] = *from != 0; break;
    case RTK_FIELD_INT:
        memcpy(&whole, from, sizeof whole);
        value->numbers[0] = whole;
        break;
    case RTK_FIELD_ENTITY: memcpy(&value->entity, from, sizeof value->entity); break;
    case RTK_FIELD_STRING: memcpy(value->text, from, def->capacity - 1); break;
    default:
        for (size_t axis = 0; axis < float_count(def); axis++) {
            memcpy(&number, from + axis * sizeof number, sizeof number);
            value->numbers[axis] = (double)number;
        }
    }
}

uint32_t named_field_unpack(const named_field *self, const void *data, rtk_field_value *values, uint32_t capacity) {
    const rtk_field_def *def = &self->declared->def;
    uint32_t count = 1;
    if (def->count) memcpy(&count, (const uint8_t *)data + def->length_offset, sizeof count);
    if (def->count && count > def->count) count = def->count;
    for (uint32_t i = 0; values && i < count && i < capacity; i++)
        unpack_value(def, (const uint8_t *)data + def->offset + i * rtk_field_value_size(def), &values[i]);
    return count;
}

void component_lift_zeros(const component *kind, void *data) {
    for (uint32_t i = 0; i < kind->declared_fields.count; i++) {
        const rtk_field_def *def = &kind->declared_fields.items[i].def;
        if (def->count || (def->min <= 0 && def->max >= 0)) continue;
        const bool is_whole = def->type == RTK_FIELD_INT;
        const double nearest = def->min > 0 ? (is_whole ? ceil(def->min) : def->min)
                               : is_whole   ? floor(def->max)
                                            : def->max;
        rtk_field_value value;
        unpack_value(def, (uint8_t *)data + def->offset, &value);
        for (size_t axis = 0; axis < COUNT_OF(value.numbers); axis++)
            if (value.numbers[axis] == 0) value.numbers[axis] = nearest;
        (void)pack_value(def, &value, (uint8_t *)data + def->offset);
    }
}
