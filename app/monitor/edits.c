/* The changes that the page can make, with --monitor-edit. */
#include "monitor/api.h"

#include "monitor/change.h"

#include <string.h>

typedef enum entity_key { VIEW, OWNER, PRIORITY, ROOM, SYNC_ROTATION, SYNC_SCALE } entity_key;
static const char *const ENTITY_KEYS[] = {"view", "owner", "priority", "room", "sync_rotation", "sync_scale"};

static bool set_key(rtk_world *world, rtk_entity entity, const rtk_entity_def *def, entity_key key, const json_t *value,
                    rtk_error *error) {
    const char *name = ENTITY_KEYS[key];
    size_t view;
    uint32_t whole = 0;
    double number;
    switch (key) {
    case VIEW:
        return change_choice(value, name, API_VIEWS, COUNT_OF(API_VIEWS), &view, error) &&
               change_accepted(world, rtk_set_view(world, entity, (rtk_view)view), error);
    case OWNER:
        return change_whole(value, name, 0, UINT32_MAX, &whole, error) &&
               change_accepted(world, rtk_set_owner(world, entity, whole), error);
    case PRIORITY:
        return change_number(value, name, 0, 1e6, &number, error) &&
               change_accepted(world, rtk_set_priority(world, entity, (float)number), error);
    case ROOM:
        return change_whole(value, name, 0, UINT32_MAX, &whole, error) &&
               change_accepted(world, rtk_set_room(world, entity, whole), error);
    case SYNC_ROTATION:
    case SYNC_SCALE: break;
    }
    if (!json_is_boolean(value)) return fail(error, "%s takes true or false", name);
    const bool rotation = key == SYNC_ROTATION ? json_is_true(value) : def->sync_rotation;
    const bool scale = key == SYNC_SCALE ? json_is_true(value) : def->sync_scale;
    return change_accepted(world, rtk_set_sync(world, entity, rotation, scale), error);
}

bool api_edit_entity(session *match, const json_t *body, rtk_error *error) {
    rtk_world *world = rtk_peer_world(match->peer);
    rtk_entity entity = 0;
    rtk_entity_def def;
    size_t key;
    return change_entity(body, &entity, error) &&
           change_accepted(world, rtk_describe(world, entity, &def, sizeof def), error) &&
           change_choice(json_object_get(body, "key"), "key", ENTITY_KEYS, COUNT_OF(ENTITY_KEYS), &key, error) &&
           set_key(world, entity, &def, (entity_key)key, json_object_get(body, "value"), error);
}

static bool read_address(const json_t *body, uint32_t lowest_port, server_address *address, rtk_error *error) {
    const char *host = json_string_value(json_object_get(body, "address"));
    if (!host || !*host || strlen(host) >= sizeof address->host)
        return fail(error, "address takes a host's name or IP address");
    uint32_t port = 0;
    if (!change_whole(json_object_get(body, "port"), "port", lowest_port, UINT16_MAX, &port, error)) return false;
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
    static const double HIGHEST[] = {10000, 10000, 100};
    rtk_conditions lag = match->conditions;
    float *const fields[] = {&lag.rtt_ms, &lag.jitter_ms, &lag.loss_pct};
    size_t known = 0;
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const json_t *value = json_object_get(body, KEYS[i]);
        double number;
        if (!value) continue;
        if (!change_number(value, KEYS[i], 0, HIGHEST[i], &number, error)) return false;
        *fields[i] = (float)number;
        known++;
    }
    if (known < json_object_size(body)) return fail(error, "unknown key; use rtt_ms, jitter_ms and loss_pct");
    return session_set_conditions(match, &lag, error) == RTK_OK;
}
