// The page: checks the browser, loads the game if the site has one, and runs its frames.
import type { TransportName } from "retick";

import { Chat } from "./chat.js";
import { element } from "./dom.js";
import { ScriptedMatch } from "./game/match.js";
import { chooseQuality, type Quality } from "./graphics.js";
import { Controls } from "./input/controls.js";
import { type Progress, withProgress } from "./loading.js";
import type { Match, Setting } from "./match.js";
import { showFailure, showNotice } from "./notices.js";
import { PlainMatch } from "./plain/match.js";
import { Session } from "./session.js";

const LONGEST_FRAME_SECONDS = 0.25;

/** What the page reads of game/manifest.json. */
interface Manifest {
    server?: string;
    server_key?: string;
}

/** Undefined when the site has no game. */
async function fetchManifest(site: URL): Promise<Manifest | undefined> {
    const response = await fetch(new URL("game/manifest.json", site), { cache: "no-cache" });
    if (response.status === 404) return undefined;
    if (!response.ok) throw new Error(`${response.url}: status ${response.status}`);
    return (await response.json()) as Manifest;
}

async function load(quality: Quality, controls: Controls, progress: Progress): Promise<[Match, Manifest | undefined]> {
    const site = new URL(".", location.href);
    const query = new URLSearchParams(location.search);
    progress(0, 0);
    const [retick, manifest] = await Promise.all([import("retick"), fetchManifest(site)]).catch((cause: unknown) => {
        throw new Error(`can't load the page's files: ${String(cause)}`, { cause });
    });
    const setting: Setting = {
        retick,
        site,
        server: query.get("server") ?? manifest?.server ?? site,
        options: {
            transports: query.get("transport")?.split(",") as TransportName[] | undefined,
            log: (level, line) => console[level === "warning" ? "warn" : level](line),
        },
        quality,
        controls,
        chat: new Chat(controls),
    };
    return [await (manifest ? ScriptedMatch.load(setting, progress) : PlainMatch.load(setting)), manifest];
}

function run(match: Match, session: Session, controls: Controls): void {
    let lastMs = performance.now();
    requestAnimationFrame(function frame(nowMs) {
        try {
            controls.beginFrame(Math.min(Math.max(nowMs - lastMs, 0) / 1000, LONGEST_FRAME_SECONDS));
            lastMs = nowMs;
            match.frame();
        } catch (error) {
            session.stop();
            showFailure(error);
            return;
        }
        // After a key press Chromium puts frames before all else, so slow ones back to back would starve the network.
        setTimeout(() => requestAnimationFrame(frame));
    });
}

async function main(): Promise<void> {
    const quality = chooseQuality();
    if (!quality || typeof WebAssembly !== "object") {
        showNotice(
            `This game needs ${quality ? "WebAssembly" : "WebGL 2"}, which this browser lacks or has turned off.`,
        );
        return;
    }
    const controls = new Controls();
    const toggle = (name: string) => () => void document.body.classList.toggle(name);
    controls.desktop.shortcuts.set("F1", toggle("help")).set("F3", toggle("figures"));
    const [match, manifest] = await withProgress((progress) => load(quality, controls, progress));
    const session = new Session(match, manifest?.server_key);
    element("play").hidden = false;
    session.start();
    run(match, session, controls);
}

main().catch(showFailure);
