// The rollbacks panel: a timeline with a lane for each cause, and the latest explanations.

import { drawLanes, WINDOW_SECONDS } from "./chart.js";
import { pickClient, pickedClient } from "./connections.js";
import { centimetres, figure, find } from "./dom.js";
import { inspect, isInspected } from "./inspector.js";
import { refreshNow } from "./refresh.js";
import { ask } from "./request.js";
import { fillRows } from "./rows.js";

const CAUSES = new Map([
    ["late_input", "#ff8a70"],
    ["remote_input", "#5aa9ff"],
    ["unpredicted_contact", "#ffb454"],
    ["server_change", "#b69cff"],
    ["solver_drift", "#5fd39a"],
    ["unknown", "#c5cedb"],
]);
const KEPT = 5000;
const LISTED = 50;
const TALLEST_METRES = 0.25;

const filter = find("#cause-filter", HTMLSelectElement);
filter.append(new Option("every cause", ""), ...[...CAUSES.keys()].map((cause) => new Option(cause)));
filter.onchange = refreshNow;

const clientFilter = find("#client-filter", HTMLSelectElement);
clientFilter.onchange = () => pickClient(Number(clientFilter.value));

/** @typedef {Rollback & { number: number }} Numbered */

/** @type {Numbered[]} */
let kept = [];
let seen = 0;
/** The number of the one that was last picked. */
let opened = -1;

export function resetRollbacks() {
    kept = [];
    seen = 0;
    opened = -1;
}

/** @param {string} text */
function shortenNumbers(text) {
    return text.replace(/-?\d+\.\d{4,}(e-?\d+)?/g, (digits) => figure(Number(digits), 3));
}

/** @param {Numbered} rollback */
function rowOf(rollback) {
    return {
        cells: [
            { text: figure(rollback.tick), look: "quiet" },
            figure(rollback.client),
            { text: rollback.cause, look: "swatch", colour: CAUSES.get(rollback.cause) },
            `${rollback.entity}${rollback.network_id ? ` #${rollback.network_id}` : ""}`,
            rollback.field,
            shortenNumbers(rollback.predicted),
            shortenNumbers(rollback.server),
            figure(rollback.replayed_ticks, 0, "ticks"),
            centimetres(rollback.correction_m),
        ],
        key: String(rollback.number),
        isPicked: rollback.number === opened && isInspected(rollback.id),
        pick() {
            opened = rollback.number;
            inspect(rollback.id);
        },
    };
}

export async function sampleRollbacks() {
    const { total, rows } = await ask("rollbacks", { after: seen });
    seen = total;
    kept = [...kept, ...rows.map((row, index) => ({ ...row, number: total - rows.length + index }))].slice(-KEPT);
}

/**
 * Offers the clients that are listed, and those that have a rollback here.
 * @param {State} state
 */
function offerClients(state) {
    const known = [0, pickedClient(), ...state.clients.rows.map(({ id }) => id), ...kept.map(({ client }) => client)];
    const ids = [...new Set(known)].sort((a, b) => a - b);
    if (ids.join() !== [...clientFilter.options].map(({ value }) => value).join())
        clientFilter.replaceChildren(...ids.map((id) => new Option(id ? `Client ${id}` : "every client", String(id))));
    if (clientFilter.value !== String(pickedClient())) clientFilter.value = String(pickedClient());
}

/** @param {State} state */
export function showRollbacks(state) {
    offerClients(state);
    const chosen = kept.filter(({ client }) => !pickedClient() || client === pickedClient());
    const listed = chosen.filter(({ cause }) => !filter.value || cause === filter.value);
    const topic = [state.run, pickedClient(), filter.value].join();
    fillRows("#rollback-rows", listed.slice(-LISTED).reverse().map(rowOf), topic);

    const marks = chosen
        .map(({ cause, seconds, correction_m }) => ({
            cause,
            age: Math.max(0, state.seconds - seconds),
            size: Math.sqrt(Math.min(1, Math.abs(correction_m ?? 0) / TALLEST_METRES)),
        }))
        .filter(({ age }) => age <= WINDOW_SECONDS);
    drawLanes(
        find("#timeline", HTMLCanvasElement),
        [...CAUSES].map(([label, colour]) => ({ label, colour, marks: marks.filter(({ cause }) => cause === label) })),
    );
}
