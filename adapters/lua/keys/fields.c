/* Reads the fields of a component, or of the input, into the game's struct. */
#include "keys/read.h"

#include <float.h>
#include <math.h>
#include <string.h>

void key_clear_fields(const rtk_schema *schema, rtk_component component, void *data) {
    const rtk_quat identity = {0, 0, 0, 1};
    memset(data, 0, rtk_schema_size(schema, component));
    const rtk_field_def *field = NULL;
    for (uint32_t i = 0; (field = rtk_schema_field(schema, component, i)) != NULL; i++)
        if (field->type == RTK_FIELD_QUAT) memcpy((char *)data + field->offset, &identity, sizeof identity);
}

const rtk_field_def *key_find_field(const rtk_schema *schema, rtk_component component, const char *name) {
    const rtk_field_def *field = NULL;
    for (uint32_t i = 0; schema && (field = rtk_schema_field(schema, component, i)) != NULL; i++)
        if (strcmp(field->name, name) == 0) return field;
    return NULL;
}

name_search key_nearest_field(const rtk_schema *schema, rtk_component component, const char *name) {
    name_search search = {.wanted = name};
    const rtk_field_def *field = NULL;
    for (uint32_t i = 0; schema && (field = rtk_schema_field(schema, component, i)) != NULL; i++)
        name_search_offer(&search, field->name);
    return search;
}

name_search key_nearest_component(const rtk_schema *schema, const char *name) {
    name_search search = {.wanted = name};
    for (rtk_component i = 1; schema && i <= rtk_schema_count(schema); i++)
        name_search_offer(&search, rtk_schema_name(schema, i));
    return search;
}

static bool read_int(const key_place *place, const rtk_field_def *field, void *target) {
    double number = 0;
    if (!key_read_whole(place, 0, 0, &number)) return false;
    const double min = fmax(field->min, INT32_MIN);
    const double max = fmin(field->max, INT32_MAX);
    if (number < min || number > max) return key_refuse(place, "is %.0f; use %.0f to %.0f", number, min, max);
    *(int32_t *)target = (int32_t)number;
    return true;
}

static bool read_text(const key_place *place, const rtk_field_def *field, char *target) {
    const key_spec unbounded = {0};
    const char *text = NULL;
    if (!key_string(place, &unbounded, (void *)&text)) return false;
    const size_t length = strlen(text);
    if (length >= field->capacity)
        return key_refuse(place, "has %zu bytes; use at most %u", length, field->capacity - 1);
    memset(target, 0, field->capacity);
    memcpy(target, text, length + 1);
    return true;
}

static bool read_field(const key_place *place, const rtk_field_def *field, void *target) {
    const key_spec range = {.min = field->min, .max = field->max};
    const key_spec seconds = {.max = (double)FLT_MAX};
    switch (field->type) {
    case RTK_FIELD_BOOL:
    case RTK_FIELD_BUTTON: return key_bool(place, &range, target);
    case RTK_FIELD_INT: return read_int(place, field, target);
    case RTK_FIELD_FLOAT: return key_float(place, &range, target);
    case RTK_FIELD_TIMER: return key_float(place, &seconds, target);
    case RTK_FIELD_VEC2: return key_vec2(place, &range, target);
    case RTK_FIELD_VEC3: return key_vec3(place, &range, target);
    case RTK_FIELD_QUAT: return key_quat(place, &range, target);
    case RTK_FIELD_STRING: return read_text(place, field, target);
    case RTK_FIELD_ENTITY: return key_entity(place, &range, target);
    }
    return key_refuse(place, "has a type that only C can write");
}

bool key_read_fields(const key_place *place, rtk_component component, void *data) {
    if (!key_expect_table(place)) return false;
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place item = key_item(place, &place->value->items[i]);
        const rtk_schema *schema = place->context->source->schema;
        const rtk_field_def *field = key_find_field(schema, component, item.value->key);
        if (!field) return key_refuse_unknown(&item, "field", key_nearest_field(schema, component, item.value->key));
        if (!read_field(&item, field, (char *)data + field->offset)) return false;
    }
    return true;
}
