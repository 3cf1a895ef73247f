/* Makes the game's schema from project.toml's [input] and [component.NAME]. */
#include "project/schema.h"

#include "log.h"

#include <string.h>

/* A stick's step. A power of two keeps 0, a half and 1 exact. */
static const float STICK_PRECISION = 1.0f / 256;

enum { LENGTH_BYTES = 8, LARGEST_STRUCT = 65536 };

static bool read_type(const place *at, const rtk_value *value, bool is_input, rtk_field_def *field) {
    const rtk_value *given = value->type == RTK_VALUE_TABLE ? rtk_value_find(value, "type") : value;
    if (!given) return place_fail(at, value, "%s has no type; add one, such as type = \"float\"", value->key);
    rtk_value named = *given;
    named.key = value->key;
    if (!place_read(at, &named, rtk_option_find(rtk_def_table(RTK_DEF_FIELD)->rows, "type"), field)) return false;
    const rtk_field_type type = field->type;
    if (!is_input && type == RTK_FIELD_BUTTON)
        return place_refuse(at, &named, "\"bool\", since only [input] has buttons");
    rtk_field_def_init(field, sizeof *field, value->key, type, 0);
    if (is_input && type == RTK_FIELD_VEC2) {
        field->min = -1;
        field->max = 1;
        field->precision = STICK_PRECISION;
    }
    return true;
}

/* The types that an option is for, in words; null when `type` is among them. */
static const char *other_takers(const char *option, rtk_field_type type) {
    const bool is_real = type >= RTK_FIELD_FLOAT && type <= RTK_FIELD_QUAT, is_int = type == RTK_FIELD_INT;
    if (strcmp(option, "min") == 0 || strcmp(option, "max") == 0)
        return is_int || (is_real && type != RTK_FIELD_QUAT) ? NULL : "ints, floats and vectors";
    if (strcmp(option, "smooth") == 0) return is_int || is_real ? NULL : "ints, floats, vectors and rotations";
    if (strcmp(option, "precision") != 0 && strcmp(option, "tolerance") != 0) return NULL;
    return is_real ? NULL : "floats, vectors and rotations";
}

/* Only a warning, since the field is sound without the option and stored projects must open. */
static void warn_of_unused(const place *section, const rtk_value *value, rtk_field_type type) {
    for (uint32_t i = 0; value->type == RTK_VALUE_TABLE && i < value->count; i++) {
        const rtk_value *option = &value->items[i];
        const char *takers = other_takers(option->key, type);
        if (!takers) continue;
        place_fail(section, option, "%s: %s is for %s, and is ignored; leave it out", value->key, option->key, takers);
        log_print("", RTK_LOG_WARNING, "%s", section->error->message);
    }
}

static bool read_field(const place *section, const rtk_value *value, bool is_input, rtk_field_def *field) {
    const rtk_option *table = rtk_def_table(RTK_DEF_FIELD);
    if (!read_type(section, value, is_input, field)) return false;
    if (value->type != RTK_VALUE_TABLE) return true;
    /* Every option is checked, and those that the type can use are kept. */
    rtk_field_def given = *field;
    if (!place_read(section, value, table, &given)) return false;
    for (const rtk_option *row = table->rows; row->name; row++)
        if (!other_takers(row->name, field->type)) rtk_option_set(row, field, 0, rtk_option_get(row, &given, 0), NULL);

    const place at = place_within(section, "%s%s: ", section->section, value->key);
    const rtk_value *capacity = rtk_value_find(value, "capacity");
    if (capacity && field->type != RTK_FIELD_STRING)
        return place_fail(&at, capacity, "capacity is for a string; leave it out");
    if (field->min <= field->max) return true;
    return place_fail(&at, value, "min is %g, above max %g; swap them, or give both", field->min, field->max);
}

/* Only the script reads these structs, through the schema, so each field simply gets an aligned slot. A list's
 * starts with its length. */
static uint32_t slot_bytes(const rtk_field_def *field) {
    if (field->count) return LENGTH_BYTES + (field->count * (uint32_t)rtk_field_value_size(field) + 7) / 8 * 8;
    return field->type == RTK_FIELD_STRING ? (field->capacity + 7) / 8 * 8 : (uint32_t)sizeof(rtk_quat);
}

static bool read_struct(rtk_schema *schema, const place *at, const rtk_value *table, bool is_input) {
    rtk_field_def field = {0};
    size_t size = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        if (!read_field(at, &table->items[i], is_input, &field)) return false;
        warn_of_unused(at, &table->items[i], field.type);
        size += slot_bytes(&field);
    }
    if (size == 0) size = 1;
    /* Long before this, the schema refuses the field that is too much, and names it. */
    if (size > LARGEST_STRUCT) size = LARGEST_STRUCT;

    rtk_error cause;
    rtk_component component = RTK_INPUT;
    const rtk_result added = is_input ? rtk_schema_add_input(schema, size, &cause)
                                      : rtk_schema_add_component(schema, table->key, size, &component, &cause);
    if (added != RTK_OK) return place_fail(at, table, "%s", cause.message);

    uint32_t offset = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        if (!read_field(at, &table->items[i], is_input, &field)) return false;
        field.length_offset = offset;
        field.offset = field.count ? offset + LENGTH_BYTES : offset;
        offset += slot_bytes(&field);
        if (rtk_schema_add_field(schema, component, &field, &cause) != RTK_OK)
            return place_fail(at, &table->items[i], "%s", cause.message);
    }
    return true;
}

bool schema_read_toml(rtk_schema *schema, const place *file, const rtk_value *root) {
    const rtk_value *input = rtk_value_find(root, "input");
    const place input_place = place_within(file, "[input] ");
    if (input && !value_is_table(file, input)) return false;
    if (input && input->count && !read_struct(schema, &input_place, input, true)) return false;

    const rtk_value *components = rtk_value_find(root, "component");
    if (!components) return true;
    if (!value_is_table(file, components)) return false;
    for (uint32_t i = 0; i < components->count; i++) {
        const rtk_value *component = &components->items[i];
        if (component->type != RTK_VALUE_TABLE)
            return place_refuse(file, component, "a section for each component: [component.NAME], then its fields");
        const place at = place_within(file, "[component.%s] ", component->key);
        if (!read_struct(schema, &at, component, false)) return false;
    }
    return true;
}
