// A bot on real sockets loses its link, and comes back from another port.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";

import { eventually, Program, request, writeProject } from "../support/program.mjs";

const FILES = {
    "project.toml": '[project]\nplayer = "Ball"\n[network]\ntimeout_seconds = 4\nmax_clients = 1\n',
    "scene.toml": '[prefab.Ball]\nbody = "kinematic"\nshape = { sphere = 0.5 }\n',
    "main.lua": `
        function on_connected() print("connected as " .. local_id()) end
        function on_player_away(id) print("away " .. id) rpc("from the server") end
        function on_player_rejoined(id) print("back " .. id) end
        function on_interrupted() print("interrupted") rpc("from the client") end
        function on_rejoined() print("rejoined as " .. local_id() .. ", time " .. net_stats().rejoins) end
        function on_rpc(name) print(name) end`,
};

/** Passes one client's datagrams to a port of loopback. Each `mend` does so from a new port. */
async function startRelay(t, port) {
    const open = () => createSocket("udp4").bind(0, "127.0.0.1");
    const front = open();
    let back, clientPort;
    const cut = () => void (back = void back?.close());
    const mend = () => (back = open().on("message", (packet) => front.send(packet, clientPort, "127.0.0.1")));
    front.on("message", (packet, from) => {
        clientPort = from.port;
        back?.send(packet, port, "127.0.0.1");
    });
    t.after(() => front.close(cut));
    await once(front, "listening");
    mend();
    return { port: front.address().port, cut, mend };
}

test("a bot rejoins a full, draining server with a spent token, and both recordings replay", async (t) => {
    const game = writeProject(t, FILES);
    const run = (...args) => execFileSync(process.argv[2], args, { cwd: game, encoding: "utf8", stdio: "pipe" });
    const [serverKey, issuer] = [["server.key"], ["--issuer", "issuer.key"]].map(
        (args) => run("keygen", ...args).match(/[0-9a-f]{64}/)[0],
    );
    const keys = `--key ${join(game, "server.key")} --issuer-key ${issuer}`;
    const flags = `--server --port any --metrics any --drain 60 ${keys} --record ${join(game, "server.rec")}`;
    const server = new Program(t, game, flags);
    const relay = await startRelay(t, await server.gamePort());
    const token = run("token", "--key", "issuer.key", "--server-key", serverKey, "--client", "42").trim();
    const bot = new Program(t, game, `--bot --port ${relay.port} --token ${token} --record ${join(game, "bot.rec")}`);
    await bot.waitFor(/connected as 42/);

    relay.cut();
    await Promise.all([server.waitFor(/away 42/), bot.waitFor(/interrupted/)]);
    server.signal("SIGTERM");
    const url = `${await server.metricsUrl()}/metrics`;
    const metrics = async () => (await request(url)).text;
    await eventually("the time-out", async () => (await metrics()).match(/_silent_seconds\{.*\} (\S+)/)[1] > 5.5);
    assert.match(await metrics(), /retick_client_away\{client="42"\} 1/);
    relay.mend();
    await server.waitFor(/back 42\nfrom the client/);
    await bot.waitFor(/rejoined as 42, time 1\nfrom the server/);
    assert.match(await metrics(), /retick_client_rejoins_total\{client="42"\} 1/);

    await bot.stop();
    await server.finish();
    for (const recording of ["server.rec", "bot.rec"])
        run("replay", recording, "--project", ".", "--check", "--headless");
});
