// What an operator sees of a server: metrics, health, the JSON log and the drain.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

import { eventually, Program, request } from "../support/program.mjs";
import { serveYard, writeYard } from "../support/yard.mjs";

function promtool(input) {
    const checked = spawnSync("promtool", ["check", "metrics"], { input, encoding: "utf8" });
    assert.ifError(checked.error);
    return { status: checked.status, said: checked.stdout + checked.stderr };
}

const sample = (text, series) =>
    Number(text.split("\n").find((line) => line.startsWith(`${series} `))?.slice(series.length));

test("promtool accepts /metrics, whose figures are the match's", async (t) => {
    const { server, join } = await serveYard(t, "--metrics any", { name: 'a "b" \\ c\nd' });
    const url = `${await server.metricsUrl()}/metrics`;
    const empty = await request(url);
    assert.match(empty.headers["content-type"], /^text\/plain; version=0\.0\.4/);
    assert.equal(sample(empty.text, "retick_clients"), 0);

    const bot = await join("--rtt 150 --monitor any");
    const text = await eventually("the RTT and a rollback", async () => {
        const { text } = await request(url);
        const rtt = sample(text, 'retick_client_rtt_seconds{client="1"}');
        const rollbacks = sample(text, 'retick_client_rollbacks_total{client="1",cause="server_change"}');
        return rtt > 0.145 && rtt < 0.2 && rollbacks > 0 && text;
    });
    assert.equal(sample(text, "retick_clients"), 1);
    assert.equal(sample(text, "retick_entities"), 3);
    for (const waiting of ["backlog_bytes", "backlog_seconds", "held_bytes"]) {
        assert.ok(sample(text, `retick_client_${waiting}{client="1"}`) >= 0, waiting);
        assert.ok(text.includes(`# TYPE retick_client_${waiting} gauge`), waiting);
    }
    for (const rising of ["retick_ticks_total", "retick_frame_seconds_sum", 'retick_snapshot_bytes_total{kind="motion"}'])
        assert.ok(sample(text, rising) > sample(empty.text, rising), rising);
    assert.ok(text.includes(String.raw`role="server",project="a \"b\" \\ c\nd"`));

    const ofClient = await request(`${await bot.monitorUrl()}/metrics`);
    for (const metrics of [empty.text, text, ofClient.text]) assert.deepEqual(promtool(metrics), { status: 0, said: "" });
    assert.notEqual(promtool(text.replaceAll("retick_ticks_total", "retick_ticks")).status, 0);

    await bot.stop();
    await eventually("the client's series to go", async () => !(await request(url)).text.includes('client="1"'));
    await server.stop();
});

test("a flood shows as its receiver's backlog, and as its sender's held RPCs", async (t) => {
    const script = `
        function on_update()
            if local_id() ~= 2 or flooded or not net_is_client() then return end
            flooded = true
            for _ = 1, 2 do rpc("junk", { ("x"):rep(300000) }) end
        end`;
    const { server, join } = await serveYard(t, "--metrics any", { script });
    const url = `${await server.metricsUrl()}/metrics`;
    const bots = [await join(), await join()];
    const text = await eventually("a backlog of a second, and a held RPC", async () => {
        const { text } = await request(url);
        const waited = sample(text, 'retick_client_backlog_seconds{client="1"}');
        return waited > 1 && sample(text, 'retick_client_held_bytes{client="2"}') > 300000 && text;
    });
    assert.ok(sample(text, 'retick_client_backlog_seconds{client="1"}') < 60);
    assert.ok(sample(text, 'retick_client_backlog_bytes{client="1"}') > 100000);
    assert.ok(sample(text, 'retick_client_backlog_bytes{client="2"}') < 10000);
    assert.equal(sample(text, 'retick_client_held_bytes{client="1"}'), 0);
    for (const each of [...bots, server]) await each.stop();
});

