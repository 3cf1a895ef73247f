// What a script draws, plays and reads in the page.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { eventually, writeProject } from "../support/program.mjs";
import { colorsAt, openFingers, PHONE, SMALL, visit, waitUntilPlaying } from "./page_support.mjs";
import { launchBrowser, startServer } from "./support.mjs";

const browser = await launchBrowser();
after(() => browser.close());

const SETTINGS = `[project]
serve_game = true
[network]
transport = "websocket"
[input]
move = "vec2"
jump = "button"
fire = "button"`;

async function play(t, files, options, prepare) {
    const project = writeProject(t, { "project.toml": SETTINGS, "scene.toml": "", ...files });
    const page = await visit(t, browser, (await startServer(t, project)).url, options, prepare);
    await waitUntilPlaying(page);
    return page;
}

/** A PNG that is red on the left, and green on the right. */
async function twoColors(t) {
    const page = await visit(t, browser, "about:blank");
    const bytes = await page.evaluate(async () => {
        const pen = new OffscreenCanvas(16, 8).getContext("2d");
        for (const [index, fillStyle] of ["#f00", "#0f0"].entries())
            Object.assign(pen, { fillStyle }).fillRect(8 * index, 0, 8, 8);
        return [...new Uint8Array(await (await pen.canvas.convertToBlob()).arrayBuffer())];
    });
    return Buffer.from(bytes);
}

