// The list of entities. The program searches and pages it, so the page stays light in a world of any size.

import { figure, fillRows, find, Pager } from "./dom.js";
import { inspect, isInspected } from "./inspector.js";
import { refreshNow } from "./refresh.js";
import { ask } from "./request.js";

const pager = new Pager("#entity-pager");
const search = find("#search", HTMLInputElement);
search.oninput = () => {
    pager.offset = 0;
    refreshNow();
};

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
        isPicked: isInspected(entity.id),
        pick: () => inspect(entity.id),
    };
}

export async function showEntities() {
    const page = await ask("entities", { search: search.value.trim(), offset: pager.offset });
    pager.show(page);
    fillRows("#entity-rows", page.rows.map(rowOf));
}
