// The last lines of chat, and the one that the player is typing.
import { cssColor, element, textElement } from "./dom.js";
import type { Controls } from "./input/controls.js";
import { messageOf } from "./notices.js";

const MAX_LINES = 8;
const SHOWN_MS = 12000;
const MAX_BYTES = 512;
const SERVER_COLOR = 0xc4c8ceff;

/** Halfway to white, to read against the dark panel. */
function paler(color: number): number {
    return ((color >>> 1) & 0x7f7f7f00) + 0x808080ff;
}

export class Chat {
    /** Sends a line, or throws why it can't. */
    say: ((text: string) => void) | undefined;
    private readonly draft = element("draft") as HTMLInputElement;

    constructor({ desktop, input }: Controls) {
        const { draft } = this;
        const open = () => {
            input.releaseAll();
            draft.hidden = false;
            draft.focus();
        };
        desktop.shortcuts.set("Enter", open).set("F2", open);
        element("say").onclick = open;
        draft.onblur = () => (draft.hidden = true);
        draft.onkeydown = ({ key, isComposing, repeat }) => {
            if (isComposing || repeat || (key !== "Enter" && key !== "Escape")) return;
            if (key === "Enter" && draft.value && !this.send(draft.value)) return;
            draft.value = "";
            draft.blur();
        };
    }

    /** `color` is the player's, as 0xRRGGBBAA. The server is player 0. */
    add(from: number, text: string, color: number): void {
        this.show(from ? `Player ${from}` : "Server", from ? paler(color) : SERVER_COLOR, text);
    }

    /** A line that fails stays in the box. */
    private send(text: string): boolean {
        try {
            if (new TextEncoder().encode(text).length > MAX_BYTES) throw new Error("the line is too long");
            this.say?.(text);
            return true;
        } catch (error) {
            this.show("Not sent", SERVER_COLOR, messageOf(error));
            return false;
        }
    }

    /** The speaker has a column of its own, so no text can pose as a line of somebody else's. */
    private show(speaker: string, color: number, text: string): void {
        const [lines, line, name] = [element("lines"), textElement("p", ""), textElement("b", speaker)];
        name.style.color = cssColor(color);
        line.append(name, textElement("bdi", text));
        lines.append(line);
        if (lines.childElementCount > MAX_LINES) lines.firstElementChild?.remove();
        // The time runs from the next frame, so a line that comes to a hidden tab waits to be read.
        requestAnimationFrame(() => setTimeout(() => line.classList.add("old"), SHOWN_MS));
    }
}
