// Firefox for the browser tests, driven over WebDriver BiDi. Playwright can drive only a build of its own.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import puppeteer from "puppeteer-core";

/** It only bounds a failure, on a machine that may be busy. */
const PATIENCE_MS = 60000;

/**
 * A Puppeteer browser that is closed when the test ends. It resolves no name but those of this machine, and draws WebGL
 * in software. That needs an X display, so give `display`, such as ":9", for a page that draws.
 */
export async function launchFirefox(test, display) {
    const folders = process.env.PATH.split(delimiter);
    const candidates = ["firefox-esr", "firefox"].flatMap((name) => folders.map((folder) => join(folder, name)));
    const executablePath = process.env.FIREFOX ?? candidates.find(existsSync);
    if (!executablePath) throw new Error("there is no firefox-esr on the PATH; install it, or set FIREFOX");
    const browser = await puppeteer.launch({
        browser: "firefox",
        executablePath,
        headless: !display,
        env: display ? { ...process.env, DISPLAY: display } : process.env,
        timeout: PATIENCE_MS,
        defaultViewport: { width: 480, height: 320 },
        extraPrefsFirefox: {
            "network.dns.disabled": true,
            // The tests want the second connection that a player's Firefox opens, and Puppeteer turns off.
            "network.http.speculative-parallel-limit": 20,
            "network.proxy.type": 0,
            "network.trr.mode": 5,
            "webgl.force-enabled": true,
        },
    });
    test.after(() => browser.close());
    return browser;
}

/** A Puppeteer page, whose `evaluate`, `waitForFunction`, `keyboard`, `mouse` and `screenshot` are much as Playwright's. */
export async function openFirefoxPage(browser, url) {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(url);
    return page;
}
