// The stick and buttons on a touch screen. A finger on the picture is the mouse, and two turn and zoom the camera.
import { element, textElement } from "../dom.js";
import type { Input } from "./input.js";
import { keysOfStick, type Layout } from "./layout.js";

/** A thumb has less room than a mouse. */
const AIM_GAIN = 2;
const NOTCHES_A_DOUBLING = 6;

interface Finger {
    /** What it came down on, which keeps it wherever it goes. */
    control: HTMLElement;
    clientX: number;
    clientY: number;
}

export class Touch {
    private readonly fingers = new Map<number, Finger>();
    private readonly stick = element("stick");
    private readonly buttons = new Map<HTMLElement, string>();
    private layout: Layout = { stick: undefined, buttons: [], touchClicks: false };

    constructor(
        private readonly input: Input,
        private readonly surface: HTMLElement,
    ) {
        document.body.classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
        addEventListener("pointerdown", (event) => {
            document.body.classList.toggle("touch", event.pointerType === "touch");
            if (event.pointerType === "touch") this.begin(event);
        });
        addEventListener("pointermove", (event) => this.move(event));
        // A call, a system gesture or another tab ends a touch with no "pointerup".
        for (const type of ["pointerup", "pointercancel", "lostpointercapture"] as const)
            addEventListener(type, ({ pointerId }) => this.end(pointerId));
        const endAll = () => [...this.fingers.keys()].forEach((id) => this.end(id));
        addEventListener("blur", endAll);
        document.addEventListener("visibilitychange", endAll);
        element("pad").addEventListener("contextmenu", (event) => event.preventDefault());
    }

    /** A button that stays keeps its element, and so the finger that is on it. */
    arrange(layout: Layout): void {
        this.layout = layout;
        this.stick.hidden = layout.stick === undefined;
        for (const [button, key] of this.buttons) {
            if (layout.buttons.some((wanted) => wanted.key === key)) continue;
            button.remove();
            this.buttons.delete(button);
        }
        for (const { key, label } of layout.buttons) {
            if ([...this.buttons.values()].includes(key)) continue;
            const button = Object.assign(textElement("div", label), { role: "button" });
            this.buttons.set(element("buttons").appendChild(button), key);
        }
    }

    private begin(event: PointerEvent): void {
        const { target, pointerId, clientX, clientY } = event;
        const control = [this.surface, this.stick, ...this.buttons.keys()].find((known) => known === target);
        if (!control) return;
        this.fingers.set(pointerId, { control, clientX, clientY });
        control.classList.add("held");
        const key = control === this.surface && this.layout.touchClicks ? "MouseLeft" : this.buttons.get(control);
        if (key !== undefined) this.input.hold(`finger ${pointerId}`, [key]);
        this.move(event);
    }

    private move({ pointerId, clientX, clientY }: PointerEvent): void {
        const finger = this.fingers.get(pointerId);
        if (!finger) return;
        const before = { ...finger };
        Object.assign(finger, { clientX, clientY });
        const [dx, dy] = [clientX - before.clientX, clientY - before.clientY];
        if (finger.control === this.stick) {
            this.tilt(pointerId, finger);
            return;
        }

        const other = [...this.fingers.values()].find((it) => it !== finger && it.control === this.surface);
        if (finger.control === this.surface && other) {
            const span = (from: Finger) => Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY) + 1;
            const { pinch } = this.input;
            pinch.notches += NOTCHES_A_DOUBLING * Math.log2(span(finger) / span(before));
            pinch.dragPixels.x += dx / 2;
            pinch.dragPixels.y += dy / 2;
            return;
        }
        // A thumb that slides on from a button aims too, so that one can fire and turn at once.
        this.input.moveMouse(AIM_GAIN * dx, AIM_GAIN * dy);
        if (finger.control === this.surface) this.input.pointAt(finger);
    }

    private tilt(pointerId: number, { clientX, clientY }: Finger): void {
        const { left, top, width } = this.stick.getBoundingClientRect();
        const [x, y] = [(clientX - left - width / 2) / (width / 3), (top + width / 2 - clientY) / (width / 3)];
        const excess = Math.max(Math.hypot(x, y), 1);
        const tilt = { x: x / excess, y: y / excess };
        element("knob").style.translate = `${(tilt.x * width) / 3}px ${(-tilt.y * width) / 3}px`;
        const { stick } = this.layout;
        if (typeof stick === "object") this.input.hold(`finger ${pointerId}`, keysOfStick(stick, tilt));
        else this.input.touchStick = tilt;
    }

    private end(pointerId: number): void {
        const control = this.fingers.get(pointerId)?.control;
        if (!control) return;
        this.fingers.delete(pointerId);
        this.input.hold(`finger ${pointerId}`, []);
        control.classList.remove("held");
        if (control !== this.stick) return;
        this.input.touchStick = undefined;
        element("knob").style.translate = "";
    }
}
