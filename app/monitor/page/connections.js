// The connections panel: a row for each client, and charts of their links.

import { drawLines, WINDOW_SECONDS } from "./chart.js";
import { centimetres, figure, find, Pager } from "./dom.js";
import { refreshNow } from "./refresh.js";
import { fillRows } from "./rows.js";

const COLOURS = ["#5aa9ff", "#ffb454", "#5fd39a", "#f27ba8", "#b69cff", "#4fd6e0", "#e6d75a", "#ff8a70"];

/** @type {Record<string, (keyof Client)[]>} */
const CHARTS = {
    rtt: ["rtt_ms"],
    jitter: ["jitter_ms"],
    loss: ["loss_pct"],
    bandwidth: ["down_kbps", "up_kbps"],
};

export const clientPager = new Pager("#client-pager");

/** @type {{ seconds: number, clients: Client[] }[]} */
let samples = [];
/** The one client to chart and to list the rollbacks of, or 0 for all. */
let picked = 0;

export function pickedClient() {
    return picked;
}

/** @param {number} id */
export function pickClient(id) {
    picked = id;
    refreshNow();
}

export function resetConnections() {
    samples = [];
    picked = 0;
}

/** @param {number} id */
function colourOf(id) {
    return COLOURS[(id - 1) % COLOURS.length] ?? "white";
}

/**
 * @param {number} id
 * @param {keyof Client} key
 * @param {number} now
 */
function lineOf(id, key, now) {
    const points = samples.flatMap(({ seconds, clients }) => {
        const value = clients.find((client) => client.id === id)?.[key];
        return typeof value === "number" ? [{ age: now - seconds, value }] : [];
    });
    return { colour: colourOf(id), isDashed: key === "up_kbps", points };
}

/** @param {Client} client */
function rowOf(client) {
    return {
        cells: [
            { text: `Client ${client.id}${client.away ? " (away)" : ""}`, look: "swatch", colour: colourOf(client.id) },
            figure(client.rtt_ms, 0, "ms"),
            figure(client.jitter_ms, 1, "ms"),
            figure(client.loss_pct, 1, "%"),
            figure(client.down_kbps, 1, "kbit/s"),
            figure(client.up_kbps, 1, "kbit/s"),
            figure(client.lead_ms, 0, "ms"),
            figure(client.predicted),
            figure(client.full_sets),
            figure(client.late_inputs),
            figure(client.rollbacks),
            centimetres(client.correction_max_m),
        ],
        isPicked: client.id === picked,
        key: String(client.id),
        pick: () => pickClient(picked === client.id ? 0 : client.id),
    };
}

/** @param {State} state */
export function sampleConnections({ seconds, clients }) {
    samples = samples.filter((sample) => seconds - sample.seconds <= WINDOW_SECONDS);
    samples.push({ seconds, clients: clients.rows });
}

/** @param {State} state */
export function showConnections({ seconds, clients }) {
    clientPager.show(clients);
    fillRows("#client-rows", clients.rows.map(rowOf), String(clients.offset));

    const listed = clients.rows.map((client) => client.id);
    const ids = listed.includes(picked) ? [picked] : listed;
    for (const [name, keys] of Object.entries(CHARTS)) {
        const lines = ids.flatMap((id) => keys.map((key) => lineOf(id, key, seconds)));
        drawLines(find(`#chart-${name}`, HTMLCanvasElement), lines);
    }
}
