// The monitor's page: asks the program for its state, and hands it to each panel.

import { resetBytes, showBytes } from "./bytes.js";
import { clientPager, resetConnections, sampleConnections, showConnections } from "./connections.js";
import { figure, find, setText } from "./dom.js";
import { showEntities } from "./entities.js";
import { inspect, showInspector } from "./inspector.js";
import { keepRefreshing, refreshNow } from "./refresh.js";
import { ask } from "./request.js";
import { resetRollbacks, sampleRollbacks, showRollbacks } from "./rollbacks.js";
import { fillRows } from "./rows.js";
import { showSettings } from "./settings.js";

const pause = find("#pause", HTMLButtonElement);
const isPaused = () => pause.ariaPressed === "true";

/** @type {State | null} What the panels show. It stands while the page is paused. */
let shown = null;
/** @type {Map<string, string>} Edits that ended with their entities, by when; empty text once dismissed. */
const lostEdits = new Map();

/** @param {State} state */
function describeLink({ link, address, port, reason }) {
    const place = address.includes(":") ? `[${address}]:${port}` : `${address}:${port}`;
    return {
        idle: "not connected",
        connecting: `connecting to ${place}`,
        connected: `connected to ${place}`,
        lost: `disconnected: ${reason}`,
        listening: `listening on ${place}`,
    }[link];
}

/** @param {State} state */
function showHeader(state) {
    document.title = `${state.project}, ${state.role} – Retick monitor`;
    setText("#project", state.project);
    setText("#role", state.role);
    setText("#mode", state.editable ? "editable" : "read-only");
    const facts = [
        describeLink(state),
        `tick ${figure(state.tick)} at ${state.tick_rate} Hz`,
        `${figure(state.entities)} entities, ${figure(state.awake)} awake`,
    ];
    setText("#script-errors", state.script_errors > 0 ? `script errors: ${figure(state.script_errors)}` : "");
    setText("#summary", facts.join(" · "));
}

/** @param {State} state */
function showEvents({ events }) {
    const rows = events.map(({ seconds, kind, client, text }) => {
        const time = `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
        const who = client ? `Client ${client}` : kind === "chat" ? "Server" : "";
        const what = kind === "chat" ? `${who}: ${text}` : `${who} ${kind}${text ? `: ${text}` : ""}`.trim();
        return { cells: [{ text: time, look: "quiet" }, { text: what, look: kind === "chat" ? "" : "quiet" }] };
    });
    fillRows("#event-rows", rows);
}

/** @param {State} state */
function showLostEdits({ events }) {
    for (const { seconds, kind, text } of events) {
        const key = `${seconds} ${text}`;
        if (kind === "edit lost" && !lostEdits.has(key)) lostEdits.set(key, text);
    }
    const texts = [...lostEdits.values()].filter((text) => text);
    const others = texts.length > 1 ? ` So did those to ${figure(texts.length - 1)} more.` : "";
    find("#lost-edits", HTMLElement).hidden = texts.length === 0;
    setText("#lost-edits span", texts.length > 0 ? `${texts.at(-1)}, and your edits ended with it.${others}` : "");
}

/** @param {State} state */
async function sample(state) {
    if (state.run !== shown?.run) {
        resetConnections();
        resetRollbacks();
        resetBytes();
        inspect("");
    }
    shown = state;
    showHeader(state);
    showBytes(state);
    showEvents(state);
    sampleConnections(state);
    await sampleRollbacks();
}

/** A paused page still answers the user, from what it has, and reads only what they newly ask for. */
async function showAll() {
    const state = await ask("state", { offset: clientPager.offset });
    const wasPaused = isPaused();
    if (!shown || !wasPaused) await sample(state);
    else if (state.clients.offset !== shown.clients.offset) shown.clients = state.clients;
    const held = shown ?? state;
    showLostEdits(state);
    showConnections(held);
    showRollbacks(held);
    await Promise.all([
        showEntities(held, wasPaused),
        showInspector(state, { isPaused: wasPaused, isSameRun: state.run === held.run }),
        showSettings(state),
    ]);
}

async function refresh() {
    let trouble = "";
    try {
        await showAll();
    } catch (error) {
        trouble = `No answer from the program (${error instanceof Error ? error.message : error}). Trying again.`;
    }
    setText("#trouble", trouble);
    find("main", HTMLElement).classList.toggle("stale", trouble !== "");
}

pause.onclick = () => {
    pause.ariaPressed = String(!isPaused());
    setText(pause, isPaused() ? "Resume" : "Pause");
    refreshNow();
};

find("#lost-edits button", HTMLButtonElement).onclick = () => {
    for (const key of lostEdits.keys()) lostEdits.set(key, "");
    refreshNow();
};

// The header stays on screen, and wraps, so what is scrolled to must clear whatever height it has.
const header = find("header", HTMLElement);
new ResizeObserver(() => {
    document.documentElement.style.scrollPaddingTop = `${header.offsetHeight + 12}px`;
    refreshNow();
}).observe(header);

await keepRefreshing(refresh, () => isPaused() || document.hidden);
