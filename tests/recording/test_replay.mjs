// Records a real server and its bots on a bad link, then plays the files, and simulates them again.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { inflateSync } from "node:zlib";

import { eventually, Program, writeProject } from "../support/program.mjs";

const GAME = {
    "project.toml": '[project]\nplayer = "Ball"\n[input]\nmove = "vec2"\n',
    "scene.toml": `
        [[entity]]
        name = "Floor"
        body = "static"
        shape = { box = [400, 1, 400] }
        position = [0, -0.5, 0]
        [prefab.Ball]
        body = "dynamic"
        shape = { sphere = 0.5 }
        mass = 100
        position = [0, 0.5, 0]`,
    "main.lua": `
        local PUSH = 9000
        local ticks = 0
        function on_player_joined(id) avatar(id):teleport({ x = id, y = 0.5, z = 0 }) end
        function on_input() return { move = { x = math.random() * 2 - 1, y = 1 } } end
        function on_fixed_update()
            -- Only the server kicks the balls, so clients must roll back.
            if net_is_server() then ticks = ticks + 1 end
            for _, ball in ipairs(players()) do
                local move = ball:input().move
                ball:add_force({ x = move.x * PUSH / 100, y = ticks % 16 == 15 and PUSH or 0, z = move.y })
            end
        end
        function on_update()
            local at = local_player() and local_player():drawn_position()
            if at then print(string.format("drawn %f %f %f", at.x, at.y, at.z)) end
        end`,
};

function retick(status, ...flags) {
    const run = spawnSync(process.argv[2], flags, { encoding: "utf8", maxBuffer: 1 << 28 });
    assert.equal(run.status, status, run.stderr);
    return run;
}

const replay = (status, file, ...flags) => retick(status, "replay", file, "--headless", ...flags);
const linesWith = (text, part) => text.split("\n").filter((line) => line.includes(part));

/** The records of every block, as docs/reference/recordings.md lays them out. */
function unpack(bytes) {
    const blocks = [];
    for (let at = 12; at < bytes.length; at += 12 + bytes.readUInt32LE(at))
        blocks.push(inflateSync(bytes.subarray(at + 12, at + 12 + bytes.readUInt32LE(at))));
    return Buffer.concat(blocks);
}

