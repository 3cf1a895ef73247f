// Firefox joins a real server by both transports.
import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { launchFirefox, openFirefoxPage } from "./firefox.mjs";
import { startServer, WARNING } from "./support.mjs";

/** The server gives up on a connection that has asked for no session after 5 s. */
const IDLE_MS = 5500;

test("Firefox joins over WebTransport and WebSocket, and the server warns of nothing", async (t) => {
    const server = await startServer(t);
    const page = await openFirefoxPage(await launchFirefox(t), `${server.url}licenses.txt`);
    const joined = await page.evaluate(async () => {
        const { connect } = await import("/retick.js");
        globalThis.clients = [];
        for (const transport of ["webtransport", "websocket"]) {
            const client = await connect(location.origin, { transports: [transport] });
            setInterval(() => client.update(), 16);
            globalThis.clients.push(Object.assign(client, { firstTick: client.world.tick }));
        }
        return globalThis.clients.map((client) => [client.transport, client.id]);
    });
    assert.deepEqual(joined, [
        ["webtransport", 1],
        ["websocket", 2],
    ]);
    await sleep(IDLE_MS);
    await page.waitForFunction(() => globalThis.clients.every((it) => it.isConnected && it.world.tick > it.firstTick));
    assert.doesNotMatch(server.output, WARNING);
});
