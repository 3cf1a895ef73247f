// One attempt's way to a server. The core may send at once, while the line tries each transport until one is answered.
import { Channel } from "../channel.js";
import { type Directions, fetchDirections, openChannel, readTransports, unreachable } from "../directions.js";
import type { ReopeningChannel } from "../reopening.js";
import type { TransportName } from "../types.js";
import type { GameOptions } from "./types.js";

export class Line extends Channel {
    private session: ReopeningChannel | undefined;
    private isClosed = false;

    /** A transport gets `patienceMs` to bring a first answer, when there is another to try. */
    constructor(
        private readonly server: URL,
        private readonly options: GameOptions,
        private readonly patienceMs: number,
    ) {
        super();
        void this.dial(readTransports(options));
    }

    get name(): TransportName {
        return this.session?.name ?? "websocket";
    }

    send(data: Uint8Array<ArrayBuffer>): void {
        this.session?.send(data);
    }

    override take(): ReturnType<Channel["take"]> {
        return this.session?.take();
    }

    /** For a server that keeps the player's place: from now on a broken session is replaced, and ends nothing. */
    keepOpen(): void {
        this.session?.keepOpen();
        this.ending = undefined;
    }

    close(): void {
        this.isClosed = true;
        this.onActivity = undefined;
        this.session?.close();
    }

    private async dial(transports: readonly TransportName[]): Promise<void> {
        const directions = await fetchDirections(this.server);
        const failures = [];
        for (const [index, name] of transports.entries()) {
            if (this.isClosed) return;
            try {
                await this.attempt(name, directions, index + 1 < transports.length);
                return;
            } catch (error) {
                const failure = `${name}: ${error instanceof Error ? error.message : String(error)}`;
                failures.push(failure);
                this.options.log?.("info", failure);
            }
        }
        this.end(unreachable(this.server, failures));
    }

    /** Resolves with the first answer, after which the line ends when that session does. */
    private attempt(name: TransportName, directions: Directions, hasOthers: boolean): Promise<void> {
        const session = (this.session = openChannel(name, this.server, directions, this.options));
        return new Promise((resolve, reject) => {
            const giveUp = (reason: string) => {
                clearTimeout(timer);
                session.onActivity = undefined;
                session.close();
                reject(new Error(reason));
            };
            const timer = hasOthers
                ? setTimeout(giveUp, this.patienceMs, `no answer in ${this.patienceMs / 1000} s`)
                : undefined;
            session.onActivity = () => {
                if (!session.hasReceived && session.ending !== undefined) giveUp(session.ending);
                if (!session.hasReceived) return;
                clearTimeout(timer);
                resolve();
                this.hasReceived = true;
                this.ending = session.ending;
                this.onActivity?.();
            };
        });
    }
}
