// Runs the Lua, TOML and JavaScript of the manual. Each test adds only what its page takes for granted.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { importJWK, SignJWT } from "jose";

import { Program, samplesOf, writeProject } from "../support/program.mjs";

const FLOOR = '[[entity]]\nname = "Floor"\nbody = "static"\nshape = { box = [400, 1, 400] }\nposition = [0, -0.5, 0]\n';
const BALL = '[prefab.Ball]\nbody = "dynamic"\nshape = { sphere = 0.5 }\nposition = [0, 0.5, 0]\n';
const BALL_PROJECT = '[project]\nplayer = "Ball"\n[input]\njump = "button"\nfire = "button"\naim = "vec3"\n';

function retick(...flags) {
    const run = spawnSync(process.argv[2], flags, { encoding: "utf8" });
    assert.equal(run.status, 0, run.stderr);
    assert.doesNotMatch(run.stderr, /warning/);
    return run.stdout.trim();
}

function simulate(t, script, project = BALL_PROJECT, scene = FLOOR + BALL, files = {}) {
    const game = writeProject(t, { "project.toml": project, "scene.toml": scene, "main.lua": script, ...files });
    return retick("sim", game, "--seconds", "3", "--rtt", "60");
}

/** Has the server print a Lua expression of `e`, the player, at each tick. */
const watch = (expression) => `
    function on_post_physics()
        local e = net_is_server() and avatar(1)
        if e then print("watched", ${expression}) end
    end`;
const most = (out) => Math.max(...[...out.matchAll(/watched\t(\S+)/g)].map((match) => Number(match[1])));

for (const [index, kind, input, speed] of [
    [0, "character", "move = { y = 1 }, run = true", 5.9],
    [1, "vehicle", "throttle = 1", 10],
])
    test(`the guide's ${kind} moves along -Z`, (t) => {
        const page = "guide/characters-and-vehicles";
        const [project, scene] = samplesOf(page, "toml").slice(2 * index);
        const script = `${samplesOf(page, "lua")[index]} function on_input() return { ${input} } end`;
        assert.ok(most(simulate(t, script + watch("-e:velocity().z"), project, FLOOR + scene)) > speed);
    });

test("lua.md jumps, and answers requests", (t) => {
    const [jumping, requests] = samplesOf("reference/lua", "lua");
    const hold = 'local read = is_key_down function is_key_down(key) return read(key) or tick() > 30 end\n';
    assert.ok(most(simulate(t, hold + jumping + watch("e:position().y"))) > 1.5);

    const ask = `
        function on_connected() request_spawn({ prefab = "Crate" }) request_spawn({ prefab = "Ball" }) end
        function on_request_refused(kind) print("refused", kind) end
        function on_update()
            local crate = net_is_client() and not asked and find("Crate")
            if crate then asked = true request_despawn(crate) request_despawn(find("Rock")) end
        end`;
    const scene = `${FLOOR}[[entity]]\nname = "Rock"\nnetworked = true\n${BALL}[prefab.Crate]\n`;
    const out = simulate(t, requests + ask + watch('find("Crate") and 1 or 0'), BALL_PROJECT, scene);
    assert.match(out, /watched\t1\n.*watched\t0\n/s);
    assert.deepEqual(out.match(/refused\t\w+/g), ["refused\tspawn", "refused\tdespawn"]);
});

test("views.md refuses an owner's leap, and shoots the floor", (t) => {
    const [shooting, validation] = samplesOf("guide/views", "lua");
    const leap = `
        function on_fixed_update()
            if not net_is_server() and tick() == 100 then local_player():set_position({ 50, 0.5, 0 }) end
        end${watch("e:position().x")}`;
    const scene = `${FLOOR + BALL}owner_simulates = true\n`;
    assert.ok(most(simulate(t, leap, BALL_PROJECT, scene)) > 49);
    assert.ok(most(simulate(t, validation + leap, BALL_PROJECT, scene)) < 1);

    const aim = "function on_input() return { fire = tick() > 60, aim = { 0, -1, 0 } } end";
    const project = `[project]\nplayer = "Ball"\n${samplesOf("guide/views", "toml").at(-1)}`;
    assert.match(simulate(t, shooting + aim, project), /\[server\] hit\tentity "Floor"\tfalse/);
});

test("writing-a-step.md throws a grenade that bangs once, and is never mispredicted", (t) => {
    const [component, prefab] = samplesOf("guide/writing-a-step", "toml");
    const [throwing, playing] = samplesOf("guide/writing-a-step", "lua");
    const player = `
        local play = play_sound
        function play_sound(file) if is_bot() then print("play", file) end return play(file) end
        function on_input() return { fire = tick() > 60 } end
        function on_rollback(rollback) print("rolled back", rollback.text) end`;
    const script = throwing + playing + player + watch('#entities("Fuse")');
    const template = join(writeProject(t, {}), "new");
    retick("new", template);
    const sounds = { "bang.wav": readFileSync(join(template, "jump.wav")) };
    const out = simulate(t, script, BALL_PROJECT + component, FLOOR + BALL + prefab, sounds);
    assert.equal(most(out), 1);
    assert.deepEqual(out.match(/^\[client 1\].*/gm), ["[client 1] play\tbang.wav"]);
});

