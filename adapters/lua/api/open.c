/* Installs the functions and methods, and holds the rules that all of them share. */
#include "api/api.h"

static const char METHODS[] = "retick.methods";

void api_add_globals(lua_State *lua, const luaL_Reg *functions) {
    lua_pushglobaltable(lua);
    luaL_setfuncs(lua, functions, 0);
    lua_pop(lua, 1);
}

void api_add_methods(lua_State *lua, const luaL_Reg *methods) {
    lua_getfield(lua, LUA_REGISTRYINDEX, METHODS);
    luaL_setfuncs(lua, methods, 0);
    lua_pop(lua, 1);
}

static int unknown_method(lua_State *lua) {
    name_search search = {.wanted = luaL_tolstring(lua, 2, NULL), .unordered = true};
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) name_search_offer(&search, lua_tostring(lua, -2));
    script_raise(lua, "an entity has no method \"%.64s\"; did you mean \"%s\"?", search.wanted, search.nearest);
}

static int refuse_field(lua_State *lua) {
    script_raise(lua, "can't set \"%.64s\" on an entity; call one of its methods, or keep the value in a component",
                 luaL_tolstring(lua, 2, NULL));
}

static int entity_text(lua_State *lua) {
    char label[API_LABEL_BYTES];
    lua_pushstring(lua, api_label(lua, api_self(lua), label));
    return 1;
}

static void open_entity_type(lua_State *lua) {
    static const luaL_Reg events[] = {{"__newindex", refuse_field}, {"__tostring", entity_text}, {0}};
    lua_pushlightuserdata(lua, NULL);
    luaL_newlib(lua, events);
    api_set_string(lua, "__name", "entity");
    api_set_string(lua, "__metatable", "entity");

    lua_newtable(lua);
    lua_createtable(lua, 0, 1);
    lua_pushcfunction(lua, unknown_method);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, LUA_REGISTRYINDEX, METHODS);
    lua_setfield(lua, -2, "__index");

    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}

void api_open(lua_State *lua) {
    open_entity_type(lua);
    api_open_world(lua);
    api_open_entity(lua);
    api_open_body(lua);
    api_open_controllers(lua);
    api_open_components(lua);
    api_open_queries(lua);
    api_open_drawn(lua);
    api_open_views(lua);
    api_open_messages(lua);
    api_open_requests(lua);
    api_open_network(lua);
    api_open_window(lua);
    api_open_rotations(lua);
}

rtk_world *api_writable_world(lua_State *lua) {
    const rtk_script *script = script_of(lua);
    if (script->observer) script_raise(lua, "%s may read the world, but can't change it or send", script->observer);
    return script->world;
}

void api_refuse_in_tick(lua_State *lua, const char *function, const char *advice) {
    if (script_of(lua)->in_step)
        script_raise(lua, "%s can't be called inside a tick, which may be replayed; %s", function, advice);
}

void api_check(lua_State *lua, rtk_result result) {
    if (result != RTK_OK) script_raise(lua, "%s", rtk_last_error(api_world(lua))->message);
}

int api_give_bool(lua_State *lua, bool value) {
    lua_pushboolean(lua, value);
    return 1;
}

int api_give_integer(lua_State *lua, lua_Integer value) {
    lua_pushinteger(lua, value);
    return 1;
}

int api_give_entity(lua_State *lua, rtk_entity entity) {
    api_push_entity(lua, entity);
    return 1;
}

int api_give_entities(lua_State *lua, rtk_iter entities) {
    lua_newtable(lua);
    for (lua_Integer count = 1; rtk_next(&entities); count++) {
        api_push_entity(lua, entities.entity);
        lua_rawseti(lua, -2, count);
    }
    return 1;
}

int api_give_vec3(lua_State *lua, rtk_vec3 vector) {
    api_push_vec3(lua, vector);
    return 1;
}

int api_give_quat(lua_State *lua, rtk_quat rotation) {
    api_push_quat(lua, rotation);
    return 1;
}

int api_written(lua_State *lua, rtk_result result) {
    if (result != RTK_NOT_SIMULATED && result != RTK_NOT_FOUND) api_check(lua, result);
    return api_give_bool(lua, result == RTK_OK);
}

int api_written_by_server(lua_State *lua, rtk_result result) {
    const bool on_client = result == RTK_NOT_ALLOWED && !rtk_is_authority(api_world(lua));
    return api_written(lua, on_client ? RTK_NOT_SIMULATED : result);
}
