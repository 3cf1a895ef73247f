// The monitor as an HTTP server: who may ask, what may change, and what bad requests get.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";

import { eventually, Program, request } from "../support/program.mjs";
import { serveYard, writeYard } from "../support/yard.mjs";

const get = async (url) => JSON.parse((await request(url)).text);
const post = (url, body, headers = {}) =>
    request(url, {
        method: "POST",
        headers: { "content-type": "application/json", ...headers },
        body: typeof body === "string" ? body : JSON.stringify(body),
    });

async function monitorYard(t, flags = "", additions = {}) {
    const yard = await serveYard(t, `--monitor any ${flags}`, additions);
    const url = await yard.server.monitorUrl();
    const { id } = (await get(`${url}/api/entities?search=crate`)).rows[0];
    return { ...yard, url, id, crate: () => get(`${url}/api/entity?id=${id}`) };
}

async function openSocket(t, url, bytes) {
    const socket = net.connect(new URL(url).port, "127.0.0.1").on("error", () => {});
    t.after(() => socket.destroy());
    await once(socket, "connect");
    socket.write(bytes);
    return socket;
}

test("a scene's unnamed entity is listed and found by its prefab", async (t) => {
    const scene = '[prefab.Gem]\nnetworked = true\n[[entity]]\nprefab = "Gem"\n';
    const { server, url } = await monitorYard(t, "", { scene, script: 'assert(not find("Gem"))' });
    const { rows } = await get(`${url}/api/entities?search=gem`);
    assert.deepEqual(rows.map((row) => row.name), ["Gem"]);
    await server.stop();
});

test("it listens on loopback, wherever the game does", async (t) => {
    const { server, url } = await monitorYard(t, "--addr 127.0.0.2");
    const port = Number(new URL(url).port).toString(16).toUpperCase().padStart(4, "0");
    const table = readFileSync("/proc/net/tcp", "utf8");
    const listeners = [...table.matchAll(new RegExp(`(\\w+):${port} \\w+:0000 0A`, "g"))];
    assert.deepEqual(listeners.map((match) => match[1]), ["0100007F"]);
    await server.stop();
});

test("a foreign Host or Origin is refused on every path", async (t) => {
    const { server, url } = await monitorYard(t, "--monitor-edit");
    const { port } = new URL(url);
    const hosts = ["other.example", `other.example:${port}`, `localhost.other.example:${port}`, "127.0.0.1.example",
        `localhost:${port}@other.example`, "127.0.0.11", `localhost:${"0".repeat(400)}1`];
    const origins = ["http://other.example", "null", "http://127.0.0.1:1", `https://127.0.0.1:${port}`,
        `${url}.other.example`, url + "0".repeat(400)];
    for (const headers of [...hosts.map((host) => ({ host })), ...origins.map((origin) => ({ origin }))]) {
        for (const path of ["/", "/main.js", "/api/state", "/metrics", "/healthz"])
            assert.equal((await request(url + path, { headers })).status, 403, `${path} ${JSON.stringify(headers)}`);
        assert.equal((await post(`${url}/api/lag`, { rtt_ms: 500 }, headers)).status, 403);
    }
    const [nameless] = await once(await openSocket(t, url, "GET /api/state HTTP/1.0\r\n\r\n"), "data");
    assert.match(String(nameless), /^HTTP\/1\.. 403/);
    assert.equal((await get(`${url}/api/state`)).lag.rtt_ms, 0);

    for (const host of [`127.0.0.1:${port}`, `LocalHost:${port}`, "localhost:9000", `[::1]:${port}`])
        assert.equal((await request(url, { headers: { host, origin: `http://${host}` } })).status, 200, host);
    assert.match((await request(url)).headers["content-security-policy"], /default-src 'self'; frame-ancestors 'none'/);
    await server.stop();
});

test("without --monitor-edit nothing can be changed", async (t) => {
    const { server, url, id, crate, port } = await monitorYard(t);
    const body = { id, key: "view", value: "snap", address: "127.0.0.1", port, rtt_ms: 500 };
    for (const path of ["entity", "forecast", "forecast/reset", "connect", "host", "disconnect", "lag"]) {
        const { status, text } = await post(`${url}/api/${path}`, body);
        assert.equal(status, 403);
        assert.match(text, /read-only.*--monitor-edit/);
    }
    assert.equal((await crate()).view, "auto");
    assert.equal((await get(`${url}/api/state`)).lag.rtt_ms, 0);
    await server.stop();
});

test("each network setting can be changed, and reaches a client", async (t) => {
    const { server, url, id, crate, join } = await monitorYard(t, "--monitor-edit");
    const bot = await join("--monitor any --monitor-edit");
    const wanted = { view: "snap", priority: 2.5, sync_rotation: false, sync_scale: true, owner: 1, room: 7 };
    const botUrl = await bot.monitorUrl();
    const replica = async () => (await get(`${botUrl}/api/entities?search=Cargo`)).rows[0];
    const refused = await post(`${botUrl}/api/entity`, { id: (await replica()).id, key: "view", value: "snap" });
    assert.equal(refused.status, 400);
    assert.match(refused.text, /server/);

    for (const [key, value] of Object.entries(wanted)) {
        assert.equal((await post(`${url}/api/entity`, { id, key, value })).text, "{}");
        if (key === "view") await eventually("the view to change", async () => (await replica()).shown === "snap");
    }
    const after = await crate();
    assert.deepEqual(after, { ...after, ...wanted });
    await eventually("the owner to change", async () => (await replica())?.owner === 1);
    await bot.stop();
    await server.stop();
});

