// The retick program as a server that runs only when the test lets time pass, with one WebSocket to it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setImmediate as turn, setTimeout as sleep } from "node:timers/promises";

import WebSocket from "ws";

import { BUILD } from "../support.mjs";

/**
 * Gives `exchange(sent, untilMs)`, which runs the server until that time. It takes and gives datagrams as
 * `[arrivalMs, base64]`, and each takes `delayMs` on its way. Time starts from 0.
 */
export async function startSteppedServer(test, project, delayMs) {
    const env = { ...process.env, LD_PRELOAD: join(BUILD, "tests/libweb_stepped_clock.so") };
    const flags = ["--server", "--port", "any", "--transport", "websocket"];
    const child = spawn(join(BUILD, "retick"), [project, ...flags], { env, stdio: ["ignore", "pipe", "pipe", "pipe"] });
    test.after(() => child.kill("SIGKILL"));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));

    const clock = child.stdio[3];
    const sleeps = clock[Symbol.asyncIterator]();
    const nextWakeMs = async () => {
        const { value } = await sleeps.next();
        if (!value) throw new Error(`the server has ended:\n${output}`);
        return 1000 * value.readDoubleLE();
    };
    let wakeMs = await nextWakeMs();
    const runFrame = async () => {
        clock.write("w");
        wakeMs = await nextWakeMs();
        // Loopback has delivered what the frame sent, and this reads it.
        await turn();
        await turn();
    };
    const runUntil = async (check) => {
        for (; !check(); await sleep(10)) await runFrame();
    };

    const LISTENING = /listening on .*, port (\d+)/;
    await runUntil(() => LISTENING.test(output));
    const socket = new WebSocket(`ws://127.0.0.1:${output.match(LISTENING)[1]}/`, "retick");
    await Promise.all([once(socket, "open"), runUntil(() => socket.readyState !== WebSocket.CONNECTING)]);
    socket.on("error", () => {});
    const received = [];
    socket.on("message", (data) => received.push(data.toString("base64")));

    const startMs = wakeMs;
    const upward = [];
    const exchange = async (sent, untilMs) => {
        const downward = [];
        upward.push(...sent);
        for (let nowMs; (nowMs = wakeMs - startMs) < untilMs; ) {
            while (upward.length > 0 && upward[0][0] <= nowMs)
                await new Promise((done) => socket.send(Buffer.from(upward.shift()[1], "base64"), done));
            await runFrame();
            downward.push(...received.splice(0).map((data) => [nowMs + delayMs, data]));
        }
        return downward;
    };
    return { exchange, output: () => output };
}
