/* Walks a table of keys, and words the errors. */
#include "keys/read.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = sizeof(rtk_error){0}.message };

/* Such as "shape.box[2]". */
static void append_path(char *text, const key_place *place) { // NOLINT(misc-no-recursion): as deep as the readers
    if (place->outer) append_path(text, place->outer);
    if (place->outer && place->outer->value->type == RTK_VALUE_LIST)
        script_append(text, MESSAGE_BYTES, "[%d]", (int)(place->value - place->outer->value->items) + 1);
    else if (place->value->key)
        script_append(text, MESSAGE_BYTES, "%s%.64s", text[0] ? "." : "", place->value->key);
}

static void report(const key_place *place, const char *cause) {
    const key_context *context = place->context;
    const key_place *lined = place;
    while (lined->value->line == 0 && lined->outer) lined = lined->outer;

    char text[MESSAGE_BYTES] = "";
    if (context->source->file) {
        script_append(text, sizeof text, "%s:", context->source->file);
        if (lined->value->line) script_append(text, sizeof text, "%u:", lined->value->line);
        script_append(text, sizeof text, " ");
    }
    if (context->what) script_append(text, sizeof text, "%s: ", context->what);
    script_append(text, sizeof text, "%s", cause);
    char safe[4 * MESSAGE_BYTES];
    text_escape(safe, text, strlen(text), "");
    error_write(context->error, RTK_INVALID, "%s", safe);
}

void key_complain(const key_place *place, const char *format, ...) {
    char cause[MESSAGE_BYTES] = "";
    append_path(cause, place);
    script_append(cause, sizeof cause, "%s ", cause[0] ? "" : "the value");
    const size_t length = strlen(cause);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause + length, sizeof cause - length, format, arguments);
    va_end(arguments);
    report(place, cause);
}

static bool refuse_unknown(const key_place *place, const char *noun, const char *advice) {
    char path[MESSAGE_BYTES] = "";
    char cause[MESSAGE_BYTES] = "";
    append_path(path, place->outer);
    script_append(cause, sizeof cause, "unknown %s \"%.64s\"%s%s; %s", noun, place->value->key, path[0] ? " in " : "",
                  path, advice);
    report(place, cause);
    return false;
}

const char *key_declared_advice(name_search *search) {
    return name_search_advice(search,
                              search->count ? "the project declares none like it" : "the project declares none");
}

bool key_refuse_unknown(const key_place *place, const char *noun, name_search search) {
    return refuse_unknown(place, noun, key_declared_advice(&search));
}

static bool refuse_key(const key_place *item, const key_spec *specs) {
    name_search search = {.wanted = item->value->key};
    for (; specs->name; specs++) name_search_offer(&search, specs->name);
    return refuse_unknown(item, "key", name_search_advice(&search, "the manual lists the keys"));
}

const rtk_value *key_find(const rtk_value *table, const char *name) {
    if (table->type != RTK_VALUE_TABLE) return NULL;
    for (uint32_t i = 0; i < table->count; i++)
        if (strcmp(table->items[i].key, name) == 0) return &table->items[i];
    return NULL;
}

bool key_expect_table(const key_place *place) {
    return place->value->type == RTK_VALUE_TABLE || key_refuse(place, "must be a table of keys");
}

bool key_expect_list(const key_place *place) {
    /* Lua writes the empty list and the empty table alike. */
    const bool empty = place->value->type == RTK_VALUE_TABLE && place->value->count == 0;
    return place->value->type == RTK_VALUE_LIST || empty || key_refuse(place, "must be a list");
}

bool key_read_table(const key_place *place, const key_spec *specs, void *target) {
    if (!key_expect_table(place)) return false;
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place item = key_item(place, &place->value->items[i]);
        const key_spec *spec = specs;
        while (spec->name && strcmp(spec->name, item.value->key) != 0) spec++;
        if (!spec->name) return refuse_key(&item, specs);
        if (spec->read && !spec->read(&item, spec, (char *)target + spec->offset)) return false;
    }
    return true;
}
