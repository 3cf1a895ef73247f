/* Lua's `table`, with its loops counted as instructions, and a stable sort in place of one with a random pivot. */
#include "sandbox/sandbox.h"

static void charge_span(lua_State *lua, lua_Integer first, lua_Integer last) {
    if (last > first) sandbox_charge(lua, (uint64_t)last - (uint64_t)first);
}

static lua_Integer list_length(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    const lua_Integer length = luaL_len(lua, 1);
    luaL_argcheck(lua, length >= 0 && length < INT32_MAX, 1, "length out of range");
    return length;
}

static void copy_item(lua_State *lua, lua_Integer from, lua_Integer to) {
    lua_geti(lua, 1, from);
    lua_seti(lua, 1, to);
}

static int insert_item(lua_State *lua) {
    const lua_Integer end = list_length(lua) + 1;
    const int count = lua_gettop(lua);
    if (count != 2 && count != 3) script_raise(lua, "table.insert takes a list, perhaps a position, and a value");
    const lua_Integer position = count == 3 ? luaL_checkinteger(lua, 2) : end;
    luaL_argcheck(lua, position >= 1 && position <= end, 2, "position out of bounds");
    charge_span(lua, position, end);
    for (lua_Integer at = end; at > position; at--) copy_item(lua, at - 1, at);
    lua_seti(lua, 1, position);
    return 0;
}

static int remove_item(lua_State *lua) {
    const lua_Integer last = list_length(lua);
    const lua_Integer position = luaL_optinteger(lua, 2, last);
    luaL_argcheck(lua, position == last || (position >= 1 && position <= last + 1), 2, "position out of bounds");
    charge_span(lua, position, last);
    lua_geti(lua, 1, position);
    for (lua_Integer at = position; at < last; at++) copy_item(lua, at + 1, at);
    lua_pushnil(lua);
    lua_seti(lua, 1, position > last ? position : last);
    return 1;
}

static int move_items(lua_State *lua) {
    charge_span(lua, luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3));
    return sandbox_call_original(lua);
}

/* The end of the range is passed on, so that `__len` is asked only once. */
static int call_on_range(lua_State *lua, int first_index) {
    const int last_index = first_index + 1;
    lua_settop(lua, last_index);
    if (lua_isnil(lua, last_index)) {
        lua_pushinteger(lua, list_length(lua));
        lua_replace(lua, last_index);
    }
    charge_span(lua, luaL_optinteger(lua, first_index, 1), luaL_checkinteger(lua, last_index));
    return sandbox_call_original(lua);
}

static int join_items(lua_State *lua) { return call_on_range(lua, 3); }

static int unpack_items(lua_State *lua) { return call_on_range(lua, 2); }

enum { LIST = 1, ORDER, RUNS, MERGED };

static bool comes_before(lua_State *lua, lua_Integer a, lua_Integer b) {
    sandbox_charge(lua, 4);
    lua_pushvalue(lua, ORDER);
    lua_rawgeti(lua, RUNS, a);
    lua_rawgeti(lua, RUNS, b);
    bool before = false;
    if (lua_isnil(lua, ORDER)) {
        before = lua_compare(lua, -2, -1, LUA_OPLT);
    } else {
        lua_call(lua, 2, 1);
        before = lua_toboolean(lua, -1);
    }
    lua_settop(lua, MERGED);
    return before;
}

/* Merges the two runs of `width` that begin at `start`. */
static void merge(lua_State *lua, lua_Integer start, lua_Integer width, lua_Integer length) {
    const lua_Integer middle = start + width <= length ? start + width : length + 1;
    const lua_Integer end = middle + width <= length ? middle + width : length + 1;
    lua_Integer left = start;
    lua_Integer right = middle;
    for (lua_Integer at = start; at < end; at++) {
        const bool from_right = left == middle || (right < end && comes_before(lua, right, left));
        lua_rawgeti(lua, RUNS, from_right ? right++ : left++);
        lua_rawseti(lua, MERGED, at);
    }
}

static int sort_items(lua_State *lua) {
    const lua_Integer length = list_length(lua);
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

void sandbox_open_tables(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"insert", insert_item},
        {"remove", remove_item},
        {"move", move_items},
        {"concat", join_items},
        {"unpack", unpack_items},
        {"sort", sort_items},
        {0},
    };
    sandbox_replace(lua, "table", functions);
}
