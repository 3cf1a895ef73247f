// `retick export`, and what a server gives over HTTP: all that a client needs, and no byte of what it mustn't have.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, extname, join } from "node:path";
import test from "node:test";
import { gunzipSync } from "node:zlib";

import { eventually } from "../support/program.mjs";
import { BUILD, launchBrowser, openPage, PAGE, ROOT, startServer, WARNING } from "./support.mjs";
import { get } from "./web_client.mjs";

const PNG = Buffer.from("89504e470d0a1a0a", "hex");
const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 0 1\nvt 0 0\nf 1/1 2/1 3/1\n";
const MOST_FIRST_LOAD_BYTES = 2.5e6;

const retick = (...args) => spawnSync(join(BUILD, "retick"), args, { encoding: "utf8" });
const escaped = (name) => name.split("/").map(encodeURIComponent).join("/");
const manifestOf = (site) => JSON.parse(fs.readFileSync(join(site, "game/manifest.json")));

function scratch(t) {
    const folder = fs.mkdtempSync(join(tmpdir(), "retick-"));
    t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
    return folder;
}

function write(folder, files) {
    for (const [name, content] of Object.entries(files)) {
        fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
        fs.writeFileSync(join(folder, name), content);
    }
    return folder;
}

/** Links too, but nothing behind them. */
function namesIn(folder, prefix = "") {
    return fs
        .readdirSync(join(folder, prefix), { withFileTypes: true })
        .flatMap((it) => (it.isDirectory() ? namesIn(folder, `${prefix}${it.name}/`) : [prefix + it.name]))
        .sort();
}

function exported(project, site, ...flags) {
    const run = retick("export", project, site, ...flags);
    assert.equal(run.status, 0, run.stderr);
    return run.stderr;
}

const PUBLIC_FILES = [
    "ai/bots.lua",
    "alias/a #1%.PNG",
    "art/a #1%.PNG",
    "jump.wav",
    "main.lua",
    "models/painted.obj",
    "project.toml",
    "scene.toml",
    "two.toml",
];

/** A project with secrets under every guise, and the marks by which each would be found. */
function writeGuardedProject(t, network = "", servesGame = false) {
    const outer = scratch(t);
    const project = join(outer, "game");
    const marks = {};
    const mark = (what) => (marks[what] = randomBytes(12).toString("hex"));
    const picture = (what) => Buffer.concat([PNG, Buffer.from(mark(what))]);
    const pem = (what, kind) => `Bag Attributes\n-----BEGIN ${kind}-----\n${mark(what)}\n-----END ${kind}-----\n`;
    marks.seed = "8642097531";
    write(outer, { "outside.png": picture("a file outside") });
    write(project, {
        "project.toml": `# ${mark("a comment")}
            [project]
            seed = ${marks.seed}
            store = "data/saves.db"
            serve_game = ${servesGame}
            [network]
            key_file = "config.lua"
            allowed_origins = ["https://${mark("an origin")}.example"]
            ${network}`,
        "main.lua": 'require "ai.bots"\nif net_is_server() then require "server.rules" end',
        "ai/bots.lua": "return {}",
        "scene.toml": `# ${mark("a scene's comment")}\n[[entity]]\nname = "One"`,
        "two.toml": '[[entity]]\nname = "Two"',
        "art/a #1%.PNG": PNG,
        "jump.wav": "RIFF\0\0\0\0WAVEdata",
        "server/rules.lua": `function on_ready() store.set("best", "${mark("a stored value")}") print("stored") end`,
        "server/deep/more.lua": `-- ${mark("a server's script")}`,
        "server/map.png": picture("a server's image"),
        "server/list.json": mark("a server's list"),
        "server/level.toml": `[[entity]]\nname = "${mark("a server's scene")}"`,
        "server/points.bin": mark("a server's buffer").repeat(2),
        "private/answers.lua": `-- ${mark("what server/ links to")}`,
        "models/painted.obj": `mtllib painted.mtl\nusemtl a\n${TRIANGLE}`,
        "models/painted.mtl": "newmtl a\nmap_Kd ../server/map.png\n",
        "models/borrowed.gltf": JSON.stringify({
            asset: { version: "2.0" },
            scenes: [{ nodes: [0] }],
            nodes: [{ mesh: 0 }],
            meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
            accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
            bufferViews: [{ buffer: 0, byteLength: 36 }],
            buffers: [{ uri: "../server/points.bin", byteLength: 48 }],
        }),
        "deploy.toml": `password = "${mark("another tool's settings")}"`,
        "notes.md": mark("a file of no kind"),
        "old_key.lua": pem("a key that no setting names", "EC PRIVATE KEY"),
        "old_certificate.txt": pem("a certificate that no setting names", "CERTIFICATE"),
        "match.png": `RETICKRC${mark("a recording")}`,
        "data/saves.db-wal": picture("the store's log"),
        "data/saves.db-shm": picture("the store's index"),
        ".env.lua": mark("a hidden file"),
        ".git/picture.png": picture("a hidden folder"),
    });
    for (const [name, ...flags] of [["config.lua"], ["issuer.json", "--issuer"], ["spare.lua"]]) {
        assert.equal(retick("keygen", join(project, name), ...flags).status, 0);
        marks[name] = JSON.parse(fs.readFileSync(join(project, name))).d;
    }
    const links = {
        alias: "art",
        "art/circle": "..",
        "server/answers.lua": "../private/answers.lua",
        "to_outside.png": "../outside.png",
        up: "..",
        to_server: "server",
        "to_script.lua": "server/deep/more.lua",
        "to_script.txt": "server/deep/more.lua",
        "to_key.txt": "config.lua",
        "to_store.png": "data/saves.db",
        "to_log.png": "data/saves.db-wal",
        "to_notes.txt": "notes.md",
        "to_settings.txt": "project.toml",
        "to_hidden.png": ".git/picture.png",
        to_git: ".git",
    };
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(project, name));
    fs.linkSync(join(project, "server/map.png"), join(project, "hard.png"));
    fs.linkSync(join(project, "data/saves.db-shm"), join(project, "hard_index.png"));
    execFileSync("mkfifo", [join(project, "pipe.png")]);
    return { project, marks };
}

