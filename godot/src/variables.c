/* A script's marked variables: declaring them as fields, and copying them to and from the simulated state. */
#include "variables.h"

#include "roster.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USAGE_SCRIPT_VARIABLE = 4096, DEFAULT_LIST_COUNT = 16 };

static const struct {
    variant_type type;
    rtk_field_type field;
} FIELD_TYPES[] = {{TYPE(BOOL), RTK_FIELD_BOOL},     {TYPE(INT), RTK_FIELD_INT},
                   {TYPE(FLOAT), RTK_FIELD_FLOAT},   {TYPE(VECTOR2), RTK_FIELD_VEC2},
                   {TYPE(VECTOR3), RTK_FIELD_VEC3},  {TYPE(QUATERNION), RTK_FIELD_QUAT},
                   {TYPE(STRING), RTK_FIELD_STRING}, {TYPE(STRING_NAME), RTK_FIELD_STRING},
                   {TYPE(OBJECT), RTK_FIELD_ENTITY}};

void shorten_name(const char *name, char out[NAME_BYTES]) {
    enum { HASH_BYTES = 9 };
    const size_t length = strlen(name);
    if (length < NAME_BYTES) {
        memcpy(out, name, length + 1);
        return;
    }
    const char *end = name + length - (RTK_MAX_NAME - HASH_BYTES);
    while ((*end & 0xC0) == 0x80) end++;
    (void)snprintf(out, NAME_BYTES, "%08x~%.*s", (unsigned)to_int(call(of_text(name), "hash")),
                   RTK_MAX_NAME - HASH_BYTES, end);
}

static const char *field_name(const variable *each) {
    char *name = temporary(NAME_BYTES);
    shorten_name(to_text(each->name), name);
    return name;
}

/* One of the words after the mark, such as "max:100". */
static const char *read_setting(variant word, rtk_field_def *field) {
    const char *key = to_text(call(CALL(word, "get_slice", of_text(":"), of_int(0)), "strip_edges"));
    const variant text = call(CALL(word, "get_slice", of_text(":"), of_int(1)), "strip_edges");
    if (strcmp(key, "suffix") == 0 || strcmp(key, "timer") == 0) return NULL;
    const rtk_option *option = rtk_option_find(rtk_def_table(RTK_DEF_FIELD)->rows, key);
    if (!option || option->offset == offsetof(rtk_field_def, type))
        return format("\"%s\" is unknown; use timer, precision, min, max, tolerance, send, smooth, capacity or count",
                      key);
    rtk_value value = {.type = RTK_VALUE_STRING, .key = key, .string = to_text(text)};
    value.boolean = strcmp(value.string, "true") == 0;
    if (value.boolean || strcmp(value.string, "false") == 0) value.type = RTK_VALUE_BOOL;
    if (to_bool(call(text, "is_valid_float"))) {
        value.type = RTK_VALUE_NUMBER;
        value.number = to_float(call(text, "to_float"));
    }
    rtk_error error;
    return rtk_read_option(NULL, NULL, &value, option, field, &error) == RTK_OK ? NULL : format("%s", error.message);
}

static const char *describe_field(variable *each, variant object, variant info, variant words, rtk_field_def *field) {
    each->type = (variant_type)to_int(get(info, "type"));
    variant class_name = get(info, "class_name");
    const bool is_list = each->type == TYPE(ARRAY);
    if (is_list) {
        const variant list = get_keyed(object, each->name);
        each->type = (variant_type)to_int(call(list, "get_typed_builtin"));
        class_name = call(list, "get_typed_class_name");
    }
    size_t found = 0;
    while (found < sizeof FIELD_TYPES / sizeof *FIELD_TYPES && FIELD_TYPES[found].type != each->type) found++;
    const variant classes = singleton("ClassDB");
    const bool is_other_object = each->type == TYPE(OBJECT) && to_bool(CALL(classes, "class_exists", class_name)) &&
                                 !to_bool(CALL(classes, "is_parent_class", class_name, of_name("Node")));
    if (found == sizeof FIELD_TYPES / sizeof *FIELD_TYPES || is_other_object)
        return "its type can't be sent; declare it as bool, int, float, Vector2, Vector3, Quaternion, String, "
               "StringName, a node, or a typed Array of one of those";
    const bool is_timer = to_bool(CALL(words, "has", of_text("timer")));
    if (is_timer && each->type != TYPE(FLOAT)) return "a timer must be a float";
    rtk_field_def_init(field, sizeof *field, field_name(each), is_timer ? RTK_FIELD_TIMER : FIELD_TYPES[found].field,
                       0);
    if (is_list) field->count = DEFAULT_LIST_COUNT;
    for (int64_t i = 1; i < count_of(words); i++) {
        const char *fault = read_setting(item(words, i), field);
        if (fault) return fault;
    }
    return is_list == (field->count > 0) ? NULL : "count is for an Array, and must be above 0";
}

