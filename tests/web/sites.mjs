// Projects that a test writes, and their exported sites on a plain web host.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFile, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, extname, join } from "node:path";

import { BUILD } from "./support.mjs";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".txt": "text/plain" };

/** Writes a folder of `files`, by path, that lasts until the test ends. */
export function writeProject(test, files) {
    const folder = mkdtempSync(join(tmpdir(), "retick-"));
    test.after(() => rmSync(folder, { recursive: true }));
    for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        writeFileSync(join(folder, path), content);
    }
    return folder;
}

/** Gives the site's `folder` and `url`. */
export async function exportSite(test, project) {
    const folder = writeProject(test, {});
    execFileSync(join(BUILD, "retick"), ["export", project, folder], { stdio: "pipe" });
    const host = createServer((request, reply) => {
        const path = join(folder, new URL(request.url, "http://localhost").pathname);
        readFile(path, (error, bytes) => {
            reply.writeHead(error ? 404 : 200, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" });
            reply.end(bytes);
        });
    });
    test.after(() => host.close().closeAllConnections());
    await once(host.listen(0, "127.0.0.1"), "listening");
    return { folder, url: `http://127.0.0.1:${host.address().port}/` };
}
