// What the page needs of a way to play: with the game's scripts, or without.
import type { ConnectOptions, Link } from "retick";

import type { Chat } from "./chat.js";
import type { Quality } from "./graphics.js";
import type { Controls } from "./input/controls.js";
import type { Progress } from "./loading.js";
import type { Figures } from "./panels.js";

export type Credentials = Pick<ConnectOptions, "serverKey" | "token">;

/** What either is made from. */
export interface Setting {
    /** The package, which the page fetches once it knows that the browser can run it. */
    retick: typeof import("retick");
    site: URL;
    options: Pick<ConnectOptions, "log" | "transports">;
    server: string | URL;
    quality: Quality;
    controls: Controls;
    chat: Chat;
}

export interface Match {
    /** Another object after each change. */
    readonly link: Link;
    /** The script has ended the game. */
    readonly hasQuit: boolean;
    /** Leaves any server first. When the server is at fault, `link` says so; any other failure is only thrown. */
    join(credentials: Credentials, progress: Progress): Promise<void>;
    frame(): void;
    /** Undefined unless it is connected. */
    figures(): Figures | undefined;
}
