// What a page and a game in Lua say to each other. It follows the callbacks of retick/lua.h, and app/window.
import type { ConnectOptions } from "../options.js";
import type { Entity, Fields, Stats, TransportName, Vec2, Vec3 } from "../types.js";
import type { World } from "../world.js";

export interface KeyState {
    /** Report a tap that began and ended since the last frame as down. */
    down: boolean;
    /** Since the last frame, as is the next. */
    justPressed: boolean;
    justReleased: boolean;
}

export interface Devices {
    /** From (0, 0) at the picture's top left to (1, 1). */
    mouse: Vec2;
    /** In pixels, since the last frame. */
    mouseMotion: Vec2;
    /** In notches, since the last frame; away from the user is positive. */
    wheel: number;
    /** -1 to 1, past the dead zone; +y is up. */
    leftStick: Vec2;
    rightStick: Vec2;
    leftTrigger: number;
    rightTrigger: number;
    hasGamepad: boolean;
}

/** An image or sound of the project, not yet decoded. A file is always the same object. */
export interface GameFile {
    name: string;
    bytes: Uint8Array;
}

export interface Sound {
    /** For `stopSound`. Never 0. */
    id: number;
    file: GameFile;
    /** It multiplies the samples, and `pitch` the speed. */
    volume: number;
    pitch: number;
    loop: boolean;
    /** Where the camera hears it from, if it is in the world. */
    position?: Vec3;
}

export interface ScriptError {
    /** The hook that failed, or "main.lua". */
    hook: string;
    /** "" and 0 when the error has no place. */
    file: string;
    line: number;
    /** As Lua gives it, which mostly starts with the file and line. */
    message: string;
    /** The calls, innermost first. */
    trace: string[];
}

/** A vertex: position (3), normal (3), texture coordinates (2), then a linear colour (3). */
export const VERTEX_FLOATS = 11;
/**
 * An instance, as surface.vert takes it: position (3 floats), rotation (4), scale (3), colour (4 bytes: sRGB and
 * alpha), then a capsule's half height, the pattern and the finish (3 floats).
 */
export const INSTANCE_BYTES = 56;

export interface Texture {
    /** A PNG, JPEG or WebP file. */
    file: GameFile;
    wrapU: "repeat" | "clamp" | "mirror";
    wrapV: "repeat" | "clamp" | "mirror";
    pixelated: boolean;
}

/** A shape, a wheel or a part of a model. It stays the same object until it is passed to `dropGeometry`. */
export interface Geometry {
    /** Three vertices a triangle, counter-clockwise from outside. */
    vertices: Float32Array;
    twoSided: boolean;
    texture?: Texture;
}

/** The copies of one geometry that a frame draws. What is translucent casts no shadow. */
export interface Batch {
    geometry: Geometry;
    solid: Uint8Array;
    translucent: Uint8Array;
}

export interface Camera {
    eye: Vec3;
    target: Vec3;
    /** Vertical. */
    fovDeg: number;
    /** The script has set it, so `orbit` does nothing. */
    isScripted: boolean;
    /** The script wants the pointer hidden and held. */
    capturesMouse: boolean;
}

/** Places and sizes are fractions of the picture's width and height, from its top left. Colours are 0xRRGGBBAA. */
export type Drawing = TextDrawing | RectDrawing | LineDrawing;

export interface TextDrawing {
    kind: "text";
    /** It may have line feeds. */
    text: string;
    /** The top of its first line. */
    at: Vec2;
    /** 0 starts each line at `at`, 0.5 centres it there and 1 ends it there. */
    align: number;
    /** The height of a line. */
    size: number;
    color: number;
    /** In place of `at`: the point of the world that its last line stands on. */
    position?: Vec3;
}

export interface RectDrawing {
    kind: "rect";
    /** A point of its top edge, which `align` chooses. */
    at: Vec2;
    align: number;
    /** An image's may be negative, for "keep the proportions". With both negative it has its own size in pixels. */
    width: number;
    height: number;
    /** It multiplies an image's colours. */
    color: number;
    image?: GameFile;
    /** In place of `at`: the point of the world that its bottom edge stands on. */
    position?: Vec3;
}

