// The fanout case's bodies and paths through @colyseus/schema, with a view for each client. Only encoding is timed:
// not the writes to the state, and no encryption or sending. It runs retick-bench too, and prints the ratio.
// usage: node bench/fanout_colyseus.mjs PATH_TO_RETICK_BENCH
import { execFileSync } from "node:child_process";
import process from "node:process";

import { Decoder, Encoder, StateView, schema, t } from "@colyseus/schema";

const CLIENTS = 128;
const BODIES = 1000;
const SEND_RATE = 32;
const SIDE_METRES = Math.sqrt(BODIES * 4);
const WARM_SNAPSHOTS = 32;
const SNAPSHOTS = 64;
const FIELDS = ["x", "y", "z", "qx", "qy", "qz", "qw"];

// The same generator, draws and paths as bench/fanout_parts.c.
let seed = 1n;
function nextRandom() {
    let value = (seed = BigInt.asUintN(64, seed + 0x9e3779b97f4a7c15n));
    value = BigInt.asUintN(64, (value ^ (value >> 30n)) * 0xbf58476d1ce4e5b9n);
    value = BigInt.asUintN(64, (value ^ (value >> 27n)) * 0x94d049bb133111ebn);
    return value ^ (value >> 31n);
}

const drawThree = (low, high) => [0, 1, 2].map(() => low + (high - low) * Number(nextRandom() >> 11n) * 2 ** -53);

function fromVector(vector, scale = 1) {
    const length = Math.hypot(...vector);
    return [...vector.map((part) => (part / length) * Math.sin((length * scale) / 2)), Math.cos((length * scale) / 2)];
}

const multiply = ([ax, ay, az, aw], [bx, by, bz, bw]) => [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
];

function drawPath() {
    const path = {
        home: drawThree(-0.5, 0.5).map((part, axis) => (axis === 1 ? 0 : part * SIDE_METRES)),
        sway: drawThree(1, 3),
        swayRate: drawThree(0.5, 1.5),
        phase: drawThree(0, 2 * Math.PI),
        spin: drawThree(-2, 2),
        drift: drawThree(-0.5, 0.5),
        facing: fromVector(drawThree(-3, 3)),
    };
    nextRandom(); // The draw that says whether the body moves; here all do.
    return path;
}

const poseAt = (path, seconds) => [
    ...path.home.map((home, axis) => home + path.sway[axis] * Math.sin(path.phase[axis] + path.swayRate[axis] * seconds)),
    ...multiply(fromVector(path.drift, seconds), multiply(fromVector(path.spin, seconds), path.facing)),
];

const Body = schema(Object.fromEntries(FIELDS.map((name) => [name, t.float32()])), "Body");
const World = schema({ bodies: t.map(Body).view() }, "World");

function cpuMicroseconds() {
    const { user, system } = process.cpuUsage();
    return user + system;
}

function runColyseus() {
    Encoder.BUFFER_SIZE = 16 << 20;
    const world = new World();
    const encoder = new Encoder(world);
    const views = Array.from({ length: CLIENTS }, () => new StateView());
    const movers = Array.from({ length: BODIES }, () => ({ body: new Body(), path: drawPath() }));
    movers.forEach(({ body }, index) => {
        world.bodies.set(String(index), body);
        for (const view of views) view.add(body);
    });

    const client = new Decoder(new World());
    let microseconds = 0;
    let bytes = 0;
    for (let snapshot = -WARM_SNAPSHOTS; snapshot < SNAPSHOTS; snapshot++) {
        if (snapshot === 0) microseconds = bytes = 0;
        for (const { body, path } of movers)
            poseAt(path, (snapshot + WARM_SNAPSHOTS) / SEND_RATE).forEach((value, i) => (body[FIELDS[i]] = value));
        const start = cpuMicroseconds();
        const cursor = { offset: 0 };
        encoder.encode(cursor);
        const sharedOffset = cursor.offset;
        const patches = views.map((view) => encoder.encodeView(view, sharedOffset, cursor));
        encoder.discardChanges();
        microseconds += cpuMicroseconds() - start;
        bytes += patches.at(-1).length;
        client.decode(patches.at(-1));
    }
    const arrived = ({ body }, index) =>
        FIELDS.every((name) => client.state.bodies.get(String(index))?.[name] === Math.fround(body[name]));
    if (!movers.every(arrived)) throw new Error("the Colyseus client doesn't hold the server's state");
    return { microseconds: microseconds / SNAPSHOTS, bits: (8 * bytes) / SNAPSHOTS / BODIES };
}

const bench = process.argv[2];
if (!bench) {
    process.stderr.write("usage: node bench/fanout_colyseus.mjs PATH_TO_RETICK_BENCH\n");
    process.exit(2);
}
const options = ["--clients", CLIENTS, "--bodies", BODIES, "--moving", 100, "--json"].map(String);
const retick = JSON.parse(execFileSync(bench, ["fanout", ...options], { encoding: "utf8" }));
const colyseus = runColyseus();
const results = {
    ...retick,
    name: "colyseus",
    colyseus_encode_us: colyseus.microseconds,
    colyseus_bits_per_moving_body: colyseus.bits,
    speedup: colyseus.microseconds / retick.us_per_snapshot,
};
process.stdout.write(`${JSON.stringify(results)}\n`);
