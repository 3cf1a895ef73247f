// Chromium against real servers on loopback.
/* global join, pause, until */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";

import { samplesOf } from "../support/program.mjs";
import {
    BUILD,
    GAME,
    launchBrowser,
    openBlankPage,
    openPage,
    PAGE,
    start,
    startRelay,
    startServer,
} from "./support.mjs";

const browser = await launchBrowser();
after(() => browser.close());

async function directionsOf(server) {
    return (await fetch(`${server.url}retick.json`)).json();
}

test("UDP, WebSocket and WebTransport players meet in one match", async (t) => {
    const server = await startServer(t);
    const native = start(t, "retick", GAME, "--bot", "--port", server.port);
    await native.waitFor(/connected/);
    const page = await openBlankPage(t, browser, server.url);

    const results = await page.evaluate(async () => {
        const clients = [await join({ transports: ["websocket"] }), await join()];
        const xOf = (client, id) => client.drawnTransform(client.world.avatar(id) ?? 0n).position.x;
        await until(() => clients.every((client) => [1, 2, 3].every((id) => client.world.avatar(id))));
        for (const client of clients) {
            client.setInput({ move: { x: 1, y: 0 } });
            client.rpc("hello", { text: `hi by ${client.transport}`, me: client.avatar });
        }
        return Promise.all(
            clients.map(async (client) => {
                const { world, heard } = client;
                const starts = [1, 2, 3].map((id) => xOf(client, id));
                await until(() => starts.every((x, index) => xOf(client, index + 1) > x + 2));
                await until(() => client.drawnMotion(client.avatar).velocity.x > 0.5);
                await until(() =>
                    heard.some(({ name, from, args }) => name === "welcome" && from === 1 && args.to === client.id),
                );
                const hello = await until(() => heard.find(({ name }) => name === "hello"));
                await until(() => world.get(world.find("Board"), "Tally").greetings === 2);
                const { greeters, last, note } = world.get(world.find("Board"), "Tally");
                return {
                    transport: client.transport,
                    hello: [hello.from, hello.args.text, world.describe(hello.args.me).owner],
                    tallyAgrees:
                        greeters.length === 2 &&
                        greeters[1] === last &&
                        note === `hi by ${clients[world.describe(last).owner - 2].transport}`,
                    floor: world.describe(world.find("Floor")).size.x,
                };
            }),
        );
    });
    assert.deepEqual(results, [
        { transport: "websocket", hello: [3, "hi by webtransport", 3], tallyAgrees: true, floor: 400 },
        { transport: "webtransport", hello: [2, "hi by websocket", 2], tallyAgrees: true, floor: 400 },
    ]);
    for (const id of [1, 2, 3]) await native.waitFor(new RegExp(`saw player ${id} move`));
    await native.waitFor(/player 2 said hi by websocket/);
    await native.waitFor(/player 3 said hi by webtransport/);
});

test("a browser draws an entity with the shape that it is given, and leaves out an invisible one", async (t) => {
    const server = await startServer(t);
    const page = await openBlankPage(t, browser, server.url);
    const result = await page.evaluate(async () => {
        const client = await join({ transports: ["websocket"] });
        await until(() => client.avatar && client.drawn().entities.includes(client.avatar));
        const before = client.drawnDescription(client.avatar).shape;
        client.rpc("morph", { visible: true });
        await until(() => client.drawnDescription(client.avatar).shape === "box");
        const { size, model } = client.drawnDescription(client.avatar);
        client.rpc("morph", { visible: false });
        await until(() => !client.drawn().entities.includes(client.avatar));
        return [before, size.x, model, client.drawnDescription(client.avatar).visible];
    });
    assert.deepEqual(result, ["sphere", 2, "van.glb", false]);
});

