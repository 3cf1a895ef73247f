// One instance of the C core. web/core/host.h is the other side of this border.
import type { Channel } from "./channel.js";
import { cipherImports } from "./cipher.js";
import { instantiateWithJolt } from "./jolt.js";
import { encodeText, Memory } from "./memory.js";
import type { Entity, LogLevel } from "./types.js";

type Pointer = number;
/** An rtk_result: 0 for success. */
type Result = number;
/** A C bool that is returned: 0 or 1. */
type Flag = number;

interface Exports {
    memory: WebAssembly.Memory;
    _initialize(): void;
    malloc(size: number): Pointer;
    free(block: Pointer): void;

    web_create_peer(gameId: Pointer, hasStep: boolean, timeoutSeconds: number): Pointer;
    rtk_set_credentials(peer: Pointer, serverKey: Pointer, token: Pointer): Result;
    rtk_connect(peer: Pointer, host: Pointer, port: number): Result;
    rtk_disconnect(peer: Pointer): void;
    rtk_update(peer: Pointer, now: number): Result;
    rtk_receive(peer: Pointer, now: number): Result;
    rtk_flush(peer: Pointer): void;
    rtk_peer_world(peer: Pointer): Pointer;
    rtk_local_client(peer: Pointer, slot: number): number;
    rtk_set_input(peer: Pointer, slot: number, input: Pointer): Result;
    rtk_get_drawn(peer: Pointer, entity: Entity, component: number, data: Pointer): Result;
    web_poll_event(peer: Pointer): Flag;
    web_send_rpc(
        peer: Pointer,
        name: Pointer,
        data: Pointer,
        size: number,
        entities: Pointer,
        entityCount: number,
        toAll: boolean,
        reliable: boolean,
        stream: number,
    ): Result;
    web_note_stats(peer: Pointer): void;
    web_note_drawn(peer: Pointer): Flag;
    web_note_drawn_entity(peer: Pointer, entity: Entity): Flag;
    web_note_drawn_height_field(peer: Pointer, entity: Entity): Flag;
    web_note_drawn_mesh(peer: Pointer, entity: Entity): Flag;
    web_note_drawn_motion(peer: Pointer, entity: Entity): void;
    web_note_drawn_transform(peer: Pointer, entity: Entity): void;

    rtk_world_schema(world: Pointer): Pointer;
    rtk_schema_count(schema: Pointer): number;
    rtk_schema_name(schema: Pointer, component: number): Pointer;
    rtk_schema_size(schema: Pointer, component: number): number;
    web_note_field(schema: Pointer, component: number, index: number): Flag;

    web_last_error(world: Pointer): Pointer;
    web_is_not_simulated(result: Result): Flag;
    rtk_current_tick(world: Pointer): bigint;
    rtk_is_replaying(world: Pointer): Flag;
    rtk_avatar(world: Pointer, client: number): bigint;
    rtk_find(world: Pointer, name: Pointer): bigint;
    rtk_exists(world: Pointer, entity: Entity): Flag;
    rtk_has(world: Pointer, entity: Entity, component: number): Flag;
    rtk_get(world: Pointer, entity: Entity, component: number, data: Pointer): Result;
    rtk_set(world: Pointer, entity: Entity, component: number, data: Pointer): Result;
    rtk_input_of(world: Pointer, entity: Entity): Pointer;
    rtk_pressed(world: Pointer, entity: Entity, button: Pointer): Flag;
    web_note_entity(world: Pointer, entity: Entity): Flag;
    web_note_height_field(world: Pointer, entity: Entity): Flag;
    web_note_mesh(world: Pointer, entity: Entity): Flag;
    web_note_motion(world: Pointer, entity: Entity): void;
    web_walk_entities(world: Pointer): void;
    web_walk_players(world: Pointer): void;
    web_walk_with(world: Pointer, component: number): void;
    web_walk_on(): bigint;
    web_set_position(world: Pointer, entity: Entity, x: number, y: number, z: number): Result;
    web_teleport(world: Pointer, entity: Entity, x: number, y: number, z: number): Result;
    web_set_velocity(world: Pointer, entity: Entity, x: number, y: number, z: number): Result;
    web_set_rotation(world: Pointer, entity: Entity, x: number, y: number, z: number, w: number): Result;

    web_set_angular_velocity(world: Pointer, entity: Entity, x: number, y: number, z: number): Result;
    web_add_torque(world: Pointer, entity: Entity, x: number, y: number, z: number): Result;
    web_add_force(world: Pointer, entity: Entity, vectors: Pointer, atPoint: boolean): Result;
    web_add_impulse(world: Pointer, entity: Entity, vectors: Pointer, atPoint: boolean): Result;
    web_move_character(world: Pointer, entity: Entity, vectors: Pointer, ...jumpRunCrouch: boolean[]): Result;
    web_drive_vehicle(world: Pointer, entity: Entity, ...controls: [number, number, number, boolean]): Result;
    web_is_on_ground(world: Pointer, entity: Entity): Flag;
    web_touching(world: Pointer, a: Entity, b: Entity): Flag;
    web_cast_ray(world: Pointer, vectors: Pointer, layers: number, ignore: Entity): Result;
}

