// The rollbacks panel: a timeline with a lane for each cause, and the latest explanations.

import { drawLanes, WINDOW_SECONDS } from "./chart.js";
import { centimetres, figure, fillRows, find } from "./dom.js";
import { inspect } from "./inspector.js";
import { refreshNow } from "./refresh.js";
import { ask } from "./request.js";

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

/** @type {Rollback[]} */
let kept = [];
let seen = 0;

export function resetRollbacks() {
    kept = [];
    seen = 0;
}

/** @param {string} text */
function shortenNumbers(text) {
    return text.replace(/-?\d+\.\d{4,}(e-?\d+)?/g, (digits) => figure(Number(digits), 3));
}

/** @param {Rollback} rollback */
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
        pick: () => inspect(rollback.id),
    };
}

/** @param {State} state */
export async function showRollbacks(state) {
    const { total, rows } = await ask("rollbacks", { after: seen });
    seen = total;
    kept = [...kept, ...rows].slice(-KEPT);

    const listed = kept.filter(({ cause }) => !filter.value || cause === filter.value);
    fillRows("#rollback-rows", listed.slice(-LISTED).reverse().map(rowOf));

    const marks = kept
        .map(({ cause, tick, correction_m }) => ({
            cause,
            age: (state.tick - tick) / state.tick_rate,
            size: Math.sqrt(Math.min(1, Math.abs(correction_m ?? 0) / TALLEST_METRES)),
        }))
        .filter(({ age }) => age >= 0 && age <= WINDOW_SECONDS);
    drawLanes(
        find("#timeline", HTMLCanvasElement),
        [...CAUSES].map(([label, colour]) => ({ label, colour, marks: marks.filter(({ cause }) => cause === label) })),
    );
}
