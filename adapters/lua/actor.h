/* Finds the actor of a script's step: see rtk_set_actor. A script loops over plain tables, which can't tell the core
 * where a turn of the loop ends. So the `for` loops that are under way are read from Lua's stack when an actor is
 * wanted. */
#ifndef LUA_ACTOR_H
#define LUA_ACTOR_H

#include "script.h"

/* At the start of a hook of the step. `subject` is the actor throughout, unless input is read; it may be null. */
void actor_begin_hook(rtk_script *script, rtk_entity subject);
/* The entity is the actor until this turn of the innermost loop ends. */
void actor_note_input(lua_State *lua, rtk_entity read);
/* Tells the core, before a call that has the actor as a default. Outside the step it does nothing. */
void actor_choose(lua_State *lua);

#endif
