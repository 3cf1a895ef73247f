// What a browser downloads to play a game, without the game's own files.
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const PAGE = new URL("../../build/web/page/", import.meta.url);
/** Only other pages load the first two, in place of the game's module. */
const NOT_LOADED = /^(retick\.wasm|retick-physics\.wasm|licenses\.txt|.*\.gz)$/;

/** Each file's bytes, compressed with gzip. */
export function firstLoad() {
    const files = readdirSync(PAGE, { withFileTypes: true }).filter((entry) => entry.isFile());
    const size = (name) => gzipSync(readFileSync(new URL(name, PAGE)), { level: 9 }).length;
    return new Map(files.filter(({ name }) => !NOT_LOADED.test(name)).map(({ name }) => [name, size(name)]));
}
