/* Lua includes this header, which wasi-libc lacks. lua_port.h gives what Lua would take from it. */
