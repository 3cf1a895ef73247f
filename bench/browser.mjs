// Runs the case "prediction" natively and as WebAssembly, by turns, and gives the browser build's times over the native
// ones. Node has the engine that Chromium has. Then it lists the first load.
// usage: node bench/browser.mjs BENCH_PROGRAM [ROUNDS]
import { execFileSync } from "node:child_process";
import process from "node:process";
import { fileURLToPath } from "node:url";

import { firstLoad } from "../tests/web/first_load.mjs";

const PLAYERS = ["ball", "character", "car"];
const [native, rounds = "3"] = process.argv.slice(2);
const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const commands = {
    native: [native, "prediction"],
    browser: [process.execPath, inProject("tests/web/backend/run.mjs"), inProject("build/web/prediction.wasm")],
};

function run([program, ...start], player) {
    return JSON.parse(execFileSync(program, [...start, "--player", String(player), "--json"], { encoding: "utf8" }));
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

for (const [player, name] of PLAYERS.entries()) {
    const runs = Array.from({ length: Number(rounds) }, () => ({
        native: run(commands.native, player),
        browser: run(commands.browser, player),
    }));
    const print = (key, pick) => console.log(`  ${key.padEnd(28)} ${Number(median(runs.map(pick)).toPrecision(3))}`);
    console.log(`prediction of a ${name}`);
    for (const time of ["tick", "rollback"]) {
        for (const build of ["native", "browser"]) print(`${build}_${time}_us`, (pair) => pair[build][`${time}_us`]);
        print(`${time}_ratio`, (pair) => pair.browser[`${time}_us`] / pair.native[`${time}_us`]);
    }
    for (const build of ["native", "browser"]) print(`${build}_predicted`, (pair) => pair[build].predicted);
}

console.log("first load, in bytes with gzip");
const files = [...firstLoad()];
for (const [name, bytes] of [...files, ["total", files.reduce((sum, [, bytes]) => sum + bytes, 0)]])
    console.log(`  ${name.padEnd(28)} ${bytes}`);
