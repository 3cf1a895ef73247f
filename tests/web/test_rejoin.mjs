// In Chromium, the plain client and a game in Lua rejoin over each transport.
/* global join, until, play, sessions, player */
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { writeProject } from "../support/program.mjs";
import { launchBrowser, openBlankPage, startServer } from "./support.mjs";

const FILES = {
    "project.toml": '[project]\nplayer = "Ball"\nserve_game = true\n[network]\ntimeout_seconds = 6\n',
    "scene.toml": '[prefab.Ball]\nbody = "kinematic"\nshape = { sphere = 0.5 }\n',
    "main.lua": `
        function on_player_away(id) print("away " .. id) rpc("kept", nil, { to = id }) end
        function on_player_rejoined(id) print("back " .. id) end
        function on_interrupted() print("interrupted") end
        function on_rejoined() print("rejoined") end
        function on_rpc(name) print(name) end`,
};

const browser = await launchBrowser();
after(() => browser.close());

/** In the page: keeps each session that is opened, and gives `play`, whose players say what they hear in `said`. */
function prepare() {
    globalThis.sessions = [];
    const construct = (kind, args) => sessions[sessions.push(new kind(...args)) - 1];
    for (const name of ["WebSocket", "WebTransport"]) globalThis[name] = new Proxy(globalThis[name], { construct });
    globalThis.play = async (kind, transport) => {
        const said = [];
        if (kind === "client") {
            const client = await join({ transports: [transport], timeoutSeconds: 6 });
            for (const type of ["interrupted", "rejoined", "rpc"])
                client.on(type, ({ name }) => said.push(name ?? type));
            return Object.assign(client, { said });
        }
        const { loadGame } = await import("/retick.js");
        const game = await loadGame(location.origin, { transports: [transport], print: (text) => said.push(text) });
        await game.connect();
        return Object.assign(game, { said });
    };
}

async function playThroughBreaks(t, kind, transport) {
    const server = await startServer(t, writeProject(t, FILES));
    const page = await openBlankPage(t, browser, server.url);
    await page.evaluate(prepare);
    await page.evaluate(async (args) => void (globalThis.player = await play(...args)), [kind, transport]);
    const identity = () => page.evaluate(() => until(() => player.avatar && `${player.id} ${player.avatar}`));
    const hears = (word) => page.evaluate((word) => until(() => player.said.includes(word)), word);
    const before = await identity();

    // The tab sleeps past the time-out, and its session doesn't survive. It is away after 2 s, and the
    // server stops sending after 7.
    const tab = await page.context().newCDPSession(page);
    await tab.send("Debugger.enable");
    const paused = new Promise((done) => tab.once("Debugger.paused", done));
    await page.evaluate(() => void setTimeout(new Function("sessions[0].close(); debugger")));
    await paused;
    await server.waitFor(/away 1/);
    await new Promise((done) => setTimeout(done, 5500));
    await tab.send("Debugger.disable");
    await server.waitFor(/back 1/);
    await hears("kept");
    await page.evaluate(() => until(() => sessions.length > 1));

    await page.evaluate(() => void (player.said.length = 0));
    server.signal("SIGSTOP");
    await hears("interrupted");
    await page.evaluate(() => until(() => player.stats().away));
    const stats = await page.evaluate(() => player.stats());
    assert.ok(stats.away && stats.silentMs > 1900 && stats.rttMs >= stats.silentMs, JSON.stringify(stats));
    server.signal("SIGCONT");
    await hears("rejoined");
    assert.equal(await identity(), before);
    assert.doesNotMatch(server.output, /left/);
}

test("a sleeping tab and a hung server are both survived", { concurrency: true }, (t) =>
    Promise.all(
        ["client", "game"].flatMap((kind) =>
            ["websocket", "webtransport"].map((transport) =>
                t.test(`by the ${kind}, over ${transport}`, (t) => playThroughBreaks(t, kind, transport)),
            ),
        ),
    ),
);
