/* Reads typed values from a project file's tree. Each failure names the file, line, key, cause and way out. */
#include "project/values.h"

#include "guess.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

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
    const char *meant = guess_name(value->key, names, count);
    if (meant) return place_fail(self, value, "unknown key \"%.80s\"; did you mean \"%s\"?", value->key, meant);
    char all[120] = "use";
    for (size_t i = 0; i < count; i++) {
        const size_t length = strlen(all), room = sizeof all - length;
        const char *joint = i == 0 ? "" : i + 1 < count ? "," : " or";
        if ((size_t)snprintf(all + length, room, "%s \"%s\"", joint, names[i]) >= room)
            return place_fail(self, value, "unknown key \"%.80s\"; docs/reference/project-files.md lists the keys",
                              value->key);
    }
    return place_fail(self, value, "unknown key \"%.80s\"; %s", value->key, all);
}

const rtk_value *value_find(const rtk_value *table, const char *key) {
    for (uint32_t i = 0; table && table->type == RTK_VALUE_TABLE && i < table->count; i++)
        if (strcmp(table->items[i].key, key) == 0) return &table->items[i];
    return NULL;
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

bool value_bool(const place *at, const rtk_value *value, bool *result) {
    *result = value->boolean;
    return value->type == RTK_VALUE_BOOL || place_refuse(at, value, "true or false, without quotes");
}

static bool read_number(const place *at, const rtk_value *value, double low, double high, bool whole) {
    const bool is_number = value->type == RTK_VALUE_NUMBER;
    const bool in_range = value->number >= low && value->number <= high;
    if (is_number && in_range && (!whole || value->number == floor(value->number))) return true;
    const char *kind = whole ? "a whole number from " : "a number from ";
    char advice[128];
    (void)snprintf(advice, sizeof advice, "%s%.15g to %.15g%s", is_number && !in_range ? "" : kind, low, high,
                   value->type == RTK_VALUE_STRING ? ", without quotes" : "");
    return place_refuse(at, value, advice);
}

bool value_number(const place *at, const rtk_value *value, double low, double high, double *result) {
    *result = value->number;
    return read_number(at, value, low, high, false);
}

bool value_whole(const place *at, const rtk_value *value, double low, double high, double *result) {
    *result = value->number;
    return read_number(at, value, low, high, true);
}

bool value_vec3(const place *at, const rtk_value *value, double low, double high, rtk_vec3 *result) {
    static const char *const AXES[] = {"x", "y", "z"};
    double axes[3];
    for (size_t i = 0; i < 3; i++) {
        const rtk_value *item =
            value->type == RTK_VALUE_LIST && i < value->count ? &value->items[i] : value_find(value, AXES[i]);
        if (!item || value->count != 3) return place_refuse(at, value, "three numbers: [x, y, z]");
        char key[96];
        (void)snprintf(key, sizeof key, "%.80s's %s", value->key, AXES[i]);
        rtk_value named = *item;
        named.key = key;
        if (!value_number(at, &named, low, high, &axes[i])) return false;
    }
    *result = (rtk_vec3){(float)axes[0], (float)axes[1], (float)axes[2]};
    return true;
}

bool value_text(const place *at, const rtk_value *value, const char **result) {
    *result = value->string;
    return (value->type == RTK_VALUE_STRING && value->string[0]) || place_refuse(at, value, "some text, in quotes");
}

bool value_choice(const place *at, const rtk_value *value, const char *const *names, size_t count, size_t *index) {
    char advice[256] = "";
    for (*index = 0; *index < count; ++*index) {
        if (value->type == RTK_VALUE_STRING && strcasecmp(value->string, names[*index]) == 0) return true;
        const char *separator = *index + 1 == count ? " or " : ", ";
        const size_t length = strlen(advice);
        (void)snprintf(advice + length, sizeof advice - length, "%s\"%s\"", length ? separator : "", names[*index]);
    }
    const char *meant = value->type == RTK_VALUE_STRING ? guess_name(value->string, names, count) : NULL;
    if (meant) {
        const size_t length = strlen(advice);
        (void)snprintf(advice + length, sizeof advice - length, " (did you mean \"%s\"?)", meant);
    }
    return place_refuse(at, value, advice);
}
