// The settings panel: the project's keys as they are in force, and the controls for the link and the simulated lag.

import { dropDrafts, showValue, watchDrafts } from "./controls.js";
import { find, setText } from "./dom.js";
import { refreshNow } from "./refresh.js";
import { ask, change } from "./request.js";
import { fillRows } from "./rows.js";

const notice = find("#settings-error", HTMLElement);
const input = (/** @type {string} */ name) => find(`#settings input[name="${name}"]`, HTMLInputElement);
const button = (/** @type {string} */ name) => find(`#settings button[name="${name}"]`, HTMLButtonElement);

watchDrafts(find("#settings", HTMLElement));

let listedFor = "";

/**
 * Each button is named for the request that it makes.
 * @param {string} selector
 * @param {() => object} body
 */
function submitAs(selector, body) {
    const form = find(selector, HTMLFormElement);
    form.onsubmit = async (event) => {
        event.preventDefault();
        dropDrafts(form);
        if (event.submitter instanceof HTMLButtonElement) await change(event.submitter.name, body(), notice);
        refreshNow();
    };
}

submitAs("#link-form", () => ({ address: input("address").value.trim(), port: input("port").valueAsNumber }));
submitAs("#lag-form", () =>
    Object.fromEntries(["rtt_ms", "jitter_ms", "loss_pct"].map((name) => [name, input(name).valueAsNumber])),
);

async function listSettings() {
    const settings = await ask("settings");
    const tables = [...new Set(settings.map(({ section }) => section))].map((name) => {
        const table = document.createElement("table");
        table.className = "pairs";
        table.createCaption().textContent = `[${name}]`;
        const keys = settings.filter(({ section }) => section === name);
        const rows = keys.map(({ key, value }) => ({ cells: [{ text: key, look: "quiet" }, value || "–"] }));
        fillRows(table.createTBody(), rows);
        return table;
    });
    find("#setting-tables", HTMLElement).replaceChildren(...tables);
}

/** @param {State} state */
export async function showSettings(state) {
    setText("#settings-note", state.editable ? "" : "start with --monitor-edit to make changes");
    find("#link", HTMLFieldSetElement).disabled = !state.editable || state.role === "server";
    find("#lag", HTMLFieldSetElement).disabled = !state.editable;
    button("connect").disabled = button("host").disabled = state.role !== "client";
    button("disconnect").disabled = state.link === "idle" || state.link === "lost";
    for (const [name, value] of Object.entries({ address: state.address, port: state.port, ...state.lag }))
        showValue(input(name), value);

    // A client adopts some of its server's settings when it connects.
    const occasion = [state.run, state.link, state.address, state.port].join();
    if (listedFor === occasion) return;
    await listSettings();
    listedFor = occasion;
}
