// What the page says stays true through new rounds, new connections, a changing link and many clients.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";

import { eventually, Program, request, writeProject } from "../support/program.mjs";
import { serveYard } from "../support/yard.mjs";
import { api, cell, hasColour, openMonitor, refreshes, shows, texts } from "./browser.mjs";

const SERVER_CHANGE = [0xb6, 0x9c, 0xff];

async function post(program, path, body) {
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const { status, text } = await request(`${await program.monitorUrl()}/api/${path}`, options);
    assert.equal(status, 200, text);
}

/** A round ends a second after the crate's view becomes forecast. An entity in room 7 is despawned. */
const ROUNDS = `
local age = 0
function on_update(dt)
    if not net_is_server() then return end
    age = find("Crate"):describe().view == "forecast" and age + dt or 0
    if age > 1 then restart_scene() end
    for _, e in ipairs(entities("Cargo")) do
        if e:describe().room == 7 then e:despawn() end
    end
end`;

// These mostly wait, so they do it together.
describe("figures and notices", { concurrency: true }, () => {
    test("the page says when an edit ends with its entity", async (t) => {
        const scene = `[[entity]]\nname = "Sack"\nnetworked = true\ncomponents = { Cargo = {} }\n`;
        const { server } = await serveYard(t, "--monitor any --monitor-edit", { scene, script: ROUNDS });
        const page = await openMonitor(t, server);
        await page.locator("#entity-rows tr", { hasText: "Crate" }).click();
        await page.selectOption("#network [name=view]", "forecast");
        await shows(page, "#inspector-note", /Crate #\d+ was replaced when the scene was loaded/);
        await shows(page, "header", /Crate #\d+ was replaced when the scene was loaded, and your edits ended/);
        await page.getByText("Dismiss").click();
        await page.locator("#lost-edits").waitFor({ state: "hidden" });

        await page.locator("#entity-rows tr", { hasText: "Sack" }).click();
        await page.fill("#network [name=room]", "7");
        await page.keyboard.press("Enter");
        await shows(page, "#lost-edits", /^Sack #\d+ was despawned, and your edits ended with it. Dismiss/);
        await shows(page, "#event-rows", /edit lost: Sack.*edit lost: Crate/);
        await server.stop();
    });

    test("a client that joins a restarted server starts with an empty timeline", async (t) => {
        // Only the first server is told to shove the ball, so the second gives no cause for a rollback.
        const script = `
            local shove = on_fixed_update
            function on_player_joined() end
            function on_fixed_update()
                if net_is_server() and find("Crate"):describe().priority == 2 then shove() end
            end`;
        const { project, server, port } = await serveYard(t, "--monitor any --monitor-edit", { script });
        await post(server, "entity", {
            id: (await api(server, "entities?search=Crate")).rows[0].id,
            key: "priority",
            value: 2,
        });
        const client = new Program(t, project, `--bot --port ${port} --rtt 60 --monitor any --monitor-edit`);
        const page = await openMonitor(t, client);
        await page.locator("#rollback-rows tr", { hasText: "server_change" }).nth(1).waitFor();
        await server.stop();
        await shows(page, "#summary", "disconnected");
        await eventually("the old marks", () => hasColour(page, "#timeline", SERVER_CHANGE));

        const restarted = new Program(t, project, `--server --port ${port}`);
        await restarted.gamePort();
        await page.getByRole("button", { name: "Connect", exact: true }).click();
        await shows(page, "#summary", "connected to");
        for (const each of [page, await openMonitor(t, client)]) {
            await refreshes(each);
            assert.deepEqual(await texts(each, "#rollback-rows tr"), []);
            assert.ok(!(await hasColour(each, "#timeline", SERVER_CHANGE)));
        }
        await client.stop();
        await restarted.stop();
    });

    test("bytes are ordered by their present rate, and their totals outlast a round", async (t) => {
        // Cargo costs much as a round begins, and then nothing.
        const script = `${ROUNDS}
            function on_player_joined()
                for i = 1, 400 do
                    local label = ""
                    for _ = 1, 60 do label = label .. string.char(math.random(48, 122)) end
                    spawn({ networked = true, components = { Cargo = { label = label } } })
                end
            end`;
        const { server, join } = await serveYard(t, "--monitor any --monitor-edit", { script });
        const bot = await join("--monitor any");
        const page = await openMonitor(t, server);
        const totals = async (program) =>
            Object.fromEntries((await api(program, "state")).bytes.map(({ name, bytes }) => [name, bytes]));
        await eventually("the cargo", async () => (await api(bot, "state")).entities >= 100);
        // One reading gives both rate and order, as a refresh that comes late has no rates, and orders by totals.
        const order = await eventually("a refresh with motion and no cargo", async () => {
            const rows = await texts(page, "#byte-rows tr");
            const places = [/^motion[\d.]+\s%[1-9]/, /^Cargo0.0\s%0\sB\/s/].map((it) =>
                rows.findIndex((row) => it.test(row)),
            );
            return !places.includes(-1) && { rows, motion: places[0], cargo: places[1] };
        });
        assert.ok(order.motion < order.cargo, order.rows.join());
        const earlier = [await totals(server), await totals(bot)];
        assert.ok(earlier[0].Cargo > earlier[0].motion);

        const { id } = (await api(server, "entities?search=Crate")).rows[0];
        await post(server, "entity", { id, key: "view", value: "forecast" });
        for (const [index, program] of [server, bot].entries()) {
            await eventually("a new round", async () => (await api(program, "state")).entities < 100);
            for (const [name, bytes] of Object.entries(await totals(program)))
                assert.ok(bytes >= earlier[index][name], name);
        }
        await server.stop();
    });

    test("lead follows the link, on a client and on its server", async (t) => {
        const { server, join } = await serveYard(t, "--monitor any");
        const report = `${writeProject(t, {})}/report.json`;
        const bot = await join(`--rtt 400 --monitor any --monitor-edit --report ${report}`);
        const pages = [await openMonitor(t, server), await openMonitor(t, bot)];
        const lead = async (page) => parseFloat((await cell(page, "#client-rows", 7)).replace(",", ""));
        for (const page of pages) await eventually("a long lead", async () => (await lead(page)) > 400);
        const counted = async () => (await api(server, "state")).tick;
        const slowFrom = await counted();
        await eventually("three seconds of that", async () => (await counted()) > slowFrom + 3 * 64);
        await post(bot, "lag", { rtt_ms: 0 });
        for (const page of pages) await eventually("a short lead", async () => (await lead(page)) < 150);
        await bot.stop();
        const mean = JSON.parse(readFileSync(report, "utf8")).clients[0].lead_ms;
        assert.ok(mean > 200, `the lead shown fell no sooner than its mean, now ${mean} ms`);
        await server.stop();
    });
});

test("more than 32 clients are paged", async (t) => {
    const project = writeProject(t, {
        "project.toml": "[network]\nmax_clients = 40\ntick_rate = 10\nsend_rate = 10\n",
        "scene.toml": "",
        "main.lua": "",
    });
    const server = new Program(t, project, "--server --port any --monitor any");
    const page = await openMonitor(t, server);
    const port = await server.gamePort();
    const bots = Array.from({ length: 34 }, () => new Program(t, project, `--bot --port ${port}`));
    const ids = await Promise.all(
        bots.map(async (bot) => Number((await bot.waitFor(/connected as client (\d+)\D/))[1])),
    );
    const names = (first, count) => Array.from({ length: count }, (_, i) => `Client ${first + i}`);
    await shows(page, "#client-pager", "1–32 of 34");
    assert.deepEqual(await texts(page, "#client-rows td:first-child"), names(1, 32));
    await page.locator("#client-pager").getByText("Next").click();
    await shows(page, "#client-pager", "33–34 of 34");
    assert.deepEqual(await texts(page, "#client-rows td:first-child"), names(33, 2));
    await page.locator("#client-rows tr").last().click();
    await shows(page, "#client-rows .picked", "Client 34");

    // The page that is open ceases to exist.
    await Promise.all([1, 2].map((id) => bots[ids.indexOf(id)].stop()));
    await shows(page, "#client-pager", "32 in all");
    await shows(page, "#client-rows td:first-child", /^Client 3$/);
    assert.deepEqual(await texts(page, "#client-rows td:first-child"), names(3, 32));
    await server.stop();
});
