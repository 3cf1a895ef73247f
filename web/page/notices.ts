// What the page tells the player: its state in the middle, trouble with the link on top, and a script's errors.
import type { ScriptError } from "retick";

import { element, showText, textElement } from "./dom.js";

const MAX_SCRIPT_ERRORS = 3;
const NOT_DOWNLOADED = "The game couldn't be downloaded. Check your connection.";

export interface Offer {
    label: string;
    act(): void;
}

export const RELOAD: Offer = { label: "Try again", act: () => location.reload() };

export function messageOf(error: unknown): string {
    return error instanceof Error ? error.message : String(error);
}

/** Undefined takes the notice away. */
export function showNotice(message: string | undefined, offer?: Offer): void {
    element("notice").hidden = message === undefined;
    element("progress").hidden = true;
    showText("message", message);
    showText("retry", offer?.label);
    element("retry").onclick = () => offer?.act();
}

/** A total of 0 is one that isn't known yet. */
export function showProgress(loadedBytes: number, totalBytes: number): void {
    showNotice("Loading…");
    element("progress").hidden = false;
    if (totalBytes > 0) Object.assign(element("progress"), { max: totalBytes, value: loadedBytes });
}

export function showWarning(message: string | undefined): void {
    showText("warning", message);
}

export function clearScriptErrors(): void {
    element("errors").hidden = true;
    element("script-errors").replaceChildren();
}

/** The first errors stay, since later ones often follow from them. The console has all. */
export function showScriptError({ hook, file, line, message }: ScriptError): void {
    const list = element("script-errors");
    element("errors").hidden = false;
    element("dismiss").onclick = clearScriptErrors;
    if (list.childElementCount >= 2 * MAX_SCRIPT_ERRORS) return;
    const place = `${file}:${line}: `;
    list.append(
        textElement("dt", `Script error in ${file ? `${file}, line ${line}` : hook}`),
        textElement("dd", message.startsWith(place) ? message.slice(place.length) : message),
    );
}

/** For what only a reload may mend. */
export function showFailure(error: unknown): void {
    console.error(error);
    const reason = messageOf(error).replace(/^the game can't start: /, "");
    const isDownload = reason.startsWith("can't load") || (error instanceof Error && error.name === "DownloadError");
    showNotice(isDownload ? NOT_DOWNLOADED : `The game can't run: ${reason}`, RELOAD);
}
