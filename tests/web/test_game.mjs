// The game module under Node: its results, what it offers a page, and its link to a native server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { isTrusted } from "../../web/dist/game/destination.js";
import { INSTANCE_BYTES } from "../../web/dist/index.js";
import { openGame } from "./node_game.mjs";
import { exportSite, writeProject } from "./sites.mjs";
import { BUILD, ROOT, startServer } from "./support.mjs";

const PROJECT = `
[project]
name = "Trial"
serve_game = true
player = "Ball"
[input]
move = "vec2"
[network]
rejoin_seconds = 0
`;
const SCENE = `
[[entity]]
body = "static"
shape = { box = [40, 1, 40] }
position = [0, -0.5, 0]
[prefab.Ball]
body = "dynamic"
shape = { sphere = 0.5 }
position = [0, 0.5, 0]
`;
/** A PNG of 3 by 3 pixels, with a white one in the middle. */
const HILL = Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAMAAAADCAAAAABzQ+pjAAAADklEQVR4nGNgAIH/YBIABgYBAH3hU/QAAAAASUVORK5CYII=",
    "base64",
);
/** A key's hook runs once, in the frame after `press` names it. */
const ON_KEYS = `
keys = {}
function on_update()
    for key, action in pairs(keys) do if is_key_just_pressed(key) then action() end end
end
function on_connected() print("connected") end
function on_disconnected() print("disconnected") end
`;

const write = (t, script, files = {}) =>
    writeProject(t, { "project.toml": PROJECT, "scene.toml": SCENE, "main.lua": script, ...files });

async function open(t, url, options = {}) {
    let pressed;
    const readKey = (name) => ({ down: name === pressed, justPressed: name === pressed, justReleased: false });
    const opened = await openGame(t, url, { readKey, ...options });
    const press = (key) => {
        pressed = key;
        const picture = opened.game.frame();
        pressed = undefined;
        return picture;
    };
    return { ...opened, press };
}

async function play(t, script, files, options) {
    const server = await startServer(t, write(t, script, files));
    const opened = await open(t, server.url, options);
    await opened.game.connect();
    await opened.until(() => opened.game.avatar);
    return { server, ...opened };
}

test("numbers, strings, the order of pairs and the depth of calls are the native build's", async (t) => {
    const server = await startServer(t, write(t, readFileSync(join(ROOT, "tests/web/lua/results.lua"))));
    await server.waitFor(/^= end/m);
    const { heard } = await openGame(t, server.url);
    assert.deepEqual(heard.scriptError, []);
    assert.deepEqual(heard.print, server.output.match(/^= .*/gm));
});

