// A project's client: its frames, and its link to a server.
import { FALL_BACK_MS } from "../directions.js";
import type { Modules } from "../core.js";
import type { Entity, Fields, Stats, TransportName, Vec2 } from "../types.js";
import { World } from "../world.js";
import { credentialsOf, isTrusted, type Secrets, serverOf } from "./destination.js";
import type { Files } from "./files.js";
import { type Destination, Instance, type Network } from "./instance.js";
import { Line } from "./line.js";
import type { Camera, Game, GameOptions, Link, Picture } from "./types.js";

/** With no `frame` for this long the page is taken to be hidden, and the game runs by itself, with no picture. */
const UNATTENDED_MS = 250;
const TEND_MS = 30;
/** Under Node there is none. */
const page: Partial<Pick<EventTarget, "addEventListener" | "removeEventListener">> = globalThis;

/** Where the game is from, and where it plays. */
export interface Origins {
    server: URL;
    /** The pin of a page that gives none. */
    serverKey: string | undefined;
    /** The site, and the server that it names. */
    publishers: readonly URL[];
}

type State = Pick<Link, "state" | "reason"> & { hasQuit: boolean; scriptErrors: number };

export class Player implements Game, Network {
    name = "";
    world!: World;
    link: Link = { state: "idle", reason: "", wasAnswered: false };
    scriptErrorCount = 0;
    number = 0;

    private instance!: Instance;
    private peer = 0;
    private patienceMs = FALL_BACK_MS;
    /** By number. Those before the present one stay until their farewells have left. */
    private readonly lines = new Map<number, Line>();
    private lastLine: Line | undefined;
    /** Why the present line ended, once the core has been told. */
    private breakage: string | undefined;
    private secrets: Secrets;
    /** What `net_connect` asked for while main.lua loaded. It waits for the page's token, or its first frame. */
    private firstWish: Destination | undefined;
    private isLoading = true;
    private waiters: { resolve(): void; reject(error: Error): void }[] = [];
    private hasEnded = false;
    private lastPictureMs = -Infinity;
    private lastFrameMs = -Infinity;
    private timer: number | undefined;
    private readonly leave = () => this.disconnect();

    private constructor(
        private readonly files: Files,
        private readonly origins: Origins,
        private readonly options: GameOptions,
    ) {
        this.secrets = { serverKey: origins.serverKey };
    }

    static async start(modules: Modules, files: Files, origins: Origins, options: GameOptions): Promise<Game> {
        const self = new Player(files, origins, options);
        const instance = (self.instance = await Instance.create(modules, files, self, options));
        const [seed = 0n] = crypto.getRandomValues(new BigUint64Array(1));
        const started = instance.run(() =>
            instance.core.noted(() => instance.c.web_game_start(options.isBot ?? false, seed >> 11n)),
        ) as { failure?: string; name: string; peer: number; timeoutSeconds: number };
        instance.deliver();
        if (started.failure !== undefined) {
            const cause = instance.firstScriptError;
            throw new Error(cause ? `the game can't start: ${cause.message}` : started.failure, { cause });
        }
        self.name = started.name;
        self.peer = started.peer;
        self.patienceMs = Math.min(FALL_BACK_MS, (1000 * started.timeoutSeconds) / 2);
        self.world = new World(instance.core, instance.core.c.rtk_peer_world(self.peer));
        self.scriptErrorCount = self.readState().scriptErrors;
        self.isLoading = false;
        return self;
    }

    get scripts(): string[] {
        const sources = this.files.all.filter(({ name }) => name.endsWith(".lua"));
        return sources.map(({ bytes }) => new TextDecoder().decode(bytes));
    }

    get transport(): TransportName | undefined {
        return this.lastLine?.hasReceived ? this.lastLine.name : undefined;
    }

    get id(): number {
        return this.instance.core.c.rtk_local_client(this.peer, 0) >>> 0;
    }

