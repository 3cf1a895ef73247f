// The page: joins a server, and runs a frame of input, network and drawing until the link is lost.
import { type Client, connect, type TransportName } from "retick";

import { Controls } from "./controls.js";
import { element, showControls, showFigures, showNotice } from "./panels.js";
import { Stage } from "./stage.js";

const FIGURES_MS = 250;

const query = new URLSearchParams(location.search);
/** A browser sends the fragment to no server, so a token in it stays out of their logs. */
const fragment = new URLSearchParams(location.hash.slice(1));

function play(client: Client, stage: Stage): void {
    const singleValues = client.world.schema.input.filter((field) => !field.count);
    const controls = new Controls(singleValues, stage);
    const sendInput = () => client.setInput(controls.read());
    // A tap that is shorter than a frame still counts.
    controls.onChange = sendInput;
    showControls(controls.legend);
    showNotice(undefined);

    let figuresMs = -Infinity;
    requestAnimationFrame(function frame(nowMs) {
        // After a key press Chromium puts frames before all else, so slow ones back to back would starve the network.
        setTimeout(() => client.isConnected && requestAnimationFrame(frame));
        sendInput();
        client.update();
        if (!client.isConnected) return;
        stage.draw(client);
        if (nowMs - figuresMs < FIGURES_MS) return;
        figuresMs = nowMs;
        showFigures(client);
    });
    client.on("disconnected", ({ reason }) => {
        controls.dispose();
        showNotice(`Disconnected: ${reason}`, true);
        // A tab that the browser froze has timed out. It joins again when it is next seen.
        if (document.hidden || performance.now() - figuresMs > 4 * FIGURES_MS)
            requestAnimationFrame(() => void join(stage));
    });
}

async function join(stage: Stage): Promise<void> {
    showNotice("Connecting…");
    try {
        const client = await connect(query.get("server") ?? new URL(".", location.href), {
            transports: query.get("transport")?.split(",") as TransportName[] | undefined,
            serverKey: fragment.get("server_key") ?? undefined,
            token: fragment.get("token") ?? undefined,
            log: (level, line) => console[level === "warning" ? "warn" : level](line),
        });
        stage.clear();
        play(client, stage);
    } catch (error) {
        showNotice(`Not connected: ${error instanceof Error ? error.message : String(error)}`, true);
    }
}

try {
    const stage = new Stage(element("view") as HTMLCanvasElement);
    element("retry").onclick = () => void join(stage);
    void join(stage);
} catch (error) {
    showNotice(`This browser can't draw the game, which needs WebGL 2: ${String(error)}`);
}
