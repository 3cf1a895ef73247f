// Finds out whether the browser can draw, and how much.

export interface Quality {
    antialias: boolean;
    shadowPixels: number;
    /** Along each axis. */
    shadowTaps: number;
    /** A larger picture is drawn smaller, and stretched. */
    mostPixels: number;
}

const SOFTWARE: Quality = { antialias: false, shadowPixels: 1024, shadowTaps: 1, mostPixels: 1024 * 576 };
const PHONE: Quality = { antialias: true, shadowPixels: 2048, shadowTaps: 2, mostPixels: 1600 * 900 };
const DESKTOP: Quality = { antialias: true, shadowPixels: 4096, shadowTaps: 3, mostPixels: 3840 * 2160 };

/** Undefined without WebGL 2. */
export function chooseQuality(): Quality | undefined {
    const gl = document.createElement("canvas").getContext("webgl2");
    if (!gl) return undefined;
    // Firefox names the device outright, and warns of the extension.
    let device = String(gl.getParameter(gl.RENDERER));
    const details = device.startsWith("WebKit") ? gl.getExtension("WEBGL_debug_renderer_info") : null;
    if (details) device = String(gl.getParameter(details.UNMASKED_RENDERER_WEBGL));
    if (/swiftshader|llvmpipe|softpipe|basic render/i.test(device)) return SOFTWARE;
    return matchMedia("(pointer: coarse)").matches ? PHONE : DESKTOP;
}

/** Gives a canvas a pixel for each of the screen's, up to `mostPixels`. */
export function fitCanvas(canvas: HTMLCanvasElement, mostPixels: number): void {
    const scale = Math.min(devicePixelRatio, Math.sqrt(mostPixels / (innerWidth * innerHeight)));
    const [width, height] = [Math.round(innerWidth * scale) || 1, Math.round(innerHeight * scale) || 1];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}
