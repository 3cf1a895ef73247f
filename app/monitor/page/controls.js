// Keeps each control true to the program. What a user types is a draft, marked as one, until they send it or move on.

import { refreshNow } from "./refresh.js";
import { isChanging } from "./request.js";

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

/** @param {unknown} element */
export function isControl(element) {
    return element instanceof HTMLInputElement || element instanceof HTMLSelectElement;
}

/** @param {Element} scope A control, or something that holds some. */
export function dropDrafts(scope) {
    for (const element of [scope, ...scope.querySelectorAll(".draft")]) element.classList.remove("draft");
    refreshNow();
}

/** @param {HTMLElement} panel */
export function watchDrafts(panel) {
    panel.addEventListener("input", ({ target }) => void (isControl(target) && target.classList.add("draft")));
    panel.addEventListener("focusout", refreshNow);
    panel.addEventListener("keydown", (event) => {
        const { target, key } = event;
        if (!isControl(target)) return;
        const scope = target.form ?? target;
        if (key === "Enter" && !target.form) dropDrafts(target);
        if (key !== "Escape" || !(scope.matches(".draft") || scope.querySelector(".draft"))) return;
        event.preventDefault();
        dropDrafts(scope);
    });
    // Safari gives a clicked button no focus, so the form's drafts would count as abandoned.
    for (const button of panel.querySelectorAll("form button"))
        button.addEventListener("mousedown", (event) => event.preventDefault());
}

/**
 * @param {Control} control
 * @param {unknown} value The program's.
 */
export function showValue(control, value) {
    if (!(control.form ?? control).contains(document.activeElement)) control.classList.remove("draft");
    if (control.classList.contains("draft") || isChanging()) return;
    const text = String(typeof value === "number" && value % 1 ? Number(value.toPrecision(6)) : value);
    if (control instanceof HTMLInputElement && control.type === "checkbox") control.checked = value === true;
    else if (control.value !== text) control.value = text;
}
