// Finds the script's errors among the lines of the log, in the form that adapters/lua/call.c writes them.
import type { ScriptError } from "./types.js";

const HEADING = /^script error in ([^:]+): (.*)$/s;
const TRACE_INDENT = "    ";
const PLACE = /^(.+?\.lua):(\d+):/;

/** `lines` are those of one frame, at the level "error". */
export function findScriptErrors(lines: readonly string[]): ScriptError[] {
    const found: Omit<ScriptError, "file" | "line">[] = [];
    for (const line of lines) {
        const [, hook, message = ""] = HEADING.exec(line) ?? [];
        if (hook !== undefined) found.push({ hook, message, trace: [] });
        else if (line.startsWith(TRACE_INDENT)) found.at(-1)?.trace.push(line.slice(TRACE_INDENT.length));
    }
    return found.map((error) => {
        // A message has no place of its own after `error(text, 0)`, or in a chunk that `load` made.
        const [, file = "", line = 0] =
            [error.message, ...error.trace].map((text) => PLACE.exec(text)).find(Boolean) ?? [];
        return { ...error, file, line: Number(line) };
    });
}
