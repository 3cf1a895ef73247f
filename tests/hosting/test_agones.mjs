// A server's life under Agones, against a stand-in for its sidecar.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { eventually, Program, request, writeProject } from "../support/program.mjs";
import { serveYard, writeYard } from "../support/yard.mjs";
import { Sidecar } from "./sidecar.mjs";

const beside = (sidecar) => ({ AGONES_SDK_HTTP_PORT: String(sidecar.port) });

test("it says ready once, health again and again, and shutdown last", async (t) => {
    const sidecar = await (await Sidecar.reserve(t)).start();
    const proxy = await (await Sidecar.reserve(t)).start();
    const environment = { ...beside(sidecar), http_proxy: `127.0.0.1:${proxy.port}` };
    const { server, join } = await serveYard(t, "--drain 3600", { environment });
    await server.waitFor(/Agones: ready/);
    const bot = await join();

    server.signal("SIGTERM");
    await server.waitFor(/draining/);
    const before = sidecar.count("/health");
    await eventually("health during the drain", () => sidecar.count("/health") >= before + 2);
    assert.equal(sidecar.state, "Ready");
    await bot.stop();
    await server.finish();
    assert.deepEqual([sidecar.count("/ready"), sidecar.count("/shutdown"), sidecar.state], [1, 1, "Shutdown"]);
    assert.deepEqual([sidecar.faults, proxy.faults, proxy.calls], [[], [], []]);
});

test("the game runs while the sidecar is late, fails and hangs, and each call is retried", async (t) => {
    const sidecar = await Sidecar.reserve(t);
    const { server, join } = await serveYard(t, "", { environment: beside(sidecar) });
    await server.waitFor(/doesn't answer \/metadata\/annotation; retrying/);
    await join();

    sidecar.mishaps = { "/ready": [503, "drop", "hang"], "/health": ["hang"], "/shutdown": [500, "drop"] };
    sidecar.mishaps["/metadata/annotation"] = [503];
    await sidecar.start();
    await eventually("a call that hangs", () => sidecar.mishaps["/ready"].length === 0);
    await join();
    await server.waitFor(/Agones: ready/);
    await eventually("health", () => sidecar.count("/health") > 0);
    await server.stop();
    assert.equal(sidecar.state, "Shutdown");
    assert.equal(server.err.match(/\/ready/g).length, 1);
});

test("a matchmaker that reads a ready server's annotation can sign a token for it", async (t) => {
    const retick = (...words) => execFileSync(process.argv[2], words, { encoding: "utf8", stdio: "pipe" }).trim();
    const issuer = `${writeProject(t, {})}/issuer.key`;
    const sidecar = await (await Sidecar.reserve(t)).start();
    sidecar.storingMs = 400;
    const flags = `--issuer-key ${retick("keygen", issuer, "--issuer")}`;
    const { server, join } = await serveYard(t, flags, { environment: beside(sidecar) });
    await server.waitFor(/Agones: ready/);
    const key = sidecar.annotationsWhenReady["agones.dev/sdk-retick-server-key"];
    await join(`--token ${retick("token", "--key", issuer, "--server-key", key, "--client", "7")}`);
    await server.stop();
    assert.deepEqual([sidecar.count("/metadata/annotation"), sidecar.faults], [1, []]);
});

test("a server gets ready although its annotation never shows", async (t) => {
    const sidecar = await (await Sidecar.reserve(t)).start();
    sidecar.storingMs = 1e9;
    const { server } = await serveYard(t, "", { environment: beside(sidecar) });
    await server.waitFor(/Agones: ready/);
});

test("pages are given the mapped WebTransport port, from Agones or the flag", async (t) => {
    const named = [{ name: "webtransport", port: 7123 }];
    for (const [ports, flags, expected] of [
        [named, "", 7123],
        [named, "--mapped-webtransport 40001", 40001],
        [[], "", undefined],
    ]) {
        const sidecar = await (await Sidecar.reserve(t)).start();
        sidecar.ports.push(...ports);
        const environment = beside(sidecar);
        const { server } = await serveYard(t, `--transport udp,websocket,webtransport ${flags}`, { environment });
        await server.waitFor(/Agones: ready/);
        const [, pagePort] = await server.waitFor(/WebSocket is on TCP port (\d+)/);
        const [, ownPort] = await server.waitFor(/WebTransport is on UDP port (\d+)/);
        const { webtransport } = JSON.parse((await request(`http://127.0.0.1:${pagePort}/retick.json`)).text);
        assert.equal(webtransport.port, expected ?? Number(ownPort));
        assert.equal(/no port is named "webtransport"/.test((await server.stop()).err), !expected);
    }
});

test("a match that is allocated, and that nobody joins, ends by itself", async (t) => {
    const sidecar = await (await Sidecar.reserve(t)).start();
    const { server } = await serveYard(t, "--stop-when-empty 0.1", { environment: beside(sidecar) });
    await eventually("two looks at a server that is only ready", () => sidecar.count("/gameserver") >= 2);
    assert.equal(sidecar.state, "Ready");
    sidecar.state = "Allocated";
    await server.finish();
    assert.equal(sidecar.state, "Shutdown");
});

test("a server stops although its sidecar never answers", async (t) => {
    const { server } = await serveYard(t, "--seconds 0.1", { environment: beside(await Sidecar.reserve(t)) });
    assert.match((await server.finish()).err, /gave up on \/shutdown/);
});

test("a client, and a server that can't start, tell Agones nothing", async (t) => {
    const sidecar = await (await Sidecar.reserve(t)).start();
    const { project, port } = await serveYard(t, "");
    await new Program(t, project, `--headless --port ${port} --seconds 0.3`, beside(sidecar)).finish();
    await new Program(t, project, `--server --port ${port}`, beside(sidecar)).finish(1);
    for (const script of ["function (", "error('boom')", "function on_ready() error('boom') end"]) {
        const broken = new Program(t, writeYard(t, { script }), "--server --port any", beside(sidecar));
        assert.match((await broken.finish(2)).err, /main\.lua:\d+: .*can't start/s);
    }
    assert.deepEqual(sidecar.calls, []);
});

test("a port that isn't one is named", async (t) => {
    const server = new Program(t, writeYard(t), "--server --port any", { AGONES_SDK_HTTP_PORT: "port" });
    assert.match((await server.finish(2)).err, /AGONES_SDK_HTTP_PORT is "port"; set it to a port/);
});
