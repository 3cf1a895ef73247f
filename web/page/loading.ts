// Shows the progress of a download, and says so when it stalls.
import { RELOAD, showNotice, showProgress } from "./notices.js";

const STALLED_MS = 8000;

export type Progress = (loadedBytes: number, totalBytes: number) => void;

/** `onWhole` is called when the last byte is in. */
export async function withProgress<T>(work: (progress: Progress) => Promise<T>, onWhole?: () => void): Promise<T> {
    let stall: number | undefined;
    let hasEnded = false;
    const progress: Progress = (loadedBytes, totalBytes) => {
        // When one file fails the others still come, and would cover the message.
        if (hasEnded) return;
        clearTimeout(stall);
        showProgress(loadedBytes, totalBytes);
        if (totalBytes > 0 && loadedBytes === totalBytes) return onWhole?.();
        stall = setTimeout(() => showNotice("The download has stalled. Check your connection.", RELOAD), STALLED_MS);
    };
    try {
        return await work(progress);
    } finally {
        hasEnded = true;
        clearTimeout(stall);
    }
}
