// The tables over the game: the link's figures, and any other rows.
import type { Stats, TransportName } from "retick";

import { element, showText, textElement } from "./dom.js";

export type Rows = readonly (readonly [string, string])[];

const TRANSPORT_NAMES = { webtransport: "WebTransport", websocket: "WebSocket" };

export function showRows(id: string, rows: Rows): void {
    element(id).replaceChildren(
        ...rows.flatMap(([name, value]) => [textElement("dt", name), textElement("dd", value)]),
    );
}

export function showName(name: string): void {
    document.title = name || "Retick";
    showText("name", document.title);
}

export interface Figures {
    id: number;
    transport: TransportName | undefined;
    stats: Stats;
}

/** While the server is silent, the last round trip says nothing of the link. */
export function showFigures(figures: Figures | undefined, isSilent: boolean): void {
    if (!figures) {
        showRows("figures", [["Not connected", ""]]);
        return;
    }
    const { id, transport, stats } = figures;
    const measured = (text: string) => (isSilent ? "no answer" : text);
    showRows("figures", [
        ["Player", String(id)],
        ["Transport", transport ? TRANSPORT_NAMES[transport] : ""],
        ["Round trip", measured(`${stats.rttMs.toFixed(0)} ms`)],
        ["Loss", measured(`${stats.lossPct.toFixed(1)}%`)],
        ["Down, up", `${stats.downKbps.toFixed(0)}, ${stats.upKbps.toFixed(0)} kbit/s`],
        ...(stats.predicted > 0 ? [["Rollbacks", `${stats.rollbacks} of ${stats.snapshots}`] as const] : []),
    ]);
}
