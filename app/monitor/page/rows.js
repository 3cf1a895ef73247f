// Fills tables. Their rows hold still for a user who is about to pick one, and take one stop of the Tab key.

import { find, setText } from "./dom.js";
import { refreshNow } from "./refresh.js";

/**
 * `look` is a class, and `colour` and `share` are variables that the style sheet reads.
 * @typedef {string | { text: string, look: string, colour?: string, share?: string }} Cell
 */

/**
 * `key` says what a row stands for. A table whose rows can be picked gives each one.
 * @typedef {{ cells: Cell[], key?: string, pick?: () => void, isPicked?: boolean }} Row
 */

/** @type {WeakMap<HTMLTableSectionElement, Table>} */
const tables = new WeakMap();

/**
 * @param {HTMLTableCellElement} element
 * @param {Cell} cell
 */
function fillCell(element, cell) {
    const { text, look, colour = "", share = "" } = typeof cell === "string" ? { text: cell, look: "" } : cell;
    setText(element, text);
    element.className = look;
    element.title = text.length > 20 ? text : "";
    element.style.setProperty("--colour", colour);
    element.style.setProperty("--share", share);
}

class Table {
    #body;
    #topic = "";
    #isPointedAt = false;
    /** @type {Row[]} */
    #shown = [];

    /** @param {HTMLTableSectionElement} body */
    constructor(body) {
        this.#body = body;
        body.onpointerenter = () => void (this.#isPointedAt = true);
        body.onpointerleave = () => {
            this.#isPointedAt = false;
            if (body.classList.contains("held")) refreshNow();
        };
        body.onkeydown = (event) => this.#press(event);
    }

    #pickable() {
        return [...this.#body.rows].filter((row) => row.onclick);
    }

    /** @param {KeyboardEvent} event */
    #press(event) {
        const rows = this.#pickable();
        const at = rows.findIndex((row) => row === event.target);
        const moves = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: rows.length - 1 };
        const to = new Map(Object.entries(moves)).get(event.key);
        if (event.key === "Enter" || event.key === " ") rows[at]?.click();
        else if (to !== undefined) this.#placeTabStop(rows[to] ?? rows[at])?.focus();
        else return;
        event.preventDefault();
    }

    /** @param {HTMLTableRowElement | undefined} stop */
    #placeTabStop(stop) {
        for (const row of this.#pickable()) row.tabIndex = row === stop ? 0 : -1;
        return stop;
    }

    /**
     * Each row that is shown keeps its place, with its latest values. New ones may only follow them.
     * @param {Row[]} rows
     */
    #hold(rows) {
        const latest = new Map(rows.map((row) => [row.key, row]));
        const keys = new Set(this.#shown.map((row) => row.key));
        const last = rows.map((row) => keys.has(row.key)).lastIndexOf(true);
        return [...this.#shown.map((row) => latest.get(row.key) ?? row), ...(last < 0 ? [] : rows.slice(last + 1))];
    }

    /**
     * @param {Row[]} rows
     * @param {string} topic
     */
    fill(rows, topic) {
        const body = this.#body;
        const isAimedAt = this.#isPointedAt || body.querySelector(":focus-visible") !== null;
        const isHeld = isAimedAt && topic === this.#topic && this.#shown.some((row) => row.pick);
        if (topic !== this.#topic) body.closest(".scroll")?.scrollTo({ top: 0 });
        this.#topic = topic;
        this.#shown = isHeld ? this.#hold(rows) : rows;
        body.classList.toggle("held", isHeld);

        const current = new Set(rows);
        while (body.rows.length > this.#shown.length) body.deleteRow(-1);
        this.#shown.forEach((shown, index) => {
            const row = body.rows[index] ?? body.insertRow();
            shown.cells.forEach((cell, column) => fillCell(row.cells[column] ?? row.insertCell(), cell));
            row.classList.toggle("picked", shown.isPicked ?? false);
            row.classList.toggle("stale", !current.has(shown));
            row.onclick = shown.pick ?? null;
            if (!shown.pick) row.removeAttribute("tabindex");
        });
        const pickable = this.#pickable();
        const focused = pickable.find((row) => row === document.activeElement);
        this.#placeTabStop(focused ?? pickable.find((row) => row.classList.contains("picked")) ?? pickable[0]);
    }
}

/**
 * Reuses the table's elements, so that a click or the focus survives a refresh. `topic` is what the user asked to see,
 * such as a search and a page. A new one is shown at once, from its top.
 * @param {HTMLTableSectionElement | string} target
 * @param {Row[]} rows
 */
export function fillRows(target, rows, topic = "") {
    const body = typeof target === "string" ? find(target, HTMLTableSectionElement) : target;
    const table = tables.get(body) ?? new Table(body);
    tables.set(body, table);
    table.fill(rows, topic);
}
