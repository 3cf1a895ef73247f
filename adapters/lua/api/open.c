/* Installs every topic's globals, and the type that gives an entity its methods. */
#include "api/vectors.h"

static const luaL_Reg *const GLOBALS[] = {API_WORLD_GLOBALS,   API_TIME_SCALE_GLOBALS, API_COMPONENT_GLOBALS,
                                          API_QUERY_GLOBALS,   API_DRAWN_GLOBALS,      API_REQUEST_GLOBALS,
                                          API_NETWORK_GLOBALS, API_WINDOW_GLOBALS,     API_MESSAGE_GLOBALS,
                                          API_DRAWING_GLOBALS, API_SOUND_GLOBALS};
static const luaL_Reg *const METHODS[] = {
    API_ENTITY_METHODS, API_BODY_METHODS,  API_JOINT_METHODS, API_CONTROLLER_METHODS, API_COMPONENT_METHODS,
    API_QUERY_METHODS,  API_DRAWN_METHODS, API_VIEW_METHODS,  API_CHANGE_METHODS,     API_LAYER_METHODS};

static int unknown_method(lua_State *lua) {
    name_search search = {.wanted = luaL_tolstring(lua, 2, NULL), .unordered = true};
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) name_search_offer(&search, lua_tostring(lua, -2));
    script_raise(lua, "an entity has no method \"%.64s\"; %s", search.wanted,
                 name_search_advice(&search, "docs/reference/lua.md lists them"));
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
    for (size_t i = 0; i < COUNT_OF(METHODS); i++) luaL_setfuncs(lua, METHODS[i], 0);
    lua_setfield(lua, -2, "__index");

    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}

void api_open(lua_State *lua) {
    open_entity_type(lua);
    api_open_components(lua);
    api_open_store(lua);
    api_open_vectors(lua);
    api_open_rotations(lua);
    lua_pushglobaltable(lua);
    for (size_t i = 0; i < COUNT_OF(GLOBALS); i++) luaL_setfuncs(lua, GLOBALS[i], 0);
    lua_pop(lua, 1);
}
