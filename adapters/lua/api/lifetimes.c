/* Entities that despawn by themselves, so that a flash needs no cleaning up in a hook that may not run. */
#include "api/api.h"

#include <math.h>

/* Its address is the registry's key of a table from each handle to the seconds that it has left. */
static const char LIFETIMES = 0;

int api_despawn_after(lua_State *lua) {
    api_refuse_in_tick(lua, "despawn_after", "count the time in a timer field, and call despawn");
    const rtk_world *world = api_writable_world(lua);
    const rtk_entity entity = api_self(lua);
    const lua_Number seconds = luaL_checknumber(lua, 2);
    if (!isfinite(seconds) || seconds < 0) script_raise(lua, "despawn_after takes a number of seconds, 0 or more");
    if (!rtk_exists(world, entity)) return api_push_bool(lua, false);
    rtk_entity_def def;
    api_check(lua, rtk_describe(api_world(lua), entity, &def, sizeof def));
    if (def.networked && !rtk_is_authority(world)) return api_push_bool(lua, false);
    if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &LIFETIMES) == LUA_TNIL) {
        lua_newtable(lua);
        lua_pushvalue(lua, -1);
        lua_rawsetp(lua, LUA_REGISTRYINDEX, &LIFETIMES);
    }
    lua_pushnumber(lua, seconds);
    lua_rawseti(lua, -2, (lua_Integer)entity);
    return api_push_bool(lua, true);
}

/* It only changes keys that are there, so Lua allocates nothing and can't raise an error. An entity goes in the frame
 * after its time ran out, so that even the briefest is drawn once. */
void api_age_lifetimes(rtk_script *script, double seconds) {
    lua_State *lua = script->lua;
    if (!lua) return;
    if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &LIFETIMES) == LUA_TTABLE) {
        for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
            const lua_Integer handle = lua_tointeger(lua, -2);
            const lua_Number left = lua_tonumber(lua, -1);
            if (left < 0 && rtk_exists(script->world, (rtk_entity)handle))
                (void)rtk_despawn(script->world, (rtk_entity)handle);
            if (rtk_exists(script->world, (rtk_entity)handle))
                lua_pushnumber(lua, left - seconds);
            else
                lua_pushnil(lua);
            lua_rawseti(lua, -4, handle);
        }
    }
    lua_pop(lua, 1);
}
