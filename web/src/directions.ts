// Finds out what a server offers, and opens a channel to it.
import { type Channel, WebSocketChannel, WebTransportChannel } from "./channel.js";
import type { ConnectOptions } from "./options.js";
import { ReopeningChannel } from "./reopening.js";
import type { TransportName } from "./types.js";

type Ways = Pick<ConnectOptions, "transports" | "webTransport">;

/** The server's /retick.json. */
export interface Directions {
    name?: string;
    game_id?: string;
    webtransport?: { port: number; hashes?: string[] };
}

/** How long a transport gets to bring a first answer, when there is another to try. */
export const FALL_BACK_MS = 3000;
const DIRECTIONS_MS = 10000;

/** Without them the options must do, and a failure shows when the transports are tried. */
export async function fetchDirections(server: URL): Promise<Directions> {
    try {
        const signal = AbortSignal.timeout(DIRECTIONS_MS);
        const response = await fetch(new URL("retick.json", server), { cache: "no-store", signal });
        return response.ok ? { ...((await response.json()) as Directions) } : {};
    } catch {
        return {};
    }
}

function openSession(name: TransportName, server: URL, directions: Directions, options: Ways): Channel {
    if (name === "websocket") return new WebSocketChannel(server.href.replace(/^http/, "ws").replace(/#.*/, ""));
    if (options.webTransport)
        return new WebTransportChannel(options.webTransport.url, options.webTransport.hashes ?? []);
    if (!directions.webtransport) throw new Error("the server doesn't offer it");
    const { port, hashes = [] } = directions.webtransport;
    // A browser may try only ::1 for this name. A certificate that is trusted by its hash needs no name.
    const host = server.hostname === "localhost" && hashes.length > 0 ? "127.0.0.1" : server.hostname;
    return new WebTransportChannel(`https://${host}:${port}/`, hashes);
}

/** To rejoin, it tries the transport that it began with, and then each in turn: the new network may block that one. */
export function openChannel(name: TransportName, server: URL, directions: Directions, options: Ways): ReopeningChannel {
    const turns = [name, ...readTransports(options).filter((other) => other !== name)];
    const open = (attempt: number) => openSession(turns[attempt % turns.length] ?? name, server, directions, options);
    return new ReopeningChannel(open(0), open);
}

export function readServer(url: string | URL): URL {
    const server = URL.canParse(url) ? new URL(url) : undefined;
    if (!server || !/^https?:$/.test(server.protocol))
        throw new TypeError(`the server's address is "${String(url)}"; use one such as "http://localhost:7636"`);
    return server;
}

export function readTransports(options: Ways): readonly TransportName[] {
    const transports = options.transports ?? ["webtransport", "websocket"];
    if (transports.length === 0 || !transports.every((name) => ["webtransport", "websocket"].includes(name)))
        throw new TypeError(`the transports are "${transports.join()}"; use webtransport, websocket or both`);
    return transports;
}

/** `failures` has a line for each transport. */
export function unreachable(server: URL, failures: readonly string[]): string {
    return `can't reach ${server.host}; check that it runs and allows this origin (${failures.join("; ")})`;
}
