// Finds and makes the page's elements. Whatever a server, a script or a player wrote goes in only as text.

export function element(id: string): HTMLElement {
    const found = document.getElementById(id);
    if (!found) throw new Error(`index.html lacks the element "${id}"`);
    return found;
}

export function textElement(tag: string, textContent: string): HTMLElement {
    return Object.assign(document.createElement(tag), { textContent });
}

/** Hides the element for undefined. The same text is left alone, or a screen reader would say it again. */
export function showText(id: string, text: string | undefined): void {
    const shown = element(id);
    shown.hidden = text === undefined;
    if (shown.textContent !== (text ?? "")) shown.textContent = text ?? "";
}

/** Of 0xRRGGBBAA. */
export function cssColor(color: number): string {
    return `#${(color >>> 0).toString(16).padStart(8, "0")}`;
}
