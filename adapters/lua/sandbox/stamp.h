/* Makes small tables of numbers quickly. */
#ifndef LUA_SANDBOX_STAMP_H
#define LUA_SANDBOX_STAMP_H

#include <lua.h>

/* Pushes a table with the keys and metatable of the model that the registry has under `model_key`. The model's keys
 * are names, and its values are indexes into `numbers`. It must never change, and its metatable may have no __gc. */
void sandbox_stamp(lua_State *lua, const void *model_key, const double *numbers);

#endif
