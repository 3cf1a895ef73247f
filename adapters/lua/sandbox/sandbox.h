/* Lua's own library, made safe to hand to a stranger's script and the same on every machine. */
#ifndef LUA_SANDBOX_H
#define LUA_SANDBOX_H

#include "script.h"

/* The registry's table of what `require` has loaded. */
#define SANDBOX_MODULES "retick.modules"

enum { SANDBOX_MAX_MODULE_NAME = 255 };

/* limits.c */
/* An empty state that counts its memory, or null. */
lua_State *sandbox_create(rtk_script *script);
/* Starts a new allowance of instructions. */
void sandbox_begin_hook(rtk_script *script);
/* Counts work done in C as that many instructions, and raises the error when the allowance is spent. */
void sandbox_charge(lua_State *lua, uint64_t instructions);
/* When a block of Lua's memory was made, as a count of all allocations. */
uint64_t sandbox_birth(const void *block);
void sandbox_open_limits(lua_State *lua);

/* library.c */
void sandbox_open(lua_State *lua);
/* Whether it names a part of Lua's library that scripts don't get. */
bool sandbox_is_withheld(const char *name);

/* replace.c */
/* Replaces functions of a global table, or globals when `library` is null. Each gets the one that it replaces as
 * its upvalue, for sandbox_call_original. */
void sandbox_replace(lua_State *lua, const char *library, const luaL_Reg *functions);
int sandbox_call_original(lua_State *lua);

/* source.c */
/* Pushes a project's file as a function. False, with nothing pushed, when there is no such file. */
bool sandbox_load_file(lua_State *lua, const char *name);
/* Whether the name is relative, and never climbs. */
bool sandbox_is_project_file(const char *name);
void sandbox_open_source(lua_State *lua);

/* next.c */
/* Pushes a list of the table's keys in the order of `pairs`, and returns their number. */
lua_Integer sandbox_push_keys(lua_State *lua, int table);
/* Before the state is closed. */
void sandbox_free_key_indexes(lua_State *lua);

/* entity_order.c */
/* For each entity that a script is given. */
void sandbox_note_entity(lua_State *lua, rtk_entity entity);
/* Its network id, or the last that it had if it is gone. 0 when it has none. */
uint32_t sandbox_entity_id(lua_State *lua, rtk_entity entity);
/* Between hooks: now and then, forgets the entities that are long gone. */
void sandbox_forget_entities(lua_State *lua);
void sandbox_open_entity_order(lua_State *lua);

/* handles.c */
void sandbox_push_handle(lua_State *lua, rtk_entity entity);
/* 0 unless the value at that index of the stack is an entity. */
rtk_entity sandbox_to_handle(lua_State *lua, int index);

/* function_order.c */
/* Where a C function with no upvalues stands among keys. */
uint64_t sandbox_function_number(lua_State *lua, lua_CFunction function);
void sandbox_open_function_order(lua_State *lua);

/* maths.c */
/* `math.random` on the arguments from `first`, drawing from an entity's stream inside a tick. */
int sandbox_random(lua_State *lua, int first, rtk_entity stream);
void sandbox_open_maths(lua_State *lua);

/* sort.c */
void sandbox_open_sort(lua_State *lua);

#endif
