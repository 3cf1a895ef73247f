// The WebAssembly build and the npm package, without a browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { decodeArguments, encodeArguments } from "../../web/dist/arguments.js";
import { Layout } from "../../web/dist/layout.js";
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
    for (const name of ["index.js", "index.d.ts", "retick.wasm", "retick-game.wasm"])
        assert.ok(
            files.some(({ path }) => path === `dist/${name}`),
            name,
        );
    assert.ok(execFileSync(`${BUILD}/retick`, ["--version"], { encoding: "utf8" }).includes(version));
});

test("a list is an array, and one that is refused changes nothing", () => {
    const fields = [
        { name: "gold", type: "int", offset: 0, count: 0 },
        { name: "path", type: "vec2", offset: 8, count: 2, lengthOffset: 4, valueSize: 8 },
    ];
    const c = { rtk_schema_size: () => 24, web_note_field: (_schema, _component, index) => fields[index] };
    const layout = new Layout({ c, noted: (note) => note() }, 0, 0);
    const struct = layout.blank();
    assert.deepEqual(layout.read(struct), { gold: 0, path: [] });
    const path = [1, 2].map((x) => ({ x, y: -x }));
    layout.write(struct, { path });
    assert.throws(() => layout.write(struct, { gold: 1, path: [...path, path[0]] }), /"path".* 3 items; use at most 2/);
    assert.throws(() => layout.write(struct, { path: [path[1], 5] }), /index 1 in the field "path"/);
    assert.throws(() => layout.write(struct, { path: path[0] }), /an array of up to 2/);
    assert.deepEqual(layout.read(struct), { gold: 0, path });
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

test("random arguments come back as they were, and damaged ones never throw", () => {
    let seed = 1;
    const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const some = (make) => Array.from({ length: 1 + below(4) }, make);
    const text = () => String.fromCodePoint(...some(() => [below(128), 0xfeff, 0x10000 + below(9999)][below(3)]));
    const value = (depth) =>
        [
            () => below(2) === 1,
            () => (below(2001) - 1000) * 2 ** below(44),
            () => (below(2001) - 1000) / 7,
            text,
            () => Uint8Array.of(0xff, ...some(() => below(256))),
            () => BigInt(1 + below(99)),
            () => some(() => value(depth + 1)),
            () => Object.fromEntries(some(() => [text(), value(depth + 1)])),
        ][below(depth < 3 ? 8 : 6)]();
    const outcomes = new Set();
    for (let round = 0; round < 2000; round++) {
        const sent = value(0);
        const { data, entities } = encodeArguments(sent);
        assert.deepEqual(decodeArguments(data, BigUint64Array.from(entities)), sent);
        some(() => (data[below(data.length)] = below(256)));
        outcomes.add(decodeArguments(data, BigUint64Array.from(entities)) === undefined);
    }
    assert.equal(outcomes.size, 2, "some damage is refused, and some only changes a value");
});

test("a sender's keys can't reach an object's prototype", () => {
    const { data } = encodeArguments(JSON.parse('{"__proto__": {"isAdmin": true}}'));
    assert.equal(decodeArguments(data, new BigUint64Array()).isAdmin, undefined);
});
