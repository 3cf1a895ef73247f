// A connection to a server: its frame, input, drawn state, RPCs and events.
import { decodeArguments, encodeArguments } from "./arguments.js";
import type { ConnectOptions } from "./options.js";
import { Core, type Modules } from "./core.js";
import type { Credentials } from "./credentials.js";
import type { ReopeningChannel } from "./reopening.js";
import type {
    Description,
    Drawn,
    Entity,
    Events,
    Fields,
    LogLevel,
    HeightField,
    Mesh,
    Motion,
    RpcOptions,
    Stats,
    Transform,
    TransportName,
    Value,
} from "./types.js";
import { World } from "./world.js";

/** With no `update` for this long the page is taken to be hidden, and the client keeps its link alive by itself. */
const UNATTENDED_MS = 250;
const TEND_MS = 30;

type CoreEvent =
    | { [Type in keyof Events]: { type: Type } & Events[Type] }[keyof Events]
    | { type: "connected" | undefined };

export class Client {
    /** The server's name for the game; "" if it gave none. */
    gameName = "";

    private core!: Core;
    private peer = 0;
    private adopted: World | undefined;
    private joining: { resolve(): void; reject(error: Error): void } | undefined;
    private hasEnded = false;
    private isInFrame = false;
    private isUnattended = false;
    /** The core restarts again and again while nothing steps it. The game hears of that once, on its return. */
    private pendingResync: Events["resync"] | undefined;
    private resyncs = 0;
    private stepFailure: Error | undefined;
    private lastUpdateMs = performance.now();
    private lastFrameMs = -Infinity;
    private timer: number | undefined;
    private readonly listeners = new EventTarget();
    private readonly leave = () => this.disconnect();

    private constructor(
        private readonly channel: ReopeningChannel,
        private readonly options: ConnectOptions,
    ) {}

    /** @internal Settles once the first snapshot is in, or the attempt has failed. */
    static async join(
        modules: Modules,
        channel: ReopeningChannel,
        server: URL,
        credentials: Credentials | undefined,
        options: ConnectOptions,
    ): Promise<Client> {
        const client = new Client(channel, options);
        const core = (client.core = await Core.create(modules, {
            channel,
            log: (level, line) => client.log(level, line),
            step: (dt) => client.step(options.step, dt),
            afterPhysics: (dt) => client.step(options.afterPhysics, dt),
        }));
        const create = (gameId: number) => {
            client.peer = core.c.web_create_peer(gameId, options.step !== undefined, options.timeoutSeconds ?? 0);
        };
        const failure = core.noted(() =>
            options.gameId === undefined ? create(0) : core.lendText(options.gameId, create),
        );
        if (client.peer === 0) throw new Error((failure as { reason: string }).reason);
        if (credentials)
            core.lend(credentials.serverKey, (key) =>
                client.check(
                    core.lendText(credentials.token, (token) => core.c.rtk_set_credentials(client.peer, key, token)),
                ),
            );
        const port = Number(server.port) || (server.protocol === "https:" ? 443 : 80);
        client.check(core.lendText(server.hostname, (host) => core.c.rtk_connect(client.peer, host, port)));
        await new Promise<void>((resolve, reject) => {
            client.joining = { resolve, reject };
            // A hidden tab's timers are slowed, but its datagrams still arrive.
            channel.onActivity = () => client.tend();
            client.timer = setInterval(channel.onActivity, TEND_MS);
            addEventListener("pagehide", client.leave);
        });
        return client;
    }

    get transport(): TransportName {
        return this.channel.name;
    }

    /** Also while it tries to rejoin. */
    get isConnected(): boolean {
        return !this.hasEnded;
    }

    /** This player's id; 0 once it is disconnected. */
    get id(): number {
        return this.core.c.rtk_local_client(this.peer, 0);
    }

    get avatar(): Entity | null {
        return this.world.avatar(this.id);
    }

    get world(): World {
        return (this.adopted ??= new World(this.core, this.core.c.rtk_peer_world(this.peer)));
    }

