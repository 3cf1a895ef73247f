/* Numbers the library's functions, by which `pairs` orders them as keys. They have no block of memory and so no age,
 * and their addresses differ from one build to the next. */
#include "sandbox/sandbox.h"

#include <lualib.h>

static uint32_t place_of(const script_order *order, lua_CFunction function) {
    uint32_t place = 0;
    while (place < order->function_count && order->functions[place] != function) place++;
    return place;
}

void sandbox_note_function(lua_State *lua, lua_CFunction function) {
    script_order *order = &script_of(lua)->order;
    if (place_of(order, function) == order->function_count && order->function_count < SCRIPT_MAX_FUNCTIONS)
        order->functions[order->function_count++] = function;
}

/* One that no script can reach has no number, and goes last. */
uint64_t sandbox_function_number(lua_State *lua, lua_CFunction function) {
    const script_order *order = &script_of(lua)->order;
    const uint32_t place = place_of(order, function);
    return place < order->function_count ? place : SCRIPT_MAX_FUNCTIONS + (uint64_t)(uintptr_t)function;
}

static void note_iterator(lua_State *lua, const char *library, const char *name, bool is_lax) {
    lua_getglobal(lua, library);
    lua_getfield(lua, -1, name);
    lua_pushliteral(lua, "");
    lua_pushboolean(lua, is_lax);
    lua_call(lua, 2, 1);
    sandbox_note_function(lua, lua_tocfunction(lua, -1));
    lua_pop(lua, 2);
}

/* These are in no library's table. */
void sandbox_open_function_order(lua_State *lua) {
    note_iterator(lua, LUA_GNAME, "ipairs", false);
    note_iterator(lua, LUA_UTF8LIBNAME, "codes", false);
    note_iterator(lua, LUA_UTF8LIBNAME, "codes", true);
}