test("a match on a bad link", async (t) => {
    const game = writeProject(t, GAME);
    const [serverFile, clientFile, spoiled] = ["server", "client", "spoiled"].map((name) => join(game, name));
    const serverKey = retick(0, "keygen", join(game, "server.key")).stdout.trim();
    const issuerKey = retick(0, "keygen", "--issuer", join(game, "issuer.key")).stdout.trim();
    const keys = `--key ${join(game, "server.key")} --issuer-key ${issuerKey}`;
    const server = new Program(t, game, `--server --port any ${keys} --record ${serverFile}`);
    const bot = `--bot --port ${await server.gamePort()}`;
    const [first, second] = ["7", "9"].map((id) =>
        retick(0, "token", "--key", join(game, "issuer.key"), "--server-key", serverKey, "--client", id).stdout.trim(),
    );
    const badLink = "--rtt 100 --jitter 15 --loss 15";
    const client = new Program(t, game, `${bot} --token ${first} ${badLink} --log-rollbacks --record ${clientFile}`);
    const other = new Program(t, game, `${bot} --token ${second}`);
    await new Program(t, game, bot).finish(1);
    // Long enough for the measured loss to move the client's clocks.
    await eventually("ten rollbacks", () => linesWith(client.err, "rolled back").length >= 10);
    await Promise.all([client.stop(), other.stop()]);
    await server.stop();
    const whole = replay(0, clientFile, "--poses").stdout;
    const bytes = readFileSync(clientFile);

    await t.test("plays with each rollback explained as it was live", () => {
        const explanations = (text) => linesWith(text, "rolled back").map((line) => line.split("rolled back")[1]);
        assert.deepEqual(explanations(whole), explanations(client.err));
    });

    await t.test("plays the poses that the script saw drawn", () => {
        const stored = linesWith(whole, " Ball").map((line) => line.split(" ").slice(3, 6).map(Number));
        const seen = linesWith(client.out, "drawn ").map((line) => line.split(" ").slice(1).map(Number));
        assert.ok(seen.length > 10);
        const isNear = (a, b) => a.every((value, axis) => Math.abs(value - b[axis]) < 2e-4);
        for (const position of seen) assert.ok(stored.some((each) => isNear(each, position)));
    });

    await t.test("comes out the same when either side is simulated again", () => {
        for (const file of [clientFile, serverFile])
            assert.match(
                replay(0, file, "--check", "--project", game).stderr,
                /every pose and explanation is the same/,
            );
    });

    await t.test("comes out differently with another script", () => {
        const changed = writeProject(t, {
            ...GAME,
            "main.lua": GAME["main.lua"].replace("PUSH = 9000", "PUSH = 9100"),
        });
        for (const file of [clientFile, serverFile])
            assert.match(replay(1, file, "--check", "--project", changed).stderr, /frame \d+, .* doesn't come out as/);
    });

    await t.test("keeps no token", () => {
        assert.ok(unpack(readFileSync(serverFile)).includes("*".repeat(first.length)));
        for (const file of [clientFile, serverFile]) assert.ok(!unpack(readFileSync(file)).includes(first.slice(-40)));
    });

    await t.test("plays up to a cut", () => {
        writeFileSync(spoiled, bytes.subarray(0, Math.floor(bytes.length * 0.8)));
        const { stdout, stderr } = replay(0, spoiled, "--poses");
        assert.match(stderr, /cut short/);
        assert.ok(stdout.length > 0 && stdout.length < whole.length && whole.startsWith(stdout));
    });

    await t.test("says where it is damaged", () => {
        for (const [at, why] of [
            [0, /isn't a recording/],
            [8, /use a newer retick/],
            [14, /damaged in the block at byte 12:/],
            [bytes.length >> 1, /damaged in the block at byte \d+:/],
        ]) {
            writeFileSync(
                spoiled,
                bytes.map((byte, index) => (index === at ? byte ^ 16 : byte)),
            );
            assert.match(replay(2, spoiled).stderr, why);
        }
    });
});

test("sim records its first client, and changes nothing by it", (t) => {
    const game = writeProject(t, GAME);
    const file = join(game, "sim.rec");
    const flags = ["sim", game, "--clients", "2", "--seconds", "3", "--rtt", "100", "--loss", "5"];
    const recorded = retick(0, ...flags, "--record", file);
    assert.equal(recorded.stderr, retick(0, ...flags).stderr);
    const checked = replay(0, file, "--check", "--project", game);
    assert.match(checked.stderr, /played 180 frames and [1-9]\d* rollbacks.*every pose and explanation is the same/);
    const drawn = linesWith(recorded.stdout, "[client 1] drawn").map((line) => line.slice("[client 1] ".length));
    assert.ok(drawn.length > 100);
    assert.deepEqual(linesWith(checked.stdout, "drawn "), drawn);

    writeFileSync(file, readFileSync(file).subarray(0, 40));
    assert.match(replay(1, file, "--check", "--project", game).stderr, /nothing was checked/);

    retick(0, ...flags, "--faults", "all,-reconnect", "--record", file);
    assert.match(replay(0, file, "--check", "--project", game).stderr, /every pose and explanation is the same/);
    assert.match(retick(0, ...flags, "--faults", "all", "--record", file).stderr, /all,-reconnect/);
    assert.doesNotMatch(replay(0, file).stderr, /cut short/);
    assert.match(replay(2, file, "--check", "--project", game).stderr, /play it without --check/);
    assert.match(retick(2, "sim", game, "--clients", "0", "--record", file).stderr, /records client 1/);
});
