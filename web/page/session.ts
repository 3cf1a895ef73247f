// Keeps the player in the match: joins, tries again while the server is down, and says what is going on.
import type { Link } from "retick";

import { SILENT_MS } from "../src/types.js";
import { withProgress } from "./loading.js";
import type { Credentials, Match } from "./match.js";
import { messageOf, type Offer, RELOAD, showFailure, showNotice, showWarning } from "./notices.js";
import { showFigures } from "./panels.js";

const WATCH_MS = 200;
const SLOW_JOIN_MS = 2000;
/** Before each further attempt. The last repeats. */
const RETRY_MS = [500, 1000, 2000, 4000];

/** The reasons that the link and its channel give. Any other is the server's own word, such as a kick. */
const BREAKS = /^(timed out: nothing|couldn't rejoin: |the WebSocket to |the WebTransport session with )/;

const DOWN = "The server isn't answering. Trying again…";
const BROKEN = "The connection was lost. Trying again…";

export class Session {
    private seen: Link | undefined;
    private wasConnected = false;
    private wasSilent = false;
    private attempts = 0;
    private failures = 0;
    private timer: number | undefined;
    private readonly watcher = setInterval(() => this.watch(), WATCH_MS);
    private readonly listening = new AbortController();

    /** `siteKey` is pinned unless the address gives another. */
    constructor(
        private readonly match: Match,
        private readonly siteKey: string | undefined,
    ) {
        const options = { signal: this.listening.signal };
        addEventListener("hashchange", () => this.start(), options);
        // A page that the Back button brings out of the browser's cache has left its server.
        addEventListener("pageshow", ({ persisted }) => persisted && this.start(), options);
    }

    start(): void {
        this.failures = 0;
        void this.join();
        this.showConnecting();
    }

    stop(): void {
        this.attempts++;
        clearTimeout(this.timer);
        clearInterval(this.watcher);
        this.listening.abort();
        showWarning(undefined);
    }

    private showConnecting(): void {
        showNotice("Connecting…");
        clearTimeout(this.timer);
        this.timer = setTimeout(() => showNotice("Still waiting for the server…"), SLOW_JOIN_MS);
    }

    /** A browser sends the fragment to no server, so a token in it stays out of their logs. */
    private credentials(): Credentials {
        const fragment = new URLSearchParams(location.hash.slice(1));
        return { serverKey: fragment.get("server_key") ?? this.siteKey, token: fragment.get("token") ?? undefined };
    }

    private async join(): Promise<void> {
        const attempt = ++this.attempts;
        const before = this.match.link;
        clearTimeout(this.timer);
        this.wasConnected = false;
        try {
            await withProgress(
                (progress) =>
                    this.match.join(this.credentials(), (loadedBytes, totalBytes) => {
                        if (attempt !== this.attempts) return;
                        clearTimeout(this.timer);
                        progress(loadedBytes, totalBytes);
                    }),
                () => this.showConnecting(),
            );
        } catch (error) {
            if (attempt !== this.attempts) return;
            const { link } = this.match;
            if (link === before || link.state !== "lost") {
                this.seen = link;
                clearTimeout(this.timer);
                if (error instanceof TypeError) showNotice(`This link can't be used: ${messageOf(error)}`);
                else showFailure(error);
            }
        }
        if (attempt === this.attempts) this.watch();
    }

    private watch(): void {
        const { link, hasQuit } = this.match;
        if (hasQuit) {
            this.stop();
            showNotice("The game has ended.", { ...RELOAD, label: "Play again" });
            return;
        }
        if (link !== this.seen) this.announce((this.seen = link));
        const figures = this.match.figures();
        // It takes two looks, since datagrams may still wait their turn after the page itself has stalled.
        const isSilent = figures !== undefined && figures.stats.silentMs > SILENT_MS;
        const isInTrouble = isSilent && this.wasSilent;
        this.wasSilent = isSilent;
        showFigures(figures, isInTrouble);
        if (isInTrouble && figures.stats.away) showWarning("The connection was lost. Rejoining…");
        else showWarning(isInTrouble ? "No answer from the server…" : undefined);
    }

    private announce({ state, reason, wasAnswered }: Link): void {
        if (state === "connecting") return;
        const { wasConnected } = this;
        const isBroken = BREAKS.test(reason);
        const again: Offer = { label: "Join again", act: () => this.start() };
        clearTimeout(this.timer);
        this.wasConnected = state === "connected";
        if (state === "connected") this.failures = 0;
        if (state === "lost") console.warn(`${wasConnected ? "Disconnected" : "Not connected"}: ${reason}`);

        if (state === "connected") showNotice(undefined);
        else if (state === "idle") showNotice("Not connected.", again);
        else if (isBroken || !wasAnswered) this.retry(wasConnected ? BROKEN : DOWN);
        else showNotice(`${wasConnected ? "Disconnected" : "Can't join"}: ${reason}`, again);
    }

    /** It waits for a frame, so a hidden tab takes no place in the match until it is seen. */
    private retry(message: string): void {
        const attempt = this.attempts;
        // A script may have tried by itself meanwhile.
        const join = () => attempt === this.attempts && this.match.link.state === "lost" && void this.join();
        showNotice(message);
        this.timer = setTimeout(() => requestAnimationFrame(join), RETRY_MS[this.failures++] ?? RETRY_MS.at(-1));
    }
}
