// When the page asks the program again: twice a second, and at once after the user has done something.

const PERIOD_MS = 500;

let isUrgent = false;
let wake = () => {};

export function refreshNow() {
    isUrgent = true;
    wake();
}

/**
 * Never runs two refreshes at once, so answers are shown in the order that they were asked for.
 * @param {() => Promise<void>} refresh
 * @param {() => boolean} isPaused
 */
export async function keepRefreshing(refresh, isPaused) {
    for (;;) {
        const isWanted = isUrgent || !isPaused();
        isUrgent = false;
        if (isWanted) await refresh();
        if (isUrgent) continue;
        await new Promise((resolve) => {
            wake = () => resolve(undefined);
            setTimeout(resolve, PERIOD_MS);
        });
    }
}
