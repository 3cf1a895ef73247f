/* The changes that the page can make, with --monitor-edit. */
#include "monitor/api.h"

#include "base/nearest.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

/* Reads a number, a string or a bool into that row's member of `def`. */
static bool change_option(const json_t *value, const rtk_option *row, void *def, rtk_error *error) {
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

/* The row that the body's "key" names. */
static const rtk_option *change_key(const json_t *body, const rtk_option *rows, rtk_error *error) {
    const char *key = json_string_value(json_object_get(body, "key"));
    name_search search = {.wanted = key ? key : ""};
    const rtk_option *found = rtk_option_find(rows, search.wanted);
    if (found) return found;
    for (const rtk_option *row = rows; row->name; row++) name_search_offer(&search, row->name);
    error_write(error, RTK_INVALID, "unknown key \"%.64s\"; %s", search.wanted,
                name_search_advice(&search, "/api/entity shows the keys"));
    return NULL;
}

/* Whether the world took a change; `error` gets its reason if not. */
static bool change_accepted(const rtk_world *world, rtk_result result, rtk_error *error) {
    if (result != RTK_OK) *error = *rtk_last_error(world);
    return result == RTK_OK;
}

/* The body's "id". It is never null, but may be gone. */
static bool change_entity(const json_t *body, rtk_entity *entity, rtk_error *error) {
    const char *id = json_string_value(json_object_get(body, "id"));
    char *end = NULL;
    *entity = id ? strtoull(id, &end, 10) : 0;
    return (*entity && !*end) || fail(error, "id takes an entity's id from /api/entities, as a string");
}

/* Gives the world the value that `def` has for that key. */
static bool apply_key(rtk_world *world, rtk_entity entity, const rtk_entity_def *def, const rtk_option *key,
                      rtk_error *error) {
    switch (key->offset) {
    case offsetof(rtk_entity_def, view): return change_accepted(world, rtk_set_view(world, entity, def->view), error);
    case offsetof(rtk_entity_def, owner):
        return change_accepted(world, rtk_set_owner(world, entity, def->owner), error);
    case offsetof(rtk_entity_def, priority):
        return change_accepted(world, rtk_set_priority(world, entity, def->priority), error);
    case offsetof(rtk_entity_def, room): return change_accepted(world, rtk_set_room(world, entity, def->room), error);
    case offsetof(rtk_entity_def, sync_rotation):
    case offsetof(rtk_entity_def, sync_scale):
        return change_accepted(world, rtk_set_sync(world, entity, def->sync_rotation, def->sync_scale), error);
    default:
        return fail(error, "the monitor can't change %s; use view, owner, priority, room, sync_rotation or sync_scale",
                    key->name);
    }
}

bool api_edit_entity(session *match, const json_t *body, rtk_error *error) {
    rtk_world *world = rtk_peer_world(match->peer);
    rtk_entity entity = 0;
    rtk_entity_def def;
    if (!change_entity(body, &entity, error) ||
        !change_accepted(world, rtk_describe(world, entity, &def, sizeof def), error))
        return false;
    const rtk_option *key = change_key(body, rtk_def_table(RTK_DEF_ENTITY)->rows, error);
    if (!key) return false;
    /* apply_key refuses the others, and names the keys that the monitor can change. */
    const bool is_plain = key->type != RTK_OPTION_DEF && key->type != RTK_OPTION_SPECIAL;
    return (!is_plain || change_option(json_object_get(body, "value"), key, &def, error)) &&
           apply_key(world, entity, &def, key, error);
}

bool api_edit_forecast(session *match, const json_t *body, rtk_error *error) {
    rtk_world *world = rtk_peer_world(match->peer);
    rtk_forecast_def def;
    rtk_forecast_def_init(&def, sizeof def);
    rtk_entity entity;
    if (!change_entity(body, &entity, error)) return false;
    const rtk_option *knob = change_key(body, rtk_def_table(RTK_DEF_FORECAST)->rows, error);
    return knob && change_option(json_object_get(body, "value"), knob, &def, error) &&
           change_accepted(world, rtk_set_forecast(world, entity, &def), error);
}

bool api_reset_forecast(session *match, const json_t *body, rtk_error *error) {
    rtk_world *world = rtk_peer_world(match->peer);
    rtk_entity entity;
    return change_entity(body, &entity, error) && change_accepted(world, rtk_set_forecast(world, entity, NULL), error);
}

static bool read_address(const json_t *body, uint32_t lowest_port, server_address *address, rtk_error *error) {
    const char *host = json_string_value(json_object_get(body, "address"));
    if (!host || !*host || strlen(host) >= sizeof address->host)
        return fail(error, "address takes a host's name or IP address");
    uint32_t port = 0;
    const rtk_option row = {"port", RTK_OPTION_UINT, .low = lowest_port, .high = UINT16_MAX};
    if (!change_option(json_object_get(body, "port"), &row, &port, error)) return false;
    (void)snprintf(address->host, sizeof address->host, "%s", host);
    address->port = (uint16_t)port;
    return true;
}

bool api_connect(session *match, const json_t *body, rtk_error *error) {
    server_address at = {0};
    return read_address(body, 1, &at, error) && session_connect(match, at.host, at.port, error) == RTK_OK;
}

bool api_host(session *match, const json_t *body, rtk_error *error) {
    server_address at = {0};
    return read_address(body, 0, &at, error) && session_host(match, at.host, at.port, error) == RTK_OK;
}

bool api_disconnect(session *match, const json_t *body, rtk_error *error) {
    (void)body;
    if (match->role == RTK_SERVER) return fail(error, "a dedicated server can't disconnect; stop it with SIGTERM");
    session_disconnect(match);
    return true;
}

/* A key that is left out keeps its value. */
bool api_set_lag(session *match, const json_t *body, rtk_error *error) {
    static const char *const KEYS[] = {"rtt_ms", "jitter_ms", "loss_pct"};
    rtk_conditions lag = match->conditions;
    size_t known = 0;
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const json_t *value = json_object_get(body, KEYS[i]);
        if (!value) continue;
        if (!change_option(value, rtk_option_find(rtk_def_table(RTK_DEF_CONDITIONS)->rows, KEYS[i]), &lag, error))
            return false;
        known++;
    }
    if (known < json_object_size(body)) return fail(error, "unknown key; use rtt_ms, jitter_ms and loss_pct");
    return session_set_conditions(match, &lag, error) == RTK_OK;
}
