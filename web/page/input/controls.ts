// Joins the devices to one input, and keeps their layout in step with the keys that the game asks about.
import { element } from "../dom.js";
import { type Rows, showRows } from "../panels.js";
import { Desktop } from "./desktop.js";
import { Gamepads } from "./gamepad.js";
import { Input } from "./input.js";
import { chooseLayout, type Habits, spellKey } from "./layout.js";
import { Touch } from "./touch.js";

/** New scripts have this long to ask about a key again, so that a control which stays never leaves the thumb. */
const DOUBT_SECONDS = 0.75;

export class Controls {
    readonly input = new Input();
    readonly desktop = new Desktop(this.input, element("view"));
    private readonly touch = new Touch(this.input, element("view"));
    private readonly gamepads = new Gamepads(this.input);
    private habits: Habits = { readsMouse: false, readsGamepad: false, fieldOf: () => undefined };
    private layout = chooseLayout(this.input.asked, this.habits, false);
    private arrangedFor = "";
    private ownKeys: Rows = [];
    private doubtSecondsLeft = 0;

    /** `ownKeys` follow the game's in the list of keys. */
    adopt(habits: Habits, ownKeys: Rows): void {
        this.habits = habits;
        this.ownKeys = ownKeys;
        this.arrangedFor = "";
    }

    /** After a reload: drops each key that the new scripts don't ask about. */
    doubtKeys(): void {
        for (const key of this.input.asked) this.input.doubted.add(key);
        this.doubtSecondsLeft = DOUBT_SECONDS;
    }

    beginFrame(frameSeconds: number): void {
        const { asked, doubted } = this.input;
        this.doubtSecondsLeft -= frameSeconds;
        if (this.doubtSecondsLeft < 0 && doubted.size > 0) {
            for (const key of doubted) asked.delete(key);
            doubted.clear();
            this.arrangedFor = "";
        }
        this.gamepads.poll(this.layout, this.habits, frameSeconds);
    }

    endFrame(capturesMouse: boolean): void {
        const { asked } = this.input;
        this.input.endFrame();
        const situation = `${asked.size} ${String(capturesMouse)}`;
        if (situation === this.arrangedFor) return;
        this.arrangedFor = situation;
        this.layout = chooseLayout(asked, this.habits, capturesMouse);
        this.touch.arrange(this.layout);
        showRows("controls", [...this.legend(), ...this.ownKeys]);
    }

    private legend(): Rows {
        const { stick, buttons, touchClicks } = this.layout;
        const keys = buttons.map(({ key }) => key).concat(touchClicks ? ["MouseLeft"] : []);
        return [
            ...(typeof stick === "object" ? [[stick[0] === "A" ? "W A S D" : "Arrows", "move"] as const] : []),
            ...(this.habits.readsMouse ? [["Mouse", "aim"] as const] : []),
            ...keys
                .filter((key) => this.input.asked.has(key))
                .map((key) => [spellKey(key), this.habits.fieldOf(key) ?? ""] as const),
        ];
    }
}
