// The keys, pointer and sticks as one frame sees them, whichever device they come from.
import type { Devices, KeyState, Vec2 } from "retick";

interface Key {
    /** A key is down while any finger, gamepad or real key holds it. */
    holders: Set<string>;
    pressed: boolean;
    released: boolean;
}

const still = (): Vec2 => ({ x: 0, y: 0 });

export class Input {
    readonly devices: Devices = {
        mouse: { x: 0.5, y: 0 },
        mouseMotion: still(),
        wheel: 0,
        leftStick: still(),
        rightStick: still(),
        leftTrigger: 0,
        rightTrigger: 0,
        hasGamepad: false,
    };
    /** Where the stick on the screen is, while a finger is on it. */
    touchStick: Vec2 | undefined;
    /** What two fingers have done to the page's own camera since the last frame. */
    pinch = { dragPixels: still(), notches: 0 };
    /** What the game has asked about, in that order. The page leaves those keys to it. */
    readonly asked = new Set<string>();
    /** Those of `asked` that the scripts haven't asked about since they were reloaded. */
    readonly doubted = new Set<string>();
    private readonly keys = new Map<string, Key>();

    /** From now on `holder` holds these keys, and no others. */
    hold(holder: string, names: readonly string[]): void {
        for (const [name, key] of this.keys)
            if (!names.includes(name) && key.holders.delete(holder)) key.released ||= key.holders.size === 0;
        for (const name of names) {
            const key = this.keys.get(name) ?? { holders: new Set(), pressed: false, released: false };
            this.keys.set(name, key);
            key.pressed ||= key.holders.size === 0;
            key.holders.add(holder);
        }
    }

    /** The gamepad too, since a hidden page no longer reads it. */
    releaseAll(): void {
        Object.assign(this.devices, { leftStick: still(), rightStick: still(), leftTrigger: 0, rightTrigger: 0 });
        for (const key of this.keys.values()) {
            key.released ||= key.holders.size > 0;
            key.holders.clear();
        }
    }

    /** A tap that began and ended since the last frame is down. */
    peek(name: string): KeyState {
        const { holders, pressed = false, released = false } = this.keys.get(name) ?? {};
        return { down: pressed || Boolean(holders?.size), justPressed: pressed, justReleased: released };
    }

    ask(name: string): KeyState {
        this.asked.add(name);
        this.doubted.delete(name);
        return this.peek(name);
    }

    readDevices(): Devices {
        return this.touchStick ? { ...this.devices, leftStick: this.touchStick, hasGamepad: true } : this.devices;
    }

    pointAt({ clientX, clientY }: { clientX: number; clientY: number }): void {
        const within = (value: number) => Math.min(Math.max(value, 0), 1);
        this.devices.mouse = { x: within(clientX / innerWidth), y: within(clientY / innerHeight) };
    }

    moveMouse(xPixels: number, yPixels: number): void {
        this.devices.mouseMotion.x += xPixels;
        this.devices.mouseMotion.y += yPixels;
    }

    endFrame(): void {
        for (const key of this.keys.values()) key.pressed = key.released = false;
        this.devices.mouseMotion = still();
        this.devices.wheel = 0;
        this.pinch = { dragPixels: still(), notches: 0 };
    }
}
