// Every example in Lua, played in a browser beside a native bot.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { after, test } from "node:test";

import { eventually } from "../support/program.mjs";
import { launchFirefox } from "./firefox.mjs";
import { colorsAt, copyProject, followConsole, openFingers, PHONE, SMALL, visit } from "./page_support.mjs";
import { launchBrowser, ROOT, start, startServer } from "./support.mjs";

const browser = await launchBrowser();
after(() => browser.close());

/** The keys to hold, and the input fields that they must set on the server. */
const PLAYS = {
    arena: { keys: ["w", "Space", "e"], fields: ["move", "jump", "throw"], hasText: true },
    course: { keys: ["w", "c"], fields: ["move", "crouch"], hasText: true },
    cubes: { keys: ["d"], fields: ["move"] },
    movers: { keys: ["a", "Space"], fields: ["move", "grab"], hasText: true },
    ring: { keys: ["d"], fields: ["move"] },
    soccer: { keys: ["w", "Shift"], fields: ["throttle", "boost"], hasText: true },
    views: { keys: [], fields: [], hasText: true },
};

/** It follows an example's script, and makes each peer print what it sees, once. The bot is player 1. */
const WITNESS = `
local update, said = on_update, {}
local function say(text)
    if not said[text] then print(text) end
    said[text] = true
end
local function moves(body)
    return body and body:drawn_velocity():to_stick():length() > 0.5
end
function on_update(dt)
    if update then update(dt) end
    if moves(find("interpolated")) and moves(find("predicted")) then say("the balls fly") end
    for id = 1, 2 do
        if moves(avatar(id)) then say("player " .. id .. " moves") end
    end
    local guest = avatar(2)
    if not guest then return end
    if not net_is_server() then return say("player 2 is " .. guest:view()) end
    for field, value in pairs(guest:input()) do
        if value ~= false and value ~= 0 and value ~= vec2() then say("player 2 sets " .. field) end
        if field == "aim" and value.x > 0.2 then say("player 2 aims east") end
    end
end`;

async function startMatch(t, name) {
    const project = copyProject(t, `${ROOT}examples/${name}`, { "main.lua": (text) => text + WITNESS });
    const server = await startServer(t, project);
    const bot = start(t, "retick", project, "--bot", "--port", server.port);
    await server.waitFor(/client 1 /);
    return { server, bot };
}

function waitForStart(page, name) {
    return page.waitForLog(PLAYS[name].keys.length > 0 ? /player 2 is predicted/ : /the balls fly/);
}

async function checkPlay(page, name, { server, bot }) {
    const { fields, hasText = false } = PLAYS[name];
    for (const field of fields) await server.waitFor(new RegExp(`player 2 sets ${field}`));
    if (fields.length > 0) {
        await bot.waitFor(/player 2 moves/);
        await page.waitForLog(/player 2 moves/);
        await page.waitForLog(/player 1 moves/);
    } else {
        await bot.waitFor(/the balls fly/);
    }
    const grid = Array.from({ length: 400 }, (_, i) => [(i % 20) / 20, Math.floor(i / 20) / 20]);
    await eventually("over 40 colours", async () => new Set((await colorsAt(page, grid)).map(String)).size > 40);
    const hasInk = () => {
        const hud = document.querySelector("#hud");
        return hud.getContext("2d").getImageData(0, 0, hud.width, hud.height).data.some(Boolean);
    };
    if (hasText) await eventually("the script's text", () => page.evaluate(hasInk));
    assert.deepEqual(page.faults, []);
    assert.doesNotMatch(server.output, /error|differs/);
}

for (const name of readdirSync(`${ROOT}examples`).filter((name) => existsSync(`${ROOT}examples/${name}/main.lua`))) {
    test(`${name} is played in Chromium`, async (t) => {
        assert.ok(PLAYS[name], `add ${name} to PLAYS`);
        const match = await startMatch(t, name);
        const page = await visit(t, browser, match.server.url);
        await waitForStart(page, name);
        for (const key of PLAYS[name].keys) await page.keyboard.down(key);
        await checkPlay(page, name, match);
    });
}

test("arena is played by touch", async (t) => {
    const match = await startMatch(t, "arena");
    const page = await visit(t, browser, match.server.url, PHONE);
    await waitForStart(page, "arena");
    await page.getByRole("button", { name: "throw" }).waitFor();
    assert.deepEqual(await page.locator("#buttons > *").allTextContents(), ["jump", "run", "fire", "throw"]);
    const fingers = await openFingers(page);
    await fingers.down("left", page.locator("#stick"));
    await fingers.slide("left", 0, -40);
    await fingers.down("right", page.locator("#view"));
    await fingers.slide("right", 100, 0);
    await match.server.waitFor(/player 2 aims east/);
    await fingers.up("right");
    assert.doesNotMatch(match.server.output, /player 2 sets fire/);
    for (const name of ["jump", "run", "fire", "throw"]) {
        await fingers.down("right", page.getByRole("button", { name }));
        await match.server.waitFor(new RegExp(`player 2 sets ${name}`));
        await fingers.up("right");
    }
    await checkPlay(page, "arena", match);
});

test("soccer is played in Firefox", async (t) => {
    const screen = start(t, "/usr/bin/env", ..."Xvfb -displayfd 1 -screen 0 640x480x24 -nolisten tcp".split(" "));
    const firefox = await launchFirefox(t, `:${(await screen.waitFor(/^(\d+)\n/m))[1]}`);
    const match = await startMatch(t, "soccer");
    const page = followConsole(await firefox.newPage());
    await page.setViewport(SMALL.viewport);
    await page.goto(match.server.url);
    await waitForStart(page, "soccer");
    for (const key of PLAYS.soccer.keys) await page.keyboard.down(key);
    await checkPlay(page, "soccer", match);
    await firefox.close();
    // Xvfb removes its socket only when it is stopped gently.
    await screen.stop();
});
