/* `pairs` and `next` in an order that depends on the keys alone. Lua's own depends on addresses. */
#include "api/api.h"
#include "sandbox/sandbox.h"

#include <stdlib.h>
#include <string.h>

enum { INSTRUCTIONS_A_KEY = 8 };

typedef enum key_rank { RANK_NUMBER, RANK_STRING, RANK_BOOLEAN, RANK_ENTITY, RANK_OBJECT, RANK_LIBRARY } key_rank;

/* Keys compare by these members, in turn. */
typedef struct sort_key {
    key_rank rank;
    double number;
    const char *text;
    size_t text_size;
    uint64_t tie;
    lua_Integer slot; /* Where the key itself waits. */
} sort_key;

static sort_key describe(lua_State *lua, int index) {
    sort_key key = {.text = ""};
    const int type = lua_type(lua, index);
    if (type == LUA_TNUMBER) {
        key.number = lua_tonumber(lua, index);
        /* Large integers can round to one double. */
        key.tie = lua_isinteger(lua, index) ? (uint64_t)lua_tointeger(lua, index) ^ (UINT64_C(1) << 63) : UINT64_MAX;
    } else if (type == LUA_TSTRING) {
        key.rank = RANK_STRING;
        key.text = lua_tolstring(lua, index, &key.text_size);
    } else if (type == LUA_TBOOLEAN) {
        key.rank = RANK_BOOLEAN;
        key.tie = (uint64_t)lua_toboolean(lua, index);
    } else if (type == LUA_TLIGHTUSERDATA) {
        /* Handles differ among peers, and network ids don't. */
        key.rank = RANK_ENTITY;
        key.tie = api_to_entity(lua, index);
        key.number = (double)(rtk_network_id(script_of(lua)->world, key.tie) - 1U);
    } else if (type == LUA_TUSERDATA || lua_iscfunction(lua, index)) {
        key.rank = RANK_LIBRARY;
        key.tie = (uintptr_t)lua_topointer(lua, index);
    } else {
        key.rank = RANK_OBJECT;
        key.tie = sandbox_birth(lua, index);
    }
    return key;
}

static int compare(const void *left, const void *right) {
    const sort_key *a = left;
    const sort_key *b = right;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    if (a->number != b->number) return a->number < b->number ? -1 : 1;
    const int order = memcmp(a->text, b->text, a->text_size < b->text_size ? a->text_size : b->text_size);
    if (order != 0) return order;
    if (a->text_size != b->text_size) return a->text_size < b->text_size ? -1 : 1;
    return (a->tie > b->tie) - (a->tie < b->tie);
}

lua_Integer sandbox_push_keys(lua_State *lua, int table) {
    table = lua_absindex(lua, table);
    luaL_checkstack(lua, 5, NULL);
    lua_createtable(lua, (int)(lua_rawlen(lua, table) & 0xffff), 0);
    const int found = lua_gettop(lua);
    lua_Integer count = 0;
    bool in_order = true;
    sort_key previous = {.text = ""};
    for (lua_pushnil(lua); lua_next(lua, table); lua_rawseti(lua, found, ++count)) {
        const sort_key key = describe(lua, -2);
        in_order = in_order && (count == 0 || compare(&previous, &key) < 0);
        previous = key;
        lua_copy(lua, -2, -1);
    }
    sandbox_charge(lua, (uint64_t)count * INSTRUCTIONS_A_KEY);
    if (in_order) return count;

    sort_key *keys = lua_newuserdatauv(lua, (size_t)count * sizeof *keys, 0);
    for (lua_Integer i = 0; i < count; i++) {
        lua_rawgeti(lua, found, i + 1);
        keys[i] = describe(lua, -1);
        keys[i].slot = i + 1;
        lua_pop(lua, 1);
    }
    qsort(keys, (size_t)count, sizeof *keys, compare);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer i = 0; i < count; i++) {
        lua_rawgeti(lua, found, keys[i].slot);
        lua_rawseti(lua, -2, i + 1);
    }
    lua_replace(lua, found);
    lua_settop(lua, found);
    return count;
}