function assertNoMark(marks, bytes, where) {
    for (const [what, text] of Object.entries(marks)) assert.ok(!bytes.includes(text), `${where} has ${what}`);
    const seed = Buffer.from(Float64Array.of(Number(marks.seed)).buffer);
    assert.ok(!bytes.includes(seed), `${where} has the seed`);
}

/** Starts its server, which makes the store, and copies that under other names. */
async function startGuarded(t, { project, marks }) {
    // SQLite would take the stand-in for its log, and remove it.
    const [log, aside] = [join(project, "data/saves.db-wal"), join(project, "data/aside")];
    fs.renameSync(log, aside);
    const server = await startServer(t, project);
    await server.waitFor(/stored/);
    fs.renameSync(aside, log);
    const store = fs.readFileSync(join(project, "data/saves.db"));
    assert.ok(store.includes(marks["a stored value"]));
    write(project, { "backup.png": store, "backup.lua": store, "server/late.txt": marks["a server's list"] });
    return server;
}

/** Asks for every file of the project by each way that a path can be written. Gives the paths that were served. */
async function askForEverything(server, { project, marks }) {
    const names = namesIn(project);
    const inner = (folder) => names.filter((it) => it.startsWith(`${folder}/`)).map((it) => it.slice(folder.length));
    const all = [...names, ...inner("server").map((it) => `to_server${it}`), "to_git/picture.png", "up/outside.png"];
    const starts = ["/", "//", "/../", "/%2e%2e/", "/game/files/", "/game/files/../../../", "/game/files/..%2f..%2f"];
    const paths = all.flatMap((name) => {
        const path = escaped(name);
        return [...starts.map((start) => start + path), `/${path}%00.txt`, `/${path}.gz`];
    });
    paths.push("/../outside.png", "/game/manifest.json", "/retick.json", "/.retick-export");
    const served = [];
    for (let at = 0; at < paths.length; at += 64)
        await Promise.all(
            paths.slice(at, at + 64).map(async (path) => {
                const answer = await get(server.url, path, { "accept-encoding": "gzip" }).catch(() => undefined);
                if (answer) assertNoMark(marks, answer.plain, path);
                if (answer?.status === 200) served.push(path);
            }),
        );
    return served;
}

