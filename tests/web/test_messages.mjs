// What the page tells a player when something goes wrong, with the game's scripts and without.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { after, test } from "node:test";

import { eventually } from "../support/program.mjs";
import { colorsAt, copyProject, PHONE, SMALL, visit, waitUntilPlaying } from "./page_support.mjs";
import { writeProject } from "./sites.mjs";
import { BUILD, GAME, launchBrowser, startServer } from "./support.mjs";

const browser = await launchBrowser();
after(() => browser.close());

function project(t, sendsScripts, edits = {}, network = "") {
    const settings = (text) =>
        text
            .replace("[project]", `[project]\nserve_game = ${sendsScripts}`)
            .replace("[network]", `[network]\n${network}`);
    return copyProject(t, GAME, { "project.toml": settings, ...edits });
}

function says(page, pattern, selector = "#message") {
    return page.locator(selector).filter({ hasText: pattern }).waitFor();
}

/** Keeps every message from now on, since a poll can miss a brief one. Gives a function that waits for one. */
async function followMessages(page) {
    const said = await page.evaluateHandle(() => {
        const [message, texts] = [document.querySelector("#message"), []];
        const changes = { childList: true, characterData: true, subtree: true };
        new MutationObserver(() => texts.push(message.textContent)).observe(message, changes);
        return texts;
    });
    return (text) => eventually(text, async () => (await said.jsonValue()).includes(text));
}

/** Passes TCP to a port of loopback. While it `isDead` it closes nothing, and passes nothing. */
async function startCable(t, port) {
    const cable = { isDead: false, sockets: [], cut: () => cable.sockets.forEach((socket) => socket.destroy()) };
    const listener = createServer((near) => {
        const far = connect(port, "127.0.0.1");
        cable.sockets.push(near, far);
        const pass = (from, to) => {
            from.on("data", (data) => cable.isDead || to.write(data));
            from.on("error", () => to.destroy()).on("close", () => cable.isDead || to.end());
        };
        pass(near, far);
        pass(far, near);
    }).listen(0, "127.0.0.1");
    t.after(() => (cable.cut(), listener.close()));
    await once(listener, "listening");
    cable.query = `?transport=websocket&server=http://127.0.0.1:${listener.address().port}/`;
    return cable;
}

