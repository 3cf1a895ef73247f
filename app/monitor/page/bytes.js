// The panel of where the snapshots' bytes go.

import { figure, fillRows } from "./dom.js";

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
    samples = samples.filter((sample) => seconds - sample.seconds <= RATE_SECONDS);
    const oldest = samples[0];
    samples.push({ seconds, totals: new Map(kinds.map(({ name, bytes }) => [name, bytes])) });

    const sum = kinds.reduce((total, { bytes }) => total + bytes, 0);
    const used = kinds.filter(({ bytes }) => bytes > 0).sort((a, b) => b.bytes - a.bytes);
    const rows = used.map(({ name, bytes }) => {
        const gained = Math.max(0, bytes - (oldest?.totals.get(name) ?? 0));
        const rate = oldest && seconds > oldest.seconds ? `${size(gained / (seconds - oldest.seconds))}/s` : "–";
        const percent = (100 * bytes) / sum;
        const bar = { text: figure(percent, 1, "%"), look: "bar", share: `${percent}%` };
        return { cells: [name, bar, rate, size(bytes)] };
    });
    fillRows("#byte-rows", rows);
}
