/* What Lua's own source needs in WebAssembly. */
#include "lua_port.h"

#include "../core/host.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct attempt {
    void (*function)(struct lua_State *, void *);
    struct lua_State *lua;
    void *data;
} attempt;

/* Calls web_lua_run, and returns when that does, or when host_lua_throw is called inside it. */
void host_lua_try(const attempt *call);

WEB_EXPORT(void, web_lua_run, const attempt *call) { call->function(call->lua, call->data); }

/* An exception leaves the stack pointer where the thrower had it. This function has a frame, for `call`, so its return
 * puts the pointer back. */
__attribute__((noinline)) void port_try(void (*function)(struct lua_State *, void *), struct lua_State *lua,
                                        void *data) {
    const attempt call = {function, lua, data};
    host_lua_try(&call);
}

/* glibc writes a subnormal as 0x0.8p-1022, and musl as 0x1p-1023. Adding the least normal number is exact, and changes
 * only the leading digit. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
int port_format_hex(char *text, size_t capacity, const char *format, double number) {
    if (number == 0 || !(fabs(number) < DBL_MIN)) return snprintf(text, capacity, format, number);
    const int length = snprintf(text, capacity, format, number + copysign(DBL_MIN, number));
    text[strcspn(text, "12")]--;
    return length;
}
