/* Lua's private headers, for the files that work on its tables and stacks directly. */
#ifndef LUA_SANDBOX_INTERNALS_H
#define LUA_SANDBOX_INTERNALS_H

#include "sandbox/sandbox.h"

#include <ldebug.h>
#include <ldo.h>
#include <lgc.h>
#include <lopcodes.h>
#include <lstate.h>
#include <lstring.h>
#include <ltable.h>
#include <lvm.h>

/* The top of the stack of a state or a call, and the slot of a call's function. */
#if LUA_VERSION_RELEASE_NUM >= 50405
#define TOP_OF(holder) ((holder)->top.p)
#define FUNCTION_OF(call) ((call)->func.p)
#else
#define TOP_OF(holder) ((holder)->top)
#define FUNCTION_OF(call) ((call)->func)
#endif

/* A light userdata holds a handle as an integer does, since a pointer may be too small. 0 for any other value. */
static inline rtk_entity entity_in(const TValue *value) {
    return ttislightuserdata(value) ? (rtk_entity)val_(value).i : 0;
}

static inline Table *table_at(lua_State *lua, int index) { return (Table *)lua_topointer(lua, index); }

#endif
