// The WebAssembly build and the npm package, without a browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { decodeArguments, encodeArguments } from "../../web/dist/arguments.js";
import { BUILD, ROOT } from "./support.mjs";

test("WebAssembly gives the native build's golden hashes", async () => {
    const { instance } = await WebAssembly.instantiate(readFileSync(`${ROOT}/build/web/golden.wasm`));
    const { _initialize, golden_maths, golden_codec } = instance.exports;
    _initialize();
    const hashes = [golden_maths(), golden_codec()].map((hash) => BigInt.asUintN(64, hash));
    assert.equal(`${hashes.join(" ")}\n`, execFileSync(`${BUILD}/tests/web_golden`, { encoding: "utf8" }));
});

test("the package holds its code, types and core, under the project's version", () => {
    const command = ["pack", "--workspace", "web", "--dry-run", "--ignore-scripts", "--json", "--offline"];
    const [{ files, version }] = JSON.parse(execFileSync("npm", command, { cwd: ROOT, encoding: "utf8" }));
    for (const name of ["index.js", "index.d.ts", "retick.wasm"])
        assert.ok(
            files.some(({ path }) => path === `dist/${name}`),
            name,
        );
    assert.ok(execFileSync(`${BUILD}/retick`, ["--version"], { encoding: "utf8" }).includes(version));
});

test("arguments that are cut short, too deep or overstated are refused", () => {
    const { data } = encodeArguments({ list: [1, 2.5, "three"], who: 7n });
    const entities = BigUint64Array.of(7n);
    assert.deepEqual(decodeArguments(data, entities), { list: [1, 2.5, "three"], who: 7n });
    for (let size = 1; size < data.length; size++)
        assert.equal(decodeArguments(data.slice(0, size), entities), undefined);
    assert.equal(decodeArguments(data, new BigUint64Array()), undefined);
    assert.equal(decodeArguments(Uint8Array.of(6, 255, 255, 255, 255, 15, 0), entities), undefined);
    assert.equal(decodeArguments(Uint8Array.from([...Array(200).fill([6, 1, 0]).flat(), 1]), entities), undefined);
    const cycle = {};
    cycle.self = cycle;
    assert.throws(() => encodeArguments(cycle), /cycle/);
});

test("a sender's keys can't reach an object's prototype", () => {
    const { data } = encodeArguments(JSON.parse('{"__proto__": {"isAdmin": true}}'));
    assert.equal(decodeArguments(data, new BigUint64Array()).isAdmin, undefined);
});
