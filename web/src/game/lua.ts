// What Lua needs of JavaScript: errors that unwind the stack, and a clock. web/lua/lua_port.h is the other side.
import type { Memory } from "../memory.js";

/** Not an Error, which would take a trace of the stack each time. */
const LUA_ERROR = Symbol("an error in Lua");
const REAL_TIME = 0;
/** Lua's `loadfile` links these, though no script gets it. */
const FILE_CALLS = "fd_fdstat_get fd_fdstat_set_flags fd_prestat_get fd_prestat_dir_name fd_read fd_renumber path_open";
const BAD_DESCRIPTOR = 8;

/** `run` is the module's `web_lua_run`. */
export function luaImports(memory: Memory, run: (call: number) => void): WebAssembly.Imports {
    return {
        env: {
            host_lua_try: (call: number) => {
                try {
                    run(call);
                } catch (thrown) {
                    // A trap or a full memory is nothing that a script may catch.
                    if (thrown !== LUA_ERROR) throw thrown;
                }
            },
            host_lua_throw: () => {
                // eslint-disable-next-line @typescript-eslint/only-throw-error
                throw LUA_ERROR;
            },
        },
        wasi_snapshot_preview1: {
            ...Object.fromEntries(FILE_CALLS.split(" ").map((name) => [name, () => BAD_DESCRIPTOR])),
            proc_exit: (status: number) => {
                throw new Error(`Retick's module stopped with status ${status}`);
            },
            clock_time_get: (clock: number, _precision: bigint, nanoseconds: number) => {
                const ms = Math.floor(clock === REAL_TIME ? Date.now() : performance.now());
                new DataView(memory.buffer).setBigUint64(nanoseconds >>> 0, BigInt(ms) * 1000000n, true);
                return 0;
            },
        },
    };
}
