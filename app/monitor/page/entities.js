// The list of entities. The program searches and pages it, so the page stays light in a world of any size.

import { figure, find, Pager } from "./dom.js";
import { inspect, isInspected } from "./inspector.js";
import { refreshNow } from "./refresh.js";
import { ask } from "./request.js";
import { fillRows } from "./rows.js";

const pager = new Pager("#entity-pager");
const search = find("#search", HTMLInputElement);
search.oninput = () => {
    pager.offset = 0;
    refreshNow();
};

/** @type {{ topic: string, page: Page<EntityRow> } | null} */
let listed = null;

/** @param {string} text */
function quiet(text) {
    return { text, look: "quiet" };
}

/** @param {EntityRow} entity */
function rowOf(entity) {
    const view = entity.shown && entity.shown !== entity.view ? `${entity.view}: ${entity.shown}` : entity.view;
    const owner = entity.owner ? `client ${entity.owner}` : quiet("server");
    return {
        cells: [
            entity.name || quiet("(no name)"),
            ...(entity.networked ? [`#${entity.network_id}`, owner, view] : [quiet("not networked"), "", ""]),
            entity.asleep && entity.body === "dynamic" ? quiet("dynamic, asleep") : entity.body,
            entity.position.map((value) => figure(value, 2)).join(", "),
        ],
        key: entity.id,
        isPicked: isInspected(entity.id),
        pick: () => inspect(entity.id),
    };
}

/**
 * @param {State} state
 * @param {boolean} isPaused Then only another search or page is read.
 */
export async function showEntities(state, isPaused) {
    const query = { search: search.value.trim(), offset: pager.offset };
    const topic = JSON.stringify([state.run, query]);
    if (!isPaused || listed?.topic !== topic) listed = { topic, page: await ask("entities", query) };
    pager.show(listed.page);
    fillRows("#entity-rows", listed.page.rows.map(rowOf), topic);
}
