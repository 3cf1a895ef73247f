// Maps keys and the pointer to the server's input fields. With no game code to run, it goes by names and types.
import type { Field, Fields, FieldValue, Vec3 } from "retick";

import type { Input } from "../input/input.js";
import type { Habits } from "../input/layout.js";

/** A button gets the first of these whose pattern fits its name and that is still free. */
const BUTTONS = [
    { pattern: /jump|brake/i, key: "Space" },
    { pattern: /run|sprint|boost|dash/i, key: "Shift" },
    { pattern: /fire|shoot|attack/i, key: "MouseLeft" },
    ...Array.from("EQF123456789", (key) => ({ pattern: /./, key })),
];

type Binding = (aim: Vec3) => FieldValue;

export class Bindings implements Habits {
    readsMouse = false;
    readonly readsGamepad = false;
    private readonly bindings = new Map<string, Binding>();
    private readonly fieldsByKey = new Map<string, string>();

    constructor(
        fields: readonly Field[],
        private readonly input: Input,
    ) {
        for (const field of fields) {
            const binding = field.count ? undefined : this.bind(field);
            if (binding) this.bindings.set(field.name, binding);
        }
    }

    fieldOf(key: string): string | undefined {
        return this.fieldsByKey.get(key);
    }

    read(aim: Vec3): Fields {
        return Object.fromEntries([...this.bindings].map(([name, read]) => [name, read(aim)]));
    }

    private bind({ name, type, min, max }: Field): Binding | undefined {
        const limit = (value: number) => Math.min(Math.max(value, min), max);
        const held = (...keys: string[]) => Math.max(...keys.map((key) => Number(this.input.ask(key).down)));
        const across = () => limit(held("D", "Right") - held("A", "Left"));
        const along = () => limit(held("W", "Up") - held("S", "Down"));
        if ((type === "vec2" || type === "vec3") && /aim|look|facing/i.test(name)) {
            this.readsMouse = true;
            if (type === "vec2") return ({ x, z }) => ({ x: limit(x), y: limit(-z) });
            return ({ x, z }) => ({ x: limit(x), y: 0, z: limit(z) });
        }
        if (type === "vec2") return () => ({ x: across(), y: along() });
        if (type === "float" && /steer|turn|^x$/i.test(name)) return across;
        if (type === "float" && /throttle|forward|^y$/i.test(name)) return along;
        if (type !== "button" && type !== "bool") return undefined;
        const key = BUTTONS.find(({ pattern, key }) => pattern.test(name) && !this.fieldsByKey.has(key))?.key;
        if (key === undefined) return undefined;
        this.fieldsByKey.set(key, name);
        return () => held(key) > 0;
    }
}
