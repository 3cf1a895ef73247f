// Feeds a gamepad to the input. In a game that knows nothing of gamepads, it presses the game's keys.
import type { Vec2 } from "retick";

import type { Input } from "./input.js";
import { GAMEPAD_BUTTONS } from "./key_names.js";
import { type Habits, keysOfStick, type Layout } from "./layout.js";

/** A stick at rest reads up to about this much. */
const DEAD_ZONE = 0.2;
const LEFT_TRIGGER = 6,
    RIGHT_TRIGGER = 7;
/** A, B, X, Y, the shoulders and the left trigger. The right one is the left mouse button. */
const FOR_BUTTONS = [0, 1, 2, 3, 4, 5, LEFT_TRIGGER];
const AIM_PIXELS_A_SECOND = 900;
/** How far from the picture's middle the right stick puts the pointer. */
const AIM_REACH = 0.3;

function stickOf(pad: Gamepad | undefined, firstAxis: number): Vec2 {
    const [x, y] = [pad?.axes[firstAxis] ?? 0, -(pad?.axes[firstAxis + 1] ?? 0)];
    const tilt = Math.hypot(x, y);
    if (tilt <= DEAD_ZONE) return { x: 0, y: 0 };
    const scale = Math.min((tilt - DEAD_ZONE) / (1 - DEAD_ZONE), 1) / tilt;
    return { x: x * scale, y: y * scale };
}

export class Gamepads {
    /** Of the one whose button was pressed last. */
    private index = 0;

    constructor(private readonly input: Input) {}

    poll(layout: Layout, habits: Habits, frameSeconds: number): void {
        const pad = this.choose();
        const { devices, asked } = this.input;
        const buttons = pad?.buttons ?? [];
        const isDown = (index: number | undefined) => buttons[index ?? -1]?.pressed;
        devices.hasGamepad = pad !== undefined;
        devices.leftStick = stickOf(pad, 0);
        devices.rightStick = stickOf(pad, 2);
        devices.leftTrigger = buttons[LEFT_TRIGGER]?.value ?? 0;
        devices.rightTrigger = buttons[RIGHT_TRIGGER]?.value ?? 0;
        const held = GAMEPAD_BUTTONS.filter((name, index) => name && isDown(index));

        if (pad && !habits.readsGamepad && !GAMEPAD_BUTTONS.some((name) => asked.has(name))) {
            if (typeof layout.stick === "object") held.push(...keysOfStick(layout.stick, devices.leftStick));
            const keys = layout.buttons.map(({ key }) => key).filter((key) => key !== "MouseLeft");
            held.push(...keys.filter((_, index) => isDown(FOR_BUTTONS[index])));
            if (isDown(RIGHT_TRIGGER)) held.push("MouseLeft");
            this.aim(devices.rightStick, frameSeconds);
        }
        this.input.hold("gamepad", held);
    }

    private choose(): Gamepad | undefined {
        let pads: Gamepad[];
        try {
            pads = navigator.getGamepads().filter((pad) => pad !== null);
        } catch {
            // A browser may withhold them from a page that isn't secure, or that is in another's frame.
            return undefined;
        }
        const isInUse = ({ buttons }: Gamepad) => buttons.some(({ pressed }) => pressed);
        const last = pads.find(({ index }) => index === this.index);
        const pad = last && isInUse(last) ? last : (pads.find(isInUse) ?? last ?? pads[0]);
        this.index = pad?.index ?? 0;
        return pad;
    }

    private aim({ x, y }: Vec2, frameSeconds: number): void {
        if (x === 0 && y === 0) return;
        const pixels = AIM_PIXELS_A_SECOND * frameSeconds;
        const reach = AIM_REACH * Math.min(innerWidth, innerHeight);
        this.input.moveMouse(x * pixels, -y * pixels);
        this.input.pointAt({ clientX: innerWidth / 2 + x * reach, clientY: innerHeight / 2 - y * reach });
    }
}
