// Joins a server, by each of its transports in turn.
import type { Channel } from "./channel.js";
import { Client } from "./client.js";
import { readCredentials } from "./credentials.js";
import { FALL_BACK_MS, fetchDirections, openChannel, readServer, readTransports, unreachable } from "./directions.js";
import { loadModules } from "./modules.js";
import type { ConnectOptions } from "./options.js";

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
    const server = readServer(url);
    const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
    if (unknown !== undefined) throw new TypeError(`unknown option "${unknown}"; use ${OPTION_NAMES.join(", ")}`);
    const credentials = readCredentials(options.serverKey, options.token);
    const transports = readTransports(options);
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
    throw new Error(unreachable(server, failures));
}
