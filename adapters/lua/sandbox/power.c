/* Makes `^` give the same bits everywhere. Lua's own calls libm, and numbers can't have a metamethod for it.
 *
 * So `a ^ b` is loaded as `a ^ false ^ b`, which binds the same way and keeps its line. Booleans get a `__pow`:
 * `false ^ b` sets `b` aside and gives `true`, and `a ^ true`, always the very next instruction, takes it back. */
#include "retick/math.h"
#include "sandbox/sandbox.h"

#include <string.h>

static const char EXPONENT = 0; /* Its address is the registry key of what was set aside. */

/* Past the long string that opens at `at`; or `at`, when none does. */
static const char *skip_long_string(const char *at, const char *end) {
    if (at == end || *at != '[') return at;
    const char *body = at + 1;
    while (body < end && *body == '=') body++;
    if (body == end || *body != '[') return at;
    const ptrdiff_t level = body - at - 1;
    for (const char *close = body + 1; close < end; close++) {
        if (*close != ']') continue;
        const char *last = close + 1;
        while (last < end && *last == '=') last++;
        if (last < end && *last == ']' && last - close - 1 == level) return last + 1;
    }
    return end;
}

/* Past the comment, the string or the single character at `at`. */
static const char *skip_token(const char *at, const char *end) {
    if (end - at >= 2 && at[0] == '-' && at[1] == '-') {
        const char *past = skip_long_string(at + 2, end);
        if (past != at + 2) return past;
        while (past < end && *past != '\n' && *past != '\r') past++;
        return past;
    }
    if (*at == '"' || *at == '\'') {
        const char *past = at + 1;
        while (past < end && *past != *at) past += *past == '\\' && end - past >= 2 ? 2 : 1;
        return past < end ? past + 1 : end;
    }
    const char *past = skip_long_string(at, end);
    return past == at ? at + 1 : past;
}

void sandbox_rewrite_powers(lua_State *lua, const char *source, size_t size) {
    luaL_Buffer text;
    luaL_buffinit(lua, &text);
    for (const char *at = source, *end = source + size; at < end;) {
        const char *past = skip_token(at, end);
        luaL_addlstring(&text, at, (size_t)(past - at));
        if (*at == '^') luaL_addstring(&text, "false^");
        at = past;
    }
    luaL_pushresult(&text);
}

static void take_exponent(lua_State *lua) {
    if (!lua_isboolean(lua, 2)) return;
    lua_settop(lua, 1);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &EXPONENT);
}

static int power(lua_State *lua) {
    if (!lua_isboolean(lua, 2) && lua_isboolean(lua, 1)) {
        lua_rawsetp(lua, LUA_REGISTRYINDEX, &EXPONENT);
        lua_pushboolean(lua, true);
        return 1;
    }
    take_exponent(lua);
    if (lua_isnumber(lua, 1) && lua_isnumber(lua, 2)) {
        const double base = lua_tonumber(lua, 1);
        const double exponent = lua_tonumber(lua, 2);
        lua_pushnumber(lua, exponent == 2 ? base * base : rtk_pow(base, exponent));
        return 1;
    }
    if (!lua_istable(lua, 2) || luaL_getmetafield(lua, 2, "__pow") == LUA_TNIL)
        script_raise(lua, "attempt to perform arithmetic on a %s value",
                     luaL_typename(lua, lua_isnumber(lua, 1) ? 2 : 1));
    lua_insert(lua, 1);
    lua_call(lua, 2, 1);
    return 1;
}

static int adapted_power(lua_State *lua) {
    take_exponent(lua);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, 1);
    return 1;
}

void sandbox_adapt_power(lua_State *lua, int metatable) {
    lua_pushliteral(lua, "__pow");
    lua_pushvalue(lua, -1);
    if (lua_rawget(lua, metatable) == LUA_TNIL || lua_tocfunction(lua, -1) == adapted_power) {
        lua_pop(lua, 2);
        return;
    }
    lua_pushcclosure(lua, adapted_power, 1);
    lua_rawset(lua, metatable);
}

void sandbox_open_power(lua_State *lua) {
    lua_pushboolean(lua, false);
    lua_createtable(lua, 0, 2);
    lua_pushcfunction(lua, power);
    lua_setfield(lua, -2, "__pow");
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}
