// Fetches a Lua game from its site, with the modules that run it.
import { readServer, readTransports } from "./directions.js";
import { Download } from "./download.js";
import { fetchManifest, Files } from "./game/files.js";
import { Player } from "./game/player.js";
import type { Game, GameOptions } from "./game/types.js";

/** Each address is spelt out, so that a bundler finds the file. */
async function fetchAll(site: URL, options: GameOptions) {
    const manifest = await fetchManifest(site);
    const download = new Download(options.progress?.bind(options));
    const load = (name: "gameWasmUrl" | "joltWasmUrl", standard: URL) =>
        download.module(options[name] ?? standard, 0, `check the connection, or set the ${name} option`);
    const [core, jolt, files] = await Promise.all([
        load("gameWasmUrl", new URL("retick-game.wasm", import.meta.url)),
        load("joltWasmUrl", new URL("jolt.wasm", import.meta.url)),
        Files.fetch(site, manifest, download),
    ]);
    return { manifest, modules: { core, jolt }, files };
}

/**
 * Loads the game at `url`, a server with `serve_game` or a folder from `retick export`, and runs its main.lua.
 * It doesn't connect. When a file can't be had, it rejects with an error whose name is "DownloadError".
 */
export async function loadGame(url: string | URL, options: GameOptions = {}): Promise<Game> {
    const site = new URL(".", readServer(url));
    const chosen = options.server === undefined ? undefined : readServer(options.server);
    readTransports(options);
    const { manifest, modules, files } = await fetchAll(site, options).catch((error: unknown) => {
        throw error instanceof Error ? Object.assign(error, { name: "DownloadError" }) : error;
    });
    const named = manifest.server === undefined ? site : readServer(manifest.server);
    const origins = { server: chosen ?? named, serverKey: manifest.server_key, publishers: [site, named] };
    return Player.start(modules, files, origins, options);
}