    /** One frame: call it from requestAnimationFrame. It then calls the listeners, and throws what `step` threw. */
    update(): void {
        if (this.isInFrame) throw new Error("update can't be called from a step function");
        this.lastUpdateMs = performance.now();
        this.isUnattended = false;
        this.runFrame((now) => this.core.c.rtk_update(this.peer, now));
        this.announceResync();
        const failure = this.stepFailure;
        this.stepFailure = undefined;
        if (failure) throw failure;
    }

    /** Holds until the next call. Fields that are left out are neutral. */
    setInput(fields: Fields): void {
        if (this.hasEnded) return;
        const struct = this.world.inputLayout.blank();
        this.world.inputLayout.write(struct, fields);
        this.check(this.core.lend(struct, (copy) => this.core.c.rtk_set_input(this.peer, 0, copy)));
    }

    /** Everything to draw, in world space, as of the last `update`. */
    drawn(): Drawn {
        const drawn = this.core.noted(() => this.core.c.web_note_drawn(this.peer));
        if (!drawn) throw new RangeError("Retick is out of memory");
        return drawn as Drawn;
    }

    drawnTransform(entity: Entity): Transform {
        return this.core.noted(() => this.core.c.web_note_drawn_transform(this.peer, entity)) as Transform;
    }

    /** The drawn pose, with the velocities of the time that is drawn. */
    drawnMotion(entity: Entity): Motion {
        return this.core.noted(() => this.core.c.web_note_drawn_motion(this.peer, entity)) as Motion;
    }

    /** Like `world.describe`, with the shape, model and `visible` of the time that is drawn. */
    drawnDescription(entity: Entity): Description | undefined {
        return this.core.noted(() => this.core.c.web_note_drawn_entity(this.peer, entity)) as Description | undefined;
    }

    /** Like `world.heightField`, for that shape. */
    drawnHeightField(entity: Entity): HeightField | undefined {
        const field = this.core.noted(() => this.core.c.web_note_drawn_height_field(this.peer, entity));
        return field as HeightField | undefined;
    }

    /** Like `world.mesh`, for that shape. */
    drawnMesh(entity: Entity): Mesh | undefined {
        return this.core.noted(() => this.core.c.web_note_drawn_mesh(this.peer, entity)) as Mesh | undefined;
    }

    /** Like `world.get`, with the smooth fields blended between snapshots. */
    drawnComponent(entity: Entity, component: string): Fields | undefined {
        return this.world.read(component, (id, struct) => this.core.c.rtk_get_drawn(this.peer, entity, id, struct));
    }

    /** Sends arguments that Lua's `on_rpc` can read. */
    rpc(name: string, args?: Value, options: RpcOptions = {}): void {
        const { data, entities } = encodeArguments(args);
        this.rpcBytes(name, data, { ...options, entities });
    }

    /** Sends bytes as they are, for a game in C. */
    rpcBytes(name: string, data: Uint8Array, options: RpcOptions & { entities?: readonly Entity[] } = {}): void {
        const { to = "all", reliable = true, stream = 0, entities = [] } = options;
        if (stream !== stream >>> 0) throw new RangeError(`RPC ${name}: its stream is ${stream}; use 0 to 15`);
        const { core } = this;
        this.check(
            core.lendText(name, (nameCopy) =>
                core.lend(data, (dataCopy) =>
                    core.lend(new Uint8Array(BigUint64Array.from(entities).buffer), (handles) =>
                        core.c.web_send_rpc(
                            this.peer,
                            nameCopy,
                            dataCopy,
                            data.length,
                            handles,
                            entities.length,
                            to === "all",
                            reliable,
                            stream,
                        ),
                    ),
                ),
            ),
        );
    }

    /** Returns a function that removes the listener. */
    on<Type extends keyof Events>(type: Type, listener: (event: Events[Type]) => void): () => void {
        const unwrap = (event: Event) => listener((event as CustomEvent<Events[Type]>).detail);
        this.listeners.addEventListener(type, unwrap);
        return () => this.listeners.removeEventListener(type, unwrap);
    }

