// Draws a script's texts, rectangles, lines and images over the picture, where app/window/hud.c puts them.
import type { Drawing, LineDrawing, RectDrawing, TextDrawing, Vec2 } from "retick";

import { cssColor } from "../dom.js";
import { Decoded, decodeImage } from "./decoded.js";
import type { Lens } from "./lens.js";

/** The window's font, and others of its width. The next two are its size and ascent, for a line of height 1. */
const FONTS = '"DejaVu Sans", Verdana, sans-serif';
const EM = 0.859,
    ASCENT = 0.797;
const OUTLINE_COLOR = 0x10141c00;
const WHITE = 0xffffff;

type Pen = CanvasRenderingContext2D;

function penOf(canvas: HTMLCanvasElement): Pen {
    const pen = canvas.getContext("2d");
    if (!pen) throw new Error("the browser gave no canvas to draw text on");
    return pen;
}

export class Hud {
    private readonly pen: Pen;
    private readonly tinter = penOf(document.createElement("canvas"));
    private readonly images = new Decoded("draw_image", decodeImage);
    private isBlank = true;

    constructor(private readonly canvas: HTMLCanvasElement) {
        this.pen = penOf(canvas);
    }

    draw(drawings: readonly Drawing[], lens: Lens): void {
        if (!this.isBlank) this.pen.clearRect(0, 0, this.canvas.width, this.canvas.height);
        this.isBlank = drawings.length === 0;
        for (const drawing of drawings) {
            if (drawing.kind === "text") this.drawText(drawing, lens);
            else if (drawing.kind === "rect") this.drawRect(drawing, lens);
            else this.drawLine(drawing, lens);
        }
    }

    private inPixels({ x, y }: Vec2): Vec2 {
        return { x: x * this.canvas.width, y: y * this.canvas.height };
    }

    private drawText({ text, at, position, align, size, color }: TextDrawing, lens: Lens): void {
        const place = position ? lens.project(position) : at;
        if (!place) return;
        const { pen } = this;
        const { x, y } = this.inPixels(place);
        const [lines, height] = [text.split("\n"), size * this.canvas.height];
        const wholeHeight = Math.max(Math.round(height), 1);
        const top = position ? y - height * lines.length : y;
        pen.font = `${EM * wholeHeight}px ${FONTS}`;
        pen.fillStyle = cssColor(color);
        pen.strokeStyle = cssColor(OUTLINE_COLOR | (0.7 * (color & 0xff)));
        pen.lineWidth = 2 * Math.max(1, Math.round(height / 28));
        pen.lineJoin = "round";
        for (const [index, line] of lines.entries()) {
            const baseline = Math.round(top + index * height + ASCENT * wholeHeight);
            if (baseline - height > this.canvas.height) return;
            const left = Math.round(x - align * pen.measureText(line).width);
            pen.strokeText(line, left, baseline);
            pen.fillText(line, left, baseline);
        }
    }

    private drawRect(rect: RectDrawing, lens: Lens): void {
        const place = rect.position ? lens.project(rect.position) : rect.at;
        const image = rect.image && this.images.get(rect.image);
        if (!place || (rect.image && !image)) return;
        let { x: width, y: height } = this.inPixels({ x: rect.width, y: rect.height });
        if (image) {
            // An image's own size is in the page's pixels, which on a phone are several of the screen's.
            if (width < 0 && height < 0) width = (image.width * this.canvas.width) / innerWidth;
            if (width < 0) width = (height * image.width) / image.height;
            if (height < 0) height = (width * image.height) / image.width;
        }
        const at = this.inPixels(place);
        const [x, y] = [at.x - rect.align * width, rect.position ? at.y - height : at.y];
        // Each edge is rounded by itself, so rectangles that meet leave no gap.
        const [left, top] = [Math.round(x), Math.round(y)];
        const area = [left, top, Math.round(x + width) - left, Math.round(y + height) - top] as const;
        const { pen } = this;
        if (image) {
            pen.globalAlpha = (rect.color & 0xff) / 0xff;
            pen.drawImage(rect.color >>> 8 === WHITE ? image : this.tint(image, rect.color), ...area);
            pen.globalAlpha = 1;
        } else {
            pen.fillStyle = cssColor(rect.color);
            pen.fillRect(...area);
        }
    }

    /** Valid until the next call. */
    private tint(image: ImageBitmap, color: number): HTMLCanvasElement {
        const { tinter } = this;
        const { width, height } = image;
        Object.assign(tinter.canvas, { width, height });
        tinter.fillStyle = cssColor(color | 0xff);
        tinter.fillRect(0, 0, width, height);
        for (const operation of ["multiply", "destination-in"] as const) {
            tinter.globalCompositeOperation = operation;
            tinter.drawImage(image, 0, 0);
        }
        return tinter.canvas;
    }

    private drawLine({ from, to, inWorld, thickness, color }: LineDrawing, lens: Lens): void {
        const ends = inWorld ? lens.projectLine(from, to) : [from, to];
        if (!ends) return;
        const { pen } = this;
        pen.strokeStyle = cssColor(color);
        pen.lineWidth = Math.max(thickness * this.canvas.height, 1);
        pen.beginPath();
        for (const { x, y } of ends.map((end) => this.inPixels(end))) pen.lineTo(x, y);
        pen.stroke();
    }
}
