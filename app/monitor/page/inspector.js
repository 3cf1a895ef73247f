// The inspector: all about one entity, and the controls that change its network settings and forecast knobs.

import { dropDrafts, isControl, showValue, watchDrafts } from "./controls.js";
import { figure, find, setText } from "./dom.js";
import { refreshNow } from "./refresh.js";
import { ask, change } from "./request.js";
import { fillRows } from "./rows.js";

const panel = find("#inspector", HTMLElement);
const inspection = find("#inspection", HTMLElement);
const network = find("#network", HTMLFieldSetElement);
const forecast = find("#forecast", HTMLFieldSetElement);
const reset = find("#forecast-reset", HTMLButtonElement);
const notice = find("#inspector-error", HTMLElement);

let inspected = "";
/** Counts picks and edits. A paused page reads the entity again only after one of those. */
let actions = 0;
/** @type {{ actions: number, entity: Entity | null } | null} */
let answer = null;
/** @type {{ label: string, scenes: number, misses: number } | null} */
let lastSeen = null;
/** The label of the entity that a scene load replaced while it was inspected. */
let replaced = "";
/** @type {HTMLElement | null} The row that Escape goes back to. */
let opener = null;

/** @param {string} id */
export function inspect(id) {
    inspected = id;
    lastSeen = null;
    replaced = "";
    actions++;
    setText(notice, "");
    dropDrafts(inspection);
    if (!id) return;
    const from = document.activeElement;
    if (from instanceof HTMLElement && !panel.contains(from)) opener = from;
    panel.focus({ preventScroll: true });
    panel.scrollIntoView({ block: "nearest" });
}

/** @param {string} id */
export function isInspected(id) {
    return id === inspected;
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
function valueOf(control) {
    if (control instanceof HTMLSelectElement) return control.value;
    return control.type === "checkbox" ? control.checked : control.valueAsNumber;
}

/**
 * @param {string} path
 * @param {object} body
 */
async function edit(path, body) {
    await change(path, { id: inspected, ...body }, notice);
    replaced = "";
    actions++;
    refreshNow();
}

watchDrafts(inspection);
inspection.addEventListener("change", async ({ target }) => {
    if (!isControl(target)) return;
    dropDrafts(target);
    await edit(forecast.contains(target) ? "forecast" : "entity", { key: target.name, value: valueOf(target) });
});

reset.onclick = async () => {
    dropDrafts(forecast);
    await edit("forecast/reset", {});
};

panel.addEventListener("keydown", ({ key, defaultPrevented }) => {
    if (key === "Escape" && !defaultPrevented) opener?.focus();
});

/**
 * The program names the knobs, and the page has a control ready only for those that aren't numbers.
 * @param {object} knobs
 */
function addKnobs(knobs) {
    for (const name of Object.keys(knobs).filter((key) => !forecast.elements.namedItem(key))) {
        const label = document.createElement("label");
        label.append(name, Object.assign(document.createElement("input"), { name, type: "number", step: "any" }));
        reset.before(label);
    }
}

/**
 * @param {HTMLFieldSetElement} controls
 * @param {object} values
 */
function fillControls(controls, values) {
    for (const [key, value] of Object.entries(values)) {
        const control = controls.elements.namedItem(key);
        if (isControl(control)) showValue(control, value);
    }
}

/**
 * @param {{ name: string, value: FieldValue }} field
 * @returns {import("./rows.js").Row}
 */
function rowOf({ name, value }) {
    const label = { text: name, look: "quiet" };
    if (Array.isArray(value)) return { cells: [label, value.map((axis) => figure(axis, 3)).join(", ")] };
    if (typeof value === "number") return { cells: [label, figure(value, Number.isInteger(value) ? 0 : 3)] };
    if (value === null || typeof value !== "object") return { cells: [label, String(value ?? "none")] };
    return { cells: [label, `→ ${value.name || "(no name)"}`], pick: () => inspect(value.id) };
}

/**
 * @param {State} state
 * @param {Entity | null} entity
 */
function noteOn(state, entity) {
    if (replaced) return `${replaced} was replaced when the scene was loaded.${entity ? " This is the new one." : ""}`;
    if (!entity) return inspected ? "This entity is gone." : "Pick an entity.";
    if (!entity.networked) return "Not networked: each peer has its own copy.";
    if (!entity.shown) return "";
    return `Shown as ${entity.shown}.${state.editable ? " Change its network settings on the server." : ""}`;
}

/**
 * @param {State} state
 * @param {{ isPaused: boolean, isSameRun: boolean }} page A handle of another run may name another entity now.
 */
export async function showInspector(state, { isPaused, isSameRun }) {
    const asked = actions;
    if (!isPaused || answer?.actions !== asked)
        answer = { actions: asked, entity: inspected && isSameRun ? await ask("entity", { id: inspected }) : null };
    if (asked !== actions) return;
    const { entity } = answer;
    const label = entity ? `${entity.name}${entity.networked ? ` #${entity.network_id}` : ""}` : "";
    // The state is read before the entity, so it may tell of the load one refresh after the entity has gone.
    if (lastSeen && lastSeen.misses <= 1 && state.scenes > lastSeen.scenes) replaced = lastSeen.label;
    if (entity) lastSeen = { label, scenes: state.scenes, misses: 0 };
    else if (lastSeen) lastSeen.misses++;
    setText("#inspector-note", noteOn(state, entity));
    setText("#inspected", label);
    inspection.hidden = !entity;
    if (!entity) return;

    network.hidden = !entity.networked;
    forecast.hidden = !entity.forecast;
    network.disabled = forecast.disabled = !state.editable || state.role === "client";
    fillControls(network, entity);
    addKnobs(entity.forecast ?? {});
    fillControls(forecast, entity.forecast ?? {});
    fillRows(
        "#field-rows",
        entity.groups.flatMap(({ name, fields }) => [
            { key: name, cells: [{ text: name, look: "heading" }, ""] },
            ...fields.map((field) => ({ ...rowOf(field), key: `${name}.${field.name}` })),
        ]),
        entity.id,
    );
}
