// Plain HTTP for tests, which sends a path as it is written, and shows the answer as it was sent.
import { once } from "node:events";
import { request } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";

export async function get(url, path, headers = {}, method = "GET") {
    const [answer] = await once(request(url, { path, headers, method, agent: false }).end(), "response");
    const body = await buffer(answer);
    const plain = answer.headers["content-encoding"] === "gzip" && body.length > 0 ? gunzipSync(body) : body;
    return { status: answer.statusCode, headers: answer.headers, sentBytes: body.length, plain };
}