test("each forecast knob can be changed alone, and reaches a client", async (t) => {
    const { server, url, id, crate, join } = await monitorYard(t, "--monitor-edit");
    const bot = await join("--monitor any");
    const botUrl = await bot.monitorUrl();
    assert.equal((await crate()).forecast, null);
    await post(`${url}/api/entity`, { id, key: "view", value: "forecast" });
    const defaults = (await crate()).forecast;
    assert.ok("max_extrapolation_time" in defaults);

    let expected = defaults;
    for (const key of Object.keys(defaults)) {
        const value = { correction: "pose", gravity: "none" }[key] ?? (defaults[key] >= 2 ? 1.5 : 0.375);
        assert.notEqual(value, defaults[key]);
        assert.equal((await post(`${url}/api/forecast`, { id, key, value })).text, "{}");
        expected = { ...expected, [key]: value };
        assert.deepEqual((await crate()).forecast, expected);
    }
    const replica = (await get(`${botUrl}/api/entities?search=crate`)).rows[0].id;
    await eventually("the client's knobs to change", async () =>
        isDeepStrictEqual((await get(`${botUrl}/api/entity?id=${replica}`)).forecast, expected));

    await post(`${url}/api/forecast/reset`, { id });
    assert.deepEqual((await crate()).forecast, defaults);
    await bot.stop();
    await server.stop();
});

test("a bad change is explained, and changes nothing", async (t) => {
    const { server, url, id, crate, port } = await monitorYard(t, "--monitor-edit");
    const settings = async () => ({ ...(await crate()), asleep: 0, position: 0, groups: 0 });
    const before = await settings();
    for (const [path, body, status, why] of [
        ["entity", { id, key: "view", value: "snapp" }, 400, /did you mean "snap"/],
        ["entity", { id, key: "ownr", value: 1 }, 400, /did you mean "owner"/],
        ["entity", { id, key: "owner", value: 1.5 }, 400, /whole number/],
        ["entity", { id, key: "room", value: -1 }, 400, /room is -1; use 0 to 4294967295/],
        ["entity", { id, key: "priority", value: "high" }, 400, /use a number from 0.001 to 1000/],
        ["entity", { id, key: "sync_scale", value: 1 }, 400, /true or false/],
        ["entity", { id: "99999999999999999999999", key: "room", value: 1 }, 400, /entity/],
        ["entity", { key: "room", value: 1 }, 400, /id takes/],
        ["forecast", { id, key: "gian", value: 1 }, 400, /did you mean "gain"/],
        ["forecast", { id, key: "gain", value: -1 }, 400, /gain is -1; use 0 to 1000$/m],
        ["forecast", { id, key: "gain", value: 1e9 }, 400, /gain is 1000000000; use 0 to 1000$/m],
        ["forecast", { id, key: "gravity", value: "non" }, 400, /did you mean "none"/],
        ["forecast/reset", { id: "0" }, 400, /id takes/],
        ["lag", { rtt_ms: 80, loss_pct: 101 }, 400, /loss_pct is 101; use 0 to 100/],
        ["lag", { rtt_ms: 80, rtt: 80 }, 400, /unknown key/],
        ["lag", "{", 400, /JSON object/],
        ["lag", "", 400, /JSON object/],
        ["lag", `{"rtt_ms": 80${" ".repeat(50000)}}`, 413, /too long/],
        ["connect", { address: "127.0.0.1", port }, 400, /can't connect/],
        ["connect", { address: "127.0.0.1", port: 65536 }, 400, /port is 65536; use 1 to 65535/],
        ["disconnect", {}, 400, /dedicated server/],
        ["state", {}, 405, /use GET/],
    ]) {
        const reply = await post(`${url}/api/${path}`, body);
        assert.equal(reply.status, status, reply.text);
        assert.match(reply.text, why);
    }
    assert.equal((await post(`${url}/api/lag`, { rtt_ms: 80 }, { "content-type": "text/plain" })).status, 415);
    assert.equal((await request(`${url}/api/lag?rtt_ms=80`)).status, 405);
    assert.equal((await request(`${url}/api/lag`, { method: "OPTIONS" })).status, 405);
    assert.equal((await request(`${url}/api/entities?search=${"a".repeat(300)}`)).status, 414);
    assert.equal((await request(url, { path: "/../project.toml" })).status >= 400, true);
    assert.equal(await get(`${url}/api/entity?id=x`), null);
    assert.deepEqual(await settings(), before);
    assert.equal((await get(`${url}/api/state`)).lag.rtt_ms, 0);
    await server.stop();
});

test("stalled and broken connections hold up neither the game nor the next request", async (t) => {
    const { server, url, join } = await monitorYard(t);
    const head = "HTTP/1.1\r\nHost: localhost\r\n";
    const openings = ["", "GET / HT", "\xff\0junk\r\n\r\n", `GET /main.js ${head}\r\n`.repeat(3),
        `POST /api/lag ${head}Content-Length: 99\r\n\r\n{`, `POST /api/lag ${head}\r\n`,
        `GET / ${head}Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n`];
    // More than it takes at once, and none of them reads.
    for (let i = 0; i < 140; i++) await openSocket(t, url, openings[i % openings.length]);
    await join();
    assert.equal((await get(`${url}/api/state`)).clients.total, 1);
    await server.stop();
});

test("a port in use and a flag that stands alone are named", async (t) => {
    const { server, url } = await monitorYard(t);
    const run = async (flags, status) => (await new Program(t, writeYard(t), flags).finish(status)).err;
    assert.match(await run(`--server --port any --monitor ${new URL(url).port}`, 1), /--monitor .* in use; choose/);
    assert.match(await run("--server --port any --monitor-edit", 2), /needs --monitor PORT/);
    await server.stop();
});