    get avatar(): Entity | null {
        return this.id === 0 ? null : this.world.avatar(this.id);
    }

    async connect({ serverKey = this.origins.serverKey, token, ...rest }: Secrets = {}): Promise<void> {
        // A slip such as `serverkey` would otherwise leave the server unpinned, with no word of it.
        for (const name of Object.keys(rest)) throw new TypeError(`unknown option "${name}"; use serverKey, token`);
        if (this.hasEnded) throw new Error("the game has ended; load it again");
        if (this.instance.isBusy) await Promise.resolve();
        this.secrets = { serverKey, token };
        this.dial(this.firstWish ?? {});
        await new Promise<void>((resolve, reject) => {
            this.waiters.push({ resolve, reject });
            this.settle();
        });
    }

    disconnect(): void {
        if (this.instance.isBusy) {
            queueMicrotask(this.leave);
            return;
        }
        this.firstWish = undefined;
        if (this.hasEnded) return;
        this.hangUp();
        this.settle();
    }

    frame(): Picture {
        const { instance } = this;
        if (this.firstWish) this.dial(this.firstWish);
        this.lastPictureMs = performance.now();
        this.step(true);
        const show = () => instance.core.noted(() => instance.c.web_game_show()) as Camera;
        const picture = instance.run(() => instance.screen.picture(show));
        this.settle();
        return picture;
    }

    orbit(dragPixels: Vec2, wheelNotches: number): void {
        if (Number.isFinite(dragPixels.x + dragPixels.y + wheelNotches))
            this.instance.c.web_game_orbit(dragPixels.x, dragPixels.y, wheelNotches);
    }

    resetOrbit(): void {
        this.instance.c.web_game_reset_orbit();
    }

    chat(text: string): void {
        const { instance } = this;
        const { core, c } = instance;
        this.check(core.lendText(text, (copy) => instance.run(() => core.noted(() => c.web_game_chat(copy)))));
        this.settle();
    }

    setInput(fields: Fields): void {
        const { core } = this.instance;
        const struct = this.world.inputLayout.blank();
        this.world.inputLayout.write(struct, fields);
        if (core.lend(struct, (copy) => core.c.rtk_set_input(this.peer, 0, copy)) !== 0)
            throw new Error(core.memory.text(core.c.web_last_error(core.c.rtk_peer_world(this.peer))));
    }

    stats(): Stats {
        const { core } = this.instance;
        return core.noted(() => core.c.web_note_stats(this.peer)) as Stats;
    }

    close(): void {
        if (this.instance.isBusy) {
            queueMicrotask(() => this.close());
            return;
        }
        if (this.hasEnded) return;
        this.end();
        this.settle();
    }

    take(): ReturnType<Line["take"]> {
        return this.lines.get(this.number)?.take();
    }

    sendOn(line: number, data: Uint8Array<ArrayBuffer>): void {
        this.lines.get(line)?.send(data);
    }

    connectForScript(destination: Destination): void {
        if (!this.isLoading) {
            this.dial(destination);
            return;
        }
        // A bad one is the script's error, and must be raised in it.
        serverOf(this.origins.server, destination);
        credentialsOf(this.secrets, destination);
        this.firstWish = destination;
    }

    private check(notes: unknown): void {
        const { failure } = notes as { failure?: string };
        if (failure !== undefined) throw new Error(failure);
    }

