// Converts between a component or the input, as the struct that the core copies, and an object of its fields.
import { type Core, toEntity } from "./core.js";
import { decodeText, encodeText } from "./memory.js";
import type { Field, Fields, FieldValue } from "./types.js";

interface PlacedField extends Field {
    offset: number;
    capacity: number;
    lengthOffset: number;
    valueSize: number;
}

const AXES = { vec2: ["x", "y"], vec3: ["x", "y", "z"], quat: ["x", "y", "z", "w"] } as const;
/** RTK_PENDING, read as signed. */
const PENDING = -1n;

function readField(view: DataView, { type, offset, capacity }: PlacedField): FieldValue {
    switch (type) {
        case "bool":
        case "button":
            return view.getUint8(offset) !== 0;
        case "int":
            return view.getInt32(offset, true);
        case "float":
        case "timer":
            return view.getFloat32(offset, true);
        case "string":
            return decodeText(new Uint8Array(view.buffer, view.byteOffset + offset, capacity));
        case "entity": {
            const handle = view.getBigInt64(offset, true);
            return handle === PENDING ? null : toEntity(handle);
        }
        default: {
            const parts = AXES[type].map((axis, i) => [axis, view.getFloat32(offset + 4 * i, true)]);
            return Object.fromEntries(parts) as FieldValue;
        }
    }
}

/** False when the value isn't of the field's type. Ranges are for the core to check. */
function writeField(view: DataView, { type, offset, capacity }: PlacedField, value: unknown): boolean {
    switch (type) {
        case "bool":
        case "button":
            if (typeof value !== "boolean") return false;
            view.setUint8(offset, Number(value));
            return true;
        case "int":
            if (typeof value !== "number" || value !== (value | 0)) return false;
            view.setInt32(offset, value, true);
            return true;
        case "float":
        case "timer":
            if (typeof value !== "number") return false;
            view.setFloat32(offset, value, true);
            return true;
        case "string": {
            const bytes = typeof value === "string" ? encodeText(value) : undefined;
            if (!bytes || bytes.length >= capacity || bytes.includes(0)) return false;
            new Uint8Array(view.buffer, view.byteOffset + offset, capacity).fill(0).set(bytes);
            return true;
        }
        case "entity":
            if (typeof value !== "bigint" && value !== null) return false;
            view.setBigUint64(offset, value ?? 0n, true);
            return true;
        default:
            return AXES[type].every((axis, i) => {
                const part = (value as Record<string, unknown> | null | undefined)?.[axis];
                if (typeof part === "number") view.setFloat32(offset + 4 * i, part, true);
                return typeof part === "number";
            });
    }
}

function itemOf(list: PlacedField, index: number): PlacedField {
    return { ...list, offset: list.offset + index * list.valueSize };
}

function readList(view: DataView, list: PlacedField): FieldValue[] {
    return Array.from({ length: view.getUint32(list.lengthOffset, true) }, (_, i) => readField(view, itemOf(list, i)));
}

export class Layout {
    readonly name: string;
    readonly size: number;
    readonly fields: PlacedField[] = [];

    /** Component 0 is the input. */
    constructor(
        core: Core,
        schema: number,
        readonly component: number,
    ) {
        this.name = component === 0 ? "the input" : core.memory.text(core.c.rtk_schema_name(schema, component));
        this.size = core.c.rtk_schema_size(schema, component);
        for (;;) {
            const field = core.noted(() => core.c.web_note_field(schema, component, this.fields.length));
            if (!field) return;
            this.fields.push(field as PlacedField);
        }
    }

    /** A struct with every field neutral. */
    blank(): Uint8Array {
        const struct = new Uint8Array(this.size);
        const view = new DataView(struct.buffer);
        for (const field of this.fields)
            if (field.type === "quat" && !field.count) writeField(view, field, { x: 0, y: 0, z: 0, w: 1 });
        return struct;
    }

    read(struct: Uint8Array): Fields {
        const view = new DataView(struct.buffer, struct.byteOffset, this.size);
        return Object.fromEntries(
            this.fields.map((field) => [field.name, (field.count ? readList : readField)(view, field)]),
        );
    }

    /** Leaves the fields that aren't named as they are, and all of them when it throws. */
    write(struct: Uint8Array, values: Fields): void {
        const changed = struct.slice(0, this.size);
        const view = new DataView(changed.buffer);
        for (const [name, value] of Object.entries(values)) {
            const field = this.fields.find((candidate) => candidate.name === name);
            if (!field) {
                const names = this.fields.map((known) => known.name).join(", ");
                throw new TypeError(`${this.name} has no field "${name}"; it has: ${names}`);
            }
            if (field.count) this.writeList(view, field, value);
            else this.writeValue(view, field, value, `the field "${name}"`);
        }
        struct.set(changed);
    }

    private writeValue(view: DataView, field: PlacedField, value: unknown, what: string): void {
        if (writeField(view, field, value)) return;
        const limit = field.type === "string" ? ` of under ${field.capacity} bytes` : "";
        throw new TypeError(`${what} of ${this.name} takes the type ${field.type}${limit}`);
    }

    private writeList(view: DataView, list: PlacedField, items: unknown): void {
        const what = `the field "${list.name}"`;
        if (!Array.isArray(items))
            throw new TypeError(`${what} of ${this.name} takes an array of up to ${list.count} items`);
        if (items.length > list.count)
            throw new RangeError(`${what} of ${this.name} has ${items.length} items; use at most ${list.count}`);
        for (let i = 0; i < items.length; i++)
            this.writeValue(view, itemOf(list, i), items[i], `index ${i} in ${what}`);
        view.setUint32(list.lengthOffset, items.length, true);
    }
}
