// The one headless Chromium that the tests of the page share, and ways to read the page.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";

import { chromium } from "playwright-core";

import { eventually, PATIENCE_MS, request } from "../support/program.mjs";

const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
assert.ok(executablePath, "chromium isn't on the PATH; ./build.sh test installs it");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

/** The test fails if the page throws, opens a dialog, breaks its own policy or asks anything of another origin. */
export async function openMonitor(t, program) {
    const url = await program.monitorUrl();
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    page.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
    page.on("request", (sent) => sent.url().startsWith(`${url}/`) || faults.push(sent.url()));
    t.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
    });
    await page.goto(url);
    return page;
}

export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
export const cell = (page, rows, column) => page.locator(`${rows} td:nth-child(${column})`).first().textContent();

/** Whether the canvas has a pixel of this colour, to the right of its labels. */
export const hasColour = (page, selector, colour) =>
    page.locator(selector).evaluate((canvas, wanted) => {
        const { data } = canvas.getContext("2d").getImageData(canvas.width / 2, 0, canvas.width / 2, canvas.height);
        return data.some((_, at) => at % 4 === 0 && wanted.every((part, i) => Math.abs(data[at + i] - part) < 4));
    }, colour);

export const texts = (page, selector) => page.locator(selector).allTextContents();

export const holds = (page, selector, value) =>
    eventually(`${value} in ${selector}`, async () => (await page.inputValue(selector)) === value);

/** Returns once the page has been through a whole refresh that began after this call. */
export async function refreshes(page) {
    for (let i = 0; i < 2; i++) await page.waitForRequest(/api\/state/);
}

export async function api(program, path) {
    return JSON.parse((await request(`${await program.monitorUrl()}/api/${path}`)).text);
}
