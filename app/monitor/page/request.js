// Requests to the program.

const TIMEOUT_MS = 8000;

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function request(path, options) {
    const response = await fetch(`api/${path}`, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error((await response.text()).trim());
    return response.json();
}

/**
 * @template {keyof Answers} Path
 * @param {Path} path
 * @param {Record<string, string | number>} query
 * @returns {Promise<Answers[Path]>}
 */
export function ask(path, query = {}) {
    const pairs = Object.entries(query).map(([name, value]) => [name, String(value)]);
    return request(`${path}?${new URLSearchParams(pairs)}`, {});
}

/** @type {Promise<unknown>} */
let lastChange = Promise.resolve();
let unanswered = 0;

export function isChanging() {
    return unanswered > 0;
}

/**
 * Asks for a change, and shows in `notice` why it was refused, if it was. Changes go one at a time, in order.
 * @param {string} path
 * @param {object} body
 * @param {HTMLElement} notice
 */
export async function change(path, body, notice) {
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const answer = lastChange.then(() => request(path, options));
    lastChange = answer.catch(() => {});
    unanswered++;
    try {
        await answer;
        notice.textContent = "";
    } catch (error) {
        notice.textContent = error instanceof Error ? error.message : String(error);
        notice.scrollIntoView({ block: "nearest" });
    } finally {
        unanswered--;
    }
}