describe("a page", { concurrency: 4 }, () => {
    test("gives keys and devices, and is told which the input is made of", async (t) => {
        const asked = new Set();
        const script = `
            function on_input() return { move = is_key_down("w") and gamepad().left or vec2() } end
            function on_update()
                local pointer, pad = mouse(), gamepad()
                print(is_key_just_released("MouseLeft"), pointer.x, pointer.y, pointer.dx, pointer.dy, pointer.wheel,
                    pad.connected, pad.right.x, pad.right.y, pad.left_trigger, pad.right_trigger)
            end`;
        const readKey = (name, forInput) => {
            if (forInput) asked.add(name);
            return { down: name === "W", justPressed: false, justReleased: name === "MouseLeft" };
        };
        const readDevices = () => ({
            ...{ mouse: { x: 0.25, y: 0.75 }, mouseMotion: { x: 3, y: -4 }, wheel: 2, hasGamepad: true },
            ...{ leftStick: { x: 1, y: 0 }, rightStick: { x: 0.5, y: -1 }, leftTrigger: 0.125, rightTrigger: 1 },
        });
        const { game, heard, until } = await play(t, script, {}, { readKey, readDevices });
        await until(() => game.world.input(game.avatar).move.x === 1);
        assert.equal(heard.print.at(-1), "true 0.25 0.75 3.0 -4.0 2.0 true 0.5 -1.0 0.125 1.0".replaceAll(" ", "\t"));
        assert.deepEqual([...asked], ["W"]);
    });

    test("gets the camera, drawings, sounds and chat", async (t) => {
        const script = `${ON_KEYS}
            function keys.A()
                set_camera { position = vec3(1, 2, 3), target = vec3(0, 1, 0), fov_deg = 40, capture_mouse = true }
                draw_text("héllo", { x = 0.5, y = 0.25, size = 0.125, align = "center", color = "#ff000080" })
                draw_rect { position = vec3(1, 2, 3), width = 0.5, height = 0.25, color = "#00ff00" }
                draw_image("art/../art/dot.png", { x = 0, y = 0, width = 0.5 })
                draw_image("art/none.png")
                draw_line { from = vec3(0, 0, 0), to = vec3(0, 1, 0), thickness = 0.5, color = "#0000ff" }
                play_sound("beep.wav", { position = vec3(4, 5, 6), volume = 0.5, pitch = 2, loop = true }):stop()
            end`;
        const image = readFileSync(join(ROOT, "docs/images/browser.png"));
        const { game, heard, press, until } = await play(t, script, {
            "art/dot.png": image,
            "beep.wav": "RIFF....WAVE",
        });
        const { camera, drawings } = press("A");
        const [eye, target] = [
            { x: 1, y: 2, z: 3 },
            { x: 0, y: 1, z: 0 },
        ];
        assert.deepEqual(camera, { eye, target, fovDeg: 40, isScripted: true, capturesMouse: true });
        const [text, rect, picture, line, ...others] = drawings;
        const place = { at: { x: 0.5, y: 0.25 }, align: 0.5 };
        assert.deepEqual(text, { kind: "text", text: "héllo", ...place, size: 0.125, color: 0xff000080 });
        assert.deepEqual([rect.position, rect.width, rect.height, rect.color], [eye, 0.5, 0.25, 0x00ff00ff]);
        assert.ok(image.equals(picture.image.bytes) && picture.height < 0);
        assert.deepEqual([line.to, line.inWorld, line.thickness, line.color], [target, true, 0.5, 0x0000ffff]);
        assert.deepEqual(others, []);
        assert.deepEqual(game.frame().drawings, []);
        press("A");
        assert.equal(heard.log.filter(([, line]) => line.includes("art/none.png")).length, 1);

        const [{ id, file, ...sound }] = heard.playSound;
        assert.deepEqual(sound, { volume: 0.5, pitch: 2, loop: true, position: { x: 4, y: 5, z: 6 } });
        assert.ok(file.name === "beep.wav" && heard.stopSound.includes(id));

        game.chat("<b>hi</b>");
        assert.deepEqual((await until(() => heard.chat[0])).slice(0, 2), [game.id, "<b>hi</b>"]);
        assert.throws(() => game.chat("a".repeat(513)), /512/);
    });

    test("gets models, hulls, height fields, wheels and what is translucent", async (t) => {
        const scene = `${SCENE}
            [[entity]]
            model = "wedge.obj"
            color = "#ffffff80"
            [[entity]]
            body = "static"
            shape = { hull = "wedge.obj" }
            position = [9, 0, 0]
            [[entity]]
            body = "static"
            shape = { height_field = { image = "hills.png", size = [4, 1, 4] } }
            position = [-9, 0, 0]
            [[entity]]
            vehicle = {}
            shape = { box = [1.7, 0.6, 3.2] }
            networked = true
            position = [0, 1, 9]`;
        const wedge = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\n";
        const { until } = await play(t, "", { "scene.toml": scene, "wedge.obj": wedge, "hills.png": HILL });
        const { batches } = await until((picture) => picture.batches.length === 6 && picture);
        const counts = batches.map(({ geometry, solid, translucent }) =>
            [geometry.vertices.length / 33, solid.length / INSTANCE_BYTES, translucent.length / INSTANCE_BYTES].join(),
        );
        // Triangles, solid copies and translucent ones: two boxes, the model, the hull, the hills and four wheels.
        for (const batch of ["12,2,0", "2,0,1", "4,1,0", "8,1,0", "76,8,0"])
            assert.ok(counts.includes(batch), `${batch} in ${counts.join(" ")}`);
    });

    test("is told each script error once, with its file and line, and plays on", async (t) => {
        const script = `${ON_KEYS} local rules = require "ai.rules" keys.A, keys.B = rules.index, rules.spin`;
        const rules = "return {\n index = function() local t; return t.x end,\n spin = function() while 1 do end end }";
        const project = `${PROJECT}[limits]\nmax_script_instructions = 1000000\n`;
        const { game, heard, press } = await play(t, script, { "ai/rules.lua": rules, "project.toml": project });
        for (const key of "AAB") press(key);
        const places = heard.scriptError.map(({ hook, file, line }) => `${hook} ${file}:${line}`);
        assert.deepEqual(places, ["on_update ai/rules.lua:2", "on_update ai/rules.lua:3"]);
        assert.match(heard.scriptError[0].message, /attempt to index a nil value \(local 't'\)/);
        assert.match(heard.scriptError[0].trace.at(-1), /^main.lua:4:/);
        assert.match(heard.scriptError[1].message, /limit of 1000000 instructions/);
        assert.deepEqual([game.scriptErrorCount, game.link.state], [3, "connected"]);
    });

    test("is told the line of a main.lua that doesn't load", async (t) => {
        const site = await startServer(t, write(t, "\nif not net_is_server() then error('no', 0) end"));
        const errors = [];
        await assert.rejects(openGame(t, site.url, { scriptError: (error) => errors.push(error) }), /can't start: no/);
        assert.deepEqual([errors[0].file, errors[0].line], ["main.lua", 2]);
    });

    test("whose own callback throws gets that from the frame, and plays on", async (t) => {
        let throws = false;
        const readKey = () => assert.ok(!throws, "the page's fault");
        const { game, heard } = await play(t, `${ON_KEYS} keys.A = print`, {}, { readKey });
        throws = true;
        assert.throws(() => game.frame(), /the page's fault/);
        throws = false;
        game.frame();
        assert.deepEqual([heard.scriptError, game.link.state], [[], "connected"]);
    });

    test("that is hidden stays in the game, and misses no RPC", async (t) => {
        const script = `
            function on_chat(text) if net_is_server() then for i = 1, 300 do rpc("count", { i }) end end end
            function on_rpc(_, args) print(args[1]) end`;
        const { game, heard } = await play(t, script);
        game.chat("go");
        for (let waits = 0; heard.print.length < 300 && waits < 3000; waits++) await sleep(20);
        assert.deepEqual([heard.print.length, game.link.state], [300, "connected"]);
    });

    test("sees the download's progress, and is told of a file that has changed", async (t) => {
        const site = await exportSite(t, write(t, "print 'one'"));
        const steps = [];
        await openGame(t, site.url, { progress: (...step) => steps.push(step) });
        assert.ok(steps.at(-1)[0] > 0 && steps.at(-1)[0] === steps.at(-1)[1]);
        writeFileSync(join(site.folder, "game/files/main.lua"), "print 'two'");
        await assert.rejects(openGame(t, site.url), { name: "DownloadError", message: /main.lua isn't the file/ });
        await assert.rejects(openGame(t, `${site.url}elsewhere/`), { name: "DownloadError", message: /has no game/ });
    });
});

describe("a script", { concurrency: 4 }, () => {
    test("leaves, joins again, moves to another server, can't host, and quits", async (t) => {
        const script = `${ON_KEYS}
            function keys.A() action "net_disconnect" end
            function keys.B() action "net_connect" end
            function keys.C() print(pcall(action, "net_host_server")) end
            function keys.D() print(pcall(action, "net_connect", { address = "a/b" })) end
            keys.Q = quit
            function on_chat(port) if not net_is_server() then action("net_connect", { port = tonumber(port) }) end end
            function on_player_left() print "left" end`;
        const { server, game, heard, press, until } = await play(t, script);
        press("A");
        await server.waitFor(/^left/m);
        press("B");
        await until(() => game.avatar);
        const states = heard.linkChanged.map(({ state }) => state);
        assert.deepEqual(states, ["connecting", "connected", "idle", "connecting", "connected"]);
        assert.deepEqual(heard.print, ["connected", "disconnected", "connected"]);

        for (const key of "CD") press(key);
        assert.match(heard.print.slice(3).join(), /^false.*a browser can't host.*false.*the address is "a\/b"/);

        const other = await startServer(t, write(t, script));
        game.chat(new URL(other.url).port);
        await until(() => heard.print.length === 7);
        await server.waitFor(/^left[^]*^left/m);
        press("Q");
        await other.waitFor(/^left/m);
        assert.deepEqual([heard.quit.length, game.link.state], [1, "idle"]);
        await assert.rejects(game.connect(), /has ended/);
    });

    test("that connects as it loads shows the page's token, to the pinned server alone", async (t) => {
        const retick = (...words) => execFileSync(join(BUILD, "retick"), words, { encoding: "utf8" }).trim();
        const keys = writeProject(t, {});
        const serverKey = retick("keygen", join(keys, "server")).match(/\w{64}/)[0];
        const issuerKey = retick("keygen", "--issuer", join(keys, "issuer")).match(/\w{64}/)[0];
        const project = write(t, `${ON_KEYS} function on_ready() action "net_connect" end`);
        const server = await startServer(t, project, "--key", join(keys, "server"), "--issuer-key", issuerKey);
        const token = retick("token", "--key", join(keys, "issuer"), "--server-key", serverKey, "--client", "77");

        const { game, heard } = await open(t, server.url);
        await game.connect({ token });
        assert.deepEqual([game.id, heard.print], [77, ["connected"]]);
        game.disconnect();
        await assert.rejects(game.connect(), /token/);
        assert.ok(game.link.wasAnswered);
        await assert.rejects(game.connect({ serverKey: issuerKey }), /key/);
        await assert.rejects(game.connect({ serverkey: serverKey }), /unknown option "serverkey"/);
    });

    test("hears that its server is gone, and the page can try again", async (t) => {
        const { server, game, heard, until } = await play(t, ON_KEYS);
        server.signal("SIGKILL");
        await until(() => game.link.state === "lost");
        assert.match(game.link.reason, /WebSocket/);
        assert.deepEqual(heard.print, ["connected", "disconnected"]);
        await assert.rejects(game.connect(), /can't reach/);
        assert.equal(game.link.wasAnswered, false);
    });

    test("may be replaced only by a server that its publisher chose, or a local one", () => {
        const trusts = (server) => isTrusted(new URL(server), [new URL("https://games.example/cubes/")]);
        assert.ok(["https://games.example/", "http://127.0.0.1:7636", "http://localhost:1"].every(trusts));
        assert.ok(!["https://games.example:7636", "http://127.0.0.1.example", "https://other.example"].some(trusts));
    });

    test("is reloaded by --watch, and keeps its variables", async (t) => {
        const version = (name) => `count = 0 function on_update() count = count + 1 draw_text("${name} " .. count) end`;
        const project = write(t, version("old"));
        const server = await startServer(t, project, "--watch");
        const { game, heard, until } = await open(t, server.url);
        await game.connect();
        await until(({ drawings }) => Number(drawings[0].text.slice(4)) > 30);
        writeFileSync(join(project, "main.lua"), version("new"));
        const text = await until(({ drawings: [{ text }] }) => text.startsWith("new") && text);
        assert.ok(Number(text.slice(4)) > 30, text);
        assert.deepEqual(heard.scriptError, []);
    });
});
