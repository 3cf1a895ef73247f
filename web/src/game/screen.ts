// Turns the calls of web/game/screen.c into a page's pictures, keys and sounds.
import type { Memory } from "../memory.js";
import type { Vec3 } from "../types.js";
import type { Files } from "./files.js";
import { type Camera, type Drawing, type GameHost, type Geometry, type Picture } from "./types.js";
import { INSTANCE_BYTES, VERTEX_FLOATS } from "./types.js";

type Pointer = number;

/** As in web/game/page.h. */
const KEY_DOWN = 1;
const KEY_PRESSED = 2;
const KEY_RELEASED = 4;
const WRAPS = ["repeat", "clamp", "mirror"] as const;
const NO_MOTION = { x: 0, y: 0 };

/** How the screen calls the page, whose code may throw, or call the game. */
export interface Calls {
    /** At once. Undefined if it throws, which the frame then does when it is over. */
    now<T>(call: () => T): T | undefined;
    afterFrame(call: () => void): void;
}

export class Screen {
    /** The page counts presses and motion from one of its own frames to the next, so other frames get none. */
    isAttended = false;
    private readonly geometries = new Map<Pointer, Geometry>();
    private batches: { geometry: Geometry; solid: [Pointer, number]; translucent: [Pointer, number] }[] = [];
    private drawings: Drawing[] = [];

    constructor(
        private readonly memory: Memory,
        private readonly files: Files,
        private readonly host: GameHost,
        private readonly calls: Calls,
    ) {}

    /** `show` has the module list the picture, and gives its camera. */
    picture(show: () => Camera): Picture {
        this.batches = [];
        this.drawings = [];
        const camera = show();
        // They are copies, since a view would be emptied by any call that makes the memory grow.
        const copy = ([first, count]: [Pointer, number]) => this.memory.bytes(first, count * INSTANCE_BYTES).slice();
        const batches = this.batches.map(({ geometry, solid, translucent }) => ({
            geometry,
            solid: copy(solid),
            translucent: copy(translucent),
        }));
        return { camera, batches, drawings: this.drawings };
    }

    imports(): WebAssembly.ModuleImports {
        return {
            ...this.inputImports(),
            ...this.messageImports(),
            ...this.geometryImports(),
            ...this.drawingImports(),
        };
    }

    private vec3(pointer: Pointer): Vec3 {
        const [x = 0, y = 0, z = 0] = new Float32Array(this.memory.buffer, pointer >>> 0, 3);
        return { x, y, z };
    }

    private place(pointer: Pointer): { position?: Vec3 } {
        return pointer === 0 ? {} : { position: this.vec3(pointer) };
    }

    private inputImports(): WebAssembly.ModuleImports {
        const { memory, host, calls } = this;
        return {
            host_read_key: (name: Pointer, forInput: number) => {
                const key = calls.now(() => host.readKey?.(memory.text(name), forInput !== 0));
                const changes = (key?.justPressed ? KEY_PRESSED : 0) | (key?.justReleased ? KEY_RELEASED : 0);
                return (key?.down ? KEY_DOWN : 0) | (this.isAttended ? changes : 0);
            },
            host_read_devices: (values: Pointer, forInput: number) => {
                const given = calls.now(() => host.readDevices?.(forInput !== 0)) ?? {};
                const { mouse = NO_MOTION, leftStick: left = NO_MOTION, rightStick: right = NO_MOTION } = given;
                const { mouseMotion: motion = NO_MOTION, wheel = 0 } = this.isAttended ? given : {};
                const floats = [mouse.x, mouse.y, motion.x, motion.y, wheel, left.x, left.y, right.x, right.y];
                floats.push(given.leftTrigger ?? 0, given.rightTrigger ?? 0);
                new Float32Array(memory.buffer, values >>> 0, floats.length).set(floats.map((value) => value || 0));
                return given.hasGamepad ?? false;
            },
        };
    }

    private messageImports(): WebAssembly.ModuleImports {
        const { memory, host, calls } = this;
        return {
            host_print: (pointer: Pointer) => {
                const text = memory.text(pointer);
                calls.afterFrame(() => (host.print ? host.print(text) : console.log("%s", text)));
            },
            host_chat: (from: number, pointer: Pointer, color: number) => {
                const text = memory.text(pointer);
                calls.afterFrame(() => host.chat?.(from >>> 0, text, color >>> 0));
            },
            host_play_sound: (id: number, name: Pointer, volume: number, pitch: number, loop: number, at: Pointer) => {
                const file = this.files.find(memory.text(name));
                const sound = file && { id, file, volume, pitch, loop: loop !== 0, ...this.place(at) };
                if (sound) calls.afterFrame(() => host.playSound?.(sound));
            },
            host_stop_sound: (id: number) => calls.afterFrame(() => host.stopSound?.(id)),
        };
    }

    private geometryImports(): WebAssembly.ModuleImports {
        const { memory, geometries } = this;
        return {
            host_add_geometry: (id: Pointer, first: Pointer, count: number, twoSided: number) => {
                const vertices = new Float32Array(memory.buffer, first >>> 0, count * VERTEX_FLOATS).slice();
                geometries.set(id, { vertices, twoSided: twoSided !== 0 });
            },
            host_set_texture: (id: Pointer, name: Pointer, data: Pointer, size: number, ...style: number[]) => {
                const [wrapU = "repeat", wrapV = "repeat"] = style.map((wrap) => WRAPS[wrap]);
                const file = { name: memory.text(name), bytes: memory.bytes(data, size).slice() };
                const geometry = geometries.get(id);
                if (geometry) geometry.texture = { file, wrapU, wrapV, pixelated: style[2] !== 0 };
            },
            host_drop_geometry: (id: Pointer) => {
                const geometry = geometries.get(id);
                geometries.delete(id);
                if (geometry) this.calls.afterFrame(() => this.host.dropGeometry?.(geometry));
            },
            host_show_batch: (id: Pointer, solid: Pointer, solids: number, clear: Pointer, clears: number) => {
                const geometry = geometries.get(id);
                if (geometry) this.batches.push({ geometry, solid: [solid, solids], translucent: [clear, clears] });
            },
        };
    }

    private drawingImports(): WebAssembly.ModuleImports {
        type Anchor = [x: number, y: number, align: number];
        type Finish = [color: number, position: Pointer];
        return {
            host_show_text: (words: Pointer, ...[x, y, align, size, color, at]: [...Anchor, number, ...Finish]) => {
                const text = this.memory.text(words);
                const common = { at: { x, y }, align, color: color >>> 0, ...this.place(at) };
                this.drawings.push({ kind: "text", text, size, ...common });
            },
            host_show_rect: (name: Pointer, ...rest: [...Anchor, number, number, ...Finish]) => {
                const [x, y, align, width, height, color, at] = rest;
                const fill = name === 0 ? {} : { image: this.files.find(this.memory.text(name)) };
                const common = { at: { x, y }, align, color: color >>> 0, ...this.place(at) };
                this.drawings.push({ kind: "rect", width, height, ...fill, ...common });
            },
            host_show_line: (from: Pointer, to: Pointer, inWorld: number, thickness: number, color: number) => {
                const ends = { from: this.vec3(from), to: this.vec3(to) };
                this.drawings.push({ kind: "line", ...ends, inWorld: inWorld !== 0, thickness, color: color >>> 0 });
            },
        };
    }
}
