// The monitor's page: asks the program for its state, and hands it to each panel.

import { resetBytes, showBytes } from "./bytes.js";
import { clientPager, resetConnections, showConnections } from "./connections.js";
import { figure, fillRows, find, setText } from "./dom.js";
import { showEntities } from "./entities.js";
import { inspect, showInspector } from "./inspector.js";
import { keepRefreshing } from "./refresh.js";
import { ask } from "./request.js";
import { resetRollbacks, showRollbacks } from "./rollbacks.js";
import { showSettings } from "./settings.js";

let run = -1;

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
    if (state.script_errors > 0) facts.push(`script errors: ${figure(state.script_errors)}`);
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

async function showAll() {
    const state = await ask("state", { offset: clientPager.offset });
    if (state.run !== run) {
        run = state.run;
        resetConnections();
        resetRollbacks();
        resetBytes();
        inspect("");
    }
    showHeader(state);
    showConnections(state);
    showBytes(state);
    showEvents(state);
    await Promise.all([showRollbacks(state), showEntities(), showInspector(state), showSettings(state)]);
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

const pause = find("#pause", HTMLButtonElement);
const isPaused = () => pause.ariaPressed === "true";
pause.onclick = () => {
    pause.ariaPressed = String(!isPaused());
    setText(pause, isPaused() ? "Resume" : "Pause");
};

await keepRefreshing(refresh, () => isPaused() || document.hidden);
