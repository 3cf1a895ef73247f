// The project's files, as its site lists them. web/game/folder.c reads them from here.
import sodium from "libsodium-wrappers-sumo";

import type { Download } from "../download.js";
import { encodeText, type Memory } from "../memory.js";
import type { GameFile } from "./types.js";

const FORMAT = 1;

/** The site's game/manifest.json, which `retick export` writes. */
export interface Manifest {
    format: number;
    server?: string;
    server_key?: string;
    files: { path: string; kind: string; size: number; sha256: string }[];
}

export async function fetchManifest(site: URL): Promise<Manifest> {
    const url = new URL("game/manifest.json", site);
    const response = await fetch(url, { cache: "no-cache" }).catch((error: unknown) => {
        throw new Error(`can't load ${url.href}: ${String(error)}; check the connection`, { cause: error });
    });
    if (response.status === 404)
        throw new Error(`${site.href} has no game; set [project] serve_game, or serve what \`retick export\` wrote`);
    if (!response.ok) throw new Error(`can't load ${url.href}: status ${response.status}; try again`);
    const manifest = (await response.json().catch(() => undefined)) as Manifest | undefined;
    if (manifest?.format !== FORMAT || !Array.isArray(manifest.files))
        throw new Error(`${url.href} is damaged, or from another version of Retick; export the game again`);
    return manifest;
}

/** As a file system reads it: "a/../b.png" is "b.png". Undefined for a name that leads out of the project. */
function plainPath(name: string): string | undefined {
    if (name.startsWith("/")) return undefined;
    const parts: string[] = [];
    for (const part of name.split("/")) {
        if (part === ".." && parts.pop() === undefined) return undefined;
        if (part !== ".." && part !== "." && part !== "") parts.push(part);
    }
    return parts.join("/");
}

export class Files {
    private readonly byPath: ReadonlyMap<string | undefined, GameFile>;

    private constructor(readonly all: readonly GameFile[]) {
        this.byPath = new Map(all.map((file) => [plainPath(file.name) ?? file.name, file]));
    }

    static async fetch(site: URL, manifest: Manifest, download: Download): Promise<Files> {
        const files = manifest.files.map(async ({ path, size, sha256 }) => {
            const url = new URL(`game/files/${path.split("/").map(encodeURIComponent).join("/")}?v=${sha256}`, site);
            const bytes = await download.bytes(url, size);
            await sodium.ready;
            if (sodium.to_hex(sodium.crypto_hash_sha256(bytes)) !== sha256)
                throw new Error(`${path} isn't the file that the site lists; reload, or export the game again`);
            return { name: path, bytes };
        });
        return new Files(await Promise.all(files));
    }

    find(name: string): GameFile | undefined {
        return this.byPath.get(plainPath(name));
    }

    imports(memory: Memory): WebAssembly.ModuleImports {
        const bytesOf = (name: number) => this.find(memory.text(name))?.bytes;
        return {
            host_file_size: (name: number) => bytesOf(name)?.length ?? -1,
            host_read_file: (name: number, data: number) => memory.write(data, bytesOf(name) ?? new Uint8Array()),
            host_file_name: (index: number, name: number, capacity: number) => {
                const file = this.all[index];
                if (file) writeText(memory, name, capacity, file.name);
                return file !== undefined;
            },
        };
    }
}

/** As much as fits, and a zero. */
export function writeText(memory: Memory, pointer: number, capacity: number, text: string): void {
    memory
        .bytes(pointer, capacity)
        .fill(0)
        .set(encodeText(text).subarray(0, capacity - 1));
}
