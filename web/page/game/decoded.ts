// Has the browser decode each of the game's images and sounds once, and names one that it can't.
import type { GameFile } from "retick";

export class Decoded<T> {
    private readonly results = new WeakMap<GameFile, { value?: T; done: Promise<T | undefined> }>();

    /** `user` starts the warning about a file that fails. */
    constructor(
        private readonly user: string,
        private readonly decode: (bytes: Uint8Array<ArrayBuffer>) => Promise<T>,
    ) {}

    /** Undefined for a file that can't be decoded. */
    load(file: GameFile): Promise<T | undefined> {
        const known = this.results.get(file);
        if (known) return known.done;
        const done: Promise<T | undefined> = this.decode(file.bytes.slice()).then(
            (value) => {
                this.results.set(file, { value, done });
                return value;
            },
            (error: unknown) => {
                console.warn(`${this.user}: this browser can't decode ${file.name} (${String(error)})`);
                return undefined;
            },
        );
        this.results.set(file, { done });
        return done;
    }

    /** Undefined too until it is ready. */
    get(file: GameFile): T | undefined {
        void this.load(file);
        return this.results.get(file)?.value;
    }
}

/** The pixels as they are stored, which is how the window reads them. */
export function decodeImage(bytes: Uint8Array<ArrayBuffer>): Promise<ImageBitmap> {
    return createImageBitmap(new Blob([bytes]), { premultiplyAlpha: "none", colorSpaceConversion: "none" });
}
