// Finds out what a server offers, and tries its transports in turn.
import { type Channel, WebSocketChannel, WebTransportChannel } from "./channel.js";
import { Client } from "./client.js";
import { readCredentials } from "./credentials.js";
import { loadModules } from "./modules.js";
import type { ConnectOptions } from "./options.js";
import type { TransportName } from "./types.js";

/** A slip such as `serverkey` would otherwise leave the server unpinned, with no word of it. */
const OPTION_NAMES = Object.keys({
    transports: true,
    gameId: true,
    webTransport: true,
    serverKey: true,
    token: true,
    step: true,
    afterPhysics: true,
    physics: true,
    progress: true,
    timeoutSeconds: true,
    wasmUrl: true,
    physicsWasmUrl: true,
    joltWasmUrl: true,
    log: true,
} satisfies Record<keyof ConnectOptions, true>);

/** The server's /retick.json. */
interface Directions {
    name?: string;
    game_id?: string;
    webtransport?: { port: number; hashes?: string[] };
}

/** How long a transport gets to bring a first answer, when there is another to try. */
const FALL_BACK_MS = 3000;
const DIRECTIONS_MS = 10000;

/** Without them the options must do, and a failure shows when the transports are tried. */
async function fetchDirections(server: URL): Promise<Directions> {
    try {
        const signal = AbortSignal.timeout(DIRECTIONS_MS);
        const response = await fetch(new URL("retick.json", server), { cache: "no-store", signal });
        return response.ok ? { ...((await response.json()) as Directions) } : {};
    } catch {
        return {};
    }
}

function openChannel(name: TransportName, server: URL, directions: Directions, options: ConnectOptions): Channel {
    if (name === "websocket") return new WebSocketChannel(server.href.replace(/^http/, "ws").replace(/#.*/, ""));
    if (options.webTransport)
        return new WebTransportChannel(options.webTransport.url, options.webTransport.hashes ?? []);
    if (!directions.webtransport) throw new Error("the server doesn't offer it");
    const { port, hashes = [] } = directions.webtransport;
    // A browser may try only ::1 for this name. A certificate that is trusted by its hash needs no name.
    const host = server.hostname === "localhost" && hashes.length > 0 ? "127.0.0.1" : server.hostname;
    return new WebTransportChannel(`https://${host}:${port}/`, hashes);
}

function rejectIfSilent(channel: Channel): Promise<never> {
    return new Promise((_, reject) =>
        setTimeout(() => {
            if (!channel.hasReceived) reject(new Error(`no answer in ${FALL_BACK_MS / 1000} s`));
        }, FALL_BACK_MS),
    );
}

/**
 * Joins the server at `url`, such as "http://localhost:7636", and adopts its schema and scene.
 * Rejects with the server's refusal, or with why each transport failed.
 */
export async function connect(url: string | URL, options: ConnectOptions = {}): Promise<Client> {
    const server = URL.canParse(url) ? new URL(url) : undefined;
    if (!server || !/^https?:$/.test(server.protocol))
        throw new TypeError(`the server's address is "${String(url)}"; use one such as "http://localhost:7636"`);
    const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
    if (unknown !== undefined) throw new TypeError(`unknown option "${unknown}"; use ${OPTION_NAMES.join(", ")}`);
    const credentials = readCredentials(options.serverKey, options.token);
    const transports = options.transports ?? ["webtransport", "websocket"];
    if (transports.length === 0 || !transports.every((name) => ["webtransport", "websocket"].includes(name)))
        throw new TypeError(`the transports are "${transports.join()}"; use webtransport, websocket or both`);
    if ((options.physics || options.afterPhysics) && !options.step)
        throw new TypeError("physics and afterPhysics need the step option; give the step that the server runs");
    const [modules, directions] = await Promise.all([loadModules(options), fetchDirections(server)]);

    const failures = [];
    for (const [index, name] of transports.entries()) {
        let channel;
        try {
            channel = openChannel(name, server, directions, options);
            const gameId = options.gameId ?? directions.game_id;
            const joined = Client.join(modules, channel, server, credentials, { ...options, gameId });
            const client = await (index + 1 < transports.length
                ? Promise.race([joined, rejectIfSilent(channel)])
                : joined);
            client.gameName = directions.name ?? "";
            return client;
        } catch (error) {
            channel?.close();
            // The server has answered, so another transport would fare no better.
            if (channel?.hasReceived) throw error;
            const failure = `${name}: ${error instanceof Error ? error.message : String(error)}`;
            failures.push(failure);
            options.log?.("info", failure);
        }
    }
    throw new Error(`can't reach ${server.host}; check that it runs and allows this origin (${failures.join("; ")})`);
}
