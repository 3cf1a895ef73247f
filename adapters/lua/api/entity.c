/* An entity's identity, its place in the hierarchy, and how it is networked. */
#include "api/api.h"
#include "sandbox/sandbox.h"

static int exists(lua_State *lua) { return api_push_bool(lua, rtk_exists(api_world(lua), api_self(lua))); }

static int is_pending(lua_State *lua) { return api_push_bool(lua, api_self(lua) == RTK_PENDING); }

static int is_simulated(lua_State *lua) { return api_push_bool(lua, rtk_is_simulated(api_world(lua), api_self(lua))); }

static int name(lua_State *lua) {
    lua_pushstring(lua, rtk_name(api_world(lua), api_self(lua)));
    return 1;
}

static int network_id(lua_State *lua) { return api_push_integer(lua, rtk_network_id(api_world(lua), api_self(lua))); }

static int owner(lua_State *lua) { return api_push_integer(lua, rtk_owner(api_world(lua), api_self(lua))); }

static int describe(lua_State *lua) {
    static const char *const KEYS[] = {"name",     "body",      "view",     "pose_mode",   "mass",
                                       "priority", "layer",     "room",     "owner",       "enabled",
                                       "sensor",   "networked", "friction", "restitution", "visible"};
    rtk_entity_def def;
    api_check(lua, rtk_describe(api_world(lua), api_living_self(lua), &def, sizeof def));
    lua_newtable(lua);
    api_set_string(lua, "prefab", def.prefab && def.prefab[0] ? def.prefab : NULL);
    api_set_string(lua, "model", def.model && def.model[0] ? def.model : NULL);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) api_set_option(lua, api_entity_option(KEYS[i]), &def);
    return 1;
}

static int despawn(lua_State *lua) { return api_written(lua, rtk_despawn(api_writable_world(lua), api_self(lua))); }

static int random_number(lua_State *lua) { return sandbox_random(lua, 2, api_self(lua)); }

static int parent(lua_State *lua) { return api_push_entity(lua, rtk_parent(api_world(lua), api_self(lua))); }

static int children(lua_State *lua) { return api_push_entities(lua, rtk_children(api_world(lua), api_self(lua))); }

static int part(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    return api_push_entity(lua, rtk_part(api_world(lua), entity, api_check_text(lua, 2)));
}

static int parts(lua_State *lua) { return api_push_entities(lua, rtk_parts(api_world(lua), api_self(lua))); }

static int whole(lua_State *lua) { return api_push_entity(lua, rtk_whole(api_world(lua), api_self(lua))); }

static int set_parent(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    const rtk_entity new_parent = lua_toboolean(lua, 2) ? api_check_entity(lua, 2) : 0;
    return api_written(lua, rtk_set_parent(api_writable_world(lua), entity, new_parent));
}

rtk_entity_def api_read_key(lua_State *lua, const char *key) {
    rtk_entity_def def = {0};
    api_read(lua, (api_argument){2, key, api_self(lua)}, api_entity_option(key), &def);
    return def;
}

static int set_body_type(lua_State *lua) {
    const rtk_body_type type = api_read_key(lua, "body").body;
    return api_written(lua, rtk_set_body_type(api_writable_world(lua), api_self(lua), type));
}

static int set_enabled(lua_State *lua) {
    const bool enabled = api_read_key(lua, "enabled").enabled;
    return api_written(lua, rtk_set_enabled(api_writable_world(lua), api_self(lua), enabled));
}

static int set_color(lua_State *lua) {
    const uint32_t color = api_read_key(lua, "color").color;
    return api_written_by_server(lua, rtk_set_color(api_writable_world(lua), api_self(lua), color));
}

static int set_owner(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    return api_written_by_server(lua, rtk_set_owner(api_writable_world(lua), entity, api_check_client(lua, 2)));
}

static int make_avatar(lua_State *lua) {
    return api_written_by_server(lua, rtk_set_avatar(api_writable_world(lua), api_self(lua)));
}

static int set_view(lua_State *lua) {
    const rtk_view view = api_read_key(lua, "view").view;
    return api_written_by_server(lua, rtk_set_view(api_writable_world(lua), api_self(lua), view));
}

static int set_priority(lua_State *lua) {
    const float priority = api_read_key(lua, "priority").priority;
    return api_written_by_server(lua, rtk_set_priority(api_writable_world(lua), api_self(lua), priority));
}

static int set_room(lua_State *lua) {
    const uint32_t room = api_read_key(lua, "room").room;
    return api_written_by_server(lua, rtk_set_room(api_writable_world(lua), api_self(lua), room));
}

static int set_sync(lua_State *lua) {
    static const rtk_option rows[] = {
        {"rotation", RTK_OPTION_BOOL, .offset = offsetof(rtk_entity_def, sync_rotation)},
        {"scale", RTK_OPTION_BOOL, .offset = offsetof(rtk_entity_def, sync_scale)},
        {0},
    };
    const rtk_entity entity = api_self(lua);
    rtk_entity_def def;
    const rtk_result result = rtk_describe(api_world(lua), entity, &def, sizeof def);
    if (result != RTK_OK) return api_written(lua, result);
    api_read_keys(lua, (api_argument){2, "sync", entity}, rows, &def);
    return api_written_by_server(lua, rtk_set_sync(api_writable_world(lua), entity, def.sync_rotation, def.sync_scale));
}

const luaL_Reg API_ENTITY_METHODS[] = {
    {"exists", exists},
    {"is_pending", is_pending},
    {"is_simulated", is_simulated},
    {"name", name},
    {"network_id", network_id},
    {"owner", owner},
    {"describe", describe},
    {"despawn", despawn},
    {"despawn_after", api_despawn_after},
    {"random", random_number},
    {"parent", parent},
    {"children", children},
    {"part", part},
    {"parts", parts},
    {"whole", whole},
    {"set_parent", set_parent},
    {"set_body_type", set_body_type},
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