export interface Modules {
    core: WebAssembly.Module;
    /** For a core with physics. */
    jolt?: WebAssembly.Module;
}

/** What the core calls. None may throw, since C can't be unwound. */
export interface Host {
    channel: Pick<Channel, "take" | "send">;
    log(level: LogLevel, line: string): void;
    step(dt: number): void;
    afterPhysics(dt: number): void;
    /** What a module with more than the core in it imports besides. */
    imports?(core: Core): WebAssembly.Imports;
}

const LOG_LEVELS: readonly LogLevel[] = ["debug", "info", "warning", "error"];
/** libc's snprintf links these, and never calls them. Each answers "bad descriptor". */
const NO_FILES = { fd_close: () => 8, fd_seek: () => 8, fd_write: () => 8 };
const AXES = ["x", "y", "z", "w"];

/** WebAssembly gives 64-bit numbers as signed. */
export function toEntity(handle: bigint): Entity | null {
    return handle === 0n ? null : BigInt.asUintN(64, handle);
}

export class Core {
    c!: Exports;
    readonly memory = new Memory(() => this.c.memory);
    private notes: Record<string, unknown> = {};

    static async create({ core: module, jolt }: Modules, host: Host): Promise<Core> {
        const core = new Core();
        const env = { ...(await cipherImports(core.memory)), ...core.noteImports(), ...core.hostImports(host) };
        const more = host.imports?.(core);
        const imports = {
            env: { ...env, ...more?.env },
            wasi_snapshot_preview1: { ...NO_FILES, ...more?.wasi_snapshot_preview1 },
        };
        const exports = jolt
            ? await instantiateWithJolt(jolt, module, imports)
            : (await WebAssembly.instantiate(module, imports)).exports;
        core.c = exports as unknown as Exports;
        core.c._initialize();
        return core;
    }

    /** Runs a call that describes a struct, and gives the object that it made; undefined if the call says false. */
    noted(call: () => unknown): unknown {
        const outer = this.notes;
        const notes = (this.notes = {});
        try {
            return call() === 0 ? undefined : notes;
        } finally {
            this.notes = outer;
        }
    }

    /** Runs `call` on a copy of `bytes` in the core's memory. */
    lend<T>(bytes: Uint8Array, call: (copy: Pointer) => T): T {
        const copy = this.c.malloc(bytes.length + 1);
        if (copy === 0) throw new RangeError("Retick is out of memory");
        try {
            this.memory.write(copy, bytes);
            return call(copy);
        } finally {
            this.c.free(copy);
        }
    }

    lendText<T>(text: string, call: (copy: Pointer) => T): T {
        if (text.includes("\0")) throw new RangeError(`the name ${JSON.stringify(text)} holds a zero character`);
        return this.lend(encodeText(`${text}\0`), call);
    }

    private noteImports(): WebAssembly.ModuleImports {
        const note = (key: Pointer, value: unknown) => {
            this.notes[this.memory.text(key)] = value;
        };
        type ArrayType = new (buffer: ArrayBuffer, offset: number, count: number) => { slice(): unknown };
        const noteArray = (type: ArrayType) => (key: Pointer, values: Pointer, count: number) =>
            note(key, new type(this.memory.buffer, count > 0 ? values >>> 0 : 0, count).slice());
        return {
            note_bool: (key: Pointer, value: Flag) => note(key, value !== 0),
            note_number: note,
            note_text: (key: Pointer, text: Pointer) => note(key, this.memory.text(text)),
            note_entity: (key: Pointer, handle: bigint) => note(key, toEntity(handle)),
            note_vector: (key: Pointer, values: Pointer, count: number) => {
                const parts = new Float32Array(this.memory.buffer, values >>> 0, count);
                note(key, Object.fromEntries(AXES.slice(0, count).map((axis, i) => [axis, parts[i]])));
            },
            note_bytes: noteArray(Uint8Array),
            note_floats: noteArray(Float32Array),
            note_words: noteArray(Uint32Array),
            note_entities: noteArray(BigUint64Array),
        };
    }

    private hostImports(host: Host): WebAssembly.ModuleImports {
        return {
            host_receive: (data: Pointer, capacity: number, ageSeconds: Pointer) => {
                let next = host.channel.take();
                while (next && (next.data.length === 0 || next.data.length > capacity)) next = host.channel.take();
                if (!next) return 0;
                this.memory.write(data, next.data);
                new DataView(this.memory.buffer).setFloat32(ageSeconds >>> 0, next.ageSeconds, true);
                return next.data.length;
            },
            host_send: (data: Pointer, size: number) => host.channel.send(this.memory.bytes(data, size).slice()),
            host_log: (level: number, line: Pointer) => host.log(LOG_LEVELS[level] ?? "error", this.memory.text(line)),
            host_step: (dt: number) => host.step(dt),
            host_after_physics: (dt: number) => host.afterPhysics(dt),
        };
    }
}
