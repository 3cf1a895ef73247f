/* What Lua's own source needs in WebAssembly. sandbox/hooks.h includes it. */
#ifndef WEB_LUA_PORT_H
#define WEB_LUA_PORT_H

#include <stddef.h>

struct lua_State;

/* There is no longjmp, so an error is an exception in JavaScript; see src/game/lua.ts. LUAI_TRY stands only in
 * luaD_rawrunprotected, where its action is to call `f` with `ud`. */
#define LUAI_TRY(L, jump, action) port_try(f, L, ud)
#define LUAI_THROW(L, jump) host_lua_throw()
#define luai_jmpbuf char
void port_try(void (*function)(struct lua_State *, void *), struct lua_State *lua, void *data);
_Noreturn void host_lua_throw(void);

/* No signal interrupts a script. */
#define l_signalT int

/* snprintf for one `%a`, with the digits that glibc gives. */
int port_format_hex(char *text, size_t capacity, const char *format, double number);

#endif
