// Sends the fanout case's bodies as a Colyseus room does: @colyseus/schema's patches, through `ws`, here under TLS.
// Its argument and its output are JSON.
import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:https";
import process from "node:process";
import { URL } from "node:url";

import { Encoder, StateView } from "@colyseus/schema";
import { WebSocketServer } from "ws";

import { drawPaths, poseAt } from "./paths.mjs";
import { FIELDS, TLS, defineState } from "./state.mjs";

const SEND_RATE = 32;
const WARM_SNAPSHOTS = 128;
const SQUARE_METRES_A_BODY = 4;
const SWAY_METRES = 3;
const INTEREST_MARGIN = 0.1;

Encoder.BUFFER_SIZE = 16 << 20;

function cpuMicroseconds() {
    const { user, system } = process.cpuUsage();
    return user + system;
}

async function connectClients(match) {
    const key = randomBytes(32);
    const server = createServer({ ...TLS, pskCallback: () => key });
    const streams = [];
    const sockets = [];
    server.on("connection", (stream) => streams.push(stream));
    new WebSocketServer({ server, perMessageDeflate: false }).on("connection", (socket) => sockets.push(socket));
    await once(server.listen(0, "127.0.0.1"), "listening");

    const child = fork(new URL("clients.mjs", import.meta.url));
    const fail = () => {
        throw new Error("the Colyseus clients stopped early");
    };
    child.on("exit", fail);
    child.send({ match, port: server.address().port, key: key.toString("hex") });
    await once(child, "message");
    return {
        child,
        sockets,
        bytesSent: () => streams.reduce((sum, stream) => sum + stream.bytesWritten, 0),
        async close() {
            child.off("exit", fail).disconnect();
            await once(child, "exit");
            server.close();
        },
    };
}

/** The bodies that enter or leave each client's sight, by Retick's rule. It updates `seen`. */
function findCrossings(match, movers, viewers) {
    const radius = Math.sqrt((match.visible * SQUARE_METRES_A_BODY) / Math.PI);
    const crossings = [];
    for (const { avatar, view, seen } of viewers)
        for (const mover of movers) {
            const from = avatar.pose;
            const to = mover.pose;
            const was = seen.has(mover);
            const square = (to[0] - from[0]) ** 2 + (to[1] - from[1]) ** 2 + (to[2] - from[2]) ** 2;
            const enters = square <= (was ? radius * (1 + INTEREST_MARGIN) : radius) ** 2;
            if (enters === was) continue;
            if (enters) seen.add(mover);
            else seen.delete(mover);
            crossings.push({ view, body: mover.body, enters });
        }
    return crossings;
}

/** A patch for each client. With no views it is one patch, encoded once. */
function encodePatches(encoder, clients, viewers, crossings) {
    for (const { view, body, enters } of crossings)
        if (enters) view.add(body);
        else view.remove(body);
    const cursor = { offset: 0 };
    const shared = encoder.encode(cursor);
    const sharedOffset = cursor.offset;
    const patches = viewers.length
        ? viewers.map(({ view }) => encoder.encodeView(view, sharedOffset, cursor))
        : new Array(clients).fill(shared);
    encoder.discardChanges();
    return patches;
}

function sendPatches(sockets, patches) {
    return new Promise((resolve, reject) => {
        let left = sockets.length;
        const sent = (error) => (error ? reject(error) : --left === 0 && resolve());
        sockets.forEach((socket, index) => socket.send(patches[index], sent));
    });
}

async function checkFirstClient(child, expected) {
    child.send("state");
    const [held] = await once(child, "message");
    const arrived = ({ key, body }) => FIELDS.every((name) => Math.abs(held[key]?.[name] - body[name]) < 1e-4);
    if (Object.keys(held).length !== expected.length || !expected.every(arrived))
        throw new Error("the Colyseus client doesn't hold what it should see of the server's state");
}

/** Means for a snapshot. Neither the writes to the state nor the search for who sees what is timed. */
async function runColyseus({ clients, bodies, visible, snapshots, quantized }) {
    const sideMetres = Math.sqrt(bodies * SQUARE_METRES_A_BODY);
    const match = { clients, visible, quantized, reachMetres: sideMetres / 2 + SWAY_METRES };
    const { Body, World } = defineState(match);
    const world = new World();
    const encoder = new Encoder(world);
    const paths = drawPaths(bodies, visible ? clients : 0, sideMetres);
    const movers = paths.map((path, index) => ({ key: String(index), body: new Body(), path, pose: [] }));
    for (const { key, body } of movers) world.bodies.set(key, body);
    const viewers = movers.slice(bodies).map((avatar) => ({ avatar, view: new StateView(), seen: new Set() }));
    const link = await connectClients(match);

    let [encodeUs, totalUs, warmBytes] = [0, 0, 0];
    for (let snapshot = -WARM_SNAPSHOTS; snapshot < snapshots; snapshot++) {
        if (snapshot === 0) [encodeUs, totalUs, warmBytes] = [0, 0, link.bytesSent()];
        for (const mover of movers) {
            mover.pose = poseAt(mover.path, (snapshot + WARM_SNAPSHOTS) / SEND_RATE);
            mover.pose.forEach((value, index) => (mover.body[FIELDS[index]] = value));
        }
        const crossings = findCrossings(match, movers, viewers);
        const received = once(link.child, "message");
        const start = cpuMicroseconds();
        const patches = encodePatches(encoder, clients, viewers, crossings);
        encodeUs += cpuMicroseconds() - start;
        await sendPatches(link.sockets, patches);
        totalUs += cpuMicroseconds() - start;
        await received;
    }
    const bytes = link.bytesSent() - warmBytes;
    await checkFirstClient(link.child, visible ? [...viewers[0].seen] : movers);
    await link.close();
    return {
        us: totalUs / snapshots,
        encode_us: encodeUs / snapshots,
        wire_bytes_per_client: bytes / snapshots / clients,
        visible_bodies: visible ? viewers.reduce((sum, { seen }) => sum + seen.size, 0) / clients : bodies,
    };
}

process.stdout.write(JSON.stringify(await runColyseus(JSON.parse(process.argv[2]))));
