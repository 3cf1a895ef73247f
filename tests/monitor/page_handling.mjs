// The page under a user's hands: controls, lists, the keyboard and narrow windows. One match serves every test.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { eventually } from "../support/program.mjs";
import { serveYard } from "../support/yard.mjs";
import { api, hasColour, holds, openMonitor, refreshes, shows, texts } from "./browser.mjs";

const scene = `
[[entity]]
name = "Kite"
body = "dynamic"
shape = { sphere = 0.5 }
position = [-30, 0.5, 0]
networked = true
view = "forecast"

[[entity]]
name = "Pebble"
networked = true
position = [0, 0, 50]
grid = { count = [110, 1, 1], spacing = 1 }
`;

/** Of three sparks, the oldest is replaced four times a second. */
const script = `
local sparks = {}
function on_update()
    if not net_is_server() or tick() % 16 ~= 0 then return end
    sparks[#sparks + 1] = spawn({ name = "Spark " .. tick() })
    if #sparks > 3 then table.remove(sparks, 1):despawn() end
end`;

const GAIN = "#forecast [name=gain]";
const ROLLBACK_TICKS = "#rollback-rows td:first-child";

describe("a match of two", () => {
    const endings = [];
    let server;
    before(async () => {
        const lasting = { after: (ending) => endings.unshift(ending) };
        const yard = await serveYard(lasting, "--monitor any --monitor-edit", { scene, script });
        server = yard.server;
        await Promise.all([yard.join("--rtt 60"), yard.join("--rtt 60")]);
    });
    after(async () => {
        try {
            await server.stop();
        } finally {
            for (const ending of endings) ending();
        }
    });

    async function openKite(t) {
        const page = await openMonitor(t, server);
        await page.locator("#entity-rows tr", { hasText: "Kite" }).click();
        await holds(page, GAIN, "15");
        return page;
    }

    async function openRollbacks(t) {
        const page = await openMonitor(t, server);
        await page.locator("#rollback-rows tr").nth(3).waitFor();
        return page;
    }

    async function rollbacksGoOn() {
        const { total } = await api(server, "rollbacks");
        await eventually("more rollbacks", async () => (await api(server, "rollbacks")).total > total + 1);
    }

    test("a knob that was retyped shows the project's value after a reset", async (t) => {
        const page = await openKite(t);
        await page.fill(GAIN, "8");
        await page.keyboard.press("Enter");
        await refreshes(page);
        await page.keyboard.press("Backspace");
        await page.keyboard.type("8");
        await page.click("#forecast-reset");
        await holds(page, GAIN, "15");

        // Leaving the box sends its value, just before the click sends the reset.
        await page.fill(GAIN, "9");
        await page.click("#forecast-reset");
        await refreshes(page);
        await holds(page, GAIN, "15");
        await page.fill(GAIN, "7");
        await page.keyboard.press("Escape");
        await holds(page, GAIN, "15");
    });

    test("the lag form marks what isn't applied, and drops it when left", async (t) => {
        const page = await openMonitor(t, server);
        const mark = () => page.locator("#lag legend").evaluate((it) => getComputedStyle(it, "::after").content);
        await holds(page, "[name=rtt_ms]", "0");
        await page.fill("[name=rtt_ms]", "300");
        await page.fill("[name=loss_pct]", "200");
        await page.click("button[name=lag]");
        await refreshes(page);
        assert.equal(await page.inputValue("[name=rtt_ms]"), "300");
        assert.match(await mark(), /not applied/);
        await page.click("#settings h2");
        await holds(page, "[name=rtt_ms]", "0");
        await holds(page, "[name=loss_pct]", "0");
        assert.equal(await mark(), "none");
    });

    test("rows hold still under the pointer", async (t) => {
        const page = await openRollbacks(t);
        const row = page.locator("#rollback-rows tr").nth(1);
        await row.hover();
        const aimedAt = await row.textContent();
        await rollbacksGoOn();
        await refreshes(page);
        assert.equal(await row.textContent(), aimedAt);
        await page.mouse.down();
        await page.mouse.up();
        await shows(page, "#inspected", /Ball #\d+/);
        assert.ok(aimedAt.includes(await page.textContent("#inspected")));
        await page.mouse.move(0, 0);
        await eventually("newer rollbacks", async () => (await row.textContent()) !== aimedAt);

        await page.fill("#search", "spark");
        await shows(page, "#entity-pager", "3 in all");
        const spark = page.locator("#entity-rows tr").first();
        await spark.hover();
        const name = await spark.textContent();
        await page.locator("#entity-rows tr.stale:first-child").waitFor();
        assert.equal(await spark.textContent(), name);
    });

    test("a click on a paused page replaces nothing that was paused", async (t) => {
        const page = await openRollbacks(t);
        await page.fill("#search", "spark");
        await shows(page, "#entity-pager", "3 in all");
        await page.click("#pause");
        // Refreshes never overlap, so by the next one, any that the pause interrupted is over.
        await Promise.all([page.waitForRequest(/api\/state/), page.selectOption("#cause-filter", "")]);
        await rollbacksGoOn();
        const panels = () => texts(page, "#summary, #client-rows, #rollback-rows, #byte-rows, #entity-rows");
        const paused = await panels();
        await page.locator("#rollback-rows tr").first().click();
        await shows(page, "#inspected", "Ball");
        await page.mouse.move(0, 0);
        await page.selectOption("#cause-filter", "unknown");
        await page.selectOption("#cause-filter", "");
        await rollbacksGoOn();
        assert.deepEqual(await panels(), paused);
        await page.click("#pause");
        await eventually("a later tick", async () => (await panels())[0] !== paused[0]);
    });

    test("rollbacks narrow to the chosen client", async (t) => {
        const page = await openRollbacks(t);
        const lists = (ids) =>
            eventually(`rollbacks of ${ids}`, async () => {
                const listed = new Set(await texts(page, "#rollback-rows td:nth-child(2)"));
                return [...listed].sort().join() === ids;
            });
        await lists("1,2");
        await page.locator("#client-rows tr", { hasText: "Client 2" }).click();
        await lists("2");
        await holds(page, "#client-filter", "2");
        await eventually("a mark on the timeline", () => hasColour(page, "#timeline", [0xb6, 0x9c, 0xff]));
        await page.selectOption("#client-filter", "1");
        await lists("1");
        await shows(page, "#client-rows .picked", "Client 1");
        await page.selectOption("#client-filter", "0");
        await lists("1,2");
    });

    test("a search finds what the page shows, in any case and by several words", async (t) => {
        const page = await openMonitor(t, server);
        const { network_id: id } = (await api(server, "entities?search=@2")).rows[0];
        for (const [search, count, first] of [
            ["@0", /of 112/, /Crate.*server/],
            [`Ball #${id}`, /^1 in all/, /Ball.*client 2/],
            ["cargo", /^1 in all/, /Crate/],
            [`ball#${id}`, /^1 in all/, /Ball.*client 2/],
            ["CARG @0 cra", /^1 in all/, /Crate/],
            ["  @1   ball", /^1 in all/, /Ball.*client 1/],
        ]) {
            await page.fill("#search", search);
            await shows(page, "#entity-rows tr:first-child", first);
            await shows(page, "#entity-pager", count);
        }
        await page.fill("#search", `Crate #${id}`);
        await shows(page, "#entity-pager", /^0 in all/);
    });

    test("a new page or search opens at its top", async (t) => {
        const page = await openMonitor(t, server);
        const list = page.locator("#entities .scroll");
        await shows(page, "#entity-pager", "1–50");
        for (const [act, label] of [
            [() => page.locator("#entity-pager").getByText("Next").click(), "51–100"],
            [() => page.fill("#search", "pebble"), "1–50 of 110"],
        ]) {
            assert.ok(await list.evaluate((it) => (it.scrollTo(0, it.scrollHeight), it.scrollTop > 0)));
            await act();
            await shows(page, "#entity-pager", label);
            assert.equal(await list.evaluate((it) => it.scrollTop), 0);
        }
    });

    test("the inspector is one key from a rollback, and a list is one Tab", async (t) => {
        const page = await openRollbacks(t);
        const isFocused = async (selector) => (await page.locator(`${selector}:focus`).count()) === 1;
        await page.focus("#cause-filter");
        await page.keyboard.press("Tab");
        await page.keyboard.press("ArrowDown");
        assert.ok(await isFocused("#rollback-rows tr:nth-child(2)"));
        const ticks = await texts(page, ROLLBACK_TICKS);
        await rollbacksGoOn();
        await refreshes(page);
        assert.deepEqual(await texts(page, ROLLBACK_TICKS), ticks);

        await page.keyboard.press("Enter");
        await shows(page, "#inspected", "Ball");
        await page.keyboard.press("Tab");
        assert.ok(await isFocused("#network [name=owner]"));
        await page.keyboard.press("Escape");
        assert.ok(await isFocused("#rollback-rows tr"));
        let tabs = 0;
        for (; tabs < 10 && !(await isFocused("#inspector *")); tabs++) await page.keyboard.press("Tab");
        assert.ok(tabs < 10, "the inspector is ten Tabs away, or more");
    });

    test("a narrow window keeps errors and the link in sight, and clips no input", async (t) => {
        const page = await openKite(t);
        const isInSight = (selector) =>
            page.locator(selector).evaluate((it) => {
                const { left, top, right, bottom } = it.getBoundingClientRect();
                const corners = [
                    document.elementFromPoint(left + 2, top + 2),
                    document.elementFromPoint(right - 2, bottom - 2),
                ];
                return corners.every((found) => it.contains(found));
            });
        const clipped = () =>
            page.locator("input:visible, select:visible, button:visible").evaluateAll((controls) => {
                const isClipped = (it) =>
                    it.scrollWidth > it.clientWidth + 1 ||
                    it.getBoundingClientRect().right > it.closest("section, header").getBoundingClientRect().right;
                return controls.filter(isClipped).map((it) => it.name || it.id || it.textContent);
            });
        await page.fill("#network [name=room]", "4294967295");
        await page.keyboard.press("Enter");
        for (const [width, bad] of [
            [900, "-4"],
            [400, "-5"],
        ]) {
            await page.setViewportSize({ width, height: 500 });
            await holds(page, "#network [name=room]", "4294967295");
            assert.deepEqual(await clipped(), []);
            assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
            await page.locator("#forecast input").last().fill(bad);
            await page.evaluate(() => document.querySelector("#settings").scrollIntoView());
            await page.keyboard.press("Enter");
            await shows(page, "#inspector-error", `is ${bad}`);
            assert.ok(await isInSight("#inspector-error"));
            assert.ok(await isInSight("#summary"));
        }
        await page.route(/api\/state/, (route) => route.abort());
        await shows(page, "#trouble", "No answer");
        assert.ok(await isInSight("#trouble"));
    });
});
