// Links a module that has Retick's physics to Jolt's, so that the two share one memory and one table of functions.

interface JoltExports extends WebAssembly.Exports {
    memory: WebAssembly.Memory;
    table: WebAssembly.Table;
    reserve: (size: number) => number;
    initialize: () => void;
}

/** Where Jolt's heap begins, and the linked module's data, as in web/jolt/jolt.cmake. */
const HEAP_START = 1159136;
const DATA_START = 1179648;
/** Room in the table for the linked module's functions. */
const TABLE_ENTRIES = 8192;
const PAGE_BYTES = 65536;
const MOST_PAGES = 32768;

function outOfMemory(memory: WebAssembly.Memory): never {
    const megabytes = Math.round(memory.buffer.byteLength / 2 ** 20);
    throw new RangeError(`Retick is out of memory at ${megabytes} MB; close other tabs, or make the scene smaller`);
}

/** Grows by a quarter where it can, since growing is slow. */
function growTo(memory: WebAssembly.Memory, bytes: number): true {
    const pages = memory.buffer.byteLength / PAGE_BYTES;
    const needed = Math.ceil(bytes / PAGE_BYTES);
    for (const wanted of [Math.max(needed, Math.ceil(1.25 * pages)), needed]) {
        try {
            if (wanted > MOST_PAGES) continue;
            memory.grow(wanted - pages);
            return true;
        } catch {
            // The browser has less to give.
        }
    }
    return outOfMemory(memory);
}

/** What Emscripten's script would give. Those that only the script's own classes call are left out. */
function hostImports(jolt: WebAssembly.Module, memory: () => WebAssembly.Memory): WebAssembly.ModuleImports {
    const words = () => new Uint32Array(memory().buffer);
    let written = "";
    const fail = (reason: string) => {
        throw new Error(`Jolt stopped: ${reason}`);
    };
    return {
        ...Object.fromEntries(WebAssembly.Module.imports(jolt).map(({ name }) => [name, () => fail(`no ${name}`)])),
        resize_heap: (bytes: number) => growTo(memory(), bytes >>> 0),
        out_of_memory: () => outOfMemory(memory()),
        abort: () => fail(written.trim() || "it gave no reason"),
        environ_get: () => 0,
        environ_sizes_get: (count: number, size: number) => (words()[count >>> 2] = words()[size >>> 2] = 0),
        // Jolt writes only why it is about to abort.
        fd_write: (_file: number, parts: number, count: number, total: number) => {
            const spans = new Uint32Array(memory().buffer, parts >>> 0, 2 * count);
            let sum = 0;
            for (let i = 0; i < spans.length; i += 2) {
                const bytes = new Uint8Array(memory().buffer, spans[i], spans[i + 1]);
                written = (written + new TextDecoder().decode(bytes)).slice(-500);
                sum += bytes.length;
            }
            words()[total >>> 2] = sum;
            return 0;
        },
    };
}

/**
 * Instantiates `module`, which `retick_link_physics` made, beside a fresh instance of `jolt`, which is jolt.wasm.
 * Gives its exports, with `memory` and `__indirect_function_table` among them. The caller then calls `_initialize`.
 * When memory runs out, the call that needed it throws a RangeError, and the instance is of no more use.
 */
export async function instantiateWithJolt(
    jolt: WebAssembly.Module,
    module: WebAssembly.Module,
    imports: WebAssembly.Imports,
): Promise<WebAssembly.Exports> {
    const host = hostImports(jolt, () => library.memory);
    const library: JoltExports = (await WebAssembly.instantiate(jolt, { jolt_host: host })).exports as JoltExports;
    const firstSlot = library.table.grow(TABLE_ENTRIES);
    const shared = { memory: library.memory, __indirect_function_table: library.table };
    const env = { ...imports.env, ...shared };
    const { exports } = await WebAssembly.instantiate(module, { ...imports, env, jolt: library, jolt_host: host });
    // See web/jolt/replacements.cpp.
    for (let slot = 0; `jolt_slot_${slot}` in exports; slot++)
        library.table.set(firstSlot + slot, exports[`jolt_slot_${slot}`]);

    // The first block of Jolt's heap covers the module's data and stack, so that nothing else is put there.
    const end = (exports.__heap_base as WebAssembly.Global).value as number;
    const start = library.reserve(end - HEAP_START);
    if (start < HEAP_START || start > DATA_START) throw new Error("jolt.wasm is from another version of Retick");
    library.initialize();
    return { ...exports, ...shared };
}
