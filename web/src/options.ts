// What a page may say about how to connect.
import type { LogLevel, TransportName } from "./types.js";
import type { World } from "./world.js";

export interface ConnectOptions {
    /** Tried in this order. Default: WebTransport, then WebSocket. */
    transports?: readonly TransportName[];
    /** Default: what the server's /retick.json says, as for the next. */
    gameId?: string;
    /** `hashes`, in hexadecimal, are for a certificate that no authority signed. */
    webTransport?: { url: string; hashes?: readonly string[] };
    /** The server's public key, as 64 hexadecimal digits. No other server is joined. Default: the token's. */
    serverKey?: string;
    /** A connect token. It is spent on admission, so connecting again needs a new one. */
    token?: string;
    /** The game's step, as the server runs it. With one, the client predicts its entities that have no body. */
    step?: (world: World, dt: number) => void;
    /** What the server runs after physics in each tick. It needs `step`. */
    afterPhysics?: (world: World, dt: number) => void;
    /** Loads Jolt, so that the client predicts bodies too. It needs `step`. Default false. */
    physics?: boolean;
    /** Bytes of WebAssembly, as they arrive. The total may change; the two are equal only in the last call. */
    progress?: (loaded: number, total: number) => void;
    /** Of a silent server, unless that keeps the player's place for longer. Default 10. */
    timeoutSeconds?: number;
    /** Where retick.wasm is. Default: beside this script. */
    wasmUrl?: string | URL;
    /** The same for retick-physics.wasm and jolt.wasm, which `physics` loads in its place. */
    physicsWasmUrl?: string | URL;
    joltWasmUrl?: string | URL;
    log?: (level: LogLevel, line: string) => void;
}
