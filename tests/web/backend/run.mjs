// Runs a program that was linked for Jolt in WebAssembly: node run.mjs PROGRAM.wasm [ARGUMENT...]
// It exits with 77, for a skipped test, if the program hasn't been built.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";

const [path, ...rest] = process.argv.slice(2);
if (!existsSync(path)) {
    console.log(`skipped: there is no ${path}; backend.cmake says which ones ./build.sh test builds`);
    process.exit(77);
}
const { instantiateWithJolt } = await import("../../../web/dist/jolt.js");
const { cipherImports } = await import("../../../web/dist/cipher.js");
const { luaImports } = await import("../../../web/dist/game/lua.js");
const { Memory } = await import("../../../web/dist/memory.js");

const memory = new Memory(() => program.memory);
const view = () => new DataView(memory.buffer);
const words = [path, ...rest].map((word) => Buffer.from(`${word}\0`));
const BAD_DESCRIPTOR = 8;
const system = {
    args_sizes_get(count, size) {
        view().setUint32(count, words.length, true);
        view().setUint32(size, Buffer.concat(words).length, true);
        return 0;
    },
    args_get(pointers, text) {
        for (const [index, word] of words.entries()) {
            view().setUint32(pointers + 4 * index, text, true);
            memory.write(text, word);
            text += word.length;
        }
        return 0;
    },
    // The only clock that a program reads is that of its CPU time.
    clock_time_get(_clock, _precision, time) {
        const { user, system } = process.cpuUsage();
        view().setBigUint64(time, 1000n * BigInt(user + system), true);
        return 0;
    },
    fd_write(file, parts, count, total) {
        let sum = 0;
        for (let part = parts; part < parts + 8 * count; part += 8)
            sum += writeSync(file, memory.bytes(view().getUint32(part, true), view().getUint32(part + 4, true)));
        view().setUint32(total, sum, true);
        return 0;
    },
    proc_exit: (status) => process.exit(status),
};

// For the Lua adapter's tests, which are given the path of Lua's own interpreter.
const lua = {
    ...luaImports(memory, (call) => program.web_lua_run(call)).env,
    host_run_stock_lua(source, output, capacity) {
        const flags = ["-E", "-e", "assert(load(io.read 'a', '@main.lua'))()"];
        const printed = execFileSync(rest[0], flags, { input: memory.text(source) });
        memory.write(output, Buffer.concat([printed.subarray(0, capacity - 1), Buffer.of(0)]));
    },
};

const compile = (file) => new WebAssembly.Module(readFileSync(file));
const program = await instantiateWithJolt(compile(join(dirname(path), "jolt.wasm")), compile(path), {
    env: { ...(await cipherImports(memory)), ...lua },
    wasi_snapshot_preview1: new Proxy(system, { get: (calls, name) => calls[name] ?? (() => BAD_DESCRIPTOR) }),
});
program._initialize();
program.run_main();
