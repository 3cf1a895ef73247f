/* `next`, and so `pairs`, in the order of key_order.h. Lists and small tables need no index. */
#include "sandbox/key_index.h"

#include <math.h>

enum { SMALL_TABLE_PLACES = 8, LONGEST_FIRST_GAP = 64, PLACES_AN_INSTRUCTION = 8 };

static const TValue *next_of_few(lua_State *lua, const Table *table, size_t places, TValue *key) {
    const size_t array_size = places - (size_t)allocsizenode(table);
    const bool is_first = ttisnil(key);
    const ranked_key last = is_first ? (ranked_key){0} : rank_key(lua, key);
    const TValue *best_value = NULL;
    ranked_key best = {0};
    for (size_t place = 0; place < places; place++) {
        const TValue *value = read_place(table, array_size, place, key);
        if (!value) continue;
        const ranked_key found = rank_key(lua, key);
        if ((!is_first && compare_keys(&found, &last) <= 0) || (best_value && compare_keys(&found, &best) > 0))
            continue;
        best = found;
        best_value = value;
    }
    *key = best.key;
    return best_value;
}

/* A table that has only an array is in order as it is. */
static const TValue *next_of_list(lua_State *lua, Table *table, size_t size, TValue *key) {
    const size_t first = ttisnil(key) ? 0 : (size_t)ivalue(key);
    size_t place = first;
    for (; place < size && isempty(&table->array[place]); place++)
        /* A loop that empties a list from its front would cross the same gap again and again. */
        if (first == 0 && place == LONGEST_FIRST_GAP) return key_index_next(lua, table, key);
    SANDBOX_WORK(lua, (place - first) / PLACES_AN_INSTRUCTION);
    return place < size ? read_place(table, size, place, key) : NULL;
}

static const TValue *next_entry(lua_State *lua, Table *table, TValue *key) {
    if (table->key_index) return key_index_next(lua, table, key);
    const size_t places = place_count(table);
    if (isdummy(table) && (ttisnil(key) || (ttisinteger(key) && l_castS2U(ivalue(key)) <= places)))
        return next_of_list(lua, table, places, key);
    return places <= SMALL_TABLE_PLACES ? next_of_few(lua, table, places, key) : key_index_next(lua, table, key);
}

/* Any key has a place in the order, so it needn't be in the table. Lua's own `next` takes a removed key only until the
 * table is rehashed, which happens at different times on different machines. */
int sandbox_next(lua_State *lua, int table) {
    TValue key = *s2v(TOP_OF(lua) - 1);
    if (ttisfloat(&key) && isnan(fltvalue(&key))) luaG_runerror(lua, "invalid key to 'next'");
    const TValue *value = next_entry(lua, table_at(lua, table), &key);
    if (!value) {
        TOP_OF(lua)--;
        return 0;
    }
    setobj2s(lua, TOP_OF(lua) - 1, &key);
    setobj2s(lua, TOP_OF(lua), value);
    TOP_OF(lua)++;
    return 1;
}

lua_Integer sandbox_push_keys(lua_State *lua, int table) {
    table = lua_absindex(lua, table);
    luaL_checkstack(lua, 3, NULL);
    lua_createtable(lua, (int)(lua_rawlen(lua, table) & 0xffff), 0);
    lua_Integer count = 0;
    for (lua_pushnil(lua); sandbox_next(lua, table); lua_rawseti(lua, -3, ++count)) lua_copy(lua, -2, -1);
    sandbox_charge(lua, (uint64_t)count);
    return count;
}
