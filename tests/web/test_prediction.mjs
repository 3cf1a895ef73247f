// A minute of prediction in Chromium against the native server, at 150 ms with no loss.
//
// A process that waits for a processor sends late input, which rightly rolls back. So the test keeps the clock of both
// sides, and no load changes its result. With RETICK_REAL_TIME=1 it plays on the real clock and a real socket.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";

import { startSteppedServer } from "./prediction/stepped_server.mjs";
import { exportSite, writeProject } from "./sites.mjs";
import { launchBrowser, openPage, ROOT, startServer } from "./support.mjs";

const FILES = join(ROOT, "tests/web/prediction");
const RTT_MS = 150;
const SNAPSHOTS_A_SECOND = 32;
const LONGEST_MS = 80000;

const PROJECT = '[project]\nplayer = "Player"\n[input]\nmove = "vec2"\njump = "button"\n';
const FLOOR = '[[entity]]\nbody = "static"\nshape = { box = [2000, 1, 2000] }\nposition = [0, -0.5, 0]\n';
const PLAYERS = {
    ball: 'body = "dynamic"\nshape = { sphere = 0.5 }\nmass = 20\nlinear_damping = 1.4',
    character: "character = {}\nmass = 70",
    car: "vehicle = {}\nshape = { box = [1.7, 0.6, 3.2] }\nmass = 600",
};
const CRATES = `
[[entity]]
name = "Crate"
body = "dynamic"
shape = { box = [1, 1, 1] }
mass = 10
networked = true
position = [0, 0.5, -8]
grid = { count = [1, 1, 5], spacing = 1.2 }
`;

const browser = await launchBrowser();
after(() => browser.close());

/** Nothing that one side sends in a turn reaches the other before the next, so the two can take it at once. */
async function playInSteps(t, page, project) {
    const delayMs = RTT_MS / 2;
    const client = await page.evaluateHandle(async (ms) => (await import("/player.js")).playInSteps(ms), delayMs);
    const server = await startSteppedServer(t, project, delayMs);
    let [sent, received, figures] = [[], [], undefined];
    for (let untilMs = delayMs; !figures; untilMs += delayMs) {
        assert.ok(untilMs < LONGEST_MS, `the minute never ended:\n${server.output()}`);
        [{ sent, figures }, received] = await Promise.all([
            client.evaluate((exchange, given) => exchange(...given), [received, untilMs]),
            server.exchange(sent, untilMs),
        ]);
    }
    assert.doesNotMatch(server.output(), /error/);
    return figures;
}

async function playInRealTime(t, page, project) {
    const server = await startServer(t, project, "--transport", "websocket", "--rtt", String(RTT_MS));
    return page.evaluate(async (url) => (await import("/player.js")).playInRealTime(url), server.url);
}

async function play(t, player, more = "") {
    const scene = `${FLOOR}${more}[prefab.Player]\nposition = [0, 1, 0]\n${PLAYERS[player]}\n`;
    const script = readFileSync(join(FILES, "main.lua"));
    const project = writeProject(t, { "project.toml": PROJECT, "scene.toml": scene, "main.lua": script });
    const site = await exportSite(t, project);
    copyFileSync(join(FILES, "player.js"), join(site.folder, "player.js"));
    const page = await openPage(t, browser, `${site.url}licenses.txt`, { viewport: { width: 64, height: 64 } });
    const figures = await (process.env.RETICK_REAL_TIME ? playInRealTime : playInSteps)(t, page, project);
    t.diagnostic(JSON.stringify(figures));

    assert.ok(figures.rttMs >= RTT_MS - 1, "the link is as slow as it should be");
    assert.ok(figures.snapshots >= 0.99 * SNAPSHOTS_A_SECOND * 60, "a minute of snapshots came");
    assert.ok(figures.metres[0] > 50 && figures.height > 0, "the player went far, and stayed on the floor");
    assert.deepEqual([figures.resyncs, figures.scriptErrors], [0, 0]);
    return figures;
}

describe("at 150 ms", { concurrency: true }, () => {
    for (const player of Object.keys(PLAYERS))
        test(`a lone ${player} never rolls back, and shows its input in the next tick`, async (t) => {
            const { rollbacks, restingSpeed, simulatedTicks, drawnTicks } = await play(t, player);
            assert.equal(rollbacks, 0);
            assert.ok(restingSpeed < 0.001);
            assert.deepEqual([simulatedTicks, drawnTicks], [1, 1]);
        });

    test("pushing five crates rolls back on at most 2% of snapshots", async (t) => {
        const { rollbacks, snapshots, metres, pushingShare } = await play(t, "character", CRATES);
        assert.ok(metres.length === 6 && metres.every((moved) => moved >= 10), "each crate was pushed far");
        assert.ok(pushingShare > 0.5, "crates were moving for most of the time");
        assert.ok(rollbacks <= 0.02 * snapshots);
    });
});
