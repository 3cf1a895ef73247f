/* Reads tables of keys into structs, by their rows or by the schema. */
#include "keys/values.h"

#include "options/option.h"

#include <math.h>

// NOLINTBEGIN(misc-no-recursion): as deep as the tables of options, whatever the keys

const rtk_option *key_find_row(const key_place *item, const rtk_option *rows) {
    const rtk_option *row = rtk_option_find(rows, item->value->key);
    if (row && !(row->flags & RTK_OPTION_NO_KEY)) return row;
    name_search search = {.wanted = item->value->key};
    for (row = rows; row->name; row++)
        if (!(row->flags & RTK_OPTION_NO_KEY)) name_search_offer(&search, row->name);
    key_refuse_unknown(item, "key", &search, "the manual lists the keys");
    return NULL;
}

/* Its member is a pointer to memory that the def lacks, or it has none. */
static bool needs_own_reader(const rtk_option *row) {
    return row->type == RTK_OPTION_SPECIAL || row->type == RTK_OPTION_DEF;
}

bool key_read_table(const key_place *place, const rtk_option *rows, void *def) {
    if (!key_expect_table(place)) return false;
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place item = key_item(place, i);
        const rtk_option *row = key_find_row(&item, rows);
        if (row && needs_own_reader(row) && rows != ENTITY_OPTIONS) continue;
        if (!row || !key_read(&item, row, def)) return false;
    }
    for (const rtk_option *row = rows; row->name; row++) {
        if (!(row->flags & RTK_OPTION_REQUIRED) || rtk_value_find(place->value, row->name)) continue;
        if (row->type != RTK_OPTION_CHOICE) return key_refuse(place, "needs a %s", row->name);
        return key_refuse(place, "needs a %s, such as \"%s\"", row->name, row->choices[(size_t)row->initial[0]]);
    }
    return true;
}

static bool read_one(const key_place *place, const rtk_option *row, void *member) {
    return row->type == RTK_OPTION_TABLE ? key_read_table(place, row->rows, member)
                                         : key_read_value(place, row, member);
}

static bool read_list(const key_place *place, const rtk_option *row, char *member) {
    const uint32_t length = place->value->count;
    if (place->value->type != RTK_VALUE_LIST || length < row->min_length || length > row->max_length) {
        const char *items = row->type == RTK_OPTION_TABLE  ? "tables"
                            : row->type == RTK_OPTION_TEXT ? "texts"
                                                           : "numbers";
        if (row->min_length == row->max_length) return key_advise(place, "a list of %u %s", row->max_length, items);
        return key_advise(place, "a list of %u to %u %s", row->min_length, row->max_length, items);
    }
    for (uint32_t i = 0; i < length; i++, member += option_item_size(row)) {
        const key_place item = key_item(place, i);
        memset(member, 0, option_item_size(row));
        if (row->type == RTK_OPTION_TABLE) rtk_options_init(row->rows, member);
        if (!read_one(&item, row, member)) return false;
    }
    return true;
}

bool key_read(const key_place *place, const rtk_option *row, void *def) {
    char *member = (char *)def + row->offset;
    if (needs_own_reader(row)) return key_refuse(place, "can't be set by its row alone; use rtk_read_entity");
    if (!(row->max_length ? read_list(place, row, member) : read_one(place, row, member))) return false;
    if (row->given_offset) option_note_given(row, def, place->value->count);
    return true;
}

// NOLINTEND(misc-no-recursion)

