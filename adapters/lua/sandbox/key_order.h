/* The order of a table's keys. It depends on the keys alone, where Lua's own depends on their addresses. */
#ifndef LUA_SANDBOX_KEY_ORDER_H
#define LUA_SANDBOX_KEY_ORDER_H

#include "sandbox/internals.h"

#include <string.h>

_Static_assert(LUA_EXTRASPACE % _Alignof(lua_State) == 0, "a coroutine's block must begin with its extra space");

typedef enum key_rank { RANK_NUMBER, RANK_STRING, RANK_BOOLEAN, RANK_ENTITY, RANK_OBJECT, RANK_LIBRARY } key_rank;

/* Keys compare by `rank`, then by `lead`, and only then by looking at the keys themselves. */
typedef struct ranked_key {
    TValue key;
    uint64_t lead;
    key_rank rank;
} ranked_key;

/* The bits of a double, changed so that they order as the numbers do. */
static inline uint64_t lead_of_number(double number) {
    uint64_t bits = 0;
    if (number != 0) memcpy(&bits, &number, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

/* The first 8 bytes. */
static inline uint64_t lead_of_string(const TString *string) {
    const size_t size = tsslen(string);
    uint64_t lead = 0;
    for (size_t i = 0; i < size && i < 8; i++) lead |= (uint64_t)(unsigned char)getstr(string)[i] << (56 - 8 * i);
    return lead;
}

static inline ranked_key rank_key(lua_State *lua, const TValue *key) {
    switch (ttype(key)) {
    case LUA_TNUMBER: return (ranked_key){*key, lead_of_number(nvalue(key)), RANK_NUMBER};
    case LUA_TSTRING: return (ranked_key){*key, lead_of_string(tsvalue(key)), RANK_STRING};
    case LUA_TBOOLEAN: return (ranked_key){*key, ttistrue(key), RANK_BOOLEAN};
    /* Handles differ among peers, and network ids don't. Entities with no id go last. */
    case LUA_TLIGHTUSERDATA: return (ranked_key){*key, sandbox_entity_id(lua, entity_in(key)) - 1U, RANK_ENTITY};
    case LUA_TTHREAD: return (ranked_key){*key, sandbox_birth(lua_getextraspace(thvalue(key))), RANK_OBJECT};
    default:
        if (ttislcf(key)) return (ranked_key){*key, sandbox_function_number(lua, fvalue(key)), RANK_LIBRARY};
        return (ranked_key){*key, sandbox_birth(gcvalue(key)), RANK_OBJECT};
    }
}

#define SIGN_OF_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Large integers can round to one double. A float that equals them is the integer, or else is 2^63. */
static inline int compare_close_numbers(const TValue *a, const TValue *b) {
    lua_Integer first = ttisinteger(a) ? ivalue(a) : 0;
    lua_Integer second = ttisinteger(b) ? ivalue(b) : 0;
    const bool first_fits = ttisinteger(a) || lua_numbertointeger(fltvalue(a), &first);
    const bool second_fits = ttisinteger(b) || lua_numbertointeger(fltvalue(b), &second);
    return first_fits == second_fits ? SIGN_OF_ORDER(first, second) : second_fits - first_fits;
}

static inline int compare_strings(const TString *a, const TString *b) {
    const size_t first = tsslen(a);
    const size_t second = tsslen(b);
    const int order = a == b ? 0 : memcmp(getstr(a), getstr(b), first < second ? first : second);
    return order ? order : SIGN_OF_ORDER(first, second);
}

static inline int compare_keys(const ranked_key *a, const ranked_key *b) {
    if (a->rank != b->rank) return SIGN_OF_ORDER(a->rank, b->rank);
    if (a->lead != b->lead) return SIGN_OF_ORDER(a->lead, b->lead);
    if (a->rank == RANK_NUMBER) return compare_close_numbers(&a->key, &b->key);
    if (a->rank == RANK_STRING) return compare_strings(tsvalue(&a->key), tsvalue(&b->key));
    return a->rank == RANK_ENTITY ? SIGN_OF_ORDER(entity_in(&a->key), entity_in(&b->key)) : 0;
}

/* A table's places are those of its array, and then those of its hash part. */
static inline size_t place_count(const Table *table) { return luaH_realasize(table) + (size_t)allocsizenode(table); }

/* The value in a place, with its key; or null when the place is empty. */
static inline const TValue *read_place(const Table *table, size_t array_size, size_t place, TValue *key) {
    const Node *node = place < array_size ? NULL : gnode(table, place - array_size);
    const TValue *value = node ? gval(node) : &table->array[place];
    if (isempty(value)) return NULL;
    if (node)
        *key = (TValue){keyval(node), keytt(node)};
    else
        setivalue(key, (lua_Integer)place + 1);
    return value;
}

#endif