test("writing-a-step.md fells its hero half a second after the server decides", (t) => {
    const [decision, fall] = samplesOf("guide/writing-a-step", "lua")[2].split("\n\n");
    const fighter = '[component.Fighter]\nhealth = "int"\nfall = "timer"\ndown = "bool"\n';
    const script = `
        function on_fixed_update()
            for _, hero in ipairs(players()) do
                local victim = hero
                if net_is_server() and tick() == 100 then\n${decision}\nend\n${fall}
            end
        end${watch("e:describe().enabled and tick() or 0")}`;
    const scene = `${FLOOR + BALL}components = { Fighter = { health = 100 } }\n`;
    assert.equal(most(simulate(t, script, BALL_PROJECT + fighter, scene)), 131);
});

test("messages-and-hiding.md counts a vote, lets a score pass a map, and hides a card", (t) => {
    const [voting, streams, rule] = samplesOf("guide/messages-and-hiding", "lua");
    assert.equal(simulate(t, voting), "[client 1] docks has 1");

    const sending = `
        function on_player_joined() local tiles = ("x"):rep(20000)\n${streams}end
        function on_rpc(name) print(name) end`;
    assert.deepEqual(simulate(t, sending).match(/\w+$/gm), ["score", "map", "map_done"]);

    const dealing = `
        function on_player_joined(id)
            spawn({ name = "Mine", parent = avatar(id), networked = true, components = { Card = {} } })
            spawn({ name = "Deck", networked = true, components = { Card = {} } })
        end
        function on_update()
            if net_is_server() or tick() < 150 then return end
            for _, card in ipairs(entities("Card")) do print(card:name()) end
        end`;
    const seen = simulate(t, rule + dealing, `${BALL_PROJECT}[component.Card]\n`).match(/\w+$/gm);
    assert.deepEqual(new Set(seen), new Set(["Mine"]));
});

test("window.md sets the camera", (t) => {
    const [camera] = samplesOf("reference/window", "lua");
    assert.match(simulate(t, `function on_connected() ${camera} print("set") end`), /set$/);
});

test("project-files.md makes ten crates", (t) => {
    const [project, , scene] = samplesOf("reference/project-files", "toml");
    const script = 'print(#entities("Health"), entities("Health")[10]:get("Health").points)';
    assert.match(simulate(t, script, project, scene), /\[server\] 10\t3\n/);
});

test("security.md signs a token, with which a lobby sends its client on", async (t) => {
    const script = `${samplesOf("reference/security", "lua")[0]}
        function on_connected() print("playing as " .. local_id()) end
        function on_player_joined(id)
            local is_lobby, match = pcall(require, "server.match")
            if is_lobby then rpc("match", match, { to = id }) end
        end`;
    const files = { "project.toml": BALL_PROJECT, "scene.toml": FLOOR + BALL, "main.lua": script };
    const game = writeProject(t, files);
    const [serverFile, issuerFile] = [join(game, "server.key"), join(game, "issuer.key")];
    const [serverKey, issuerKey] = [retick("keygen", serverFile), retick("keygen", "--issuer", issuerFile)];
    const match = new Program(t, game, `--server --port any --key ${serverFile} --issuer-key ${issuerKey}`);
    const port = await match.gamePort();

    const scope = { importJWK, SignJWT, randomUUID, serverKey, readFileSync: (name) => readFileSync(join(game, name)) };
    const signing = `return (async () => { ${samplesOf("reference/security", "js")[0]} return token; })()`;
    const token = await new Function(...Object.keys(scope), signing)(...Object.values(scope));

    const sender = writeProject(t, files);
    mkdirSync(join(sender, "server"));
    const ticket = `return { address = "127.0.0.1", port = ${port}, token = "${token}", key = "${serverKey}" }`;
    writeFileSync(join(sender, "server/match.lua"), ticket);
    const lobby = new Program(t, sender, "--server --port any");
    const client = new Program(t, game, `--bot --port ${await lobby.gamePort()}`);
    await client.waitFor(/playing as 1\nplaying as 42\n/);
    for (const program of [client, lobby, match]) await program.stop();
});

test("debugging.md shows what --check-rollback says of a counter", (t) => {
    const script = samplesOf("guide/debugging", "lua")[0];
    const game = writeProject(t, { "project.toml": BALL_PROJECT, "scene.toml": FLOOR + BALL, "main.lua": script });
    const run = spawnSync(process.argv[2], ["sim", game, "--check-rollback"], { encoding: "utf8" });
    assert.equal(run.status, 1);
    const said = run.stderr.split("\n").filter((line) => line.startsWith("[server]"));
    for (const shown of samplesOf("guide/debugging", "text")[0].trim().split("\n"))
        assert.equal(said.filter((line) => line.includes(shown.split(": ")[0])).length, 1, run.stderr);
});