    stats(): Stats {
        const stats = this.core.noted(() => this.core.c.web_note_stats(this.peer)) as Stats;
        return { ...stats, resyncs: this.resyncs };
    }

    /** Tells the server. A client can't be used again: connect anew. */
    disconnect(): void {
        if (this.isInFrame) queueMicrotask(this.leave);
        else this.end("this client left");
    }

    private check(result: number): void {
        const { c, memory } = this.core;
        if (result !== 0) throw new Error(memory.text(c.web_last_error(c.rtk_peer_world(this.peer))));
    }

    private log(level: LogLevel, line: string): void {
        const shown = this.isUnattended ? "debug" : level;
        queueMicrotask(() => this.options.log?.(shown, line));
    }

    private announceResync(): void {
        const detail = this.pendingResync;
        this.pendingResync = undefined;
        if (!detail || this.hasEnded) return;
        this.resyncs++;
        this.listeners.dispatchEvent(new CustomEvent("resync", { detail }));
    }

    private step(work: ConnectOptions["step"], dt: number): void {
        // The core also ticks while it connects, when there is no schema yet.
        if (this.id === 0) return;
        try {
            work?.(this.world, dt);
        } catch (error) {
            this.stepFailure ??= error instanceof Error ? error : new Error(String(error));
        }
    }

    /** An unattended client runs no ticks, so it sends no input, and it resyncs when its updates resume. */
    private tend(): void {
        const nowMs = performance.now();
        if (this.joining) {
            this.runFrame((now) => this.core.c.rtk_update(this.peer, now));
        } else if (nowMs - this.lastUpdateMs > UNATTENDED_MS && nowMs - this.lastFrameMs >= TEND_MS) {
            this.isUnattended = true;
            this.runFrame((now) => {
                const result = this.core.c.rtk_receive(this.peer, now);
                this.core.c.rtk_flush(this.peer);
                return result;
            });
        }
    }

    private runFrame(work: (nowSeconds: number) => number): void {
        if (this.hasEnded) return;
        this.lastFrameMs = performance.now();
        this.isInFrame = true;
        let result;
        try {
            result = work(this.lastFrameMs / 1000);
        } catch (error) {
            // The core was cut short, as when memory runs out, and can't run another frame.
            this.end(error instanceof Error ? error.message : String(error), false);
            throw error;
        } finally {
            this.isInFrame = false;
        }
        this.check(result);
        if (this.pollEvents() && this.channel.ending !== undefined) this.end(this.channel.ending);
    }

    /** False when it stopped at the connection: what follows waits until the caller has added its listeners. */
    private pollEvents(): boolean {
        while (!this.hasEnded) {
            const event = this.core.noted(() => this.core.c.web_poll_event(this.peer)) as CoreEvent | undefined;
            if (!event) break;
            if (event.type === "connected") {
                if (this.stats().rejoinSecondsLeft > 0) this.channel.keepOpen();
                this.joining?.resolve();
                this.joining = undefined;
                this.lastUpdateMs = performance.now();
                return false;
            }
            if (event.type === "rpc") event.args = decodeArguments(event.data, event.entities);
            if (event.type === "disconnected") this.end(event.reason);
            else if (event.type === "resync") this.pendingResync = event;
            else if (event.type) this.listeners.dispatchEvent(new CustomEvent(event.type, { detail: event }));
        }
        return true;
    }

    private end(reason: string, tellsServer = true): void {
        if (this.hasEnded) return;
        this.hasEnded = true;
        clearInterval(this.timer);
        removeEventListener("pagehide", this.leave);
        if (tellsServer) {
            this.core.c.rtk_disconnect(this.peer);
            this.core.c.rtk_flush(this.peer);
        }
        this.channel.onActivity = undefined;
        this.channel.close();
        this.joining?.reject(new Error(reason));
        this.listeners.dispatchEvent(new CustomEvent("disconnected", { detail: { reason } }));
    }
}
