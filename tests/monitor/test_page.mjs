// The monitor's page in headless Chromium, against real programs. The files page_*.mjs add their tests to these.

import assert from "node:assert/strict";
import { test } from "node:test";

import { eventually, Program, request } from "../support/program.mjs";
import { serveYard } from "../support/yard.mjs";
import { cell, hasColour, openMonitor, shows } from "./browser.mjs";
import "./page_figures.mjs";
import "./page_handling.mjs";

/** Frames on both sides add to the round trip that was set. */
const findsRtt = (page, rtt) =>
    eventually(`an RTT of ${rtt} ms`, async () => {
        const shown = parseFloat(await cell(page, "#client-rows", 2));
        return shown >= rtt - 5 && shown <= rtt + 50;
    });

test("a server's page shows the RTT that was set, an entity and a rollback's cause", async (t) => {
    const { server, join } = await serveYard(t, "--monitor any");
    const bot = await join("--rtt 150 --monitor any");
    const page = await openMonitor(t, server);
    await findsRtt(page, 150);
    for (const chart of ["rtt", "jitter", "loss", "bandwidth"])
        await eventually(`a line on ${chart}`, () => hasColour(page, `#chart-${chart}`, [0x5a, 0xa9, 0xff]));

    await shows(page, "#rollback-rows tr", /server_change.*Ball/);
    await eventually("a mark on the timeline", () => hasColour(page, "#timeline", [0xb6, 0x9c, 0xff]));
    await page.selectOption("#cause-filter", "server_change");
    await page.locator("#rollback-rows tr").first().click();
    await shows(page, "#inspected", "Ball");
    assert.equal(await page.inputValue("#network [name=owner]"), "1");

    await page.fill("#search", "crat");
    await shows(page, "#entity-pager", "1 in all");
    await page.locator("#entity-rows tr", { hasText: "Crate" }).click();
    await shows(page, "#field-rows", /Cargo.*label.*apples.*weight.*42.*position.*30\.0/);
    await shows(page, "#byte-rows tr", /motion.*[1-9].*B/);
    await shows(page, "#setting-tables tr", /^send_rate32$/);
    for (const control of await page.locator("#network [name], #settings [name]").all())
        assert.ok(await control.isDisabled());

    const clientPage = await openMonitor(t, bot);
    await findsRtt(clientPage, 150);
    await shows(clientPage, "#rollback-rows tr", /server_change.*Ball/);
    await shows(clientPage, "#entity-rows tr", /Ball.*client 1.*predicted/);

    await bot.stop();
    await shows(page, "#event-rows", "Client 1 left");
    await server.stop();
    await shows(page, "#trouble", "No answer");
});

test("the inspector changes an entity, and shows a refusal", async (t) => {
    const { server } = await serveYard(t, "--monitor any --monitor-edit");
    const page = await openMonitor(t, server);
    await page.locator("#entity-rows tr", { hasText: "Crate" }).click();
    await page.selectOption("#network [name=view]", "forecast");
    await shows(page, "#entity-rows tr", /Crate.*forecast/);

    const gain = page.locator("#forecast [name=gain]");
    const projectGain = await gain.inputValue();
    await gain.fill("3.5");
    await gain.press("Enter");
    const api = `${await server.monitorUrl()}/api`;
    const { id } = JSON.parse((await request(`${api}/entities?search=crate`)).text).rows[0];
    await eventually("the new gain", async () => (await request(`${api}/entity?id=${id}`)).text.includes('"gain":3.5,'));
    await page.click("#forecast-reset");
    await eventually("the project's gain", async () => (await gain.inputValue()) === projectGain);

    await page.fill("#network [name=room]", "-4");
    await page.keyboard.press("Enter");
    await shows(page, "#inspector-error", "room is -4; use 0 to 4294967295");
    await eventually("the old value", async () => (await page.inputValue("#network [name=room]")) === "0");
    await server.stop();
});

test("the settings panel connects, adds lag, disconnects and hosts", async (t) => {
    const { project, server, port } = await serveYard(t, "");
    const client = new Program(t, project, `--headless --port ${port} --monitor any --monitor-edit`);
    const page = await openMonitor(t, client);
    const press = (name) => page.getByRole("button", { name, exact: true }).click();
    await shows(page, "#summary", "not connected");
    await press("Connect");
    await shows(page, "#summary", `connected to 127.0.0.1:${port}`);

    await page.fill("[name=rtt_ms]", "220");
    await press("Apply");
    await findsRtt(page, 220);
    await page.fill("[name=rtt_ms]", "0");
    await press("Apply");
    await press("Disconnect");
    await server.waitFor(/^left 1$/m);

    await press("Host");
    await shows(page, "#settings-error", "in use");
    await page.fill("[name=port]", "0");
    await press("Host");
    await shows(page, "#role", "host");
    await new Program(t, project, `--bot --port ${await client.gamePort()}`).waitFor(/^connected$/m);
    await shows(page, "#entity-rows tr", /Ball.*client 2/);
    await press("Disconnect");
    await shows(page, "#role", "client");
    await client.stop();
    await server.stop();
});

test("names, fields and chat stay text", async (t) => {
    const markup = `<img src=x onerror=alert(1)></td>"'&amp;`;
    const { server, join } = await serveYard(t, "--monitor any", {
        name: markup,
        script: `
            local markup = [[${markup}]]
            function on_connected() print("connected") chat(markup .. "\\27[2J\\255") end
            function on_ready()
                if not net_is_server() then return end
                spawn({ name = markup, networked = true, components = { Cargo = { label = markup .. "\\255" } } })
            end`,
    });
    await join();
    const page = await openMonitor(t, server);
    await page.fill("#search", markup);
    await shows(page, "#entity-pager", "1 in all");
    await page.locator("#entity-rows tr").click();
    for (const selector of ["#project", "#entity-rows", "#inspected", "#field-rows", "#event-rows", "#setting-tables"])
        await shows(page, selector, markup);
    assert.equal(await page.locator("main img, h1 img").count(), 0);
    await server.stop();
});

test("10,000 entities are paged and searched", async (t) => {
    const { server } = await serveYard(t, "--monitor any", {
        script: `function on_ready()
            for i = 1, 10000 do spawn({ name = "Pebble " .. i, networked = true, position = { x = i, y = 0, z = 0 } }) end
        end`,
    });
    const page = await openMonitor(t, server);
    await shows(page, "#entity-pager", "1–50 of 10,002");
    assert.equal(await page.locator("#entity-rows tr").count(), 50);
    await page.locator("#entity-pager").getByText("Next").click();
    await shows(page, "#entity-rows tr", "Pebble 98#");

    await page.fill("#search", "pebble 9999");
    await shows(page, "#entity-rows tr", /Pebble 9999.*9999\.00/);
    await page.fill("#search", await cell(page, "#entity-rows", 2));
    await page.locator("#entity-rows tr").click();
    await shows(page, "#inspected", "Pebble 9999");
    await shows(page, "#entity-pager", "1 in all");
    await server.stop();
});
