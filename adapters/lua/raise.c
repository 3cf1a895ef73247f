/* Raises errors, logs, and says where the script is. */
#include "script.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRACED_CALLS = 16 };

void script_raise(lua_State *lua, const char *format, ...) {
    char message[SCRIPT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    luaL_checkstack(lua, 2, NULL);
    luaL_error(lua, "%s", message);
    abort();
}

void script_trace(lua_State *lua, char trace[SCRIPT_TRACE_BYTES]) {
    trace[0] = '\0';
    lua_Debug call;
    for (int level = 0; lua_getstack(lua, level, &call); level++) {
        if (level == TRACED_CALLS) {
            text_append(trace, SCRIPT_TRACE_BYTES, "...\n");
            return;
        }
        lua_getinfo(lua, "Sln", &call);
        if (call.currentline < 0) continue;
        text_append(trace, SCRIPT_TRACE_BYTES, "%s:%d: in ", call.short_src, call.currentline);
        if (call.name)
            text_append(trace, SCRIPT_TRACE_BYTES, "function '%.64s'\n", call.name);
        else if (call.linedefined > 0)
            text_append(trace, SCRIPT_TRACE_BYTES, "the function at line %d\n", call.linedefined);
        else
            text_append(trace, SCRIPT_TRACE_BYTES, "the file's body\n");
    }
}
