// Reads and writes a WebAssembly instance's memory. It may grow in any call, so no view of it is kept.

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function encodeText(text: string): Uint8Array {
    return encoder.encode(text);
}

/** Up to the first zero byte. */
export function decodeText(bytes: Uint8Array): string {
    const end = bytes.indexOf(0);
    return decoder.decode(end < 0 ? bytes : bytes.subarray(0, end));
}

export class Memory {
    constructor(private readonly memory: () => WebAssembly.Memory) {}

    get buffer(): ArrayBuffer {
        return this.memory().buffer;
    }

    bytes(pointer: number, size: number): Uint8Array {
        return new Uint8Array(this.buffer, pointer >>> 0, size);
    }

    write(pointer: number, bytes: Uint8Array): void {
        this.bytes(pointer, bytes.length).set(bytes);
    }

    text(pointer: number): string {
        return decodeText(new Uint8Array(this.buffer, pointer >>> 0));
    }
}
