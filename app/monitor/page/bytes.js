// The panel of where the snapshots' bytes go.

import { figure } from "./dom.js";
import { fillRows } from "./rows.js";

const RATE_SECONDS = 3;

/** @type {{ seconds: number, totals: Map<string, number> }[]} */
let samples = [];

export function resetBytes() {
    samples = [];
}

/** @param {number} bytes */
function size(bytes) {
    if (bytes < 1e3) return figure(bytes, 0, "B");
    return bytes < 1e6 ? figure(bytes / 1e3, 1, "kB") : figure(bytes / 1e6, 1, "MB");
}

/** @param {State} state */
export function showBytes({ seconds, bytes: kinds }) {
    const totals = new Map(kinds.map(({ name, bytes }) => [name, bytes]));
    // A client's totals start again when it dials.
    const isComparable = (/** @type {(typeof samples)[number]} */ sample) =>
        seconds - sample.seconds <= RATE_SECONDS &&
        [...sample.totals].every(([name, bytes]) => bytes <= (totals.get(name) ?? 0));
    samples = samples.filter(isComparable);
    const oldest = samples[0];
    samples.push({ seconds, totals });

    const span = oldest ? seconds - oldest.seconds : 0;
    const used = kinds
        .filter(({ bytes }) => bytes > 0)
        .map(({ name, bytes }) => ({ name, bytes, gained: oldest ? bytes - (oldest.totals.get(name) ?? 0) : 0 }))
        .sort((a, b) => b.gained - a.gained || b.bytes - a.bytes);
    const sum = used.reduce((total, { gained }) => total + gained, 0);
    const rows = used.map(({ name, bytes, gained }) => {
        const percent = sum > 0 ? (100 * gained) / sum : null;
        const bar = { text: figure(percent, 1, "%"), look: "bar", share: `${percent ?? 0}%` };
        return { cells: [name, bar, span > 0 ? `${size(gained / span)}/s` : "–", size(bytes)] };
    });
    fillRows("#byte-rows", rows);
}
