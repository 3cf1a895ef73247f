// Lua's names for the browser's keys and buttons. adapters/lua/api/key_names.c has the list.

const SIGNS: Record<string, string> = {
    Minus: "-",
    Equal: "=",
    BracketLeft: "[",
    BracketRight: "]",
    Backslash: "\\",
    Semicolon: ";",
    Quote: "'",
    Backquote: "`",
    Comma: ",",
    Period: ".",
    Slash: "/",
    NumpadAdd: "Keypad+",
    NumpadSubtract: "Keypad-",
    NumpadMultiply: "Keypad*",
    NumpadDivide: "Keypad/",
    NumpadDecimal: "Keypad.",
};

/** By `MouseEvent.button`. */
export const MOUSE_BUTTONS = ["MouseLeft", "MouseMiddle", "MouseRight", "MouseBack", "MouseForward"];

/** By their place in the browser's standard layout, where 6 and 7 are the triggers. */
export const GAMEPAD_BUTTONS = [
    ...["A", "B", "X", "Y", "LeftShoulder", "RightShoulder", "", ""],
    ...["Back", "Start", "LeftStick", "RightStick", "Up", "Down", "Left", "Right"],
].map((name) => name && `Gamepad${name}`);

/** Of a `KeyboardEvent.code`. The left Shift key is both "LeftShift" and "Shift". */
export function namesOfKey(code: string): string[] {
    const [, modifier, side] = /^(Shift|Control|Alt)(Left|Right)$/.exec(code.replace("Ctrl", "Control")) ?? [];
    if (modifier && side) return [side + modifier, modifier].map((name) => name.replace("Control", "Ctrl"));
    if (code === "NumpadEnter") return ["KeypadEnter", "Enter"];
    return [SIGNS[code] ?? code.replace(/^(Key|Digit|Arrow)/, "").replace("Numpad", "Keypad")];
}

/** Whether a script means the key `name` by `typed`, where case, spaces and underscores don't matter. */
export function isSpelled(typed: string, name: string): boolean {
    const bare = (text: string) => text.replace(/[ _]/g, "").toLowerCase();
    return [typed, namesOfKey(typed)[0] ?? ""].some((spelling) => bare(spelling) === bare(name));
}
