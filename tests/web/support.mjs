// Real servers, Chromium and a bad network, for the browser tests.
import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BUILD = process.env.RETICK_BUILD ?? resolve(ROOT, "build/release");
export const PAGE = resolve(ROOT, "build/web/page");
export const GAME = resolve(ROOT, "tests/web/game");

/** It only bounds a failure, on a machine that may be busy. */
const PATIENCE_MS = 60000;

/** Any warning but that of a server which had to wait for a processor. */
export const WARNING = /warning(?!.*the server fell [\d.]+ s behind)/;

/** Runs a program until the test ends. */
export function start(test, program, ...args) {
    const child = spawn(resolve(BUILD, program), args);
    const closed = new Promise((done) => child.on("close", done));
    const self = { output: "", signal: (name) => child.kill(name), stop: () => (child.kill(), closed) };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (self.output += text));
    test.after(() => child.kill("SIGKILL"));
    self.waitFor = async (pattern) => {
        for (const end = Date.now() + PATIENCE_MS; !pattern.test(self.output); await sleep(20))
            if (Date.now() > end || child.stderr.closed) throw new Error(`no ${pattern} in:\n${self.output}`);
        return self.output.match(pattern);
    };
    return self;
}

export async function startServer(test, project = GAME, ...flags) {
    const server = start(test, "retick", project, "--server", "--port", "any", ...flags);
    server.port = (await server.waitFor(/listening on .*, port (\d+)/))[1];
    server.url = (await server.waitFor(/play in a browser at (\S+)/))[1];
    return server;
}

/** No name resolves but those of this machine. */
export function launchBrowser() {
    const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
    const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
    if (!executablePath) throw new Error("there is no chromium on the PATH; install it, or set CHROMIUM");
    const rules = "MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1";
    return chromium.launch({
        executablePath,
        args: [`--host-resolver-rules=${rules}`, "--no-proxy-server", "--enable-unsafe-swiftshader"],
    });
}

export async function openPage(test, browser, url, options = {}) {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(PATIENCE_MS);
    test.after(() => page.close());
    await page.goto(url);
    return page;
}

/**
 * An empty page of the server's, with two globals. `join(options, url)` gives a client that is updated 60 times a
 * second unless it `isPaused`, and keeps its events in `heard`. `until(check)` waits for a truthy result.
 */
export async function openBlankPage(test, browser, url) {
    const page = await openPage(test, browser, `${url}licenses.txt`);
    await page.evaluate(async (patienceMs) => {
        const { connect } = await import("/retick.js");
        globalThis.join = async (options, url = location.origin) => {
            const client = Object.assign(await connect(url, options), { heard: [], isPaused: false });
            for (const type of ["rpc", "resync", "disconnected"]) client.on(type, (event) => client.heard.push(event));
            setInterval(() => client.isPaused || client.update(), 16);
            return client;
        };
        globalThis.pause = (ms) => new Promise((done) => setTimeout(done, ms));
        globalThis.until = async (check) => {
            for (const end = Date.now() + patienceMs; Date.now() < end; await globalThis.pause(16)) {
                const result = check();
                if (result) return result;
            }
            throw new Error(`never true: ${check}`);
        };
    }, PATIENCE_MS);
    return page;
}

/** Passes UDP to a port of loopback, losing a share of the packets each way. */
export async function startRelay(test, port, lossPct) {
    const relay = { passed: 0, lost: 0 };
    let seed = 1;
    const forward = (socket, packet, toPort) => {
        seed = (seed * 48271) % 2147483647;
        if ((100 * seed) / 2147483647 < lossPct) return relay.lost++;
        socket.send(packet, toPort, "127.0.0.1");
        return relay.passed++;
    };
    const open = () => createSocket("udp4").bind(0, "127.0.0.1");
    const front = open();
    const backs = new Map();
    front.on("message", (packet, from) => {
        if (!backs.has(from.port))
            backs.set(
                from.port,
                open().on("message", (back) => forward(front, back, from.port)),
            );
        forward(backs.get(from.port), packet, port);
    });
    test.after(() => [front, ...backs.values()].forEach((socket) => socket.close()));
    await once(front, "listening");
    relay.url = `https://127.0.0.1:${front.address().port}/`;
    return relay;
}
