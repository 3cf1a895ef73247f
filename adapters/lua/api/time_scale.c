/* Pause and time scale. */
#include "api/api.h"

static int set_paused(lua_State *lua) {
    bool paused = false;
    api_read_plain(lua, (api_argument){1, "paused", 0}, RTK_OPTION_BOOL, &paused);
    (void)api_writable_world(lua);
    return api_written_by_server(lua, rtk_set_paused(script_of(lua)->peer, paused));
}

static int set_time_scale(lua_State *lua) {
    float scale = 1;
    api_read_plain(lua, (api_argument){1, "scale", 0}, RTK_OPTION_FLOAT, &scale);
    (void)api_writable_world(lua);
    return api_written_by_server(lua, rtk_set_time_scale(script_of(lua)->peer, scale));
}

static int is_paused(lua_State *lua) { return api_push_bool(lua, rtk_is_paused(script_of(lua)->peer)); }

static int time_scale(lua_State *lua) {
    lua_pushnumber(lua, (lua_Number)rtk_time_scale(script_of(lua)->peer));
    return 1;
}

const luaL_Reg API_TIME_SCALE_GLOBALS[] = {
    {"set_paused", set_paused},
    {"set_time_scale", set_time_scale},
    {"is_paused", is_paused},
    {"time_scale", time_scale},
    {0},
};
