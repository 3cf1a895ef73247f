// Keys from `retick keygen`, and tokens from `retick token` and from jose, shown to a real server by a real client.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { generateKeyPair, importJWK, jwtVerify, SignJWT } from "jose";

import { Program, writeProject } from "../support/program.mjs";

const GAME = {
    "project.toml": '[project]\nplayer = "Ball"\n',
    "scene.toml": '[prefab.Ball]\nbody = "dynamic"\nshape = { sphere = 0.5 }\n',
    "main.lua": 'function on_connected() print("playing as " .. local_id()) end\n',
};

function retick(status, ...flags) {
    const run = spawnSync(process.argv[2], flags, { encoding: "utf8" });
    assert.equal(run.status, status, run.stderr);
    return (status === 0 ? run.stdout : run.stderr).trim();
}

test("a key file is private, and never overwritten", (t) => {
    const game = writeProject(t, GAME);
    const file = join(game, "server.key");
    const key = retick(0, "keygen", file);
    assert.equal(statSync(file).mode & 0o777, 0o600);
    assert.match(retick(2, "keygen", file), /never overwritten/);
    assert.equal(retick(0, "keygen", file, "--show"), key);
    assert.match(retick(2, "token", "--key", file, "--server-key", key, "--client", "1"), /isn't an issuer's key/);
    retick(0, "keygen", "--issuer", join(game, "issuer.key"));
    assert.match(retick(2, "keygen", join(game, "issuer.key"), "--show"), /is an issuer's key.*--issuer/);
    assert.match(retick(2, game, "--server", "--port", "any", "--server-key", key), /isn't this server's key/);
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file)), retick_key: 2 }));
    assert.match(retick(2, "keygen", file, "--show"), /use a newer retick/);
    chmodSync(file, 0o644);
    assert.match(retick(2, "keygen", file, "--show"), /chmod 600/);
});

test("a server admits each good token once, and says why it refuses the rest", async (t) => {
    const game = writeProject(t, GAME);
    const issuerFile = join(game, "issuer.key");
    const serverKey = retick(0, "keygen", join(game, "server.key"));
    const issuerKey = retick(0, "keygen", "--issuer", issuerFile);
    const network = `[network]\nkey_file = "server.key"\nissuer_key = "${issuerKey}"\n`;
    writeFileSync(join(game, "project.toml"), GAME["project.toml"] + network);
    const jwk = JSON.parse(readFileSync(issuerFile));
    const secret = await importJWK(jwk, "EdDSA");
    const sign = (claims, key = secret) => {
        const now = Date.now() / 1000;
        return new SignJWT({ sub: "42", aud: serverKey, iat: now, exp: now + 600, ...claims })
            .setProtectedHeader({ alg: "EdDSA" })
            .sign(key);
    };
    const early = await sign({});
    const server = new Program(t, game, "--server --port any --max-clients 2");
    const port = await server.gamePort();
    const connect = (flags) => new Program(t, game, `--bot --port ${port} ${flags}`.trim());
    const refused = async (flags, why) => assert.match((await connect(flags).finish(1)).err, why);
    const admitted = async (token, id) => {
        const client = connect(`--token ${token}`);
        await client.waitFor(new RegExp(`playing as ${id}\n`));
        assert.doesNotMatch(client.err, /unverified/);
        return client;
    };

    const good = await sign({});
    const [header, , signature] = good.split(".");
    const otherClaims = (await sign({ sub: "43" })).split(".")[1];
    const stranger = (await generateKeyPair("EdDSA")).privateKey;
    await Promise.all([
        refused("", /needs a connect token/),
        refused(`--token ${early}`, /issued before the server started/),
        refused(`--token ${await sign({ exp: Date.now() / 1000 })}`, /has expired/),
        refused(`--token ${header}.${otherClaims}.${signature}`, /signature is wrong/),
        refused(`--token ${await sign({}, stranger)}`, /signature is wrong/),
        refused(`--token ${await sign({ aud: issuerKey })}`, /isn't the pinned key/),
        refused(`--server-key ${issuerKey}`, /isn't the pinned key/),
    ]);
    const first = await admitted(good, 42);
    const again = await sign({ jti: "again" });
    await refused(`--token ${again}`, /already playing/);

    const own = retick(0, "token", "--key", issuerFile, "--server-key", serverKey, "--client", "4294967294");
    await jwtVerify(own, await importJWK({ ...jwk, d: undefined }, "EdDSA"), { audience: serverKey });
    const second = await admitted(own, 4294967294);
    await refused(`--token ${again}`, /full/);

    await first.stop();
    await server.waitFor(/client 42 left/);
    await refused(`--token ${good}`, /has been used/);
    await (await admitted(again, 42)).stop();
    await second.stop();
    await server.stop();
    assert.ok(!server.err.includes(signature));
});

// The tokens are issued once the server runs. A module whose name is worked out may be the client's alone.
const TRIES_EACH = `
    local attempts, module = {}, "attempts"
    local function try_next() action("net_connect", table.remove(attempts, 1)) end
    function on_ready()
        if net_is_server() or is_bot() then return end
        attempts = require(module)
        print(select(2, pcall(action, "net_connect", { server_key = "abc" })))
        print(select(2, pcall(action, "net_connect", { token = attempts[3].token, server_key = attempts[1].server_key })))
        try_next()
    end
    function on_disconnected(reason) print(reason) if #attempts > 0 then try_next() end end
    function on_connected() print("playing as " .. local_id()) if #attempts > 0 then action("net_disconnect") end end`;

test("a script connects with a token and a key of its own, and a drain refuses any token", async (t) => {
    const files = { ...GAME, "main.lua": TRIES_EACH };
    const game = writeProject(t, files);
    const [serverFile, issuerFile] = [join(game, "server.key"), join(game, "issuer.key")];
    const [serverKey, issuerKey] = [retick(0, "keygen", serverFile), retick(0, "keygen", "--issuer", issuerFile)];
    const keys = `--key ${serverFile} --issuer-key ${issuerKey}`;
    const server = new Program(t, game, `--server --port any --drain 3600 ${keys}`);
    const port = await server.gamePort();
    const token = (id) => retick(0, "token", "--key", issuerFile, "--server-key", serverKey, "--client", id);
    const attempts = `return {
        { server_key = "${issuerKey}" },
        { server_key = "${serverKey.toUpperCase()}" },
        { token = "${token("7")}" },
        { token = "${token("8")}", server_key = "${serverKey}" },
    }`;
    const client = new Program(t, writeProject(t, { ...files, "attempts.lua": attempts }), `--headless --port ${port}`);
    await client.waitFor(/playing as 8/);
    assert.match(client.out, /isn't a public key.*\n.*another server.*\n.*pinned key.*\n.*needs a connect token/);
    assert.match(client.out, /playing as 7\n/);
    assert.doesNotMatch(client.err, /unverified/);

    server.signal("SIGTERM");
    await server.waitFor(/draining/);
    const late = await new Program(t, game, `--bot --port ${port} --token ${token("2")}`).finish(1);
    assert.match(late.err, /the server is shutting down/);
    await client.stop();
    await server.finish();
});
