// The text over the game. Names and values come from the server, so they only ever go in as text.
import type { Client, Entity, FieldValue } from "retick";

export type Rows = readonly (readonly [string, string])[];

const TRANSPORT_NAMES = { webtransport: "WebTransport", websocket: "WebSocket" };
const MAX_COMPONENT_ROWS = 16;

export function element(id: string): HTMLElement {
    const found = document.getElementById(id);
    if (!found) throw new Error(`index.html lacks the element "${id}"`);
    return found;
}

function showRows(id: string, rows: Rows): void {
    const cell = (tag: string, textContent: string) => Object.assign(document.createElement(tag), { textContent });
    element(id).replaceChildren(...rows.flatMap(([name, value]) => [cell("dt", name), cell("dd", value)]));
    element(id).hidden = rows.length === 0;
}

export function showNotice(message: string | undefined, offersRetry = false): void {
    element("notice").hidden = message === undefined;
    element("message").textContent = message ?? "";
    element("retry").hidden = !offersRetry;
}

export function showControls(legend: Rows): void {
    showRows("controls", legend);
}

function spell(client: Client, value: FieldValue): string {
    if (value === null) return "none";
    if (Array.isArray(value)) return value.map((item) => spell(client, item)).join("; ");
    if (typeof value === "number") return String(Number(value.toFixed(1)));
    if (typeof value === "bigint") return client.world.describe(value)?.name ?? "none";
    if (typeof value === "object")
        return (Object.values(value) as number[]).map((part) => spell(client, part)).join(", ");
    return String(value);
}

function componentRows(client: Client, entity: Entity): Rows {
    return [...client.world.schema.components.keys()].flatMap((component) =>
        Object.entries(client.world.get(entity, component) ?? {}).map(
            ([field, value]) => [`${component} ${field}`, spell(client, value)] as const,
        ),
    );
}

const shapeless = new WeakMap<Client, Map<Entity, boolean>>();

/** An entity with no shape, such as a scoreboard, is shown by its components. */
function shapelessEntities(client: Client): Entity[] {
    const known = shapeless.get(client);
    const now = new Map(
        client.world
            .entities()
            .map((entity) => [entity, known?.get(entity) ?? client.world.describe(entity)?.shape === "none"]),
    );
    shapeless.set(client, now);
    return [...now.keys()].filter((entity) => now.get(entity));
}

export function showFigures(client: Client): void {
    const stats = client.stats();
    element("link").hidden = false;
    document.title = element("name").textContent = client.gameName || "Retick";
    showRows("figures", [
        ["Player", String(client.id)],
        ["Transport", TRANSPORT_NAMES[client.transport]],
        ["Round trip", `${stats.rttMs.toFixed(0)} ms`],
        ["Loss", `${stats.lossPct.toFixed(1)}%`],
        ["Down, up", `${stats.downKbps.toFixed(0)}, ${stats.upKbps.toFixed(0)} kbit/s`],
    ]);
    const shown = new Set([client.avatar ?? [], shapelessEntities(client).slice(0, MAX_COMPONENT_ROWS)].flat());
    showRows("components", [...shown].flatMap((entity) => componentRows(client, entity)).slice(0, MAX_COMPONENT_ROWS));
}
