// An instance of retick-game.wasm. It calls the page's code only where an exception can't cut C short.
import type { Channel } from "../channel.js";
import { Core } from "../core.js";
import type { Modules } from "../core.js";
import type { LogLevel } from "../types.js";
import { findScriptErrors } from "./errors.js";
import { type Files, writeText } from "./files.js";
import { luaImports } from "./lua.js";
import { type Calls, Screen } from "./screen.js";
import type { GameOptions, ScriptError } from "./types.js";

type Pointer = number;

interface GameExports {
    web_lua_run(call: Pointer): void;
    web_game_start(isBot: boolean, seed: bigint): void;
    web_game_connect(host: Pointer, port: number, serverKey: Pointer, token: Pointer, isTrusted: boolean): void;
    web_game_disconnect(): void;
    web_game_chat(text: Pointer): void;
    web_game_frame(now: number): void;
    web_game_note_state(): void;
    web_game_show(): void;
    web_game_orbit(xPixels: number, yPixels: number, wheelNotches: number): void;
    web_game_reset_orbit(): void;
}

/** What the script's `net_connect` gave. An address or port that is the project's own is left out. */
export interface Destination {
    address?: string;
    port?: number;
    serverKey?: string;
    token?: string;
}

/** The instance's end of the network. See web/game/page.h. */
export interface Network {
    /** The present line's number. */
    readonly number: number;
    take: Channel["take"];
    sendOn(line: number, data: Uint8Array<ArrayBuffer>): void;
    /** It throws when it can't be tried. */
    connectForScript(destination: Destination): void;
}

const KEY_BYTES = 32;
/** As adapters/lua/reload/swap.c logs it. */
const RELOADED = "reloaded the scripts";

export class Instance implements Calls {
    core!: Core;
    screen!: Screen;
    /** C is running, further up the stack. */
    isBusy = false;
    /** Why C was cut short, as by a full memory. Nothing can run after that. */
    crash: Error | undefined;
    firstScriptError: ScriptError | undefined;
    private waiting: (() => void)[] = [];
    private errorLines: string[] = [];
    private pageFailure: { error: unknown } | undefined;

    private constructor(private readonly options: GameOptions) {}

    static async create(modules: Modules, files: Files, network: Network, options: GameOptions): Promise<Instance> {
        const self = new Instance(options);
        const unused = () => undefined;
        self.core = await Core.create(modules, {
            channel: { take: () => network.take(), send: unused },
            log: (level, line) => self.log(level, line),
            step: unused,
            afterPhysics: unused,
            imports: ({ memory }) => {
                self.screen = new Screen(memory, files, options, self);
                const lua = luaImports(memory, (call) => self.c.web_lua_run(call));
                const own = { ...files.imports(memory), ...self.screen.imports(), ...self.networkImports(network) };
                return { ...lua, env: { ...lua.env, ...own } };
            },
        });
        return self;
    }

    get c(): GameExports {
        return this.core.c as unknown as GameExports;
    }

    now<T>(call: () => T): T | undefined {
        try {
            return call();
        } catch (error) {
            this.pageFailure ??= { error };
            return undefined;
        }
    }

    afterFrame(call: () => void): void {
        this.waiting.push(call);
    }

    /** Runs C that may run the script. What it has for the page waits for `deliver`. */
    run<T>(work: () => T): T {
        if (this.crash) throw this.crash;
        if (this.isBusy) throw new Error("the game is in a frame; call it when readKey or readDevices has returned");
        this.isBusy = true;
        try {
            return work();
        } catch (error) {
            throw (this.crash = error instanceof Error ? error : new Error(String(error)));
        } finally {
            this.isBusy = false;
        }
    }

    /** Makes every call that waits, and then throws the first thing that the page's code has thrown. */
    deliver(): void {
        this.queueScriptErrors();
        for (const call of this.waiting.splice(0)) this.now(call);
        const failure = this.pageFailure;
        this.pageFailure = undefined;
        if (failure) throw failure.error;
    }

    private queueScriptErrors(): void {
        for (const error of findScriptErrors(this.errorLines.splice(0))) {
            this.firstScriptError ??= error;
            this.afterFrame(() => this.options.scriptError?.(error));
        }
    }

    private log(level: LogLevel, line: string): void {
        if (level === "error") this.errorLines.push(line);
        this.afterFrame(() => this.options.log?.(level, line));
        if (level !== "info" || line !== RELOADED) return;
        this.queueScriptErrors();
        this.afterFrame(() => this.options.reloaded?.());
    }

    private networkImports(network: Network): WebAssembly.ModuleImports {
        const text = (pointer: Pointer) => (pointer === 0 ? undefined : this.core.memory.text(pointer));
        const hex = (key: Pointer) =>
            Array.from(this.core.memory.bytes(key, KEY_BYTES), (byte) => byte.toString(16).padStart(2, "0")).join("");
        type Failure = [text: Pointer, capacity: number];
        return {
            host_present_line: () => network.number,
            host_send_on: (line: number, data: Pointer, size: number) =>
                network.sendOn(line, this.core.memory.bytes(data, size).slice()),
            host_connect: (address: Pointer, port: number, key: Pointer, token: Pointer, ...failure: Failure) => {
                try {
                    const serverKey = key === 0 ? undefined : hex(key);
                    const place = { address: text(address), port: port || undefined };
                    network.connectForScript({ ...place, serverKey, token: text(token) });
                    return true;
                } catch (error) {
                    writeText(this.core.memory, ...failure, error instanceof Error ? error.message : String(error));
                    return false;
                }
            },
        };
    }
}
