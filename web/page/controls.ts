// Maps keys and the pointer to the server's input fields. The page runs no game code, so it goes by names and types.
import type { Field, Fields, FieldValue, Vec3 } from "retick";

import type { Stage } from "./stage.js";

const POINTER = "Pointer";
const LEFT = ["KeyA", "ArrowLeft"],
    RIGHT = ["KeyD", "ArrowRight"];
const DOWN = ["KeyS", "ArrowDown"],
    UP = ["KeyW", "ArrowUp"];

/** A button gets the first of these whose pattern fits its name and that is still free; else a digit. */
const BUTTONS = [
    { pattern: /jump|brake/i, label: "Space", codes: ["Space"] },
    { pattern: /run|sprint|boost|dash/i, label: "Shift", codes: ["ShiftLeft", "ShiftRight"] },
    { pattern: /fire|shoot|attack/i, label: "Click", codes: [POINTER] },
    { pattern: /./, label: "E", codes: ["KeyE"] },
    { pattern: /./, label: "Q", codes: ["KeyQ"] },
    { pattern: /./, label: "F", codes: ["KeyF"] },
];

interface Binding {
    label: string;
    read(aim: Vec3): FieldValue;
}

export class Controls {
    /** Each key, with the field that it drives. */
    readonly legend: (readonly [string, string])[] = [];
    onChange: (() => void) | undefined;
    private readonly bindings = new Map<Field, Binding>();
    private readonly held = new Set<string>();
    private readonly listening = new AbortController();
    private readonly freeButtons = new Set(BUTTONS);
    private nextDigit = 1;
    private pointer = { x: 0, y: 1 };

    constructor(
        fields: readonly Field[],
        private readonly stage: Stage,
    ) {
        for (const field of fields) {
            const binding = this.bind(field);
            if (!binding) continue;
            this.bindings.set(field, binding);
            this.legend.push([binding.label, field.name]);
        }
        this.legend.sort(([a], [b]) => Number(b.startsWith("W")) - Number(a.startsWith("W")));
        this.legend.push(["Wheel", "zoom"]);
        this.listen();
    }

    read(): Fields {
        const aim = this.stage.aim(this.pointer);
        return Object.fromEntries([...this.bindings].map(([field, binding]) => [field.name, binding.read(aim)]));
    }

    dispose(): void {
        this.listening.abort();
    }

    private bind({ name, type, min, max }: Field): Binding | undefined {
        const limit = (value: number) => Math.min(Math.max(value, min), max);
        const isDown = (codes: readonly string[]) => codes.some((code) => this.held.has(code));
        const across = () => limit(Number(isDown(RIGHT)) - Number(isDown(LEFT)));
        const along = () => limit(Number(isDown(UP)) - Number(isDown(DOWN)));
        const aims = /aim|look|facing/i.test(name);
        if (type === "vec2" && aims) return { label: "Mouse", read: ({ x, z }) => ({ x: limit(x), y: limit(-z) }) };
        if (type === "vec3" && aims)
            return { label: "Mouse", read: ({ x, z }) => ({ x: limit(x), y: 0, z: limit(z) }) };
        if (type === "vec2") return { label: "W A S D", read: () => ({ x: across(), y: along() }) };
        if (type === "float" && /steer|turn|^x$/i.test(name)) return { label: "A D", read: across };
        if (type === "float" && /throttle|forward|^y$/i.test(name)) return { label: "W S", read: along };
        if (type !== "button" && type !== "bool") return undefined;
        const button = [...this.freeButtons].find(({ pattern }) => pattern.test(name));
        if (button) this.freeButtons.delete(button);
        else if (this.nextDigit > 9) return undefined;
        const label = button?.label ?? String(this.nextDigit++);
        return { label, read: () => isDown(button?.codes ?? [`Digit${label}`]) };
    }

    private listen(): void {
        const options = { signal: this.listening.signal };
        const hold = (code: string, isDown: boolean) => {
            if (isDown) this.held.add(code);
            else this.held.delete(code);
            this.onChange?.();
        };
        addEventListener("keydown", ({ code, ctrlKey, metaKey }) => hold(code, !ctrlKey && !metaKey), options);
        addEventListener("keyup", ({ code }) => hold(code, false), options);
        addEventListener("pointerdown", () => hold(POINTER, true), options);
        addEventListener("pointerup", () => hold(POINTER, false), options);
        addEventListener(
            "pointermove",
            ({ clientX, clientY }) => {
                this.pointer = { x: (2 * clientX) / innerWidth - 1, y: 1 - (2 * clientY) / innerHeight };
            },
            options,
        );
        // The releases of keys that are down now go to another window.
        addEventListener("blur", () => this.held.clear(), options);
    }
}
