// A stand-in for Agones's SDK sidecar, on loopback. It follows the five operations of sdk.swagger.json that Retick
// uses, and is strict about their methods and bodies.

import { once } from "node:events";
import http from "node:http";
import net from "node:net";

const STATE_AFTER = { "/ready": "Ready", "/shutdown": "Shutdown", "/health": null };

function readKeyValue(headers, body) {
    const { key, value, ...rest } = JSON.parse(body);
    const isWhole = typeof value === "string" && Object.keys(rest).length === 0;
    // With its prefix "sdk-", a name in Kubernetes has at most 63 characters.
    const isName = /^[\w.-]{0,58}[a-z\d]$/i.test(key);
    return headers["content-type"] === "application/json" && isWhole && isName && { [`agones.dev/sdk-${key}`]: value };
}

export class Sidecar {
    state = "Scheduled";
    /** The paths that it has answered with 200, in order. */
    calls = [];
    /** Requests that the API doesn't have. */
    faults = [];
    /** How the next requests for a path go wrong: a status, "hang" or "drop". */
    mishaps = {};
    /** The GameServer's. Agones stores one some time after it has answered. */
    annotations = { note: "x".repeat(20000) }; // Long enough to come in several pieces.
    storingMs = 0;
    /** As they were when the server said that it was ready, which is when it may be allocated. */
    annotationsWhenReady = {};
    ports = [{ name: "default", port: 7001 }];
    port = 0;
    #server = http.createServer((request, response) => this.#answer(request, response));

    /** Has its port, and refuses connections to it until `start`: one end of an open connection holds the port. */
    static async reserve(t) {
        const sidecar = new Sidecar();
        const anchor = net.createServer().listen(0, "127.0.0.1");
        await once(anchor, "listening");
        const holder = net.connect({ host: "127.0.0.1", port: anchor.address().port, localAddress: "127.0.0.1" });
        await once(holder, "connect");
        sidecar.port = holder.localPort;
        t.after(() => {
            holder.destroy();
            anchor.close();
            sidecar.#server.close();
            sidecar.#server.closeAllConnections();
        });
        return sidecar;
    }

    async start() {
        await once(this.#server.listen(this.port, "127.0.0.1"), "listening");
        return this;
    }

    count(path) {
        return this.calls.filter((called) => called === path).length;
    }

    #answer(request, response) {
        let body = "";
        request.on("data", (piece) => (body += piece));
        request.on("end", () => {
            const { method, url, headers } = request;
            const isRead = method === "GET" && url === "/gameserver";
            const isWrite = method === "POST" && url in STATE_AFTER && headers["content-type"] === "application/json";
            const annotation = method === "PUT" && url === "/metadata/annotation" && readKeyValue(headers, body);
            if (!isRead && !annotation && !(isWrite && body === "{}")) {
                this.faults.push(`${method} ${url} ${body}`);
                return response.writeHead(400).end();
            }
            const mishap = this.mishaps[url]?.shift();
            if (mishap === "hang") return;
            if (mishap === "drop") return request.socket.destroy();
            if (mishap) return response.writeHead(mishap).end('{"code":14}');

            this.calls.push(url);
            this.state = STATE_AFTER[url] ?? this.state;
            if (annotation) setTimeout(() => Object.assign(this.annotations, annotation), this.storingMs).unref();
            if (url === "/ready") this.annotationsWhenReady = { ...this.annotations };
            const gameServer = {
                object_meta: { name: "yard-1", annotations: this.annotations },
                status: { state: this.state, address: "127.0.0.1", ports: this.ports },
            };
            response.writeHead(200, { "content-type": "application/json" });
            response.end(JSON.stringify(isRead ? gameServer : {}));
        });
    }
}
