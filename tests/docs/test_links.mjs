// Every relative link of the manual leads to a file that is installed beside it, and to a heading that is there.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** @param {string} file */
const read = (file) => readFileSync(join(ROOT, file), "utf8");
/** @param {string} page */
const proseOf = (page) => read(page).replace(/^```.*?^```/gms, "");

/** @param {string} page */
function anchorsOf(page) {
    const headings = proseOf(page).toLowerCase().match(/(?<=^#+ ).*/gm) ?? [];
    return headings.map((heading) => heading.replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}

test("the manual's links hold in an installed copy", () => {
    const rules = read("cmake/install.cmake").match(/(?<=install\((?:FILES|DIRECTORY) ).*(?= TYPE DOC)/g) ?? [];
    const installed = rules.flatMap((names) => names.split(" "));
    const manual = readdirSync(join(ROOT, "docs"), { recursive: true }).filter((name) => name.endsWith(".md"));
    const broken = [];
    let count = 0;
    for (const page of ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", ...manual.map((name) => `docs/${name}`)]) {
        const prose = proseOf(page).replace(/`[^`\n]*`/g, "");
        for (const link of prose.match(/(?<=\]\()(?![a-z]+:)[^)\s]+/g) ?? []) {
            const [path, anchor] = link.split("#");
            const file = path ? join(dirname(page), path) : page;
            const isInstalled = installed.some((name) => `${file}/`.startsWith(`${name}/`)) && !file.endsWith(".1");
            count++;
            if (!existsSync(join(ROOT, file))) broken.push(`${page}: ${link} doesn't exist`);
            else if (!isInstalled) broken.push(`${page}: ${link} isn't installed`);
            else if (anchor && !anchorsOf(file).includes(anchor)) broken.push(`${page}: ${link} has no such heading`);
        }
    }
    assert.deepEqual(broken, []);
    assert.ok(count > manual.length);
});