for (const sendsScripts of [true, false]) {
    const mode = sendsScripts ? "with scripts" : "without scripts";

    test(`${mode}, a server that is down is said to be, and is joined when it comes up`, async (t) => {
        const folder = project(t, sendsScripts);
        const [site, absent] = [await startServer(t, folder), await startServer(t, folder)];
        await absent.stop();
        const page = await visit(t, browser, `${site.url}?server=${absent.url}`);
        await page.waitForLog(/Not connected: .*1006/);
        await says(page, /^The server isn't answering. Trying again…$/);
        const port = new URL(absent.url).port;
        const { stop } = await startServer(t, folder, "--transport", "websocket", "--port", port);
        await waitUntilPlaying(page);
        await stop();
        await says(page, /^Disconnected: the server is shutting down$/);
    });

    test(`${mode}, a hung server and a dead link are shown, and the player keeps their id`, async (t) => {
        const server = await startServer(t, project(t, sendsScripts));
        const cable = await startCable(t, new URL(server.url).port);
        const page = await visit(t, browser, server.url + cable.query);
        await waitUntilPlaying(page);
        const breaks = [
            [() => server.signal("SIGSTOP"), () => server.signal("SIGCONT"), /No answer from the server/],
            [() => (cable.isDead = true), () => (cable.cut(), (cable.isDead = false)), /Rejoining/],
        ];
        const figuresShow = (pattern) =>
            eventually(pattern, async () => pattern.test(await page.textContent("#figures")));
        for (const [begin, end, warning] of breaks) {
            await figuresShow(/^Player1.*Round trip\d+ ms/);
            begin();
            await says(page, warning, "#warning");
            await figuresShow(/Round tripno answer/);
            end();
            await page.locator("#warning").waitFor({ state: "hidden" });
        }
        await figuresShow(/^Player1.*Round trip\d+ ms/);
        assert.doesNotMatch(server.output, /player 1 left/);
    });

    test(`${mode}, a lost link that can't be rejoined is joined anew`, async (t) => {
        const server = await startServer(t, project(t, sendsScripts, {}, "rejoin_seconds = 0"));
        const cable = await startCable(t, new URL(server.url).port);
        const page = await visit(t, browser, server.url + cable.query);
        await waitUntilPlaying(page);
        const hasSaid = await followMessages(page);
        cable.cut();
        await hasSaid("The connection was lost. Trying again…");
        await server.waitFor(/client 2 /);
        await waitUntilPlaying(page);
    });

    test(`${mode}, chat stays text, and the drain's warning appears`, async (t) => {
        const server = await startServer(t, project(t, sendsScripts), "--drain", "30");
        const page = await visit(t, browser, server.url);
        await waitUntilPlaying(page);
        await page.keyboard.press("Enter");
        await page.keyboard.type("<b>a b</b>\n");
        await says(page, "Player 1<b>a b</b>", "#lines p");
        server.signal("SIGTERM");
        await says(page, "Serverthe server is shutting down in 30 s", "#lines p");
        assert.doesNotMatch(server.output, /jumped/);
    });

    test(`${mode}, a refusal is shown, and each new token in the tab is used`, async (t) => {
        const cwd = writeProject(t, {});
        const retick = (...flags) => execFileSync(`${BUILD}/retick`, flags, { cwd, encoding: "utf8" }).trim();
        const [serverKey, issuerKey] = [retick("keygen", "server.key"), retick("keygen", "--issuer", "issuer.key")];
        const flags = ["--key", `${cwd}/server.key`, "--issuer-key", issuerKey];
        const server = await startServer(t, project(t, sendsScripts), ...flags);
        const page = await visit(t, browser, `${server.url}#server_key=${serverKey}`);
        await says(page, /^Can't join: .*needs a connect token/);
        await page.goto(`${server.url}#token=nonsense`);
        await says(page, /^This link can't be used: /);
        for (const id of ["41", "42"]) {
            const token = retick("token", "--key", "issuer.key", "--server-key", serverKey, "--client", id);
            await page.goto(`${server.url}#token=${token}`);
            await server.waitFor(new RegExp(`client ${id} `));
            await waitUntilPlaying(page);
        }
        await server.waitFor(/player 41 left/);
    });

    test(`${mode}, each download that fails is said to have`, async (t) => {
        const server = await startServer(t, project(t, sendsScripts));
        const page = await visit(t, browser, "about:blank");
        const own = sendsScripts ? ["manifest.json", "main.lua"] : ["page.js", "retick.js", "stage.js"];
        for (const file of [...own, ".wasm"]) {
            await page.route(
                ({ pathname }) => pathname.endsWith(file),
                (route) => route.abort(),
            );
            await page.goto(server.url);
            await says(page, /^The game couldn't be downloaded/, "p");
            await page.unrouteAll();
        }
        await page.getByRole("button", { name: "Try again" }).click();
        await server.waitFor(/client 1 /);
    });

    test(`${mode}, a nearly clear colour is nearly clear`, async (t) => {
        const pane = (x, color) =>
            `\n[[entity]]\nshape = { box = [20, 0.1, 400] }\nposition = [${x}, 2, 0]\ncolor = "${color}"\n`;
        const edits = {
            "scene.toml": (text) => text + pane(-11, "#ff000008") + pane(11, "#ff0000e0"),
            "main.lua": () => "",
        };
        const page = await visit(t, browser, (await startServer(t, project(t, sendsScripts, edits))).url);
        await waitUntilPlaying(page);
        await page.evaluate(() => (document.querySelector("#play").style.display = "none"));
        const redness = async (x) => (await colorsAt(page, [[x, 0.6]])).map(([red, green]) => red - green)[0];
        await eventually("the red pane", async () => (await redness(0.85)) > 100);
        assert.ok((await redness(0.15)) < 15);
    });
}

test("a bar shows how much has been loaded, and a download that stalls is said to have", async (t) => {
    const server = await startServer(t, project(t, true));
    let held;
    const page = await visit(t, browser, server.url, SMALL, async (page) => {
        await page.clock.install();
        await page.route(/main\.lua/, (route) => (held = route));
    });
    const share = () => page.locator("#progress").evaluate((bar) => bar.checkVisibility() && bar.position);
    await eventually("the other files", async () => (await share()) > 0.9);
    assert.ok((await share()) < 1);
    await eventually("the notice", async () => {
        await page.clock.fastForward(10000);
        return /stalled/.test(await page.textContent("#message"));
    });
    await held.continue();
    await waitUntilPlaying(page);
});

test("a script's error shows its file and line, as text, and the game goes on", async (t) => {
    const folder = writeProject(t, {
        "project.toml": '[project]\nserve_game = true\n[network]\ntransport = "websocket"',
        "scene.toml": "",
        "main.lua": 'on_update = require("faulty")',
        "faulty.lua": `return function()
            if is_key_just_pressed("Q") then quit() end
            if is_key_down("X") then error("<img src=x> broke") end
        end`,
    });
    const page = await visit(t, browser, (await startServer(t, folder)).url);
    await waitUntilPlaying(page);
    await page.keyboard.press("x");
    await says(page, /^Script error in faulty.lua, line 3<img src=x> broke$/, "#script-errors");
    await page.getByRole("button", { name: "Close" }).click();
    await page.locator("#errors").waitFor({ state: "hidden" });
    await page.keyboard.press("q");
    await says(page, "The game has ended.");
});

test("a script that can't start shows its file and line", async (t) => {
    const folder = project(t, true, { "main.lua": () => '\nassert(net_is_server(), "no")' });
    const page = await visit(t, browser, (await startServer(t, folder)).url);
    await says(page, /^Script error in main.lua, line 2/, "#script-errors");
    await says(page, /^The game can't run: /);
});

test("a require of server/ is named as the cause, and the page runs once --watch has the fix", async (t) => {
    const folder = writeProject(t, {
        "project.toml": "[project]\nserve_game = true",
        "main.lua": 'require "server.prize"',
        "server/prize.lua": "return 7",
    });
    const server = await startServer(t, folder, "--watch");
    const page = await visit(t, browser, server.url);
    await says(page, /^The game can't run: .*server\/ stays on the server; .*if net_is_server\(\) then/);
    writeFileSync(`${folder}/main.lua`, 'if net_is_server() then require "server.prize" end');
    await server.waitFor(/reloaded the scripts/);
    await page.getByRole("button", { name: "Try again" }).click();
    await server.waitFor(/client 1 /);
});

test("a reload takes away the old scripts' errors and touch buttons, and Chat is clear of the text", async (t) => {
    const script = (keys, last = "") => `function on_update()
        draw_text("score") for key in ("${keys}"):gmatch(".") do is_key_down(key) end ${last} end`;
    const folder = writeProject(t, {
        "project.toml": "[project]\nserve_game = true",
        "main.lua": script("HJ", 'assert(net_is_server(), "first")'),
    });
    const { url } = await startServer(t, folder, "--watch");
    const page = await visit(t, browser, url, { ...PHONE, viewport: { width: 480, height: 320 } });
    const save = (text) => writeFileSync(`${folder}/main.lua`, text);
    await waitUntilPlaying(page);
    await says(page, /first$/, "#script-errors");
    await says(page, /^HJ$/, "#buttons");
    const kept = await page.locator("#buttons > *").first().elementHandle();
    assert.ok((await page.locator("#say").boundingBox()).x > 240);

    save(script("HK", 'assert(net_is_server(), "second")'));
    await says(page, /^Script error in main.lua, line 2second$/, "#script-errors");
    await says(page, /^HK$/, "#buttons");
    assert.ok(await kept.evaluate((button) => button.isConnected));
    save(script("H"));
    await page.locator("#errors").waitFor({ state: "hidden" });
    // This one fails only in the browser, which so already runs the version that mends it.
    save(`assert(net_is_server(), "third") ${script("H")}`);
    await says(page, /third$/, "#script-errors");
    save(script("H"));
    await page.locator("#errors").waitFor({ state: "hidden" });
});

test("a browser without WebAssembly, WebGL or JavaScript is told so", async (t) => {
    const { url } = await startServer(t, project(t, true));
    const lacks = {
        WebAssembly: () => delete globalThis.WebAssembly,
        "WebGL 2": () => (HTMLCanvasElement.prototype.getContext = () => null),
    };
    for (const [name, remove] of Object.entries(lacks))
        await says(
            await visit(t, browser, url, SMALL, (page) => page.addInitScript(remove)),
            `This game needs ${name}`,
        );
    const page = await visit(t, browser, url, { ...SMALL, javaScriptEnabled: false });
    await page.locator("noscript p").waitFor();
});
