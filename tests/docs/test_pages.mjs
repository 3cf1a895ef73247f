// Checks the manual as text: where its links lead, which files it names, and how long its guide is.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const MAX_GUIDE_WORDS = 12000;
const FOLDERS = "adapters app bench cmake deploy docs examples fuzz godot include scripts src tests web".split(" ");
/** The pages have their reader write these. */
const READERS_FILES = ["game.c", "smooth.c", "tasks.c"];

/** The files and folders below `folder`, as paths from the root. @param {string} folder */
const pathsIn = (folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name));
const MANUAL = pathsIn("docs").filter((path) => path.endsWith(".md"));
const PAGES = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", ...MANUAL];

/** @param {string} file */
const read = (file) => readFileSync(join(ROOT, file), "utf8");
/** @param {string} page */
const proseOf = (page) => read(page).replace(/^```.*?^```/gms, "");

/** Its relative links, as written and as paths from the root. @param {string} page */
function linksOf(page) {
    const prose = proseOf(page).replace(/`[^`\n]*`/g, "");
    return (prose.match(/(?<=\]\()(?![a-z]+:)[^)\s]+/g) ?? []).map((link) => {
        const [path, anchor] = link.split("#");
        return { link, anchor, file: path ? join(dirname(page), path) : page };
    });
}

/** @param {string} page */
function anchorsOf(page) {
    const headings = proseOf(page).toLowerCase().match(/(?<=^#+ ).*/gm) ?? [];
    return headings.map((heading) => heading.replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}

test("the manual's links hold in an installed copy", () => {
    const rules = read("cmake/install.cmake").match(/(?<=install\((?:FILES|DIRECTORY) ).*(?= TYPE DOC)/g) ?? [];
    const installed = rules.flatMap((names) => names.split(" "));
    const broken = [];
    let count = 0;
    for (const page of PAGES) {
        for (const { link, file, anchor } of linksOf(page)) {
            const isInstalled = installed.some((name) => `${file}/`.startsWith(`${name}/`)) && !file.endsWith(".1");
            count++;
            if (!existsSync(join(ROOT, file))) broken.push(`${page}: ${link} doesn't exist`);
            else if (!isInstalled) broken.push(`${page}: ${link} isn't installed`);
            else if (anchor && !anchorsOf(file).includes(anchor)) broken.push(`${page}: ${link} has no such heading`);
        }
    }
    assert.deepEqual(broken, []);
    assert.ok(count > MANUAL.length);
});

test("every page can be reached from the README", () => {
    const reached = new Set(["README.md"]);
    for (const page of reached) for (const { file } of linksOf(page)) if (PAGES.includes(file)) reached.add(file);
    assert.deepEqual(new Set(PAGES), reached);
});

test("the guide keeps to its length, code and tables included", () => {
    const words = pathsIn("docs/guide").flatMap((page) => read(page).match(/\S+/g)).length;
    assert.ok(words > 0 && words <= MAX_GUIDE_WORDS, `it has ${words} words; move what is looked up to the reference`);
});

test("every source file and folder that a page names exists", () => {
    const paths = [...readdirSync(ROOT), ...FOLDERS.flatMap(pathsIn)];
    const isTest = (name) => paths.some((path) => path.startsWith(`tests/${name.replace("/", "/test_")}.`));
    const missing = [];
    let count = 0;
    for (const page of PAGES) {
        // Links have their own test, and what is in angle brackets is an include.
        const text = read(page).replace(/\]\([^)]*\)|<[\w./]+>/g, "");
        for (const word of text.match(/[\w./*-]+/g) ?? []) {
            const name = word.replace(/^\.\/|[./]+$/g, "");
            const isPattern = /\*|[A-Z]{4}(?!\w*\.md)/.test(name);
            const isFromRoot = name.includes("/") && FOLDERS.includes(name.split("/")[0]);
            const isSource = /\w\.(c|h|cpp|hpp|py|mjs|ts|sh|cmake|md)$/.test(name);
            if (isPattern || !(isFromRoot || isSource) || READERS_FILES.includes(name)) continue;
            count++;
            const exists = paths.some((path) => `/${path}`.endsWith(`/${name}`));
            if (!exists && !isTest(name)) missing.push(`${page}: ${name}`);
        }
    }
    assert.deepEqual(missing, []);
    assert.ok(count > MANUAL.length);
});

test("every page that the source names exists", () => {
    const sources = FOLDERS.flatMap(pathsIn).filter((path) => /\.(c|h|cpp|hpp|lua|py|mjs|ts|sh|cmake)$/.test(path));
    const current = sources.filter((path) => !/^tests\/compat\/stored|node_modules/.test(path));
    const named = new Set(current.flatMap((path) => read(path).match(/docs\/[\w/-]+\.md/g) ?? []));
    const missing = [...named].filter((page) => !MANUAL.includes(page));
    assert.deepEqual(missing, []);
    assert.ok(named.size > 0);
});

test("each job in the architecture names exactly one file", () => {
    const section = read("docs/architecture.md").split("## Where a job is done")[1].split("\n## ")[0];
    const rows = section.split("\n").filter((line) => line.startsWith("| ") && !line.endsWith("| File |"));
    assert.ok(rows.length > 0);
    for (const row of rows) assert.match(row, /\| `[\w/]+\.\w+` \|$/);
});

test("the architecture has a row for each layer of the core", () => {
    const rows = read("docs/architecture.md").match(/(?<=^\| `src\/)\w+(?=` \|)/gm);
    assert.deepEqual(new Set(rows), new Set(readdirSync(join(ROOT, "src")).filter((name) => !name.includes("."))));
});
