// The inspector: all about one entity, and the controls that change its network settings and forecast knobs.

import { figure, fillRows, find, setText } from "./dom.js";
import { refreshNow } from "./refresh.js";
import { ask, change } from "./request.js";

const network = find("#network", HTMLFieldSetElement);
const forecast = find("#forecast", HTMLFieldSetElement);
const reset = find("#forecast-reset", HTMLButtonElement);
const notice = find("#inspector-error", HTMLElement);

let inspected = "";
/** The control that holds a value which the user hasn't finished, or the program hasn't answered. */
let editing = /** @type {EventTarget | null} */ (null);

/** @param {string} id */
export function inspect(id) {
    inspected = id;
    editing = null;
    setText(notice, "");
    if (id) find("#inspector", HTMLElement).scrollIntoView({ block: "nearest" });
    refreshNow();
}

/** @param {string} id */
export function isInspected(id) {
    return id === inspected;
}

/** @param {unknown} element */
function isControl(element) {
    return element instanceof HTMLInputElement || element instanceof HTMLSelectElement;
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
function valueOf(control) {
    if (control instanceof HTMLSelectElement) return control.value;
    return control.type === "checkbox" ? control.checked : control.valueAsNumber;
}

const inspection = find("#inspection", HTMLElement);
inspection.addEventListener("input", ({ target }) => void (editing = target));
inspection.addEventListener("change", async ({ target }) => {
    if (!isControl(target)) return;
    const path = forecast.contains(target) ? "forecast" : "entity";
    await change(path, { id: inspected, key: target.name, value: valueOf(target) }, notice);
    if (editing === target) editing = null;
    refreshNow();
});

reset.onclick = async () => {
    await change("forecast/reset", { id: inspected }, notice);
    refreshNow();
};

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
        if (!isControl(control) || control === editing) continue;
        const text = String(typeof value === "number" && value % 1 ? Number(value.toPrecision(6)) : value);
        if (control instanceof HTMLInputElement && control.type === "checkbox") control.checked = value === true;
        else if (control.value !== text) control.value = text;
    }
}

/**
 * @param {{ name: string, value: FieldValue }} field
 * @returns {import("./dom.js").Row}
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
    if (!entity) return inspected ? "This entity is gone." : "Pick an entity.";
    if (!entity.networked) return "Not networked: each peer has its own copy.";
    if (!entity.shown) return "";
    return `Shown as ${entity.shown}.${state.editable ? " Change its network settings on the server." : ""}`;
}

/** @param {State} state */
export async function showInspector(state) {
    const id = inspected;
    const entity = id ? await ask("entity", { id }) : null;
    if (id !== inspected) return;
    setText("#inspector-note", noteOn(state, entity));
    setText("#inspected", entity ? `${entity.name}${entity.networked ? ` #${entity.network_id}` : ""}` : "");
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
            { cells: [{ text: name, look: "heading" }, ""] },
            ...fields.map(rowOf),
        ]),
    );
}