test("a browser pins the server's key, and shows it a token", async (t) => {
    const folder = mkdtempSync(`${tmpdir()}/retick-`);
    t.after(() => rmSync(folder, { recursive: true }));
    const retick = (...flags) => execFileSync(`${BUILD}/retick`, flags, { cwd: folder, encoding: "utf8" }).trim();
    const [serverKey, issuerKey] = [retick("keygen", "server.key"), retick("keygen", "--issuer", "issuer.key")];
    const server = await startServer(t, GAME, "--key", `${folder}/server.key`, "--issuer-key", issuerKey);
    const [first, second, third] = ["41", "42", "43"].map((id) =>
        retick("token", "--key", "issuer.key", "--server-key", serverKey, "--client", id),
    );
    const page = await openBlankPage(t, browser, server.url);
    const attempt = (options) => page.evaluate((given) => join(given).then(({ id }) => id, String), options);

    assert.match(await attempt({ serverKey }), /needs a connect token/);
    assert.match(await attempt({ serverKey: issuerKey }), /isn't the pinned key/);
    assert.match(await attempt({ serverKey: "abc" }), /64 hexadecimal digits/);
    assert.match(await attempt({ serverkey: serverKey }), /unknown option "serverkey"; use .*serverKey/);
    assert.match(await attempt({ token: "opaque" }), /give serverKey too/);
    assert.match(await attempt({ token: first, serverKey: issuerKey }), /for another server/);
    assert.equal(await attempt({ token: first }), 41);
    assert.equal(await attempt({ token: second, serverKey, transports: ["websocket"] }), 42);
    assert.match(await attempt({ token: first }), /has been used|already playing/);
    await openPage(t, browser, `${server.url}#token=${third}`, { viewport: { width: 160, height: 120 } });
    await server.waitFor(/client 43 /);
});

test("a browser gets a scene's height field and cylinder", async (t) => {
    const project = mkdtempSync(`${tmpdir()}/retick-terrain-`);
    t.after(() => rmSync(project, { recursive: true }));
    cpSync(GAME, project, { recursive: true });
    appendFileSync(
        `${project}/scene.toml`,
        `[[entity]]
        name = "Mound"
        shape = { height_field = { heights = [[0, 0.25, 1], [-2, false, 3]], size = [8, 2, 4] } }
        [[entity]]
        name = "Drum"
        shape = { cylinder = [0.5, 2] }`,
    );
    const page = await openBlankPage(t, browser, (await startServer(t, project)).url);
    const found = await page.evaluate(async () => {
        const client = await join({ transports: ["websocket"] });
        const mound = await until(() => client.world.find("Mound"));
        const { columns, rows, heights } = client.drawnHeightField(mound);
        const { shape, halfHeight } = client.world.describe(client.world.find("Drum"));
        const { size } = client.world.describe(mound);
        return [columns, rows, heights.join(), size.x, client.world.mesh(mound), shape, halfHeight];
    });
    assert.deepEqual(found, [3, 2, "0,0.25,1,-2,NaN,3", 8, undefined, "cylinder", 2]);
});

test("eight WebTransport clients stay connected through 5% loss", async (t) => {
    const server = await startServer(t);
    const { port, hashes } = (await directionsOf(server)).webtransport;
    const relay = await startRelay(t, port, 5);
    const page = await openBlankPage(t, browser, server.url);

    // It lasts longer than the clients' time-out.
    const results = await page.evaluate(
        async (webTransport) => {
            const options = { transports: ["webtransport"], webTransport, timeoutSeconds: 4 };
            const clients = [];
            while (clients.length < 8) clients.push(await join(options));
            for (let round = 0; round < 60; round++, await pause(100)) {
                for (const client of clients) {
                    client.setInput({ move: { x: 1, y: 0 } });
                    client.rpc("echo", { round, filler: "x".repeat(2000) });
                }
            }
            const echoes = (client) =>
                client.heard.filter(({ name }) => name === "echoed").map(({ args }) => args.round);
            await until(() => clients.every((client) => !client.isConnected || echoes(client).length === 60));
            return clients.map((client) => ({
                isConnected: client.isConnected,
                inOrder: echoes(client).every((round, index) => round === index),
                seesAllMove: clients.every(
                    ({ id }) => client.drawnTransform(client.world.avatar(id) ?? 0n).position.x > 10,
                ),
            }));
        },
        { url: relay.url, hashes },
    );
    assert.deepEqual(results, Array(8).fill({ isConnected: true, inOrder: true, seesAllMove: true }));
    assert.ok(relay.lost > 0.04 * relay.passed, `lost ${relay.lost} of ${relay.passed}`);
    assert.doesNotMatch(server.output, /left|closed the/);
    t.diagnostic(`the relay lost ${relay.lost} packets and passed ${relay.passed}`);
});

test("a client that isn't updated, as in a hidden tab, stays connected and resyncs once", async (t) => {
    const server = await startServer(t);
    const page = await openBlankPage(t, browser, server.url);
    const results = await page.evaluate(() =>
        Promise.all(
            ["websocket", "webtransport"].map(async (transport) => {
                const client = await join({ transports: [transport], timeoutSeconds: 2 });
                await pause(300);
                client.isPaused = true;
                client.heard.length = 0;
                await pause(3000);
                const whileHidden = client.heard.length;
                client.update();
                const onReturn = client.heard.map(({ type }) => type);
                client.isPaused = false;
                client.setInput({ move: { x: 1, y: 0 } });
                await until(() => !client.isConnected || client.drawnTransform(client.avatar).position.x > 1);
                return { isConnected: client.isConnected, whileHidden, onReturn };
            }),
        ),
    );
    assert.deepEqual(results, Array(2).fill({ isConnected: true, whileHidden: 0, onReturn: ["resync"] }));
});

test("it falls back to WebSocket, and gives the reason when it can't connect", async (t) => {
    const server = await startServer(t, GAME, "--max-clients", "2");
    const { port, hashes } = (await directionsOf(server)).webtransport;
    const blocked = await startRelay(t, port, 100);
    const page = await openBlankPage(t, browser, server.url);
    const results = await page.evaluate(
        async (routes) => {
            const clients = await Promise.all(routes.map((webTransport) => join({ webTransport })));
            const refusal = await join().catch((error) => error.message);
            return { transports: clients.map((client) => client.transport), refusal };
        },
        [
            { url: blocked.url, hashes },
            { url: `https://127.0.0.1:${port}/`, hashes: ["00".repeat(32)] },
        ],
    );
    assert.deepEqual(results.transports, ["websocket", "websocket"]);
    assert.match(results.refusal, /the server is full/);
    await server.waitFor(/closed the WebTransport connection .*certificate/i);

    const stranger = await openBlankPage(t, browser, server.url.replace("127.0.0.1", "stranger.localhost"));
    const failure = await stranger.evaluate((webTransport) => join({ webTransport }).catch((error) => error.message), {
        url: `https://127.0.0.1:${port}/`,
        hashes,
    });
    assert.match(failure, /can't reach .*webtransport: .*websocket: /);
    await server.waitFor(/WebTransport connection .* the origin "http:\/\/stranger.localhost:\d+" isn't allowed/);
    await server.waitFor(/WebSocket connection .* the origin "http:\/\/stranger.localhost:\d+" isn't allowed/);
});

test("Lua reads and returns every kind of argument, and mistakes are named", async (t) => {
    const server = await startServer(t);
    const page = await openBlankPage(t, browser, server.url);
    const sent = { yes: true, no: false, numbers: [0, -1, 2 ** 53 - 1, -0.25], text: "é\0😀", deep: { empty: {} } };
    const results = await page.evaluate(async (args) => {
        const client = await join();
        client.rpc("echo", { ...args, raw: Uint8Array.of(255, 0) }, { to: "server", stream: 3 });
        const { raw, ...echoed } = (await until(() => client.heard[0])).args;
        const mistakes = [
            () => client.setInput({ mvoe: true }),
            () => client.setInput({ move: 1 }),
            () => client.setInput({ move: { x: NaN, y: 0 } }),
            () => client.world.get(client.avatar, "Talley"),
            () => client.rpcBytes("large", new Uint8Array(2 ** 21)),
            () => client.rpc("lost", {}, { stream: 16 }),
        ].map((mistake) => {
            try {
                return `no error: ${mistake()}`;
            } catch (error) {
                return error.message;
            }
        });
        const wrote = client.world.set(client.world.find("Board"), "Tally", { greetings: 9 });
        client.disconnect();
        return { echoed, raw: [...raw], mistakes, wrote };
    }, sent);
    assert.deepEqual([results.echoed, results.raw, results.wrote], [sent, [255, 0], false]);
    [
        /no field "mvoe"; it has: jump, move/,
        /"move" .* vec2/,
        /move/,
        /"Talley"; it has: Tally/,
        /max_message_bytes|limit/,
        /stream is 16; use 0 to 15/,
    ].forEach((pattern, index) => assert.match(results.mistakes[index], pattern));
    await server.waitFor(/player 1 left/);
});

test("a game with a step function and no physics backend is predicted", async (t) => {
    const server = start(t, "tests/web_plain_server", PAGE);
    const port = (await server.waitFor(/TCP port (\d+)\n/))[1];
    const page = await openBlankPage(t, browser, `http://127.0.0.1:${port}/`);
    const results = await page.evaluate(async (sample) => {
        const run = (code) =>
            new Function("connect", "url", `return (async () => { ${code}; return client; })()`)((url, options) =>
                join(options),
            );
        const [right, wrong] = [await run(sample), await run(sample.replace("* 8 *", "* 4 *"))];
        const x = () => right.world.motion(right.avatar).position.x;
        await until(() => right.avatar && right.stats().predicted === 1 && right.stats().snapshots > 0);
        // No datagram can arrive while this loop holds the page, so whatever moves is predicted.
        for (const client of [right, wrong]) client.setInput({ throttle: 1 });
        for (const tick = right.world.tick; right.world.tick < tick + 2; ) right.update();
        const atOnce = x();
        await until(() => wrong.stats().rollbacks > 30);
        return { atOnce, ...right.stats() };
    }, samplesOf("reference/browser", "js")[1]);
    assert.ok(results.atOnce >= 0.125, JSON.stringify(results));
    assert.ok(results.rollbacks <= results.lateInputs, JSON.stringify(results));
});

test("the page of docs/reference/browser.md plays", async (t) => {
    const server = await startServer(t);
    const page = await openPage(t, browser, `${server.url}licenses.txt`);
    const sample = samplesOf("reference/browser", "js")[0]
        .replace('"retick"', '"/retick.js"')
        .replace("http://127.0.0.1:7636", server.url);
    const draw = "function draw(entity, floats, at) { if (entity === client.avatar) globalThis.x = floats[at]; }";
    await page.addScriptTag({ type: "module", content: sample + draw });
    await page.waitForFunction(() => globalThis.x > 10);
});

test("the page draws the match, sends the keys, and shows the server's text as text", async (t) => {
    const server = await startServer(t);
    const page = await openPage(t, browser, "about:blank", { viewport: { width: 480, height: 320 } });
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    // A page that asks for its next frame within a frame lets nothing else run between two slow ones.
    await page.addInitScript(() => {
        const request = requestAnimationFrame;
        let isInFrame = false;
        globalThis.requestAnimationFrame = (frame) => {
            if (isInFrame && new Error().stack.includes("/page.js"))
                throw new Error("a frame asked for the next without yielding");
            return request((nowMs) => {
                isInFrame = true;
                frame(nowMs);
                isInFrame = false;
                globalThis.afterFrame?.();
            });
        };
    });
    await page.goto(server.url);
    await page.getByText("<i>none</i>").waitFor();
    assert.equal(await page.locator("#name").textContent(), "Meeting <b>place</b>");
    assert.match(await page.locator("#figures").textContent(), /WebTransport/);

    // The first player is orange, and the camera keeps it in the middle.
    // The canvas can be read only in the frame that drew it.
    await page.evaluate(() => {
        globalThis.afterFrame = () => {
            const context = new OffscreenCanvas(1, 1).getContext("2d");
            context.drawImage(document.querySelector("canvas"), 240, 160, 1, 1, 0, 0, 1, 1);
            const [red, , blue] = context.getImageData(0, 0, 1, 1).data;
            if (red > 2 * blue) globalThis.afterFrame = undefined;
        };
    });
    await page.waitForFunction(() => !globalThis.afterFrame, undefined, { polling: 100 });
    await page.keyboard.down("d");
    await page.keyboard.press("Space");
    await server.waitFor(/player 1 jumped/);
    await server.waitFor(/saw player 1 move/);
    server.stop();
    await page.getByText(/^(Disconnected|Not connected): /).waitFor();
    assert.equal(server.output.match(/player 1 jumped/g).length, 1);
    assert.deepEqual(errors, []);
});