    private dial(destination: Destination): void {
        const { core, c } = this.instance;
        this.firstWish = undefined;
        const server = serverOf(this.origins.server, destination);
        const { serverKey, token = "" } = credentialsOf(this.secrets, destination) ?? {};
        // The address of the page's own WebTransport says nothing of another server's.
        const options = server === this.origins.server ? this.options : { ...this.options, webTransport: undefined };
        const line = (this.lastLine = new Line(server, options, this.patienceMs));
        this.lines.set(++this.number, line);
        this.breakage = undefined;
        // A hidden tab's timers are slowed, but its datagrams still arrive.
        line.onActivity = () => this.tend();
        this.timer ??= setInterval(line.onActivity, TEND_MS);
        page.addEventListener?.("pagehide", this.leave);

        const port = Number(server.port) || (server.protocol === "https:" ? 443 : 80);
        const trusts = isTrusted(server, this.origins.publishers);
        const connect = (host: number, key: number, words: number) =>
            core.noted(() => c.web_game_connect(host, port, serverKey ? key : 0, words, trusts));
        this.check(
            core.lendText(server.hostname, (host) =>
                core.lend(serverKey ?? new Uint8Array(), (key) =>
                    core.lendText(token, (words) => connect(host, key, words)),
                ),
            ),
        );
    }

    private hangUp(): void {
        const { instance } = this;
        if (!instance.crash)
            instance.run(() => {
                instance.c.web_game_disconnect();
                instance.core.c.rtk_flush(this.peer);
            });
        this.closeLines(false);
    }

    private closeLines(keepsPresent: boolean): void {
        for (const [number, line] of this.lines) {
            if (keepsPresent && number === this.number) continue;
            line.close();
            this.lines.delete(number);
        }
    }

    private end(): void {
        this.hasEnded = true;
        this.firstWish = undefined;
        clearInterval(this.timer);
        page.removeEventListener?.("pagehide", this.leave);
        this.hangUp();
        this.instance.afterFrame(() => this.options.stopSound?.(0));
    }

    /** Like a window that is minimised, a hidden page plays on, so that no RPC or line of chat is missed. */
    private tend(): void {
        const nowMs = performance.now();
        if (this.hasEnded || nowMs - this.lastPictureMs <= UNATTENDED_MS || nowMs - this.lastFrameMs < TEND_MS) return;
        this.step(false);
        this.settle();
    }

    private step(isAttended: boolean): void {
        const { instance } = this;
        if (this.hasEnded) return;
        const line = this.lines.get(this.number);
        this.lastFrameMs = performance.now();
        try {
            instance.run(() => {
                instance.screen.isAttended = isAttended;
                instance.c.web_game_frame(this.lastFrameMs / 1000);
            });
        } catch (error) {
            if (instance.crash) this.close();
            throw error;
        }
        const { state, hasQuit } = this.readState();
        const isLinked = state === "connecting" || state === "connected";
        this.closeLines(isLinked);
        if (state === "connected" && this.link.state !== state && this.stats().rejoinSecondsLeft > 0) line?.keepOpen();
        // The frame has read all that the line brought, which may have been the server's own reason.
        if (isLinked && line === this.lastLine && line?.ending !== undefined && this.breakage === undefined) {
            this.breakage = line.ending;
            instance.run(() => instance.core.c.rtk_disconnect(this.peer));
        }
        if (!hasQuit) return;
        this.end();
        instance.afterFrame(() => this.options.quit?.());
    }

    private readState(): State {
        const { core, c, crash } = this.instance;
        if (crash) return { state: "lost", reason: crash.message, hasQuit: false, scriptErrors: this.scriptErrorCount };
        return core.noted(() => c.web_game_note_state()) as State;
    }

    /** Tells the page what has happened since the last time. */
    private settle(): void {
        const { state, scriptErrors, ...rest } = this.readState();
        const reason = state === "lost" ? (this.breakage ?? rest.reason) : "";
        this.scriptErrorCount = scriptErrors;
        if (state !== this.link.state) {
            const link = (this.link = { state, reason, wasAnswered: this.lastLine?.hasReceived ?? false });
            this.instance.afterFrame(() => this.options.linkChanged?.(link));
        }
        for (const waiter of state === "connecting" ? [] : this.waiters.splice(0)) {
            if (state === "connected") waiter.resolve();
            else waiter.reject(new Error(reason || "this client left"));
        }
        this.instance.deliver();
    }
}
