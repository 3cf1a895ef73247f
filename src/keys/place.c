/* Words the refusal of a key. */
#include "keys/place.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = sizeof(rtk_error){0}.message };

/* Such as "shape.box[2]". */
static void append_path(char *text, const key_place *place) { // NOLINT(misc-no-recursion): as deep as the tables
    if (place->outer) append_path(text, place->outer);
    if (place->outer && place->outer->value->type == RTK_VALUE_LIST)
        text_append(text, MESSAGE_BYTES, "[%d]", (int)(place->value - place->outer->value->items) + 1);
    else if (place->value->key)
        text_append(text, MESSAGE_BYTES, "%s%.64s", text[0] ? "." : "", place->value->key);
}

static void append_value(char *text, const rtk_value *value) {
    switch (value->type) {
    case RTK_VALUE_BOOL: text_append(text, MESSAGE_BYTES, "%s", value->boolean ? "true" : "false"); break;
    case RTK_VALUE_NUMBER: text_append(text, MESSAGE_BYTES, "%.15g", value->number); break;
    case RTK_VALUE_STRING: text_append(text, MESSAGE_BYTES, "\"%.64s\"", value->string); break;
    case RTK_VALUE_ENTITY: text_append(text, MESSAGE_BYTES, "an entity"); break;
    case RTK_VALUE_LIST: text_append(text, MESSAGE_BYTES, "a list of %u", value->count); break;
    case RTK_VALUE_TABLE: text_append(text, MESSAGE_BYTES, "a table"); break;
    }
}

static void report(const key_place *place, const char *cause) {
    const key_context *context = place->context;
    const key_place *lined = place;
    while (lined->value->line == 0 && lined->outer) lined = lined->outer;

    char text[MESSAGE_BYTES] = "";
    if (context->source->file) {
        text_append(text, sizeof text, "%s:", context->source->file);
        if (lined->value->line) text_append(text, sizeof text, "%u:", lined->value->line);
        text_append(text, sizeof text, " ");
    }
    text_append(text, sizeof text, "%s%s", context->prefix ? context->prefix : "", cause);
    char safe[4 * MESSAGE_BYTES];
    text_escape(safe, text, strlen(text), "");
    error_write(context->error, RTK_INVALID, "%s", safe);
}

void key_complain(const key_place *place, bool shows_value, const char *format, ...) {
    char cause[MESSAGE_BYTES] = "";
    append_path(cause, place);
    text_append(cause, sizeof cause, "%s %s", cause[0] ? "" : "the value", shows_value ? "is " : "");
    if (shows_value) {
        append_value(cause, place->value);
        text_append(cause, sizeof cause, "; use ");
    }
    const size_t length = strlen(cause);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause + length, sizeof cause - length, format, arguments);
    va_end(arguments);
    report(place, cause);
}

bool key_refuse_unknown(const key_place *item, const char *noun, name_search *search, const char *otherwise) {
    char path[MESSAGE_BYTES] = "", cause[MESSAGE_BYTES] = "";
    append_path(path, item->outer);
    text_append(cause, sizeof cause, "unknown %s \"%.64s\"%s%s; %s", noun, item->value->key, path[0] ? " in " : "",
                path, name_search_advice(search, otherwise));
    report(item, cause);
    return false;
}