test("an export holds what a client needs, lists it, and has no byte of a secret", async (t) => {
    const guarded = writeGuardedProject(t, 'certificate = "front.png"\nprivate_key = "back.lua"');
    const { project, marks } = guarded;
    // Only the settings tell what these two are.
    Object.assign(marks, { certificate: randomBytes(12).toString("hex"), key: randomBytes(12).toString("hex") });
    write(project, { "front.png": Buffer.concat([PNG, Buffer.from(marks.certificate)]), "back.lua": marks.key });
    const site = join(project, "site");
    exported(project, site);
    const listing = exported(project, site);
    const { files } = manifestOf(site);
    assert.deepEqual(files.map((it) => it.path).sort(), PUBLIC_FILES);
    for (const { path, size, sha256 } of files) {
        const bytes = fs.readFileSync(join(site, "game/files", path));
        assert.deepEqual([bytes.length, createHash("sha256").update(bytes).digest("hex")], [size, sha256]);
    }
    for (const name of namesIn(site)) {
        const bytes = fs.readFileSync(join(site, name));
        assertNoMark(marks, name.endsWith(".gz") ? gunzipSync(bytes) : bytes, name);
        if (name !== ".retick-export") assert.ok(listing.includes(` ${name.replace(/\.gz$/, "")}\n`), name);
    }
    for (const name of ["key_file", "store", "config.lua", "saves.db"])
        assert.ok(!fs.readFileSync(join(site, "game/files/project.toml")).includes(name), name);
    assert.match(listing, /leaves out to_script.lua: it is under server\//);
    assert.match(listing, /leaves out back.lua: it is a key or a certificate/);
});

test("a server that sends its game gives the export's files, and no secret by any URL", async (t) => {
    const guarded = writeGuardedProject(t, "", true);
    const server = await startGuarded(t, guarded);
    const site = join(scratch(t), "site");
    exported(guarded.project, site);
    for (const name of namesIn(site).filter((it) => !/^\.|\.gz$/.test(it))) {
        const bytes = fs.readFileSync(join(site, name));
        assertNoMark(guarded.marks, bytes, name);
        const answer = await get(server.url, `/${escaped(name)}`, {
            "accept-encoding": "gzip",
        });
        assert.ok(answer.plain.equals(bytes), name);
    }
    assert.ok((await askForEverything(server, guarded)).includes("/game/files/main.lua"));
});

test("a server that isn't told to sends no script, and no secret if its page folder is the project", async (t) => {
    const guarded = writeGuardedProject(t, 'transport = ["udp", "websocket"]\npage_folder = "."');
    const served = await askForEverything(await startGuarded(t, guarded), guarded);
    assert.ok(served.includes("/jump.wav"));
    assert.deepEqual(
        served.filter((path) => /\.(lua|toml)|manifest/.test(path)),
        [],
    );
});

test("page_folder serves an export, with its scripts and no secret", async (t) => {
    const guarded = writeGuardedProject(t, 'transport = ["udp", "websocket"]\npage_folder = "site"');
    exported(guarded.project, join(guarded.project, "site"));
    fs.symlinkSync("../../../server/deep/more.lua", join(guarded.project, "site/game/files/more.lua"));
    fs.linkSync(join(guarded.project, "config.lua"), join(guarded.project, "site/game/files/config.lua"));
    const server = await startGuarded(t, guarded);
    await askForEverything(server, guarded);
    for (const name of PUBLIC_FILES)
        assert.equal((await get(server.url, `/game/files/${escaped(name)}`)).status, 200, name);
    assert.equal((await get(server.url, "/game/files/more.lua")).status, 404);
});

test("files go out compressed where that is accepted, with their types, and are cached", async (t) => {
    const project = write(scratch(t), {
        "project.toml": "[project]\nserve_game = true",
        "main.lua": "-- the same words\n".repeat(100),
    });
    const { url } = await startServer(t, project);
    const types = { "/": /^text\/html/, "/page.js": /^text\/javascript/, "/retick.wasm": /^application\/wasm/ };
    for (const [path, type] of Object.entries({ ...types, "/game/files/main.lua": /^text\/plain/ })) {
        const packed = await get(url, path, { "accept-encoding": "br, GZIP;q=0.5" });
        assert.equal(packed.headers["content-encoding"], "gzip", path);
        assert.match(packed.headers["content-type"], type);
        assert.deepEqual([packed.headers.vary, packed.headers["cache-control"]], ["accept-encoding", "no-cache"]);
        for (const refusal of [{}, { "accept-encoding": "gzip;q=0.0, br" }]) {
            const plain = await get(url, path, refusal);
            assert.ok(!plain.headers["content-encoding"] && plain.plain.equals(packed.plain), path);
        }
        assert.equal((await get(url, path, { "if-none-match": packed.headers.etag })).status, 304);
        assert.equal((await get(url, path, { "if-none-match": 'W/"0"' }, "HEAD")).status, 200);
    }
    const { files } = JSON.parse((await get(url, "/game/manifest.json")).plain);
    const caching = async (version) => (await get(url, `/game/files/main.lua?v=${version}`)).headers["cache-control"];
    assert.match(await caching(files.find((it) => it.path === "main.lua").sha256), /immutable/);
    assert.equal(await caching("0"), "no-cache");
});

test("a file that was edited is served in place of its stale compressed form", async (t) => {
    const project = write(scratch(t), { "project.toml": '[network]\ntransport = "websocket"\npage_folder = "site"' });
    exported(project, join(project, "site"));
    const { url } = await startServer(t, project);
    const before = await get(url, "/", { "accept-encoding": "gzip" });
    assert.equal(before.headers["content-encoding"], "gzip");
    write(project, { "site/index.html": "x".repeat(before.plain.length) });
    const after = await get(url, "/", { "accept-encoding": "gzip", "if-none-match": before.headers.etag });
    assert.equal(after.plain.toString(), "x".repeat(before.plain.length));
});

test("an export replaces an earlier one whole, and refuses any other files", (t) => {
    const project = write(scratch(t), { "project.toml": "", "main.lua": "", "old/gone.lua": "-- x\n".repeat(99) });
    const site = join(scratch(t), "new/site");
    exported(project, site);
    fs.rmSync(join(project, "old"), { recursive: true });
    exported(project, `${site}/`);
    const fresh = scratch(t);
    exported(project, fresh);
    assert.deepEqual(namesIn(site), namesIn(fresh));
    assert.ok(!fs.existsSync(join(site, "game/files/old")));

    const assertRefused = (folder, pattern) => {
        const before = namesIn(folder);
        const run = retick("export", project, folder);
        assert.deepEqual([run.status, namesIn(folder)], [2, before]);
        assert.match(run.stderr, pattern);
    };
    assertRefused(write(site, { "game/files/mine.txt": "" }), /holds game\/files\/mine.txt, which is no part/);
    assertRefused(write(scratch(t), { "index.html": "mine" }), /holds index.html/);
    assertRefused(project, /holds main.lua/);
    fs.rmSync(join(fresh, "page.js"));
    fs.symlinkSync(join(project, "main.lua"), join(fresh, "page.js"));
    assertRefused(fresh, /holds page.js/);
    assert.match(retick("export", project, join(project, "main.lua")).stderr, /isn't a folder/);
    assert.match(retick("export", project).stderr, /retick export PROJECT DIR/);
    assert.match(retick("export", project, scratch(t), "--server-url", "host:7636").stderr, /use one such as/);
});

test("an export fails if the scene needs a file that stays on the server", (t) => {
    const project = write(scratch(t), {
        "project.toml": "",
        "scene.toml": '[[entity]]\nbody = "static"\nshape = { mesh = "server/floor.obj" }',
        "server/floor.obj": TRIANGLE,
    });
    const site = join(scratch(t), "site");
    const run = retick("export", project, site);
    assert.match(run.stderr, /server\/floor.obj: it is under server\/.*clients need it/);
    assert.deepEqual([run.status, fs.existsSync(site)], [2, false]);
});

const SERVED = { "project.toml": "[project]\nserve_game = true", "server/prize.lua": "return 7" };
const UNGUARDED = /main.lua:1: require: this client has no server\/prize.lua, since .* `if net_is_server\(\) then`/;

test("an export of scripts that no browser can run is refused, and changes nothing", (t) => {
    const cases = [
        [{ "main.lua": "function (" }, /main.lua:1: .*expected/],
        [{ "main.lua": 'function on_update() require "late" end', "late.lua": "\nx = = 1" }, /late.lua:2: /],
        [{ "main.lua": 'require "server.prize"' }, UNGUARDED],
        [{ "main.lua": 'function on_ready() require("server" .. ".prize") end' }, UNGUARDED],
        [{ "main.lua": 'require "gone"' }, /the project has no gone.lua/],
        [{ "main.lua": 'assert(action("net_host_server"))' }, /a browser can't host/],
    ];
    const fine = `\ufeff#!lua
        if net_is_server() then require "server.prize" else action("net_connect") end print "loaded"`;
    const earlier = scratch(t);
    const run = retick("export", write(scratch(t), { ...SERVED, "main.lua": fine }), earlier);
    assert.equal(run.status, 0, run.stderr);
    assert.doesNotMatch(run.stdout + run.stderr, /loaded|warning/);
    const before = manifestOf(earlier);
    for (const [files, pattern] of cases) {
        const [project, site] = [write(scratch(t), { ...SERVED, ...files }), join(scratch(t), "site")];
        for (const folder of [site, earlier]) {
            const { status, stderr } = retick("export", project, folder);
            assert.match(stderr, pattern);
            assert.equal(status, 2);
        }
        assert.deepEqual([fs.existsSync(site), manifestOf(earlier)], [false, before]);
    }
});

test("a sim names a client's require of server/ only if browsers get the game", (t) => {
    const sim = (files) => retick("sim", write(scratch(t), { ...SERVED, ...files }), "--seconds", "1");
    const main = { "main.lua": 'assert(require "server.prize" == 7)' };
    const [served, native] = [sim(main), sim({ ...main, "project.toml": "" })];
    assert.match(served.stderr, UNGUARDED);
    assert.doesNotMatch(native.stderr, /warning|error/);
    const late = sim({ "main.lua": 'function on_connected() require "server.prize" end' });
    assert.match(late.stderr, /warning: require: browsers don't get server\/prize.lua; .*net_is_server/);
    assert.deepEqual([served.status, native.status, late.status], [1, 0, 0]);
});

test("an export warns once of each file that a game may use and that it leaves out", (t) => {
    const project = write(scratch(t), {
        ...SERVED,
        "main.lua": `function on_update() draw_image("a.gif") draw_image('./b.pic') draw_image("server/c.png") end
            play_sound("sounds/" .. "a" .. ".MP3") play_sound("d.wav")`,
        "a.gif": "GIF89a",
        "b.pic": PNG,
        "server/c.png": PNG,
        "sounds/a.MP3": "ID3",
        "d.wav": "ID3",
        "notes.md": "",
    });
    const warnings = exported(project, scratch(t));
    const names = [...warnings.matchAll(/leaves out (.*?):/g)].map(([, name]) => name);
    assert.deepEqual(names.sort(), ["a.gif", "b.pic", "d.wav", "server/c.png", "sounds/a.MP3"]);
    assert.match(warnings, /a.MP3: a site takes sounds as .wav or .ogg/);
});

test("under --watch the served game follows each reload that succeeds, and gains no secret", async (t) => {
    const marks = { seed: "8642097531", old: randomBytes(12).toString("hex"), late: randomBytes(12).toString("hex") };
    const project = write(scratch(t), {
        ...SERVED,
        "main.lua": 'require "server.prize"',
        "gone.lua": "-- gone",
        "server/old.lua": `-- ${marks.old}`,
    });
    const at = (name) => join(project, name);
    fs.linkSync(at("server/old.lua"), at("hard_old.lua"));
    const server = await startServer(t, project, "--watch");
    await server.waitFor(/watching the scripts/);
    assert.match(server.output, UNGUARDED);
    assert.match(server.output, /once that is mended, play in a browser/);
    const fetchGame = async () => {
        const game = {};
        for (const { path, sha256 } of JSON.parse((await get(server.url, "/game/manifest.json")).plain).files) {
            const { plain } = await get(server.url, `/game/files/${path}`);
            assert.equal(createHash("sha256").update(plain).digest("hex"), sha256, path);
            assertNoMark(marks, plain, path);
            game[path] = plain.toString();
        }
        return game;
    };
    const first = await fetchGame();

    const mended = 'prize = require "prize"';
    write(project, { "server/late.lua": `-- ${marks.late}`, "server/saved": "-- new", "new.png": PNG });
    write(project, { "project.toml": '[project]\nname = "Other"', "scene.toml": "" });
    fs.linkSync(at("server/late.lua"), at("hard_late.lua"));
    fs.symlinkSync("server/late.lua", at("soft_late.lua"));
    fs.renameSync(at("server/saved"), at("server/old.lua"));
    fs.renameSync(at("server/prize.lua"), at("prize.lua"));
    fs.rmSync(at("gone.lua"));
    write(project, { "main.lua": mended });
    await eventually("the new script", async () => {
        return (await get(server.url, "/game/files/main.lua")).plain.toString() === mended;
    });
    const second = await fetchGame();
    assert.deepEqual(Object.keys(second).sort(), ["main.lua", "new.png", "prize.lua", "project.toml"]);
    assert.equal(second["project.toml"], first["project.toml"]);
    for (const name of ["gone.lua", "hard_old.lua", "hard_late.lua", "soft_late.lua", "server/late.lua"])
        assert.equal((await get(server.url, `/game/files/${name}`)).status, 404, name);

    server.output = "";
    write(project, { "main.lua": "function (" });
    await server.waitFor(/the old ones go on/);
    assert.deepEqual(await fetchGame(), second);
    write(project, { "main.lua": 'require "server.late"' });
    await server.waitFor(/browsers can't run the game: .*server\/late.lua/);
    assert.doesNotMatch(server.output, /leaves out/);
});

test("a new project and each example tell their server to send the game", async (t) => {
    const made = join(scratch(t), "game");
    retick("new", made);
    const examples = fs.readdirSync(join(ROOT, "examples")).map((name) => join(ROOT, "examples", name));
    for (const project of [made, ...examples.filter((it) => fs.existsSync(join(it, "project.toml")))]) {
        const server = await startServer(t, project);
        const { files } = JSON.parse((await get(server.url, "/game/manifest.json")).plain);
        assert.ok(
            files.some((it) => it.path === "main.lua"),
            project,
        );
        assert.doesNotMatch(server.output, WARNING);
        server.stop();
    }
});

// A page of a game fetches one of the links of the core, so only the largest counts. All else counts whole.
test("the first load is at most 2.5 MB, compressed, without the game's own files", async (t) => {
    const { url } = await startServer(t, write(scratch(t), { "project.toml": "[project]\nserve_game = true" }));
    const [cores, others] = [[], []];
    for (const name of namesIn(PAGE).filter((it) => !it.endsWith(".gz"))) {
        const answer = await get(url, `/${name}`, { "accept-encoding": "gzip" });
        assert.equal(answer.status, 200, name);
        (/^retick.*\.wasm$/.test(name) ? cores : others).push(answer.sentBytes);
    }
    const bytes = others.reduce((sum, it) => sum + it, Math.max(...cores));
    t.diagnostic(`the first load is ${bytes} bytes`);
    assert.ok(cores.length > 0 && bytes <= MOST_FIRST_LOAD_BYTES, `${bytes} bytes`);
});

/** A web host that knows nothing of Retick, with the site under /games/arena/. */
async function startWebHost(t, site) {
    const types = { ".html": "text/html", ".js": "text/javascript", ".txt": "text/plain", ".css": "text/css" };
    const host = createServer((request, answer) => {
        const name = decodeURIComponent(/^\/games\/arena\/([^?]*)/.exec(request.url)?.[1] ?? "missing") || "index.html";
        if (!namesIn(site).includes(name)) return answer.writeHead(404).end();
        answer.setHeader("content-type", types[extname(name)] ?? "application/octet-stream");
        return answer.end(fs.readFileSync(join(site, name)));
    }).listen(0, "127.0.0.1");
    t.after(() => host.close().closeAllConnections());
    await once(host, "listening");
    return `http://127.0.0.1:${host.address().port}/games/arena/`;
}

// The server refuses a client whose scripts, scene, meshes or tick rate differ from its own.
test("another host serves an export under a path, and its game joins the server that it names", async (t) => {
    const project = join(ROOT, "examples/arena");
    const server = await startServer(t, project, "--tick-rate", "32");
    const site = scratch(t);
    exported(project, site, "--server-url", server.url, "--tick-rate", "32");
    const browser = await launchBrowser();
    const opening = openPage(t, browser, `${await startWebHost(t, site)}licenses.txt`);
    const page = await opening.finally(() => t.after(() => browser.close()));
    const scriptErrors = await page.evaluate(async () => {
        const { loadGame } = await import(new URL("retick.js", location.href));
        const game = await loadGame(location.href);
        setInterval(() => game.frame(), 16);
        await game.connect();
        return game.scriptErrorCount;
    });
    assert.equal(scriptErrors, 0);
    await server.waitFor(/client 1 joined/);
    assert.doesNotMatch(server.output, WARNING);
});
