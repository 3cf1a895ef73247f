/* Reads the parts of a change that the page has asked for. */
#include "monitor/change.h"

#include "guess.h"
#include "text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool change_number(const json_t *value, const char *name, double low, double high, double *number, rtk_error *error) {
    *number = json_number_value(value);
    return (json_is_number(value) && *number >= low && *number <= high) ||
           fail(error, "%s takes a number from %.0f to %.0f", name, low, high);
}

bool change_whole(const json_t *value, const char *name, double low, double high, uint32_t *whole, rtk_error *error) {
    double number;
    if (!change_number(value, name, low, high, &number, error) || number != floor(number))
        return fail(error, "%s takes a whole number from %.0f to %.0f", name, low, high);
    *whole = (uint32_t)number;
    return true;
}

bool change_choice(const json_t *value, const char *name, const char *const *choices, size_t count, size_t *index,
                   rtk_error *error) {
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    for (*index = 0; *index < count; ++*index)
        if (strcmp(choices[*index], text) == 0) return true;
    const char *meant = guess_name(text, choices, count);
    if (meant) return fail(error, "unknown %s \"%.64s\"; did you mean \"%s\"?", name, text, meant);
    return fail(error, "unknown %s \"%.64s\"; use one such as \"%s\"", name, text, choices[0]);
}

bool change_accepted(const rtk_world *world, rtk_result result, rtk_error *error) {
    if (result != RTK_OK) *error = *rtk_last_error(world);
    return result == RTK_OK;
}

bool change_entity(const json_t *body, rtk_entity *entity, rtk_error *error) {
    const char *id = json_string_value(json_object_get(body, "id"));
    char *end = NULL;
    *entity = id ? strtoull(id, &end, 10) : 0;
    return (*entity && !*end) || fail(error, "id takes an entity's id from /api/entities, as a string");
}