test("--metrics serves two paths to any Host, and nothing of the monitor", async (t) => {
    const { server } = await serveYard(t, "--metrics any --metrics-addr 127.0.0.2 --monitor any --monitor-edit");
    const url = await server.metricsUrl();
    assert.equal(new URL(url).hostname, "127.0.0.2");
    const headers = { host: "pod.example:9090" };
    assert.equal((await request(`${url}/healthz`, { headers })).text, "ok\n");
    const head = await request(`${url}/healthz`, { method: "HEAD" });
    assert.deepEqual([head.status, head.headers["content-length"], head.text], [200, "3", ""]);
    assert.equal((await request(`${url}/metrics`, { headers })).status, 200);
    for (const path of ["/", "/main.js", "/api/state", "/api/entities"])
        assert.equal((await request(url + path)).status, 404, path);
    assert.equal((await request(`${url}/api/lag`, { method: "POST", body: "{}" })).status, 404);
    assert.equal((await request(`${await server.monitorUrl()}/healthz`)).text, "ok\n");
    await server.stop();
});

test("each line of a JSON log parses, and chat stays inside its message", async (t) => {
    const { server, join } = await serveYard(t, "--log-json", {
        script: String.raw`
            function on_connected() print("connected") chat('"}\n{"level":"error"}\27[2J\255 é') end
            function on_player_left() error("boom") end`,
    });
    const bot = await join("--log-json");
    await server.waitFor(/chat from 1/);
    await bot.stop();
    await server.waitFor(/boom/);
    await server.stop();
    const parse = ({ err }) => err.trimEnd().split("\n").map((line) => JSON.parse(line));
    for (const { time, level, message } of [...parse(server), ...parse(bot)]) {
        assert.equal(new Date(time).toISOString(), time);
        assert.match(level, /^(info|warning|error)$/);
        assert.ok(message);
    }
    assert.match(server.err, /^[ -~\n]*$/);
    assert.ok(parse(server).some(({ message }) => /^chat from 1: "}.*"level":"error".* é$/.test(message)));
    const errors = parse(server).filter(({ level }) => level === "error");
    assert.match(errors[0].message, /main\.lua:\d+: boom/);
    assert.match(errors[1].message, /traceback/);
    assert.ok(errors.every(({ message }) => !message.includes("chat")));
});

test("SIGTERM tells clients why, also through simulated lag", async (t) => {
    const { server, join } = await serveYard(t, "--rtt 300");
    const bots = [await join(), await join()];
    await server.stop();
    assert.equal(server.out, "left 1\nleft 2\n");
    for (const bot of bots) assert.match((await bot.finish()).out, /disconnected: .*the server is shutting down/);
});

test("a drain turns newcomers away, and ends when the last player leaves", async (t) => {
    const { project, server, port, join } = await serveYard(t, "--drain 3600 --metrics any");
    const url = await server.metricsUrl();
    const bot = await join();
    server.signal("SIGTERM");
    await server.waitFor(/draining/);
    assert.equal((await request(`${url}/healthz`)).status, 503);
    await bot.waitFor(/chat from 0: the server is shutting down in 3600 s/);

    const newcomer = await new Program(t, project, `--bot --port ${port}`).finish(1);
    assert.match(newcomer.out, /^disconnected: .*the server is shutting down\n$/);
    assert.match(newcomer.err, /can't connect .*the server is shutting down/);
    assert.equal(newcomer.err.match(/shutting down/g)?.length, 1);
    assert.equal(server.out, "");
    const { text } = await request(`${url}/metrics`);
    assert.equal(sample(text, "retick_draining"), 1);
    assert.ok(sample(text, 'retick_client_rtt_seconds{client="1"}') >= 0);
    assert.equal(bot.out, "connected\n");
    await bot.stop();
    await server.finish();
});

test("a drain that runs out dismisses those who are left", async (t) => {
    const { server, join } = await serveYard(t, "--drain 0.5");
    const bot = await join();
    assert.match((await server.stop()).err, /draining/);
    assert.match((await bot.finish()).out, /disconnected: .*the server is shutting down/);
});

test("--stop-when-empty waits for the first player, and stops after the last", async (t) => {
    const { server, join } = await serveYard(t, "--stop-when-empty 0");
    await (await join()).stop();
    assert.match((await server.finish()).err, /has been empty/);
});

test("a hosting flag that can't work is named", async (t) => {
    for (const [flags, why] of [
        ["--server --port any --metrics-addr 127.0.0.1", /needs --metrics PORT/],
        ["--server --port any --metrics any --metrics-addr pod", /give an IP address/],
        ["--server --port any --mapped-webtransport 7", /needs that transport/],
        ["--headless --drain 5", /are for a server/],
    ])
        assert.match((await new Program(t, writeYard(t), flags).finish(2)).err, why);
});
