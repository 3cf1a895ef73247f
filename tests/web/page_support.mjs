// Opens the page as a player does, and reads back what they see.
import { cpSync, readFileSync, writeFileSync } from "node:fs";

import { eventually, writeProject } from "../support/program.mjs";
import { openPage } from "./support.mjs";

/** Drawing in software is slow. */
export const SMALL = { viewport: { width: 320, height: 200 } };
export const PHONE = { viewport: { width: 480, height: 240 }, hasTouch: true, isMobile: true };

/** A copy of a project that lasts as long as the test. `edits` maps a file's name to a function of its text. */
export function copyProject(test, source, edits) {
    const folder = writeProject(test, {});
    cpSync(source, folder, { recursive: true });
    for (const [name, edit] of Object.entries(edits))
        writeFileSync(`${folder}/${name}`, edit(readFileSync(`${folder}/${name}`, "utf8")));
    return folder;
}

/** Gives the page `logged`, `faults` and `waitForLog`. The faults are exceptions, errors, and WebGL's complaints. */
export function followConsole(page) {
    const waitForLog = (pattern) => eventually(pattern, () => pattern.exec(page.logged));
    Object.assign(page, { logged: "", faults: [], waitForLog });
    page.on("pageerror", (error) => page.faults.push(String(error)));
    page.on("console", (message) => {
        page.logged += `${message.text()}\n`;
        const isError = message.type() === "error" && !/status of 404/.test(message.text());
        if (isError || /INVALID_/.test(message.text())) page.faults.push(message.text());
    });
    return page;
}

/** `prepare` gets the page before it goes to `url`. */
export async function visit(test, browser, url, options = SMALL, prepare = undefined) {
    const page = followConsole(await openPage(test, browser, "about:blank", options));
    await prepare?.(page);
    await page.goto(url, { waitUntil: "commit" });
    return page;
}

export async function waitUntilPlaying(page) {
    await page.waitForFunction(() => document.querySelector("#notice")?.hidden, undefined, { polling: 100 });
}

/** The red, green and blue of a screenshot at each point, which runs from [0, 0] at the top left to [1, 1]. */
export async function colorsAt(page, points) {
    const picture = await page.screenshot({ encoding: "base64" });
    return page.evaluate(
        async ([base64, points]) => {
            const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]));
            const pen = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
            pen.drawImage(image, 0, 0);
            return points.map(([x, y]) => [
                ...pen.getImageData(x * image.width, y * image.height, 1, 1).data.slice(0, 3),
            ]);
        },
        [typeof picture === "string" ? picture : picture.toString("base64"), points],
    );
}

/** Real touches, by way of Chromium's debugging protocol. Each finger has a name. */
export async function openFingers(page) {
    const session = await page.context().newCDPSession(page);
    const [fingers, ids] = [new Map(), new Map()];
    const send = (type, touchPoints = [...fingers.values()]) =>
        session.send("Input.dispatchTouchEvent", { type, touchPoints });
    return {
        /** `on` is a locator, and the finger comes down in its middle. */
        async down(name, on) {
            const { x, y, width, height } = await on.boundingBox();
            ids.set(name, ids.get(name) ?? ids.size);
            fingers.set(name, { id: ids.get(name), x: x + width / 2, y: y + height / 2 });
            await send("touchStart");
        },
        async slide(name, dx, dy) {
            const finger = fingers.get(name);
            Object.assign(finger, { x: finger.x + dx, y: finger.y + dy });
            await send("touchMove");
        },
        async up(name) {
            const finger = fingers.get(name);
            fingers.delete(name);
            await send("touchEnd", [finger]);
        },
        async interrupt() {
            fingers.clear();
            await send("touchCancel");
        },
    };
}
