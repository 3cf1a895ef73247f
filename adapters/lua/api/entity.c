/* An entity's identity, its place in the hierarchy, and how it is networked. */
#include "api/api.h"
#include "sandbox/sandbox.h"

static int exists(lua_State *lua) { return api_give_bool(lua, rtk_exists(api_world(lua), api_self(lua))); }

static int is_pending(lua_State *lua) { return api_give_bool(lua, api_self(lua) == RTK_PENDING); }

static int is_simulated(lua_State *lua) { return api_give_bool(lua, rtk_is_simulated(api_world(lua), api_self(lua))); }

static int name(lua_State *lua) {
    lua_pushstring(lua, rtk_name(api_world(lua), api_self(lua)));
    return 1;
}

static int network_id(lua_State *lua) { return api_give_integer(lua, rtk_network_id(api_world(lua), api_self(lua))); }

static int owner(lua_State *lua) { return api_give_integer(lua, rtk_owner(api_world(lua), api_self(lua))); }

static int describe(lua_State *lua) {
    rtk_entity_def def;
    api_check(lua, rtk_describe(api_world(lua), api_living_self(lua), &def, sizeof def));
    lua_newtable(lua);
    api_set_string(lua, "name", def.name);
    api_set_string(lua, "prefab", def.prefab && def.prefab[0] ? def.prefab : NULL);
    api_set_string(lua, "model", def.model && def.model[0] ? def.model : NULL);
    api_set_string(lua, "body", KEY_BODY_TYPES[def.body]);
    api_set_string(lua, "view", KEY_VIEWS[def.view]);
    api_set_string(lua, "pose_mode", KEY_POSE_MODES[def.pose_mode]);
    api_set_number(lua, "mass", def.mass);
    api_set_number(lua, "priority", def.priority);
    api_set_integer(lua, "layer", def.layer);
    api_set_integer(lua, "room", def.room);
    api_set_integer(lua, "owner", def.owner);
    api_set_bool(lua, "enabled", def.enabled);
    api_set_bool(lua, "sensor", def.sensor);
    api_set_bool(lua, "networked", def.networked);
    return 1;
}

static int despawn(lua_State *lua) { return api_written(lua, rtk_despawn(api_writable_world(lua), api_self(lua))); }

static int random_number(lua_State *lua) { return sandbox_random(lua, 2, api_self(lua)); }

static int parent(lua_State *lua) { return api_give_entity(lua, rtk_parent(api_world(lua), api_self(lua))); }

static int children(lua_State *lua) { return api_give_entities(lua, rtk_children(api_world(lua), api_self(lua))); }

static int set_parent(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    const rtk_entity new_parent = lua_toboolean(lua, 2) ? api_check_entity(lua, 2) : 0;
    return api_written(lua, rtk_set_parent(api_writable_world(lua), entity, new_parent));
}

/* Reads argument 2 of a method, and returns its entity. */
static rtk_entity read_setting(lua_State *lua, key_spec spec, void *target) {
    const rtk_entity entity = api_self(lua);
    api_read(lua, (api_argument){2, spec.name, entity}, &spec, target);
    return entity;
}

static int set_body_type(lua_State *lua) {
    rtk_body_type type = RTK_BODY_NONE;
    const rtk_entity entity = read_setting(lua, (key_spec){"body", key_choice, .choices = KEY_BODY_TYPES}, &type);
    return api_written(lua, rtk_set_body_type(api_writable_world(lua), entity, type));
}

static int set_layer(lua_State *lua) {
    uint32_t layer = 0;
    const rtk_entity entity = read_setting(lua, (key_spec){"layer", key_count, .max = RTK_LAYERS - 1}, &layer);
    rtk_entity_def def;
    const rtk_result result = rtk_describe(api_world(lua), entity, &def, sizeof def);
    if (result != RTK_OK) return api_written(lua, result);
    if (!lua_isnoneornil(lua, 3))
        api_read(lua, (api_argument){3, "collides_with", entity}, &(key_spec){.read = key_layers}, &def.collides_with);
    return api_written(lua, rtk_set_layer(api_writable_world(lua), entity, layer, def.collides_with));
}

static int set_enabled(lua_State *lua) {
    bool enabled = false;
    const rtk_entity entity = read_setting(lua, (key_spec){"enabled", .read = key_bool}, &enabled);
    return api_written(lua, rtk_set_enabled(api_writable_world(lua), entity, enabled));
}

static int set_color(lua_State *lua) {
    uint32_t color = 0;
    const rtk_entity entity = read_setting(lua, (key_spec){"color", .read = key_color}, &color);
    return api_written_by_server(lua, rtk_set_color(api_writable_world(lua), entity, color));
}

static int set_owner(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    return api_written_by_server(lua, rtk_set_owner(api_writable_world(lua), entity, api_check_client(lua, 2)));
}

static int make_avatar(lua_State *lua) {
    return api_written_by_server(lua, rtk_set_avatar(api_writable_world(lua), api_self(lua)));
}

static int set_view(lua_State *lua) {
    rtk_view view = RTK_VIEW_AUTO;
    const rtk_entity entity = read_setting(lua, (key_spec){"view", key_choice, .choices = KEY_VIEWS}, &view);
    return api_written_by_server(lua, rtk_set_view(api_writable_world(lua), entity, view));
}

static int set_priority(lua_State *lua) {
    float priority = 1;
    const rtk_entity entity = read_setting(lua, (key_spec){"priority", .read = key_positive}, &priority);
    return api_written_by_server(lua, rtk_set_priority(api_writable_world(lua), entity, priority));
}

static int set_room(lua_State *lua) {
    uint32_t room = 0;
    const rtk_entity entity = read_setting(lua, (key_spec){"room", .read = key_count}, &room);
    return api_written_by_server(lua, rtk_set_room(api_writable_world(lua), entity, room));
}

static int set_sync(lua_State *lua) {
    static const key_spec specs[] = {
        {"rotation", key_bool, .offset = offsetof(rtk_entity_def, sync_rotation)},
        {"scale", key_bool, .offset = offsetof(rtk_entity_def, sync_scale)},
        {0},
    };
    const rtk_entity entity = api_self(lua);
    rtk_entity_def def;
    const rtk_result result = rtk_describe(api_world(lua), entity, &def, sizeof def);
    if (result != RTK_OK) return api_written(lua, result);
    api_read_keys(lua, (api_argument){2, "sync", entity}, specs, &def);
    return api_written_by_server(lua, rtk_set_sync(api_writable_world(lua), entity, def.sync_rotation, def.sync_scale));
}

void api_open_entity(lua_State *lua) {
    static const luaL_Reg methods[] = {
        {"exists", exists},
        {"is_pending", is_pending},
        {"is_simulated", is_simulated},
        {"name", name},
        {"network_id", network_id},
        {"owner", owner},
        {"describe", describe},
        {"despawn", despawn},
        {"random", random_number},
        {"parent", parent},
        {"children", children},
        {"set_parent", set_parent},
        {"set_body_type", set_body_type},
        {"set_layer", set_layer},
        {"set_enabled", set_enabled},
        {"set_color", set_color},
        {"set_owner", set_owner},
        {"make_avatar", make_avatar},
        {"set_view", set_view},
        {"set_priority", set_priority},
        {"set_room", set_room},
        {"set_sync", set_sync},
        {0},
    };
    api_add_methods(lua, methods);
}
