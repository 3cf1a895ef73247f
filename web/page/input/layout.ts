// Chooses a stick and buttons for a game, from the keys that it asks about. Touch and gamepads press those keys.
import type { Field, Vec2 } from "retick";

import { isSpelled } from "./key_names.js";

/** Left, right, down and up. */
const CROSSES = [
    ["A", "D", "S", "W"],
    ["Left", "Right", "Down", "Up"],
];
/** A stick holds a key beyond this tilt, within 67.5 degrees of its direction. That makes eight equal sectors. */
const LEAST_TILT = 0.3,
    LEAST_SHARE = Math.sin(Math.PI / 8);
const MAX_BUTTONS = 12;

/** What is known of a game besides the keys that it asks about. */
export interface Habits {
    readsMouse: boolean;
    readsGamepad: boolean;
    /** The input field that a key sets, if that is known. */
    fieldOf(key: string): string | undefined;
}

export interface Button {
    key: string;
    label: string;
}

export interface Layout {
    /** The four keys that the stick holds; "analog" when it is the gamepad's left stick. */
    stick: readonly string[] | "analog" | undefined;
    buttons: Button[];
    /** A touch on the picture is the left mouse button, at that place. */
    touchClicks: boolean;
}

/** It reads the text, since running `on_input` with keys that nobody pressed could have effects. */
export function habitsOfScripts(scripts: readonly string[], input: readonly Field[]): Habits {
    const code = scripts.join("\n").replace(/--.*/g, "");
    const buttons = new Set(input.filter(({ type }) => type === "button" || type === "bool").map(({ name }) => name));
    const uses = [...code.matchAll(/\b(\w+) ?= ?(is_key_[^,}=\n]*)/g)]
        .filter(([, field = ""]) => buttons.has(field))
        .flatMap(([, field, value = ""]) =>
            [...value.matchAll(/["']([^"']+)["']/g)].map(([, typed = ""]) => ({ field, typed })),
        );
    return {
        readsMouse: /\bmouse\s*\(/.test(code),
        readsGamepad: /\bgamepad\s*\(/.test(code),
        fieldOf: (key) => uses.find(({ typed }) => isSpelled(typed, key))?.field,
    };
}

export function spellKey(key: string): string {
    return key === "MouseLeft" ? "Click" : key.replace(/^Gamepad/, "").replace(/([a-z])([A-Z])/g, "$1 $2");
}

export function chooseLayout(asked: ReadonlySet<string>, habits: Habits, capturesMouse: boolean): Layout {
    // One key of a cross is more likely a button, such as S for a shield.
    const crosses = CROSSES.filter((keys) => keys.filter((key) => asked.has(key)).length > 1);
    const touchClicks = habits.readsMouse && !capturesMouse;
    const taken = new Set([...crosses.flat(), ...(touchClicks ? ["MouseLeft"] : [])]);
    const buttons = new Map<string, Button>();
    // Those that set a field come first, nearest to the thumb. Keys that set the same field share a button.
    const keys = [...asked].filter((key) => !taken.has(key));
    for (const key of [...keys.filter((key) => habits.fieldOf(key)), ...keys]) {
        const field = habits.fieldOf(key);
        const id = field === undefined ? key : `field ${field}`;
        if (!buttons.has(id)) buttons.set(id, { key, label: field ?? spellKey(key) });
    }
    const stick = crosses[0] ?? (habits.readsGamepad ? "analog" : undefined);
    return { stick, buttons: [...buttons.values()].slice(0, MAX_BUTTONS), touchClicks };
}

/** Which of a cross's keys a stick holds. */
export function keysOfStick(cross: readonly string[], { x, y }: Vec2): string[] {
    const tilt = Math.hypot(x, y);
    const shares = [-x, x, -y, y];
    return tilt < LEAST_TILT ? [] : cross.filter((_, index) => (shares[index] ?? 0) > LEAST_SHARE * tilt);
}
