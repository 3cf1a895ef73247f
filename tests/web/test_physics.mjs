// A page of the user's own predicts bodies in Chromium, against a native server that runs the same step in Lua.
/* global join, until */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join as joinPath } from "node:path";
import { after, test } from "node:test";

import { firstLoad } from "./first_load.mjs";
import { launchBrowser, openBlankPage, PAGE, startServer } from "./support.mjs";

const browser = await launchBrowser();
after(() => browser.close());

/**
 * Each player's keys, and its step in both languages. The steps follow the tick, and not input, so that an input which a
 * busy machine delays can't cause a rollback. `way` swings from -1 to 1 and back.
 */
const PLAYERS = {
    ball: {
        keys: `body = "dynamic"\nshape = { sphere = 0.5 }\nlinear_damping = 1`,
        lua: `it:add_force({ x = 9 * way, y = 0, z = 0 })
            local at = it:position()
            local hit = cast({ origin = at, translation = { x = 0, y = -0.6, z = 0 }, ignore = it })
            if hit and tick() % 50 == 0 then it:add_impulse({ x = 0, y = 2 * hit.normal.y, z = 0 }) end`,
        script: `world.addForce(it, { x: 9 * way, y: 0, z: 0 });
            const hit = world.castRay(world.motion(it).position, { x: 0, y: -0.6, z: 0 }, { ignore: it });
            if (hit && world.tick % 50 === 0) world.addImpulse(it, { x: 0, y: 2 * hit.normal.y, z: 0 });`,
    },
    character: {
        keys: `character = {}\nmass = 70`,
        lua: `it:move({ x = way, y = 0, z = 0 }, tick() % 50 == 0, { run = true })`,
        script: `world.moveCharacter(it, { direction: { x: way, y: 0, z: 0 }, jump: world.tick % 50 === 0, run: true });`,
    },
    car: {
        keys: `vehicle = {}\nshape = { box = [1.8, 0.6, 4] }\nmass = 1200`,
        lua: `it:drive(0.4, way, { handbrake = tick() % 50 == 0 })`,
        script: `world.driveVehicle(it, { throttle: 0.4, steer: way, handbrake: world.tick % 50 === 0 });`,
    },
};

async function openGame(t, { keys, lua }) {
    const folder = mkdtempSync(joinPath(tmpdir(), "retick-physics-"));
    t.after(() => rmSync(folder, { recursive: true }));
    const files = {
        "project.toml": `[project]\nplayer = "Player"\n[network]\ntransport = ["udp", "websocket"]
            page_folder = ${JSON.stringify(PAGE)}\n[input]\njump = "button"\n`,
        "scene.toml": `[[entity]]\nname = "Floor"\nbody = "static"\nshape = { box = [4000, 1, 4000] }
            position = [0, -0.5, 0]\n[prefab.Player]\nposition = [0, 1, 0]\n${keys}\n`,
        "main.lua": `function on_fixed_update()
            local way = math.abs(tick() % 128 - 64) / 32 - 1
            for _, it in ipairs(players()) do ${lua} end end`,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(joinPath(folder, name), text);
    const server = await startServer(t, folder, "--rtt", "150");
    return openBlankPage(t, browser, server.url);
}

/** Plays for 100 snapshots, after the join has settled. */
function play(page, script) {
    return page.evaluate(async (script) => {
        const move = new Function("world", "it", "way", script);
        let ticksAfterPhysics = 0;
        const client = await join({
            physics: true,
            step(world) {
                for (const it of world.players()) move(world, it, Math.abs((world.tick % 128) - 64) / 32 - 1);
            },
            afterPhysics: () => ticksAfterPhysics++,
        });
        await until(() => client.avatar && client.stats().snapshots > 30);
        const before = client.stats();
        const seen = { fastest: 0, grounded: false };
        await until(() => {
            const { velocity } = client.world.motion(client.avatar);
            seen.fastest = Math.max(seen.fastest, Math.hypot(velocity.x, velocity.z));
            seen.grounded ||=
                client.world.isOnGround(client.avatar) ||
                client.world.touching(client.avatar, client.world.find("Floor"));
            return client.stats().snapshots > before.snapshots + 100;
        });
        const { predicted, rollbacks } = client.stats();
        client.disconnect();
        return { ...seen, predicted, rollbacks: rollbacks - before.rollbacks, ticksAfterPhysics };
    }, script);
}

for (const [name, player] of Object.entries(PLAYERS))
    test(`a ${name} is predicted with no rollback`, async (t) => {
        const { fastest, ticksAfterPhysics, ...rest } = await play(await openGame(t, player), player.script);
        assert.deepEqual(rest, { grounded: true, predicted: 1, rollbacks: 0 });
        assert.ok(fastest > 0.5 && ticksAfterPhysics > 50, `${fastest} m/s, ${ticksAfterPhysics} ticks`);
    });

test("a step that differs from the server's rolls back", async (t) => {
    const { rollbacks } = await play(await openGame(t, PLAYERS.ball), PLAYERS.ball.script.replace("9 *", "5 *"));
    assert.ok(rollbacks > 5, `${rollbacks} rollbacks`);
});

test("Jolt is fetched only when it is asked for, with progress, and a failure says what to do", async (t) => {
    const page = await openGame(t, PLAYERS.ball);
    const fetched = [];
    page.on("request", (request) => fetched.push(...(request.url().match(/[\w-]+\.wasm$/) ?? [])));
    const refusal = await page.evaluate(async () => {
        const client = await join();
        client.disconnect();
        const up = { x: 0, y: 1, z: 0 };
        return Promise.resolve()
            .then(() => client.world.castRay(up, up))
            .catch(String);
    });
    assert.match(refusal, /physics/);
    assert.deepEqual(fetched.splice(0), ["retick.wasm"]);

    const calls = await page.evaluate(async () => {
        const calls = [];
        for (let i = 0; i < 2; i++)
            (await join({ physics: true, step() {}, progress: (...bytes) => calls.push(bytes) })).disconnect();
        return calls;
    });
    assert.deepEqual(fetched.toSorted(), ["jolt.wasm", "retick-physics.wasm"]);
    const [loaded, total] = calls.pop();
    assert.ok(loaded === total && total > 2e6 && calls.length > 0);
    assert.ok(calls.every(([part, whole], i) => part < whole && part >= (calls[i - 1]?.[0] ?? 0)));

    const fail = (options) => page.evaluate((options) => join({ step() {}, ...options }).catch(String), options);
    assert.match(await fail({ physics: true, step: undefined }), /need the step option/);
    assert.match(
        await fail({ physics: true, joltWasmUrl: "/none.wasm" }),
        /none.wasm: status 404; set the joltWasmUrl/,
    );
    assert.match(await fail({ physics: true, joltWasmUrl: "/licenses.txt" }), /no WebAssembly.*joltWasmUrl/);
});

test("the first load, with Jolt, Lua and three.js, is at most 2.5 MB compressed", () => {
    const files = firstLoad();
    assert.ok(["jolt.wasm", "retick-game.wasm", "page.js"].every((name) => files.has(name)));
    const total = [...files.values()].reduce((sum, bytes) => sum + bytes);
    assert.ok(total <= 2.5e6, `${total} bytes`);
});
