// Runs in the browser: plays the game of test_prediction.mjs by its keys, and measures it.
import { INSTANCE_BYTES, loadGame } from "./retick.js";

const MINUTE_MS = 60000;
/** A client's figures start 2 s after it joins, and the player has come to rest by then too. */
const SETTLING_MS = 4000;

let seed = 19;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const distance = (a, b) => Math.hypot(a.x - b.x, a.z - b.z);

/** The place of the drawn shape that is nearest to `point`. */
function drawnNear({ batches }, point) {
    const places = batches.flatMap(({ solid }) =>
        Array.from({ length: solid.length / INSTANCE_BYTES }, (_, i) => {
            const [x, y, z] = new Float32Array(solid.buffer, solid.byteOffset + i * INSTANCE_BYTES, 3);
            return { x, y, z };
        }),
    );
    const gap = (place) => Math.hypot(distance(place, point), place.y - point.y);
    return places.reduce((best, place) => (gap(place) < gap(best) ? place : best));
}

function wander() {
    const pick = (...keys) => keys[Math.floor(random() * keys.length)];
    return [pick("W", "W", "S", ""), pick("A", "D", ""), pick("Space", "", "", "")];
}

function headFor(from, to) {
    const key = (gap, less, more) => (Math.abs(gap) < 0.38 * distance(from, to) ? "" : gap < 0 ? less : more);
    return [key(to.x - from.x, "A", "D"), key(to.z - from.z, "W", "S")];
}

/** Pushes the hindmost crate along -Z, into the others. */
function herd(player, crates) {
    const crate = crates.reduce((last, next) => (next.z > last.z ? next : last));
    const isBehind = player.z > crate.z + 0.5 && Math.abs(player.x - crate.x) < 0.5;
    return headFor(player, isBehind ? crate : { x: crate.x, z: crate.z + 1.3 });
}

/** It yields for each frame, with true if that should come soon, and is given that frame's picture. */
function* play(game, hold) {
    const { world } = game;
    const place = (entity) => world.motion(entity).position;
    while (!game.avatar) yield;
    let picture;
    for (const end = performance.now() + SETTLING_MS; performance.now() < end; ) picture = yield;

    // Frames are short here, so that none runs two ticks.
    const rest = { tick: world.tick, place: place(game.avatar), drawn: drawnNear(picture, place(game.avatar)) };
    const first = game.stats();
    const response = { restingSpeed: Math.hypot(...Object.values(world.motion(game.avatar).velocity)) };
    hold(["W"]);
    while (response.drawnTicks === undefined && world.tick < rest.tick + 60) {
        picture = yield true;
        const ticks = world.tick - rest.tick;
        if (place(game.avatar).z < rest.place.z) response.simulatedTicks ??= ticks;
        if (drawnNear(picture, rest.drawn).z < rest.drawn.z) response.drawnTicks = ticks;
    }

    const crates = world.entities().filter((entity) => world.describe(entity).name === "Crate");
    const movers = [game.avatar, ...crates].map((entity) => ({ entity, last: place(entity), metres: 0 }));
    const startMs = performance.now();
    let [lookMs, frames, pushingFrames] = [startMs, 0, 0];
    for (let nowMs; (nowMs = performance.now()) < startMs + MINUTE_MS; frames++) {
        if (nowMs >= lookMs) {
            hold(crates.length > 0 ? herd(place(game.avatar), crates.map(place)) : wander());
            lookMs = nowMs + (crates.length > 0 ? 150 : 100 + 900 * random());
        }
        yield;
        if (movers.slice(1).some(({ entity, last }) => distance(last, place(entity)) > 0.001)) pushingFrames++;
        for (const mover of movers) {
            mover.metres += distance(mover.last, place(mover.entity));
            mover.last = place(mover.entity);
        }
    }
    const last = game.stats();
    const counts = ["rollbacks", "snapshots", "lateInputs", "resyncs"].map((name) => [name, last[name] - first[name]]);
    const metres = movers.map((mover) => Math.round(mover.metres));
    const ending = { height: place(game.avatar).y, rttMs: last.rttMs, scriptErrors: game.scriptErrorCount };
    return { ...response, ...Object.fromEntries(counts), metres, pushingShare: pushingFrames / frames, ...ending };
}

/** Gives `frame()`, which runs one and gives the next result of `play`. */
async function start(server) {
    let held = [];
    const readKey = (name) => ({ down: held.includes(name), justPressed: false, justReleased: false });
    const game = await loadGame(location.origin, { server, transports: ["websocket"], readKey });
    game.connect().catch(() => {});
    const steps = play(game, (keys) => (held = keys));
    return () => {
        if (game.link.state === "lost") throw new Error(game.link.reason);
        return steps.next(game.frame());
    };
}

export async function playInRealTime(server) {
    const frame = await start(server);
    for (;;) {
        const { done, value } = frame();
        if (done) return value;
        await new Promise((next) => (value ? setTimeout(next) : requestAnimationFrame(next)));
    }
}

/**
 * Puts the page on the test's clock, and has the test carry its WebSocket's messages, as `[arrivalMs, base64]`.
 * Gives `exchange(received, untilMs)`, which runs frames of uneven length until then.
 */
export async function playInSteps(delayMs) {
    let nowMs = 0;
    performance.now = () => nowMs;
    const sent = [];
    const { promise: opened, resolve } = Promise.withResolvers();
    globalThis.WebSocket = class {
        static OPEN = 1;
        readyState = 1;
        bufferedAmount = 0;
        constructor() {
            resolve(this);
        }
        send(data) {
            sent.push([nowMs + delayMs, btoa(String.fromCharCode(...data))]);
        }
        close() {}
    };
    const frame = await start();
    const socket = await opened;
    const waiting = [];
    let frameMs = 0;
    let figures;
    return (received, untilMs) => {
        waiting.push(...received);
        while (!figures && frameMs < untilMs) {
            while (waiting.length > 0 && waiting[0][0] <= frameMs) {
                const [arrivalMs, text] = waiting.shift();
                nowMs = arrivalMs;
                socket.onmessage({ data: Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer });
            }
            nowMs = frameMs;
            const { done, value } = frame();
            if (done) figures = value;
            frameMs += value ? 4 : 1000 / 60 - 2 + 4 * random();
        }
        return { sent: sent.splice(0), figures };
    };
}
