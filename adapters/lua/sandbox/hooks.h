/* What Lua's own source calls in the sandbox. cmake/lua.cmake puts the calls in, and has luaconf.h include this. */
#ifndef LUA_SANDBOX_HOOKS_H
#define LUA_SANDBOX_HOOKS_H

#include "retick/math.h"

struct lua_State;
struct Table;
struct TValue;

/* `^`, in running code and in constants that the compiler folds. Lua's own calls libm. */
#define luai_numpow(L, base, exponent) ((void)(L), (exponent) == 2 ? (base) * (base) : rtk_pow(base, exponent))

/* The work that may be done before the limits are checked again. It is the first member of the script, so that every
 * coroutine counts down the same number. */
#define SANDBOX_COUNTDOWN(L) (**(int64_t **)lua_getextraspace(L))
/* Before each instruction. Lua's own count hook would slow the interpreter down more, and is off while a hook or its
 * error's handler runs. */
#define SANDBOX_INSTRUCTION(L, pc) (l_unlikely(--SANDBOX_COUNTDOWN(L) < 0) ? sandbox_check_at(L, pc) : (void)0)
/* In the loops of Lua's library that neither run Lua code nor allocate: a short pattern can keep one busy for years. */
#define SANDBOX_WORK(L, work) ((SANDBOX_COUNTDOWN(L) -= (int64_t)(work)) < 0 ? sandbox_check(L) : (void)0)
/* Both raise the error of a limit that has been passed. */
void sandbox_check(struct lua_State *lua);
void sandbox_check_at(struct lua_State *lua, const void *next_instruction);

/* At each write that may add a key to a table. */
#define SANDBOX_KEY_SET(L, table, key) ((table)->key_index ? sandbox_key_set(L, table, key) : (void)0)
void sandbox_key_set(struct lua_State *lua, struct Table *table, const struct TValue *key);
/* When the collector knows what is garbage, and has freed none of it yet. */
void sandbox_collecting(struct lua_State *lua);
/* lua_next in the order that docs/reference/lua.md gives, for `next` and `pairs`. */
int sandbox_next(struct lua_State *lua, int table);

/* For each function of a library, as it is registered. */
void sandbox_note_function(struct lua_State *lua, int (*function)(struct lua_State *));

/* lua_resetthread, which before Lua 5.4.5 let coroutines that close one another overflow the C stack. */
int sandbox_close(struct lua_State *lua, struct lua_State *coroutine);

#ifdef __wasm__
#include "lua_port.h"
#endif

#endif
