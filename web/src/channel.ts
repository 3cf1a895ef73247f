// Carries the core's datagrams over a WebSocket or a WebTransport session. It never looks inside them.
import type { TransportName } from "./types.js";

const MAX_WAITING = 1024;
/** Past this much unsent data a datagram is dropped, so that a slow path doesn't delay the input that follows. */
const MAX_UNSENT_BYTES = 32 * 1024;
const MAX_UNSENT_DATAGRAMS = 64;
/** Time for the link's farewell to leave, which closing a WebTransport session would discard. */
const FAREWELL_MS = 200;

export abstract class Channel {
    abstract readonly name: TransportName;
    /** Why it has ended, once it has. */
    ending: string | undefined;
    hasReceived = false;
    /** Called when a datagram has arrived, and when the channel ends. */
    onActivity: (() => void) | undefined;
    private readonly waiting: { data: Uint8Array; arrivalMs: number }[] = [];

    /** What can't be sent now is lost, like any datagram. */
    abstract send(data: Uint8Array<ArrayBuffer>): void;
    abstract close(): void;

    take(): { data: Uint8Array; ageSeconds: number } | undefined {
        const next = this.waiting.shift();
        return next && { data: next.data, ageSeconds: (performance.now() - next.arrivalMs) / 1000 };
    }

    protected arrive(data: Uint8Array): void {
        if (this.waiting.push({ data, arrivalMs: performance.now() }) > MAX_WAITING) this.waiting.shift();
        this.hasReceived = true;
        this.onActivity?.();
    }

    protected end(reason: string): void {
        this.ending ??= reason;
        this.onActivity?.();
    }
}

export class WebSocketChannel extends Channel {
    readonly name = "websocket";
    private readonly socket: WebSocket;

    constructor(url: string) {
        super();
        this.socket = new WebSocket(url, "retick");
        this.socket.binaryType = "arraybuffer";
        this.socket.onmessage = ({ data }) => {
            if (data instanceof ArrayBuffer) this.arrive(new Uint8Array(data));
        };
        this.socket.onclose = ({ code }) => this.end(`the WebSocket to ${url} closed, with code ${code}`);
    }

    send(data: Uint8Array<ArrayBuffer>): void {
        const { readyState, bufferedAmount } = this.socket;
        if (readyState === WebSocket.OPEN && bufferedAmount < MAX_UNSENT_BYTES) this.socket.send(data);
    }

    close(): void {
        this.socket.close();
    }
}

export class WebTransportChannel extends Channel {
    readonly name = "webtransport";
    private readonly session: WebTransport;
    private writer: WritableStreamDefaultWriter<Uint8Array> | undefined;
    private unsent = 0;

    /** `hashes` are hexadecimal. With none, an authority must have signed the certificate. */
    constructor(url: string, hashes: readonly string[]) {
        super();
        if (!("WebTransport" in globalThis)) throw new Error("this browser lacks it, or the page isn't secure");
        const serverCertificateHashes = hashes.map((digits) => ({
            algorithm: "sha-256",
            value: Uint8Array.from(digits.match(/../g) ?? [], (pair) => parseInt(pair, 16)),
        }));
        this.session = new WebTransport(url, hashes.length > 0 ? { serverCertificateHashes } : {});
        const end = () => this.end(`the WebTransport session with ${url} ended; the server's log says why`);
        this.session.closed.then(end, end);
        this.read().catch(end);
    }

    send(data: Uint8Array<ArrayBuffer>): void {
        if (!this.writer || this.unsent >= MAX_UNSENT_DATAGRAMS) return;
        const done = () => this.unsent--;
        this.unsent++;
        this.writer.write(data).then(done, done);
    }

    close(): void {
        setTimeout(() => this.session.close(), this.writer ? FAREWELL_MS : 0);
    }

    private async read(): Promise<void> {
        await this.session.ready;
        // Later drafts of the browser's interface replace `writable`.
        const datagrams: WebTransportDatagramDuplexStream & { createWritable?(): WritableStream } =
            this.session.datagrams;
        datagrams.incomingHighWaterMark = MAX_WAITING;
        datagrams.outgoingHighWaterMark = MAX_UNSENT_DATAGRAMS;
        this.writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
        const reader = (datagrams.readable as ReadableStream<Uint8Array>).getReader();
        for (let next = await reader.read(); !next.done; next = await reader.read()) this.arrive(next.value);
    }
}