static bool read_field_value(const key_place *place, const rtk_field_def *field, char *member) {
    static const rtk_option_type TYPES[] = {
        [RTK_FIELD_BOOL] = RTK_OPTION_BOOL,   [RTK_FIELD_INT] = RTK_OPTION_INT,
        [RTK_FIELD_FLOAT] = RTK_OPTION_FLOAT, [RTK_FIELD_VEC2] = RTK_OPTION_VEC2,
        [RTK_FIELD_VEC3] = RTK_OPTION_VEC3,   [RTK_FIELD_QUAT] = RTK_OPTION_QUAT,
        [RTK_FIELD_STRING] = RTK_OPTION_TEXT, [RTK_FIELD_ENTITY] = RTK_OPTION_ENTITY,
        [RTK_FIELD_TIMER] = RTK_OPTION_FLOAT, [RTK_FIELD_BUTTON] = RTK_OPTION_BOOL};
    rtk_option row = {.type = TYPES[field->type], .low = field->min, .high = field->max};
    if (field->type == RTK_FIELD_TIMER) row.low = 0;
    if (field->type == RTK_FIELD_INT) {
        row.low = fmax(row.low, INT32_MIN);
        row.high = fmin(row.high, INT32_MAX);
    }
    if (field->type != RTK_FIELD_STRING) return key_read_value(place, &row, member);

    const char *text = NULL;
    row.high = field->capacity - 1;
    if (!key_read_value(place, &row, (void *)&text)) return false;
    memset(member, 0, field->capacity);
    memcpy(member, text, strlen(text) + 1);
    return true;
}

/* A list is replaced whole. */
static bool read_field(const key_place *place, const rtk_field_def *field, char *data) {
    if (!field->count) return read_field_value(place, field, data + field->offset);
    const uint32_t length = place->value->count;
    /* Lua writes the empty list and the empty table alike. */
    if (place->value->type != RTK_VALUE_LIST && (place->value->type != RTK_VALUE_TABLE || length > 0))
        return key_advise(place, "a list of up to %u items", field->count);
    if (length > field->count) return key_refuse(place, "has %u items; use at most %u", length, field->count);
    for (uint32_t i = 0; i < length; i++) {
        const key_place item = key_item(place, i);
        if (!read_field_value(&item, field, data + field->offset + i * rtk_field_value_size(field))) return false;
    }
    memcpy(data + field->length_offset, &length, sizeof length);
    return true;
}

static const rtk_field_def *find_field(const key_place *item, rtk_component component) {
    const rtk_schema *schema = item->context->source->schema;
    const rtk_field_def *field = NULL;
    for (uint32_t i = 0; schema && (field = rtk_schema_field(schema, component, i)) != NULL; i++)
        if (strcmp(field->name, item->value->key) == 0) return field;
    name_search search = {.wanted = item->value->key};
    for (uint32_t i = 0; schema && (field = rtk_schema_field(schema, component, i)) != NULL; i++)
        name_search_offer(&search, field->name);
    key_refuse_unknown(item, "field", &search, name_search_undeclared(&search));
    return NULL;
}

bool key_read_fields(const key_place *place, rtk_component component, void *data) {
    if (!key_expect_table(place)) return false;
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place item = key_item(place, i);
        const rtk_field_def *field = find_field(&item, component);
        if (!field || !read_field(&item, field, data)) return false;
    }
    return true;
}

void rtk_fields_init(const rtk_schema *schema, rtk_component component, void *data) {
    const rtk_quat identity = {0, 0, 0, 1};
    memset(data, 0, rtk_schema_size(schema, component));
    const rtk_field_def *field = NULL;
    for (uint32_t i = 0; (field = rtk_schema_field(schema, component, i)) != NULL; i++)
        for (uint32_t item = 0; field->type == RTK_FIELD_QUAT && (item == 0 || item < field->count); item++)
            memcpy((char *)data + field->offset + item * sizeof identity, &identity, sizeof identity);
}

rtk_result rtk_read_fields(const rtk_entity_reader_def *source, const rtk_value *keys, rtk_component component,
                           void *data, rtk_error *error) {
    const key_context context = {source, NULL, error};
    return key_read_fields(&(key_place){&context, NULL, keys}, component, data) ? RTK_OK : RTK_INVALID;
}

rtk_result rtk_read_option(const rtk_entity_reader_def *source, const char *prefix, const rtk_value *value,
                           const rtk_option *option, void *def, rtk_error *error) {
    static const rtk_entity_reader_def NO_SOURCE = {.size = sizeof NO_SOURCE};
    const key_context context = {source ? source : &NO_SOURCE, prefix, error};
    return key_read(&(key_place){&context, NULL, value}, option, def) ? RTK_OK : RTK_INVALID;
}
