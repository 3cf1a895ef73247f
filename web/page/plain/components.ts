// Lists the components of the avatar and of entities with no shape, in place of what a script would show.
import type { Client, Entity, FieldValue } from "retick";

import type { Rows } from "../panels.js";

const MAX_COMPONENT_ROWS = 16;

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

export function listComponents(client: Client): Rows {
    const shown = new Set([client.avatar ?? [], shapelessEntities(client).slice(0, MAX_COMPONENT_ROWS)].flat());
    return [...shown].flatMap((entity) => componentRows(client, entity)).slice(0, MAX_COMPONENT_ROWS);
}
