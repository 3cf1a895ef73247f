// The Colyseus server's clients, in a process of their own so that their CPU time isn't counted. The first decodes.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import process from "node:process";
import { connect } from "node:tls";

import { Decoder } from "@colyseus/schema";
import { WebSocket } from "ws";

import { TLS, defineState } from "./state.mjs";

process.on("disconnect", () => process.exit());
const [{ match, port, key }] = await once(process, "message");
const { World } = defineState(match);
const decoder = new Decoder(new World());
process.on("message", () => process.send(decoder.state.toJSON().bodies));

const pskCallback = () => ({ psk: Buffer.from(key, "hex"), identity: "bench" });
// The shared key proves the server, which has no certificate to hold a name.
const createConnection = () =>
    connect({ ...TLS, host: "127.0.0.1", port, pskCallback, checkServerIdentity: () => undefined });

let received = 0;
for (let index = 0; index < match.clients; index++) {
    const socket = new WebSocket(`wss://127.0.0.1:${port}`, { createConnection });
    socket.on("message", (patch) => {
        if (index === 0) decoder.decode(patch);
        if (++received % match.clients === 0) process.send("received");
    });
    await once(socket, "open");
}
process.send("connected");
