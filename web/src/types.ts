// The plain data that the package takes and gives. Units are metres, seconds and radians; +Y is up.

export interface Vec2 {
    x: number;
    y: number;
}
export interface Vec3 {
    x: number;
    y: number;
    z: number;
}
export interface Quat {
    x: number;
    y: number;
    z: number;
    w: number;
}
export interface Transform {
    position: Vec3;
    rotation: Quat;
    scale: Vec3;
}
/** What is left out is zero or false. */
export interface CharacterInput {
    /** In world space; cut to length 1, and laid flat. */
    direction?: Vec3;
    /** Where to face. Default: along `direction`. */
    forward?: Vec3;
    jump?: boolean;
    run?: boolean;
    crouch?: boolean;
}

/** `throttle` and `steer` are from -1 to 1, and `brake` from 0 to 1. What is left out is zero or false. */
export interface VehicleInput {
    throttle?: number;
    steer?: number;
    brake?: number;
    handbrake?: boolean;
}

export interface RayOptions {
    /** A bit for each layer that it hits. Default: all. */
    layers?: number;
    ignore?: Entity;
}

export interface RayHit {
    entity: Entity;
    /** Of the translation. */
    fraction: number;
    point: Vec3;
    normal: Vec3;
}

export interface Motion {
    position: Vec3;
    rotation: Quat;
    velocity: Vec3;
    angularVelocity: Vec3;
}

/** A handle. One that outlives its entity never names another. */
export type Entity = bigint;

export type TransportName = "webtransport" | "websocket";
export type LogLevel = "debug" | "info" | "warning" | "error";

export type FieldType = "bool" | "int" | "float" | "vec2" | "vec3" | "quat" | "string" | "entity" | "timer" | "button";

export interface Field {
    name: string;
    type: FieldType;
    min: number;
    max: number;
    /** Above 0, the field is a list of up to that many values, and is read and written as an array. */
    count: number;
}

/** An entity field is null when it names nothing, or an entity that hasn't reached this client. */
export type FieldValue = boolean | number | string | Vec2 | Vec3 | Quat | Entity | null | FieldValue[];
export type Fields = Record<string, FieldValue>;

/** The server's schema. Fields are in the order of their names. */
export interface Schema {
    input: readonly Field[];
    components: ReadonlyMap<string, readonly Field[]>;
}

export interface Description {
    name: string;
    /** A name for the renderer, or "". */
    model: string;
    body: "none" | "static" | "kinematic" | "dynamic";
    sensor: boolean;
    /** `drawn` leaves out an invisible entity and its children. */
    visible: boolean;
    networked: boolean;
    /** A client's id, or 0. */
    owner: number;
    /** 0xRRGGBBAA; 0 leaves the choice to the renderer. */
    color: number;
    shape: "none" | "box" | "sphere" | "capsule" | "cylinder" | "hull" | "mesh" | "height_field";
    /** A box's full size. A height field spans `x` and `z`, and `y` multiplies its heights. */
    size: Vec3;
    radius: number;
    /** Of a cylinder, or of the one in a capsule. Both are along Y. */
    halfHeight: number;
    /** Equal for shapes with the same mesh, for as long as the client lasts; 0 for a shape with none. */
    meshId: number;
}

/** Three numbers a vertex, and three indices a triangle. */
export interface Mesh {
    vertices: Float32Array;
    indices: Uint32Array;
}

/** A grid that is centred on its entity. Each cell is split along the diagonal from its first sample to its last. */
export interface HeightField {
    columns: number;
    rows: number;
    /** Row after row, from -Z; each row runs from -X. NaN is a hole. */
    heights: Float32Array;
}

/** An entity's numbers in `Drawn.transforms`: position (3), rotation (4), then scale (3). */
export const TRANSFORM_FLOATS = 10;
export interface Drawn {
    entities: BigUint64Array;
    transforms: Float32Array;
}

/** What Lua's `rpc` can carry. A Lua string that isn't UTF-8 arrives as bytes; a bigint is an entity. */
export type Value = boolean | number | string | Uint8Array | Entity | null | Value[] | { [key: string]: Value };

export interface RpcOptions {
    /** "all", the default, asks the server to relay it to the other clients. */
    to?: "all" | "server";
    /** Default true. Otherwise it may be lost, or overtake others. */
    reliable?: boolean;
    /** 0 to 15; default 0. RPCs on one stream arrive in order, and don't wait for those on another. */
    stream?: number;
}

export interface Events {
    /** It is final. A link that can be mended gives "interrupted". */
    disconnected: { reason: string };
    /** The server has been silent for 2 s, and the client is trying to rejoin. "rejoined" or "disconnected" follows. */
    interrupted: { tick: number };
    /** It is back, with the same id, avatar and handles. */
    rejoined: { tick: number };
    /** `from` is the true sender; the server is 0. `args` is undefined when `data` isn't in Lua's format. */
    rpc: { name: string; from: number; args: Value | undefined; data: Uint8Array; entities: BigUint64Array };
    /** After "start" comes "confirm" or "cancel", with the same id. */
    effect: {
        phase: "start" | "confirm" | "cancel";
        name: string;
        id: bigint;
        tick: number;
        source: Entity | null;
        position: Vec3;
        strength: number;
    };
    sceneLoaded: { tick: number };
    /** The client fell too far behind, as in a hidden tab, and restarted from a snapshot. */
    resync: { reason: string };
    rollback: { tick: number; reason: string };
}

/** The server speaks four times a second, so a `silentMs` of this much is worth showing to the player. */
export const SILENT_MS = 750;

/** The first five cover the last second or so. Counts, but for `resyncs`, start 2 s after connecting. */
export interface Stats {
    rttMs: number;
    jitterMs: number;
    lossPct: number;
    downKbps: number;
    upKbps: number;
    /** How far what is drawn trails the newest snapshot. */
    interpolationMs: number;
    /** 0 to 1: how much of what the client can see has reached it. */
    joinProgress: number;
    /** What this client has sent that the server has yet to acknowledge, and how long the oldest has waited to leave. */
    backlogBytes: number;
    backlogMs: number;
    /** How many entities it predicts now. */
    predicted: number;
    snapshots: number;
    lateInputs: number;
    rollbacks: number;
    resyncs: number;
    starvedFrames: number;
    /** Since the server was last heard. From `SILENT_MS` on, `rttMs` is at least this. */
    silentMs: number;
    /** True between "interrupted" and "rejoined". */
    away: boolean;
    /** How much longer the silence may last; 0 if the server keeps no place. */
    rejoinSecondsLeft: number;
    rejoins: number;
}
