/* `table.sort` as a stable merge sort. Lua's own picks pivots by the clock, so equal items end in any order. */
#include "sandbox/sandbox.h"

enum { LIST = 1, ORDER, RUNS, MERGED };

/* The heads of the two runs being merged wait on the stack. */
enum { LEFT = MERGED + 1, RIGHT };

static bool right_comes_first(lua_State *lua, bool has_order) {
    SANDBOX_WORK(lua, 4);
    if (!has_order) return lua_compare(lua, RIGHT, LEFT, LUA_OPLT);
    lua_pushvalue(lua, ORDER);
    lua_pushvalue(lua, RIGHT);
    lua_pushvalue(lua, LEFT);
    lua_call(lua, 2, 1);
    const bool first = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return first;
}

/* Merges the two runs of `width` that begin at `start`. */
static void merge(lua_State *lua, lua_Integer start, lua_Integer width, lua_Integer length) {
    const bool has_order = !lua_isnil(lua, ORDER);
    const lua_Integer middle = start + width <= length ? start + width : length + 1;
    const lua_Integer end = middle + width <= length ? middle + width : length + 1;
    lua_Integer left = start;
    lua_Integer right = middle;
    lua_rawgeti(lua, RUNS, left);
    lua_rawgeti(lua, RUNS, right);
    for (lua_Integer at = start; at < end; at++) {
        if (left == middle || (right < end && right_comes_first(lua, has_order))) {
            lua_rawseti(lua, MERGED, at);
            lua_rawgeti(lua, RUNS, ++right);
        } else {
            lua_pushvalue(lua, LEFT);
            lua_rawseti(lua, MERGED, at);
            lua_rawgeti(lua, RUNS, ++left);
            lua_replace(lua, LEFT);
        }
    }
    lua_settop(lua, MERGED);
}

static int sort_items(lua_State *lua) {
    luaL_checktype(lua, LIST, LUA_TTABLE);
    const lua_Integer length = luaL_len(lua, LIST);
    if (length < 2) return 0;
    luaL_argcheck(lua, length < INT32_MAX, LIST, "array too big");
    if (!lua_isnoneornil(lua, ORDER)) luaL_checktype(lua, ORDER, LUA_TFUNCTION);
    lua_settop(lua, ORDER);
    sandbox_charge(lua, (uint64_t)length);
    lua_createtable(lua, (int)length, 0);
    lua_createtable(lua, (int)length, 0);
    for (lua_Integer at = 1; at <= length; at++) {
        lua_geti(lua, LIST, at);
        lua_rawseti(lua, RUNS, at);
    }
    for (lua_Integer width = 1; width < length; width *= 2) {
        for (lua_Integer start = 1; start <= length; start += 2 * width) merge(lua, start, width, length);
        lua_insert(lua, RUNS);
    }
    for (lua_Integer at = 1; at <= length; at++) {
        lua_rawgeti(lua, RUNS, at);
        lua_seti(lua, LIST, at);
    }
    return 0;
}

void sandbox_open_sort(lua_State *lua) {
    static const luaL_Reg functions[] = {{"sort", sort_items}, {0}};
    sandbox_replace(lua, "table", functions);
}
