// Feeds the keyboard and the mouse to the input, and holds the pointer for a game that wants it.
import type { Input } from "./input.js";
import { MOUSE_BUTTONS, namesOfKey } from "./key_names.js";

/** By `WheelEvent.deltaMode`: pixels, lines and pages. */
const DELTAS_A_NOTCH = [100, 3, 1];
/** The bit of `MouseEvent.buttons` for each of MOUSE_BUTTONS. */
const BUTTON_BITS = [1, 4, 2, 8, 16];

export class Desktop {
    /** What the page does with a key that the game hasn't asked about. */
    readonly shortcuts = new Map<string, () => void>();
    private wantsPointer = false;

    constructor(
        private readonly input: Input,
        private readonly surface: HTMLElement,
    ) {
        addEventListener("keydown", (event) => this.press(event));
        addEventListener("keyup", ({ code, key }) => {
            // macOS sends no release for a key that goes up under Command.
            if (key === "Meta") input.releaseAll();
            else input.hold(code, []);
        });
        // The releases of keys that are down now go to another window.
        addEventListener("blur", () => input.releaseAll());
        for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const)
            surface.addEventListener(type, (event) => event.pointerType === "touch" || this.point(event));
        surface.addEventListener("contextmenu", (event) => event.preventDefault());
        // These buttons would leave the page.
        surface.addEventListener("mouseup", (event) => {
            if (input.asked.has(MOUSE_BUTTONS[event.button] ?? "")) event.preventDefault();
        });
        surface.addEventListener(
            "wheel",
            ({ deltaY, deltaMode }) => (input.devices.wheel -= deltaY / (DELTAS_A_NOTCH[deltaMode] ?? 1)),
            { passive: true },
        );
    }

    /** A browser gives the pointer only on a click. */
    get awaitsClick(): boolean {
        return this.wantsPointer && !document.pointerLockElement;
    }

    capturePointer(isWanted: boolean): void {
        this.wantsPointer = isWanted;
        if (!isWanted && document.pointerLockElement) document.exitPointerLock();
    }

    private press(event: KeyboardEvent): void {
        const { target, code, metaKey, ctrlKey, repeat } = event;
        if (target instanceof HTMLInputElement || metaKey) return;
        if (target instanceof HTMLButtonElement && target.offsetParent) return;
        const names = namesOfKey(code);
        const { asked } = this.input;
        if (ctrlKey && !["Ctrl", "LeftCtrl", "RightCtrl"].some((name) => asked.has(name))) return;
        const isGames = names.some((name) => asked.has(name));
        const shortcut = isGames ? undefined : this.shortcuts.get(names.at(-1) ?? "");
        if (isGames || shortcut) event.preventDefault();
        if (repeat) return;
        if (shortcut) shortcut();
        else this.input.hold(code, names);
    }

    /** A second button that goes down or up comes as a move, so each event is read for all of them. */
    private point(event: PointerEvent): void {
        const held = MOUSE_BUTTONS.filter((_, index) => event.buttons & (BUTTON_BITS[index] ?? 0));
        this.input.hold("mouse", held);
        if (!document.pointerLockElement) this.input.pointAt(event);
        if (event.type === "pointermove") this.input.moveMouse(event.movementX, event.movementY);
        if (event.type !== "pointerdown" || document.pointerLockElement) return;
        this.surface.setPointerCapture(event.pointerId);
        // A browser refuses for a moment after Esc; the next click tries again.
        if (this.wantsPointer) Promise.resolve(this.surface.requestPointerLock()).catch(console.debug);
    }
}
