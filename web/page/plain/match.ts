// Plays on a server that sends no scripts: shows its shapes and components, and guesses at its controls.
import type { Client, Events, Link } from "retick";

import { element } from "../dom.js";
import type { Progress } from "../loading.js";
import type { Credentials, Match, Setting } from "../match.js";
import { messageOf } from "../notices.js";
import { type Figures, showName, showRows } from "../panels.js";
import { Bindings } from "./bindings.js";
import { playerColor } from "./colors.js";
import { listComponents } from "./components.js";
import type { Stage } from "./stage.js";

/** As in adapters/lua/api/requests.c. A line from the server starts with its speaker's id. */
const SAY = "rtk.say",
    CHAT = "rtk.chat",
    CHAT_STREAM = 15,
    ID_BYTES = 4;
const COMPONENTS_MS = 250;

export class PlainMatch implements Match {
    link: Link = { state: "idle", reason: "", wasAnswered: false };
    readonly hasQuit = false;
    private playing: { client: Client; bindings: Bindings } | undefined;
    private attempts = 0;
    private componentsMs = -Infinity;

    private constructor(
        private readonly setting: Setting,
        private readonly stage: Stage,
    ) {}

    static async load(setting: Setting): Promise<PlainMatch> {
        const { Stage } = await import("./stage.js").catch((cause: unknown) => {
            throw new Error("can't load stage.js", { cause });
        });
        const match = new PlainMatch(setting, new Stage(element("view") as HTMLCanvasElement));
        document.body.classList.add("plain", "figures", "help");
        setting.chat.say = (text) => {
            if (!match.playing) throw new Error("not connected");
            match.playing.client.rpcBytes(SAY, new TextEncoder().encode(text), { to: "server", stream: CHAT_STREAM });
        };
        return match;
    }

    async join(credentials: Credentials, progress: Progress): Promise<void> {
        const { retick, server, options } = this.setting;
        const attempt = ++this.attempts;
        this.playing?.client.disconnect();
        this.link = { state: "connecting", reason: "", wasAnswered: false };
        try {
            const client = await retick.connect(server, { ...options, ...credentials, progress });
            if (attempt === this.attempts) this.adopt(client);
            else client.disconnect();
        } catch (error) {
            const reason = messageOf(error);
            const state = error instanceof TypeError || reason.startsWith("can't load") ? "idle" : "lost";
            if (attempt === this.attempts)
                this.link = { state, reason, wasAnswered: !reason.startsWith("can't reach") };
            throw error;
        }
    }

    frame(): void {
        const { controls } = this.setting;
        const { devices, pinch } = controls.input;
        const { playing, stage } = this;
        stage.zoom(devices.wheel + pinch.notches);
        playing?.client.setInput(playing.bindings.read(stage.aim(devices.mouse)));
        controls.endFrame(false);
        playing?.client.update();
        if (!playing?.client.isConnected) return;
        stage.draw(playing.client);
        if (performance.now() - this.componentsMs < COMPONENTS_MS) return;
        this.componentsMs = performance.now();
        showRows("components", listComponents(playing.client));
    }

    figures(): Figures | undefined {
        const client = this.playing?.client;
        return client && { id: client.id, transport: client.transport, stats: client.stats() };
    }

    private adopt(client: Client): void {
        const { controls } = this.setting;
        controls.input.asked.clear();
        const bindings = new Bindings(client.world.schema.input, controls.input);
        controls.adopt(bindings, [
            ["Wheel", "zoom"],
            ["Enter", "chat"],
        ]);
        this.stage.clear();
        showName(client.gameName);
        this.playing = { client, bindings };
        this.link = { state: "connected", reason: "", wasAnswered: true };
        client.on("rpc", (rpc) => this.hear(rpc));
        client.on("disconnected", ({ reason }) => {
            this.playing = undefined;
            this.link = { state: "lost", reason, wasAnswered: true };
        });
    }

    private hear({ name, from, data }: Events["rpc"]): void {
        if (name !== CHAT || from !== 0 || data.length < ID_BYTES) return;
        const speaker = new DataView(data.buffer, data.byteOffset).getUint32(0, true);
        this.setting.chat.add(speaker, new TextDecoder().decode(data.subarray(ID_BYTES)), playerColor(speaker));
    }
}