/* Pushes the next of `keys` that the table still has, and its value; or nil. */
static int advance(lua_State *lua, int table, int keys, lua_Integer *position) {
    while (lua_rawgeti(lua, keys, *position + 1) != LUA_TNIL) {
        ++*position;
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, table) != LUA_TNIL) return 2;
        lua_pop(lua, 2);
    }
    return 1;
}

static int pairs_step(lua_State *lua) {
    /* A loop that starts again with the same iterator passes nil as the key. */
    const bool restarted = lua_gettop(lua) >= 2 && lua_isnil(lua, 2);
    lua_Integer position = restarted ? 0 : lua_tointeger(lua, lua_upvalueindex(3));
    const int results = advance(lua, lua_upvalueindex(1), lua_upvalueindex(2), &position);
    lua_pushinteger(lua, position);
    lua_replace(lua, lua_upvalueindex(3));
    return results;
}

static int ordered_pairs(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) return sandbox_call_original(lua);
    lua_pushvalue(lua, 1);
    sandbox_push_keys(lua, 1);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, pairs_step, 3);
    lua_pushvalue(lua, 1);
    lua_pushnil(lua);
    return 3;
}

static int first_entry(lua_State *lua) {
    sort_key least = {.text = ""};
    uint64_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1)) {
        const sort_key key = describe(lua, -2);
        if (count++ > 0 && compare(&key, &least) > 0) continue;
        least = key;
        lua_copy(lua, -2, 2);
    }
    sandbox_charge(lua, count);
    lua_pushvalue(lua, 2);
    return lua_rawget(lua, 1) == LUA_TNIL ? 1 : 2;
}

/* Pushes the table's keys, and returns how many are not past the key at index 2. */
static lua_Integer start_walk(lua_State *lua) {
    const lua_Integer count = sandbox_push_keys(lua, 1);
    const sort_key last = describe(lua, 2);
    lua_Integer position = 0;
    for (; position < count; position++) {
        lua_rawgeti(lua, -1, position + 1);
        const sort_key key = describe(lua, -1);
        lua_pop(lua, 1);
        if (compare(&key, &last) > 0) break;
    }
    return position;
}

/* The upvalue holds the keys of each table that is being walked, with the position at index 0, so that a walk sorts
 * once. */
static int ordered_next(lua_State *lua) {
    enum { TABLE = 1, KEY, KEYS };
    const int walks = lua_upvalueindex(1);
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, KEY);
    lua_pushvalue(lua, TABLE);
    if (lua_isnil(lua, KEY)) {
        lua_pushnil(lua);
        lua_rawset(lua, walks);
        return first_entry(lua);
    }
    lua_Integer position = 0;
    if (lua_rawget(lua, walks) != LUA_TNIL) {
        lua_rawgeti(lua, KEYS, 0);
        position = lua_tointeger(lua, -1);
        lua_rawgeti(lua, KEYS, position);
        if (!lua_rawequal(lua, -1, KEY)) position = 0;
    }
    if (position == 0) {
        lua_settop(lua, KEY);
        position = start_walk(lua);
    }
    const int results = advance(lua, TABLE, KEYS, &position);
    lua_pushinteger(lua, position);
    lua_rawseti(lua, KEYS, 0);
    lua_pushvalue(lua, TABLE);
    lua_pushvalue(lua, results == 2 ? KEYS : -2);
    lua_rawset(lua, walks);
    return results;
}

void sandbox_open_order(lua_State *lua) {
    static const luaL_Reg globals[] = {{"pairs", ordered_pairs}, {0}};
    sandbox_replace(lua, NULL, globals);
    lua_newtable(lua);
    lua_createtable(lua, 0, 1);
    lua_pushliteral(lua, "k");
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
    lua_pushcclosure(lua, ordered_next, 1);
    lua_setglobal(lua, "next");
}
