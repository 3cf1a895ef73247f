/* When a script may write, and what it is told of the core's answer. */
#include "api/api.h"

#include <string.h>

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

void api_warn_once(lua_State *lua, const char *text) {
    char place[SCRIPT_TRACE_BYTES];
    script_trace(lua, place);
    char *end = strstr(place, ": in ");
    if (end) *end = '\0';
    char line[SCRIPT_MESSAGE_BYTES] = "";
    text_append(line, sizeof line, "%s: %s", place, text);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, "retick.warnings");
    if (lua_getfield(lua, -1, line) == LUA_TNIL) {
        lua_pushboolean(lua, true);
        lua_setfield(lua, -3, line);
        script_log(script_of(lua), RTK_LOG_WARNING, "%s", line);
    }
    lua_pop(lua, 2);
}

int api_written(lua_State *lua, rtk_result result) {
    /* The same line works on a host, so nothing else would say why it does nothing here. */
    if (result == RTK_NOT_SIMULATED && !script_of(lua)->in_step &&
        rtk_is_simulated(api_world(lua), api_to_entity(lua, 1)))
        api_warn_once(lua, "this write changed nothing, since a client can write to a networked entity only inside a "
                           "tick; do it in on_fixed_update");
    if (result != RTK_NOT_SIMULATED && result != RTK_NOT_FOUND) api_check(lua, result);
    return api_push_bool(lua, result == RTK_OK);
}

int api_written_by_server(lua_State *lua, rtk_result result) {
    const bool on_client =
        (result == RTK_NOT_ALLOWED || result == RTK_NOT_SIMULATED) && !rtk_is_authority(api_world(lua));
    return on_client ? api_push_bool(lua, false) : api_written(lua, result);
}
