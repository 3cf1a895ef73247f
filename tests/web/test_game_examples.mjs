// Every example in Lua, played by its own bot in the game module against a native server.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import { INSTANCE_BYTES, VERTEX_FLOATS } from "../../web/dist/index.js";
import { openGame } from "./node_game.mjs";
import { ROOT, startServer } from "./support.mjs";

const EXAMPLES = join(ROOT, "examples");
const PLAYED_TICKS = 180;

describe("a bot in WebAssembly", { concurrency: 4 }, () => {
    for (const name of readdirSync(EXAMPLES).filter((name) => existsSync(join(EXAMPLES, name, "project.toml"))))
        test(`plays ${name} with no error`, async (t) => {
            const server = await startServer(t, join(EXAMPLES, name));
            const { game, heard, until } = await openGame(t, server.url, { isBot: true });
            await game.connect();
            const hasInput = game.world.schema.input.length > 0;
            const input = () => game.avatar && JSON.stringify(game.world.input(game.avatar));
            await until(() => game.avatar || !hasInput);
            const first = { tick: game.world.tick, input: input() };
            let hasSteered = !hasInput;
            const { batches } = await until((picture) => {
                hasSteered ||= game.avatar && input() !== first.input;
                return hasSteered && game.world.tick > first.tick + PLAYED_TICKS && picture;
            });

            assert.deepEqual(heard.scriptError, []);
            assert.deepEqual(
                heard.log.filter(([level, line]) => level === "error" || / file|model/.test(line)),
                [],
            );
            assert.doesNotMatch(server.output, /error/);
            assert.equal(game.link.state, "connected");
            assert.ok(game.stats().predicted > 0);
            const copies = batches.reduce((sum, { solid }) => sum + solid.length / INSTANCE_BYTES, 0);
            assert.ok(copies > (name === "cubes" ? 900 : 2), `${copies} shapes`);
            for (const { geometry } of batches) assert.equal(geometry.vertices.length % (3 * VERTEX_FLOATS), 0);
        });
});
