// Loads the WebAssembly that a client needs: the core alone, or the core with physics and Jolt.
import type { Modules } from "./core.js";
import { Download } from "./download.js";
import type { ConnectOptions } from "./options.js";

/** Each address is spelt out, so that a bundler finds the file. */
export async function loadModules(options: ConnectOptions): Promise<Modules> {
    const download = new Download(options.progress);
    const load = (name: "wasmUrl" | "physicsWasmUrl" | "joltWasmUrl", standard: URL) =>
        download.module(options[name] ?? standard, 0, `set the ${name} option`);
    if (!options.physics) return { core: await load("wasmUrl", new URL("retick.wasm", import.meta.url)) };
    const [core, jolt] = await Promise.all([
        load("physicsWasmUrl", new URL("retick-physics.wasm", import.meta.url)),
        load("joltWasmUrl", new URL("jolt.wasm", import.meta.url)),
    ]);
    return { core, jolt };
}
