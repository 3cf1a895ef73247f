// Puts values on the page. They only ever become text, never markup.

import { refreshNow } from "./refresh.js";

/**
 * @template {HTMLElement} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 */
export function find(selector, kind) {
    const element = document.querySelector(selector);
    if (!(element instanceof kind)) throw new Error(`the page has no ${kind.name} at ${selector}`);
    return element;
}

/**
 * Leaves text that is unchanged alone, so that it stays selected.
 * @param {HTMLElement | string} target
 * @param {string} text
 */
export function setText(target, text) {
    const element = typeof target === "string" ? find(target, HTMLElement) : target;
    if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {Figure} value
 * @param {number} decimals
 * @param {string} unit
 */
export function figure(value, decimals = 0, unit = "") {
    if (value === null) return "–";
    const digits = Math.abs(value) < 0.5 * 10 ** -decimals ? (0).toFixed(decimals) : value.toFixed(decimals);
    return `${decimals === 0 ? Number(digits).toLocaleString("en") : digits} ${unit}`.trim();
}

/** @param {Figure} metres */
export function centimetres(metres) {
    return figure(metres === null ? null : metres * 100, 1, "cm");
}

/** Steps through a list that the program gives a page at a time. */
export class Pager {
    offset = 0;
    #size = 1;
    #label = document.createElement("span");
    #buttons = ["Previous", "Next"].map((text, index) => {
        const button = document.createElement("button");
        button.textContent = text;
        button.onclick = () => {
            this.offset = Math.max(0, this.offset + (index === 0 ? -this.#size : this.#size));
            refreshNow();
        };
        return button;
    });

    /** @param {string} selector */
    constructor(selector) {
        find(selector, HTMLElement).append(this.#label, ...this.#buttons);
    }

    /** @param {Page<unknown>} page */
    show({ total, offset, size }) {
        this.#size = size;
        if (this.offset > 0 && this.offset >= total) {
            this.offset = Math.max(0, Math.ceil(total / size) - 1) * size;
            refreshNow();
        }
        const last = Math.min(total, offset + size);
        const range = total > size ? `${figure(offset + 1)}–${figure(last)} of ` : "";
        setText(this.#label, `${range}${figure(total)}${range ? "" : " in all"}`);
        this.#buttons.forEach((button, index) => {
            button.hidden = total <= size;
            button.disabled = index === 0 ? offset === 0 : last === total;
        });
    }
}