static const char *declare_field(session *game, const char *component, const rtk_field_def *field) {
    const rtk_field_def *known = rtk_schema_find_field(game->schema, component, field->name);
    if (known)
        return known->type == field->type && known->count == field->count
                   ? NULL
                   : "an action, or another script's input of another type, has that name; rename it";
    rtk_error error;
    return rtk_schema_declare(game->schema, component, field, &error) == RTK_OK ? NULL : format("%s", error.message);
}

const layout *variables_declare(session *game, variant object, variant problems) {
    const variant script = call(object, "get_script");
    if (!to_object(script)) return NULL;
    layout *made = NULL;
    for (size_t i = 0; i < game->layout_count && !made; i++)
        if (to_object(game->layouts[i]->script) == to_object(script)) made = game->layouts[i];
    if (made) return made->count || made->ticks || made->ticks_after_physics ? made : NULL;

    made = allocate(sizeof *made);
    *APPEND(game->layouts, game->layout_count) = made; // NOLINT(bugprone-sizeof-expression): the items are pointers.
    keep(&made->script, script);
    made->ticks = godot.object_has_script_method(to_object(object), raw_name("_tick"));
    made->ticks_after_physics = godot.object_has_script_method(to_object(object), raw_name("_after_physics"));
    const char *path = to_text(get(script, "resource_path"));
    char component[NAME_BYTES];
    /* An export gives a built-in script another path, so only a file's is a name that peers share. */
    const bool is_file = strncmp(path, "res://", 6) == 0 && !strstr(path, "::");
    shorten_name(is_file ? path + 6 : format("script %u", (unsigned)game->layout_count), component);

    const variant infos = call(object, "get_property_list");
    for (int64_t i = 0, count = count_of(infos); i < count; i++) {
        const variant info = item(infos, i);
        if (!(to_int(get(info, "usage")) & USAGE_SCRIPT_VARIABLE) || to_int(get(info, "hint")) != HINT_NONE) continue;
        const variant words =
            CALL(CALL(get(info, "hint_string"), "replace", of_text(" "), of_text("")), "split", of_text(","));
        const char *mark = to_text(item(words, 0));
        variable each = {.name = of_name(to_text(get(info, "name"))), .is_input = strcmp(mark, "input") == 0};
        if (!each.is_input && strcmp(mark, "replicated") != 0) continue;
        rtk_field_def field;
        const char *fault = describe_field(&each, object, info, words, &field);
        if (!fault) fault = declare_field(game, each.is_input ? NULL : component, &field);
        if (fault) {
            CALL(problems, "append",
                 of_text(format("%s: variable %s: %s", path[0] ? path : component, to_text(each.name), fault)));
            continue;
        }
        variable *added = APPEND(made->variables, made->count);
        *added = (variable){.type = each.type, .is_input = each.is_input};
        keep(&added->name, each.name);
    }
    made->component = rtk_schema_find(game->schema, component);
    return made->count || made->ticks || made->ticks_after_physics ? made : NULL;
}

void variables_settle(session *game) {
    for (size_t i = 0; i < game->layout_count; i++) {
        layout *marked = game->layouts[i];
        const char *component = rtk_schema_name(game->schema, marked->component);
        marked->size = marked->component ? (uint32_t)rtk_schema_size(game->schema, marked->component) : 0;
        for (variable *each = marked->variables; each < marked->variables + marked->count; each++)
            each->field = rtk_schema_find_field(game->schema, each->is_input ? NULL : component, field_name(each));
    }
}

void variables_free(session *game) {
    for (size_t i = 0; i < game->layout_count; i++) {
        layout *marked = game->layouts[i];
        for (size_t j = 0; j < marked->count; j++) keep(&marked->variables[j].name, NIL);
        keep(&marked->script, NIL);
        free(marked->variables);
        free(marked);
    }
    free(game->layouts);
}

/* Leaves the place as it was when the value doesn't fit. */
static const char *pack_value(const session *game, const variable *each, variant value, uint8_t *place) {
    switch (each->type) {
    case TYPE(INT): {
        const int64_t number = to_int(value);
        if (number < INT32_MIN || number > INT32_MAX) return "doesn't fit in 32 bits; keep it within 2,147,483,647";
        memcpy(place, &(int32_t){(int32_t)number}, sizeof(int32_t));
        return NULL;
    }
    case TYPE(FLOAT): memcpy(place, &(float){(float)to_float(value)}, sizeof(float)); return NULL;
    case TYPE(STRING):
    case TYPE(STRING_NAME): {
        const char *text = to_text(value);
        if (strlen(text) >= each->field->capacity) return "is too long; raise its capacity";
        strncpy((char *)place, text, each->field->capacity);
        return NULL;
    }
    case TYPE(OBJECT): {
        rtk_entity held = 0;
        memcpy(&held, place, sizeof held);
        /* An entity that has no node here reads as null, which is no reason to forget it. */
        if (!game->world || (held && !to_object(value) && !to_object(of_entity(game, held)))) return NULL;
        memcpy(place, &(rtk_entity){to_entity(game, value)}, sizeof(rtk_entity));
        return NULL;
    }
    default: to_type(value, each->type, place); return NULL;
    }
}

