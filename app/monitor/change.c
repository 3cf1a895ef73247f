/* Reads the parts of a change that the page has asked for. */
#include "monitor/change.h"

#include "base/nearest.h"
#include "text.h"

#include <stdlib.h>

bool change_option(const json_t *value, const rtk_option *row, void *def, rtk_error *error) {
    if (!json_is_number(value) && !json_is_string(value) && !json_is_boolean(value))
        return fail(error, "%s has no value; give it a number, a string, true or false", row->name);
    const rtk_value plain = {.type = json_is_number(value)   ? RTK_VALUE_NUMBER
                                     : json_is_string(value) ? RTK_VALUE_STRING
                                                             : RTK_VALUE_BOOL,
                             .key = row->name,
                             .boolean = json_is_true(value),
                             .number = json_number_value(value),
                             .string = json_string_value(value)};
    return succeeded(rtk_read_option(NULL, NULL, &plain, row, def, error));
}

const rtk_option *change_key(const json_t *body, const rtk_option *rows, rtk_error *error) {
    const char *key = json_string_value(json_object_get(body, "key"));
    name_search search = {.wanted = key ? key : ""};
    const rtk_option *found = rtk_option_find(rows, search.wanted);
    if (found) return found;
    for (const rtk_option *row = rows; row->name; row++) name_search_offer(&search, row->name);
    error_write(error, RTK_INVALID, "unknown key \"%.64s\"; %s", search.wanted,
                name_search_advice(&search, "/api/entity shows the keys"));
    return NULL;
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