export interface LineDrawing {
    kind: "line";
    /** Points of the world; or else `x` and `y` are fractions of the picture. */
    from: Vec3;
    to: Vec3;
    inWorld: boolean;
    /** A fraction of the height. Draw at least a pixel. */
    thickness: number;
    color: number;
}

/** What a frame shows. */
export interface Picture {
    camera: Camera;
    batches: Batch[];
    /** Each over those before it. */
    drawings: Drawing[];
}

/** What a page offers the game. Each is optional. `readKey` and `readDevices` run inside a frame, the rest after it. */
export interface GameHost {
    /**
     * `name` is one of Lua's, such as "W", "Shift", "MouseLeft" or "GamepadA"; undefined is up. `forInput` is true
     * when `on_input` asks, to fill in a tick's input.
     */
    readKey?(name: string, forInput: boolean): KeyState | undefined;
    readDevices?(forInput: boolean): Partial<Devices>;
    playSound?(sound: Sound): void;
    /** The sound may have ended. 0 stops all. */
    stopSound?(id: number): void;
    /** No later picture has it. */
    dropGeometry?(geometry: Geometry): void;
    /** A line that the script has accepted, this player's too. The server is 0. `color` is the player's. */
    chat?(from: number, text: string, color: number): void;
    /** Default: `console.log`. */
    print?(text: string): void;
    /** Each different error once. It also goes to `log`. */
    scriptError?(error: ScriptError): void;
    /** A server's new scripts have taken over. Errors before this were the old ones'; any that remain are told again. */
    reloaded?(): void;
    /** `link` has changed. */
    linkChanged?(link: Link): void;
    /** The script has called `quit`. The game has left its server, and its frames do nothing more. */
    quit?(): void;
}

export interface Link {
    /** "idle" is before the first attempt, and after `disconnect` or the script's `net_disconnect`. */
    state: "idle" | "connecting" | "connected" | "lost";
    /** Why it was lost, or refused. */
    reason: string;
    /** Whether the server answered in this attempt. If so, a failed attempt is a refusal; if not, try again. */
    wasAnswered: boolean;
}

export interface GameOptions extends GameHost, Pick<ConnectOptions, "transports" | "webTransport" | "log"> {
    /** Where `connect` and the script's `net_connect` go by default. Default: the one that the site names, or the site. */
    server?: string | URL;
    /** Bytes of the modules and the game's files, as they arrive. The total may grow at first. */
    progress?(loaded: number, total: number): void;
    /** What `is_bot()` returns. Default false. */
    isBot?: boolean;
    /** Where retick-game.wasm is. Default: beside this script, as for the next. */
    gameWasmUrl?: string | URL;
    joltWasmUrl?: string | URL;
}

/** A project's client, as `loadGame` gives it. */
export interface Game {
    /** The project's. */
    readonly name: string;
    /** The text of its Lua files. */
    readonly scripts: readonly string[];
    readonly link: Link;
    /** Undefined until the server has answered. */
    readonly transport: TransportName | undefined;
    /** This player's id; 0 unless it is connected. */
    readonly id: number;
    readonly avatar: Entity | null;
    /** With the project's schema, from the start. `world.input(avatar)` is what `on_input` last gave. */
    readonly world: World;
    readonly scriptErrorCount: number;

    /**
     * Joins the server, and leaves any other. It may be called again after a loss or a refusal. The key and token hold
     * for the script's `net_connect` too, until the next call. Settles once the first snapshot is in, or the attempt has failed.
     */
    connect(options?: Pick<ConnectOptions, "serverKey" | "token">): Promise<void>;
    disconnect(): void;
    /** Receives, runs the ticks that are due and `on_update`, and sends. Call it from requestAnimationFrame. */
    frame(): Picture;
    /** Turns the program's own camera, as a drag of the right button does, and zooms it, as the wheel does. */
    orbit(dragPixels: Vec2, wheelNotches: number): void;
    resetOrbit(): void;
    /** Says a line of at most 512 bytes. Throws when it can't. */
    chat(text: string): void;
    /** For a script with no `on_input`. It holds until the next call. */
    setInput(fields: Fields): void;
    stats(): Stats;
    /** Leaves the server, and stops the timers. The game can't be used again. */
    close(): void;
}
