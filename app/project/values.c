/* Reads typed values from a project file's tree. Each failure names the file, line, key, cause and way out. */
#include "project/values.h"

#include "base/nearest.h"

#include <stdarg.h>
#include <string.h>

place place_within(const place *outer, const char *format, ...) {
    place inner = *outer;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(inner.section, sizeof inner.section, format, arguments);
    va_end(arguments);
    return inner;
}

bool place_fail(const place *self, const rtk_value *value, const char *format, ...) {
    char cause[sizeof self->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail(self->error, "%s:%u: %s%s", self->file, value->line, self->section, cause);
}

bool place_refuse(const place *self, const rtk_value *value, const char *advice) {
    char shown[96] = "a table";
    if (value->type == RTK_VALUE_BOOL) (void)snprintf(shown, sizeof shown, "%s", value->boolean ? "true" : "false");
    if (value->type == RTK_VALUE_NUMBER) (void)snprintf(shown, sizeof shown, "%.15g", value->number);
    if (value->type == RTK_VALUE_STRING) (void)snprintf(shown, sizeof shown, "\"%.80s\"", value->string);
    if (value->type == RTK_VALUE_LIST) (void)snprintf(shown, sizeof shown, "a list of %u", value->count);
    return place_fail(self, value, "%.80s is %s; use %s", value->key, shown, advice);
}

bool place_unknown(const place *self, const rtk_value *value, const char *const *names, size_t count) {
    name_search search = {.wanted = value->key};
    for (size_t i = 0; i < count; i++) name_search_offer(&search, names[i]);
    return place_fail(self, value, "unknown key \"%.80s\"; %s", value->key,
                      name_search_advice(&search, "docs/reference/project-files.md lists the keys"));
}

bool place_read(const place *self, const rtk_value *value, const rtk_option *row, void *def) {
    const rtk_entity_reader_def source = {.size = sizeof source, .file = self->file};
    return succeeded(rtk_read_option(&source, self->section, value, row, def, self->error));
}

bool value_is_table(const place *at, const rtk_value *value) {
    return value->type == RTK_VALUE_TABLE || place_refuse(at, value, "a table: a [section] in single brackets, or { }");
}

bool value_has_only(const place *at, const rtk_value *table, const char *const *names, size_t count) {
    if (!value_is_table(at, table)) return false;
    for (uint32_t i = 0; i < table->count; i++) {
        size_t known = 0;
        while (known < count && strcmp(names[known], table->items[i].key) != 0) known++;
        if (known == count) return place_unknown(at, &table->items[i], names, count);
    }
    return true;
}
