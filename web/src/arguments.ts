// An RPC's arguments in the Lua adapter's format, which docs/reference/lua.md gives. To the core they are just bytes.
import { encodeText } from "./memory.js";
import type { Entity, Value } from "./types.js";

const TAG = { false: 0, true: 1, integer: 2, double: 3, string: 4, entity: 5, table: 6 } as const;
const MAX_DEPTH = 128;
const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

class Writer {
    readonly bytes: number[] = [];
    readonly entities: Entity[] = [];

    putValue(value: Value | undefined, depth: number): void {
        if (typeof value === "boolean") {
            this.bytes.push(value ? TAG.true : TAG.false);
        } else if (typeof value === "number" && Number.isSafeInteger(value)) {
            this.putTagged(TAG.integer, value < 0 ? ~(BigInt(value) << 1n) : BigInt(value) << 1n);
        } else if (typeof value === "number") {
            const view = new DataView(new ArrayBuffer(8));
            view.setFloat64(0, value, true);
            this.bytes.push(TAG.double, ...new Uint8Array(view.buffer));
        } else if (typeof value === "string" || value instanceof Uint8Array) {
            const bytes = typeof value === "string" ? encodeText(value) : value;
            this.putTagged(TAG.string, bytes.length);
            for (const byte of bytes) this.bytes.push(byte);
        } else if (typeof value === "bigint") {
            this.putTagged(TAG.entity, this.entities.push(value) - 1);
        } else if (typeof value === "object" && value !== null) {
            this.putTable(value, depth);
        } else {
            throw new TypeError(`an RPC's arguments can't hold ${value === null ? "null in a list" : typeof value}`);
        }
    }

    /** As in Lua, a key with no value isn't there. */
    private putTable(table: Value[] | Record<string, Value | undefined>, depth: number): void {
        if (depth === MAX_DEPTH) throw new RangeError(`an RPC's arguments hold a cycle, or over ${MAX_DEPTH} levels`);
        const list = Array.isArray(table) ? table : [];
        const pairs = Array.isArray(table) ? [] : Object.entries(table).filter(([, value]) => value != null);
        this.putTagged(TAG.table, list.length);
        this.putNumber(pairs.length);
        for (const item of list) this.putValue(item, depth + 1);
        for (const pair of pairs) for (const item of pair) this.putValue(item, depth + 1);
    }

    private putTagged(tag: number, number: number | bigint): void {
        this.bytes.push(tag);
        this.putNumber(number);
    }

    private putNumber(number: number | bigint): void {
        let rest = BigInt(number);
        for (; rest >= 0x80n; rest >>= 7n) this.bytes.push(Number(rest & 0x7fn) | 0x80);
        this.bytes.push(Number(rest));
    }
}

/** Throws on whatever is malformed. The counts are the sender's claims, so they reserve no memory. */
class Reader {
    constructor(
        public rest: Uint8Array,
        private readonly entities: BigUint64Array,
    ) {}

    takeValue(depth: number): Value {
        const tag = this.takeByte();
        switch (tag) {
            case TAG.false:
            case TAG.true:
                return tag === TAG.true;
            case TAG.integer: {
                const folded = this.takeNumber();
                return Number(folded & 1n ? ~(folded >> 1n) : folded >> 1n);
            }
            case TAG.double:
                return new DataView(this.take(8).slice().buffer).getFloat64(0, true);
            case TAG.string:
                return this.takeString();
            case TAG.entity: {
                const entity = this.entities[Number(this.takeNumber())];
                if (entity === undefined) throw new RangeError("no such entity");
                return entity === 0n ? null : entity;
            }
            default:
                if (tag !== TAG.table || depth === MAX_DEPTH) throw new RangeError("an unknown tag, or too deep");
                return this.takeTable(depth);
        }
    }

    /** A table that is only a list becomes an array. In any other, the list's items get their Lua indices as keys. */
    private takeTable(depth: number): Value {
        const [length, pairCount] = [Number(this.takeNumber()), Number(this.takeNumber())];
        const list: Value[] = [];
        while (list.length < length) list.push(this.takeValue(depth + 1));
        if (length > 0 && pairCount === 0) return list;
        const entries = list.map((item, i): [string, Value] => [String(i + 1), item]);
        for (let i = 0; i < pairCount; i++) {
            const [key, value] = [this.takeValue(depth + 1), this.takeValue(depth + 1)];
            if (key instanceof Uint8Array || typeof key !== "object") entries.push([String(key), value]);
        }
        return Object.fromEntries(entries);
    }

    private takeString(): string | Uint8Array {
        const bytes = this.take(Number(this.takeNumber()));
        try {
            return strictDecoder.decode(bytes);
        } catch {
            return bytes.slice();
        }
    }

    private takeNumber(): bigint {
        for (let number = 0n, shift = 0n; shift < 64n; shift += 7n) {
            const byte = this.takeByte();
            number |= BigInt(byte & 0x7f) << shift;
            if (byte < 0x80) return number;
        }
        throw new RangeError("a number is too long");
    }

    private takeByte(): number {
        return this.take(1)[0] ?? 0;
    }

    private take(size: number): Uint8Array {
        if (size > this.rest.length) throw new RangeError("cut short");
        const taken = this.rest.subarray(0, size);
        this.rest = this.rest.subarray(size);
        return taken;
    }
}

export function encodeArguments(args: Value | undefined): { data: Uint8Array; entities: Entity[] } {
    const writer = new Writer();
    if (args != null) writer.putValue(args, 0);
    return { data: Uint8Array.from(writer.bytes), entities: writer.entities };
}

/** Undefined when the bytes aren't in this format. */
export function decodeArguments(data: Uint8Array, entities: BigUint64Array): Value | undefined {
    if (data.length === 0) return {};
    const reader = new Reader(data, entities);
    try {
        const value = reader.takeValue(0);
        return reader.rest.length === 0 ? value : undefined;
    } catch {
        return undefined;
    }
}