static variant unpack_value(const session *game, const variable *each, const uint8_t *place) {
    union {
        int32_t whole;
        float number;
        rtk_entity entity;
        rtk_quat axes;
    } value;
    if (each->field->type == RTK_FIELD_STRING)
        return (each->type == TYPE(STRING) ? of_text : of_name)((const char *)place);
    memcpy(&value, place, rtk_field_value_size(each->field));
    switch (each->type) {
    case TYPE(INT): return of_int(value.whole);
    case TYPE(FLOAT): return of_float((double)value.number);
    case TYPE(OBJECT): return of_entity(game, value.entity);
    default: return of_type(each->type, &value);
    }
}

static const char *pack_variable(const session *game, const variable *each, variant value, uint8_t *data) {
    const rtk_field_def *field = each->field;
    if (!field->count) return pack_value(game, each, value, data + field->offset);
    const uint32_t length = (uint32_t)count_of(value);
    if (length > field->count) return format("has %u items, of at most %u; raise its count", length, field->count);
    memcpy(data + field->length_offset, &length, sizeof length);
    const char *fault = NULL;
    for (uint32_t i = 0; i < length && !fault; i++)
        fault = pack_value(game, each, item(value, i), data + field->offset + i * rtk_field_value_size(field));
    return fault;
}

const char *variables_pack(const session *game, const layout *marked, variant object, bool input, uint8_t *data) {
    const char *first = NULL;
    for (const variable *each = marked->variables; each < marked->variables + marked->count; each++) {
        if (each->is_input != input || !to_object(object)) continue;
        const char *fault = pack_variable(game, each, get_keyed(object, each->name), data);
        if (fault && !first) first = format("%s %s", to_text(each->name), fault);
    }
    return first;
}

static bool is_same(variant a, variant b) {
    if (type_of(a) == TYPE(OBJECT) && !to_object(a) && type_of(b) == TYPE(NIL))
        return godot.variant_get_object_instance_id(&a) == 0;
    return godot.variant_hash_compare(&a, &b);
}

void variables_unpack(const session *game, const layout *marked, variant object, bool input, const uint8_t *data) {
    for (const variable *each = marked->variables; each < marked->variables + marked->count; each++) {
        if (each->is_input != input) continue;
        const rtk_field_def *field = each->field;
        const variant old = get_keyed(object, each->name);
        variant value = NIL;
        if (field->count) {
            uint32_t length = 0;
            memcpy(&length, data + field->length_offset, sizeof length);
            value = call(old, "duplicate");
            call(value, "clear");
            for (uint32_t i = 0; i < length; i++)
                CALL(value, "append", unpack_value(game, each, data + field->offset + i * rtk_field_value_size(field)));
        } else {
            value = unpack_value(game, each, data + field->offset);
        }
        /* So a setter runs only for a change. */
        if (!is_same(old, value)) set_keyed(object, each->name, value);
    }
}

void variables_load(node *self, bool drawn) {
    const session *game = self->session;
    const layout *marked = self->fit.layout;
    if (!game || !marked || !marked->component) return;
    uint8_t *data = temporary(marked->size);
    const rtk_result result = drawn ? rtk_get_drawn(game->peer, self->entity, marked->component, data)
                                    : rtk_get(game->world, self->entity, marked->component, data);
    if (result == RTK_OK) variables_unpack(game, marked, of_node(self), false, data);
}

void variables_store(node *self) {
    const session *game = self->session;
    const layout *marked = self->fit.layout;
    if (!game || !marked || !marked->component) return;
    uint8_t *old = temporary(marked->size);
    if (rtk_get(game->world, self->entity, marked->component, old) != RTK_OK) return;
    uint8_t *data = memcpy(temporary(marked->size), old, marked->size);
    const char *fault = variables_pack(game, marked, of_node(self), false, data);
    if (fault) complain(self, fault);
    if (memcmp(old, data, marked->size) == 0 && !fault) return;
    if (rtk_set(game->world, self->entity, marked->component, data) == RTK_INVALID) {
        /* One value that is out of range must not cost the others their change. */
        for (const variable *each = marked->variables; each < marked->variables + marked->count; each++) {
            if (each->is_input || rtk_get(game->world, self->entity, marked->component, data) != RTK_OK) continue;
            pack_variable(game, each, get_keyed(of_node(self), each->name), data);
            succeeded(self, rtk_set(game->world, self->entity, marked->component, data));
        }
    }
    variables_load(self, false);
}

variant variables_save(const node *self, bool only_input) {
    const variant saved = new_dictionary();
    const layout *marked = self->fit.layout;
    for (size_t i = 0; marked && i < marked->count; i++)
        if (!only_input || marked->variables[i].is_input)
            set_keyed(saved, marked->variables[i].name, get_keyed(of_node(self), marked->variables[i].name));
    return CALL(saved, "duplicate", of_bool(true));
}

void variables_restore(variant object, variant saved) {
    const variant names = call(saved, "keys");
    for (int64_t i = 0; i < count_of(names); i++) set_keyed(object, item(names, i), get_keyed(saved, item(names, i)));
}
