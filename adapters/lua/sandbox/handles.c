/* Moves entities' handles to and from the stack. Lua's own calls for light userdata take a pointer, which may have only
 * 32 bits; cmake/lua.cmake has Lua compare all 64. */
#include "sandbox/internals.h"

void sandbox_push_handle(lua_State *lua, rtk_entity entity) {
    lua_pushlightuserdata(lua, NULL);
    val_(s2v(TOP_OF(lua) - 1)).i = (lua_Integer)entity;
}

rtk_entity sandbox_to_handle(lua_State *lua, int index) {
    StkId slot = (index > 0 ? FUNCTION_OF(lua->ci) : TOP_OF(lua)) + index;
    return slot < TOP_OF(lua) ? entity_in(s2v(slot)) : 0;
}
