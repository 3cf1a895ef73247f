/* A large table's keys in order, so that `next` needn't look at them all.
 *
 * It is a cache, made when `next` first needs it, and may be dropped at any time. It has every key of its table, and
 * perhaps some that have been removed. It keeps nothing from being collected. */
#ifndef LUA_SANDBOX_KEY_INDEX_H
#define LUA_SANDBOX_KEY_INDEX_H

#include "sandbox/key_order.h"

/* Replaces `key` by the table's next, or by its first if it is nil, and gives that one's value. Null at the end. */
const TValue *key_index_next(lua_State *lua, Table *table, TValue *key);

#endif
