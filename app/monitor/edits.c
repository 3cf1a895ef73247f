/* The changes that the page can make, with --monitor-edit. */
#include "monitor/api.h"

#include "monitor/change.h"

#include <string.h>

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
    return key && change_option(json_object_get(body, "value"), key, &def, error) &&
           apply_key(world, entity, &def, key, error);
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
