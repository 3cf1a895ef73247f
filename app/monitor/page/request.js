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

/**
 * Asks for a change, and shows in `notice` why it was refused, if it was.
 * @param {string} path
 * @param {object} body
 * @param {HTMLElement} notice
 */
export async function change(path, body, notice) {
    try {
        const headers = { "Content-Type": "application/json" };
        await request(path, { method: "POST", headers, body: JSON.stringify(body) });
        notice.textContent = "";
    } catch (error) {
        notice.textContent = error instanceof Error ? error.message : String(error);
    }
}
