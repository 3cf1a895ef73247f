// Fetches files and modules, and reports their bytes as one figure.

/** Bytes so far, of a total that may change until the last call, in which the two are equal. */
export type Progress = (loaded: number, total: number) => void;

/** About what WebAssembly compresses by. A compressed response states only its smaller size. */
const USUAL_COMPRESSION = 3;

const modules = new Map<string, WebAssembly.Module>();

/** Start every file of one load at once, so that the total is known early. */
export class Download {
    private readonly files: { loaded: number; total: number; isWhole: boolean }[] = [];

    constructor(private readonly progress?: Progress) {}

    /** `size` is for a caller that knows it. `advice` ends the message of a failure. */
    async bytes(url: string | URL, size = 0, advice = "check the connection"): Promise<Uint8Array<ArrayBuffer>> {
        const file = { loaded: 0, total: size, isWhole: false };
        this.files.push(file);
        const parts = [];
        try {
            const response = await fetch(url);
            if (!response.ok || !response.body) throw new Error(`status ${response.status}`);
            const stated = Number(response.headers.get("content-length")) || 0;
            file.total ||= response.headers.has("content-encoding") ? USUAL_COMPRESSION * stated : stated;
            const reader = response.body.getReader();
            for (let part; (part = (await reader.read()).value); ) {
                parts.push(part);
                file.loaded += part.length;
                file.total = Math.max(file.total, file.loaded + 1);
                this.report();
            }
        } catch (error) {
            const reason = error instanceof Error ? error.message : String(error);
            throw new Error(`can't load ${String(url)}: ${reason}; ${advice}`, { cause: error });
        }
        file.total = file.loaded;
        file.isWhole = true;
        this.report();
        return new Uint8Array(await new Blob(parts).arrayBuffer());
    }

    /** A page compiles each address once. */
    async module(url: string | URL, size = 0, advice?: string): Promise<WebAssembly.Module> {
        let module = modules.get(String(url));
        if (module) return module;
        const bytes = await this.bytes(url, size, advice);
        module = await WebAssembly.compile(bytes).catch((error: unknown) => {
            const way = advice ?? "check that the host serves it";
            throw new Error(`${String(url)} is no WebAssembly that this browser runs; ${way}`, { cause: error });
        });
        modules.set(String(url), module);
        return module;
    }

    /** It waits until every file has a size, since a bar would otherwise fill and then shrink. */
    private report(): void {
        const loaded = this.files.reduce((sum, file) => sum + file.loaded, 0);
        const total = this.files.reduce((sum, file) => sum + file.total, 0);
        if (this.files.every((file) => file.total > 0 || file.isWhole)) this.progress?.(loaded, total);
    }
}
