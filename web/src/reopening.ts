// A channel that replaces its session when that closes or falls silent, so that the core can rejoin through it.
import { Channel } from "./channel.js";
import type { TransportName } from "./types.js";

/** A server speaks four times a second. After a change of network, a dead session may take minutes to close. */
const SILENT_SESSION_MS = 3000;
/** Sessions that fail at once are opened ever less often, between these two. */
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 2000;

export class ReopeningChannel extends Channel {
    private keepsOpen = false;
    /** Sessions that have been opened since the last datagram. */
    private attempts = 0;
    private openedMs = -Infinity;
    private heardMs = performance.now();
    private sentMs = performance.now();

    /** `open` may throw. It is given the count of the attempt, from 0, so that it can try each transport in turn. */
    constructor(
        private session: Channel,
        private readonly open: (attempt: number) => Channel,
    ) {
        super();
        this.adopt(session);
    }

    get name(): TransportName {
        return this.session.name;
    }

    /** Call it once the server is known to keep the player's place. Until then it ends with its first session. */
    keepOpen(): void {
        this.keepsOpen = true;
        this.ending = undefined;
    }

    /** The core sends for as long as it hopes for an answer, so this needs no timer. */
    send(data: Uint8Array<ArrayBuffer>): void {
        const nowMs = performance.now();
        // A page that has slept may have datagrams waiting, and its session gets a moment to bring them.
        if (nowMs - this.sentMs > SILENT_SESSION_MS)
            this.heardMs = Math.max(this.heardMs, nowMs - SILENT_SESSION_MS / 2);
        this.sentMs = nowMs;
        if (this.keepsOpen && this.isSpent(nowMs)) this.reopen(nowMs);
        this.session.send(data);
    }

    override take(): ReturnType<Channel["take"]> {
        const next = this.session.take();
        if (!next) return undefined;
        this.heardMs = performance.now();
        this.attempts = 0;
        return next;
    }

    close(): void {
        this.keepsOpen = false;
        this.session.close();
    }

    private isSpent(nowMs: number): boolean {
        // On a slow path a session may need longer to open, so later attempts get more time.
        const patienceMs = SILENT_SESSION_MS * Math.min(1 + this.attempts / 3, 2);
        if (this.session.ending === undefined) return nowMs - Math.max(this.heardMs, this.openedMs) > patienceMs;
        return nowMs - this.openedMs > Math.min(FIRST_PAUSE_MS * 2 ** this.attempts, LONGEST_PAUSE_MS);
    }

    private reopen(nowMs: number): void {
        this.openedMs = nowMs;
        let next;
        try {
            next = this.open(this.attempts++);
        } catch {
            // This browser or server lacks that transport, and the next attempt takes another.
            return;
        }
        this.session.onActivity = undefined;
        this.session.close();
        this.adopt(next);
    }

    private adopt(session: Channel): void {
        this.session = session;
        session.onActivity = () => {
            this.hasReceived ||= session.hasReceived;
            if (!this.keepsOpen) this.ending ??= session.ending;
            this.onActivity?.();
        };
    }
}
