// Runs the game module under Node, against real servers.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import WebSocket from "ws";

import { loadGame } from "../../web/dist/index.js";
import { PAGE } from "./support.mjs";

// A browser's socket doesn't throw an error that nobody listens for.
globalThis.WebSocket = class extends WebSocket {
    constructor(...address) {
        super(...address);
        this.on("error", () => {});
    }
};

/** It only bounds a failure, on a machine that may be busy. */
const PATIENCE_MS = 60000;

/** Node fetches no file, and a module is compiled once for each address. */
const moduleUrl = (name) => URL.createObjectURL(new Blob([readFileSync(join(PAGE, name))]));
const MODULES = { gameWasmUrl: moduleUrl("retick-game.wasm"), joltWasmUrl: moduleUrl("jolt.wasm") };

/**
 * Gives a game with what its page has `heard`, by callback. `until(check)` runs frames until that gives something for a
 * picture, and gives it.
 */
export async function openGame(test, url, options = {}) {
    const names = [
        "print",
        "log",
        "chat",
        "scriptError",
        "playSound",
        "stopSound",
        "dropGeometry",
        "linkChanged",
        "quit",
    ];
    const heard = Object.fromEntries(names.map((name) => [name, []]));
    const note =
        (name) =>
        (...values) =>
            heard[name].push(values.length === 1 ? values[0] : values);
    const callbacks = Object.fromEntries(names.map((name) => [name, note(name)]));
    const game = await loadGame(url, { ...MODULES, transports: ["websocket"], ...callbacks, ...options });
    test.after(() => game.close());
    const until = async (check) => {
        for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(16)) {
            const result = check(game.frame());
            if (result) return result;
        }
        throw new Error(`never true: ${check}\n${[...heard.print, ...heard.log].join("\n")}`);
    };
    return { game, heard, until };
}