/** A second of a square wave, at half of full scale. */
function tone() {
    const samples = Buffer.from(Int16Array.from({ length: 48000 }, (_, i) => (i % 200 < 100 ? 16384 : -16384)).buffer);
    const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
    const format = words(16, 0x10001, 48000, 96000, 0x100002);
    const parts = ["RIFF", words(36 + samples.length), "WAVEfmt ", format, "data", words(samples.length), samples];
    return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

/** Such as "r" for red, and "rg" for yellow. */
function hue(color) {
    return [..."rgb"].filter((_, index) => color[index] > 0.6 * Math.max(...color)).join("");
}

/** Waits for a script that prints its input whenever that changes. */
function reads(page, expected) {
    return eventually(expected, () => page.logged.match(/(?<=input: ).*/g)?.at(-1) === expected);
}

const REPORT = `
local last
local function report(...)
    local line = table.concat({ ... }, " ")
    if line ~= last then print("input: " .. line) end
    last = line
end`;

const KEYS_GAME = `${REPORT}
local function axis(less, more) return (is_key_down(more) and 1 or 0) - (is_key_down(less) and 1 or 0) end
function on_input()
    local x, y = axis("A", "D"), axis("S", "W")
    local input = { move = vec2(x, y), jump = is_key_down("space") or is_key_down("KeyJ") }
    input.fire = is_key_down("MouseLeft")
    report(x, y, tostring(input.jump), tostring(input.fire))
    return input
end`;

function plugGamepad(page) {
    return page.addInitScript(() => (navigator.getGamepads = () => [null, globalThis.plugged ?? null]));
}

function holdGamepad(page, axes, held) {
    const buttons = Array.from({ length: 17 }, (_, i) => ({ pressed: held.includes(i), value: +held.includes(i) }));
    return page.evaluate((pad) => (globalThis.plugged = pad), axes && { index: 1, axes, buttons });
}

test("a model has its texture and terrain its colour, under shapes, images and text in their order", async (t) => {
    const page = await play(t, {
        "two.png": await twoColors(t),
        "sign.mtl": "newmtl paint\nKd 1 1 1\nmap_Kd two.png",
        "sign.obj": `mtllib sign.mtl\nusemtl paint\nv -2 0 1\nv 2 0 1\nv 2 0 -1\nv -2 0 -1
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4`,
        "scene.toml": `[[entity]]
            model = "sign.obj"
            [[entity]]
            body = "static"
            shape = { height_field = { heights = [[-1, -1], [-1, -1.5]], size = [60, 1, 60] } }
            color = "#0000ff"`,
        "main.lua": `function on_update()
            set_camera({ position = { 0, 10, 0 }, target = { 0, 0, 0 }, fov_deg = 53.13 })
            draw_rect({ x = 0, y = 0, width = 0.2, height = 0.2, color = "#ffff00" })
            draw_rect({ x = 0.1, y = 0, width = 0.1, height = 0.2, color = "#ff00ff" })
            draw_image("two.png", { x = 1, y = 0, height = 0.2, align = "right" })
            draw_image("two.png", { x = 1, y = 0.3, height = 0.2, align = "right", color = "#00ffff" })
            draw_line({ from = { 0.3, 0.1 }, to = { 0.6, 0.1 }, thickness = 0.05, color = "#00ffff" })
            draw_rect({ position = { -4, 0, 0 }, width = 0.05, height = 0.1, align = "center", color = "#ffffff" })
            draw_text("█", { position = { 0, 0, 3.5 }, size = 0.2, align = "center", color = "#ffff00" })
        end`,
    });
    const expected = [
        [0.44, 0.5, "r"],
        [0.56, 0.5, "g"],
        [0.7, 0.7, "b"],
        [0.05, 0.1, "rg"],
        [0.15, 0.1, "rb"],
        [0.8, 0.1, "r"],
        [0.95, 0.1, "g"],
        [0.8, 0.4, ""],
        [0.95, 0.4, "g"],
        [0.45, 0.1, "gb"],
        [0.25, 0.45, "rgb"],
        [0.25, 0.55, "b"],
        [0.5, 0.75, "rg"],
    ];
    const hues = async () => (await colorsAt(page, expected)).map(hue);
    const check = async () => {
        await eventually("the textures", async () => (await hues()).filter((found) => found === "r").length === 2);
        assert.deepEqual(
            await hues(),
            expected.map((point) => point[2]),
        );
    };
    await check();

    await page.evaluate(async () => {
        const view = document.querySelector("#view");
        const context = view.getContext("webgl2").getExtension("WEBGL_lose_context");
        const heard = (type) => new Promise((done) => view.addEventListener(type, () => setTimeout(done)));
        await Promise.all([heard("webglcontextlost"), context.loseContext()]);
        await Promise.all([heard("webglcontextrestored"), context.restoreContext()]);
    });
    await check();
    assert.deepEqual(page.faults, []);
});

test("a sound is heard from its side and distance, until it is stopped", async (t) => {
    const files = {
        "tone.wav": tone(),
        "main.lua": `local hum
            function on_update()
                set_camera({ position = { 0, 0, 0 }, target = { 0, 0, -1 } })
                if is_key_just_pressed("1") then
                    hum = play_sound("tone.wav", { position = { 20, 0, 0 }, loop = true })
                end
                if is_key_just_pressed("2") then hum:stop() end
                if is_key_just_pressed("3") then play_sound("tone.wav", { volume = 0.8, loop = true }) end
            end`,
    };
    const listen = () => {
        const connect = AudioNode.prototype.connect;
        AudioNode.prototype.connect = function (to, ...rest) {
            if (to instanceof AudioDestinationNode) {
                const splitter = connect.call(this, new ChannelSplitterNode(this.context));
                globalThis.ears = [0, 1].map((side) => connect.call(splitter, new AnalyserNode(this.context), side));
            }
            return connect.call(this, to, ...rest);
        };
    };
    const page = await play(t, files, SMALL, (page) => page.addInitScript(listen));
    const loudness = () =>
        globalThis.ears?.map((ear) => {
            const samples = new Float32Array(ear.fftSize);
            ear.getFloatTimeDomainData(samples);
            return Math.round((20 * Math.hypot(...samples)) / Math.sqrt(samples.length)) / 20;
        });
    for (const [key, expected] of Object.entries({ 1: "0,0.25", 2: "0,0", 3: "0.4,0.4" })) {
        await page.keyboard.press(key);
        await eventually(expected, async () => String(await page.evaluate(loudness)) === expected);
    }
});

test("keys and the mouse reach the script, and are released when the page loses them", async (t) => {
    const main = `${REPORT}
        local across, wheel = 0, 0
        function on_update()
            across, wheel = across + mouse().dx, wheel + mouse().wheel
            local held = {}
            for _, key in ipairs({ "Shift", "RightCtrl", "Keypad+", "Up", "Enter", "MouseLeft", "MouseRight" }) do
                if is_key_down(key) then held[#held + 1] = key end
            end
            report(("%.2f %.0f %.0f"):format(mouse().x, across, wheel), table.unpack(held))
        end`;
    const page = await play(t, { "main.lua": main });
    await page.mouse.move(40, 100);
    await page.mouse.move(80, 100);
    await page.mouse.wheel(0, -200);
    for (const button of ["left", "right"]) await page.mouse.down({ button });
    for (const key of ["ShiftLeft", "ControlRight", "NumpadAdd", "ArrowUp", "Enter"]) await page.keyboard.down(key);
    await reads(page, "0.25 40 2 Shift RightCtrl Keypad+ Up Enter MouseLeft MouseRight");
    assert.ok(await page.locator("#draft").isHidden());
    await page.evaluate(() => dispatchEvent(new Event("blur")));
    await reads(page, "0.25 40 2");
});

test("a right drag turns the page's camera, and a script's camera takes the pointer at a click", async (t) => {
    const main = `function on_update()
            draw_rect({ position = { 6, 0, 0 }, width = 0.2, height = 0.6, align = "center", color = "#ff0000" })
            if is_key_just_pressed("C") then
                set_camera({ position = { 0, 0, 9 }, target = vec3(), capture_mouse = true })
            end
            if is_key_just_pressed("V") then set_camera() end
        end`;
    const page = await play(t, { "main.lua": main });
    const isRedAt = (x) => eventually(`red at ${x}`, async () => hue((await colorsAt(page, [[x, 0.3]]))[0]) === "r");
    await isRedAt(0.75);
    await page.mouse.move(0, 100);
    await page.mouse.down({ button: "right" });
    await page.mouse.move(314, 100);
    await page.mouse.up({ button: "right" });
    await isRedAt(0.5);
    await page.keyboard.press("c");
    await page.getByText("Click to aim").waitFor();
    await page.mouse.click(160, 100);
    await page.waitForFunction(() => document.pointerLockElement?.id === "view");
    await page.keyboard.press("v");
    await page.waitForFunction(() => !document.pointerLockElement);
});

test("a game that reads keys gets a stick and buttons, which an interrupted touch releases", async (t) => {
    const page = await play(t, { "main.lua": KEYS_GAME }, PHONE);
    await page.getByRole("button", { name: "fire" }).waitFor();
    assert.deepEqual(await page.locator("#buttons > *").allTextContents(), ["jump", "fire"]);
    const fingers = await openFingers(page);
    await fingers.down("left", page.locator("#stick"));
    await fingers.slide("left", -30, -30);
    await fingers.down("right", page.getByRole("button", { name: "jump" }));
    await reads(page, "-1 1 true false");
    await fingers.slide("left", 70, 30);
    await reads(page, "1 0 true false");
    await fingers.up("left");
    await reads(page, "0 0 true false");
    await fingers.down("left", page.locator("#stick"));
    await fingers.slide("left", 0, 40);
    await reads(page, "0 -1 true false");
    await fingers.interrupt();
    await reads(page, "0 0 false false");
});

test("a touch points and clicks in a game that reads the mouse, and its stick is a gamepad's", async (t) => {
    const main = `${REPORT}
        function on_update()
            report(("%.2f %.1f"):format(mouse().x, gamepad().left.x), tostring(is_key_down("MouseLeft")))
        end`;
    const page = await play(t, { "main.lua": main }, PHONE);
    await page.locator("#stick").waitFor();
    const fingers = await openFingers(page);
    await fingers.down("right", page.locator("#view"));
    await fingers.slide("right", 120, 0);
    await fingers.down("left", page.locator("#stick"));
    await fingers.slide("left", 22, 0);
    await reads(page, "0.75 0.5 true");
    await fingers.interrupt();
    await reads(page, "0.75 0.0 false");
});

test("a gamepad is read as in the window", async (t) => {
    const main = `${REPORT}
        function on_update()
            local pad = gamepad()
            report(tostring(pad.connected), ("%.2f %.2f %.0f"):format(pad.left.y, pad.right.x, pad.right_trigger),
                tostring(is_key_down("GamepadUp")), tostring(is_key_down("W")), tostring(is_key_down("S")))
        end`;
    const page = await play(t, { "main.lua": main }, SMALL, plugGamepad);
    await holdGamepad(page, [0, -0.6, 0.1, 0], [7, 12]);
    await reads(page, "true 0.50 0.00 1 true false false");
    await holdGamepad(page, null, []);
    await reads(page, "false 0.00 0.00 0 false false false");
});

test("a gamepad presses the keys of a game that knows of none", async (t) => {
    const page = await play(t, { "main.lua": KEYS_GAME }, SMALL, plugGamepad);
    await holdGamepad(page, [1, 0, 0, 0], [0, 7]);
    await reads(page, "1 0 true true");
    await holdGamepad(page, null, []);
    await reads(page, "0 0 false false");
});

test("without scripts, touch sets the server's input fields", async (t) => {
    const server = await startServer(t);
    const page = await visit(t, browser, server.url, PHONE);
    await page.getByRole("button", { name: "jump" }).tap();
    await server.waitFor(/player 1 jumped/);
    const fingers = await openFingers(page);
    await fingers.down("left", page.locator("#stick"));
    await fingers.slide("left", 40, 0);
    await server.waitFor(/saw player 1 move/);
});
