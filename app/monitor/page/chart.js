// Draws the last half minute on a canvas: figures as lines, or events as marks in lanes.

export const WINDOW_SECONDS = 30;

const GRID = "#2a3342";
const LABEL = "#94a1b3";
const AXIS_HEIGHT = 18;

/**
 * Clears the canvas, and draws the time axis from `left` on.
 * @param {HTMLCanvasElement} canvas
 * @param {number} left
 */
function begin(canvas, left) {
    const right = canvas.clientWidth - 6;
    const bottom = canvas.clientHeight - AXIS_HEIGHT;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    if (!pen) throw new Error("this browser has no 2D canvas");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    pen.fillStyle = LABEL;
    const x = (/** @type {number} */ age) => right - ((right - left) * age) / WINDOW_SECONDS;
    for (let age = 0; age <= WINDOW_SECONDS; age += 10) {
        pen.textAlign = age === 0 ? "right" : "center";
        pen.fillText(age === 0 ? "now" : `−${age} s`, x(age), bottom + 11);
    }
    const rule = (/** @type {number} */ y) => {
        pen.fillStyle = GRID;
        pen.fillRect(left, Math.round(y), right - left, 1);
    };
    return { pen, bottom, x, rule };
}

/**
 * A round number to end an axis with, whose half is round too.
 * @param {number} value
 */
function roundUp(value) {
    const power = 10 ** Math.floor(Math.log10(value));
    return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{ colour: string, isDashed: boolean, points: { age: number, value: number }[] }[]} lines
 */
export function drawLines(canvas, lines) {
    const left = 36;
    const { pen, bottom, x, rule } = begin(canvas, left);
    const top = roundUp(Math.max(1, ...lines.flatMap((line) => line.points.map((point) => point.value * 1.05))));
    const y = (/** @type {number} */ value) => bottom - ((bottom - 8) * value) / top;
    for (const value of [0, top / 2, top]) {
        rule(y(value));
        pen.fillStyle = LABEL;
        pen.textAlign = "right";
        pen.fillText(value >= 1000 ? `${value / 1000}k` : String(value), left - 7, y(value));
    }
    pen.lineJoin = "round";
    for (const { colour, isDashed, points } of lines) {
        pen.strokeStyle = colour;
        pen.lineWidth = isDashed ? 1.2 : 1.8;
        pen.setLineDash(isDashed ? [4, 3] : []);
        pen.beginPath();
        for (const { age, value } of points) pen.lineTo(x(age), y(value));
        pen.stroke();
    }
}

/**
 * A mark's `size`, from 0 to 1, is how much of its lane's height it takes.
 * @param {HTMLCanvasElement} canvas
 * @param {{ label: string, colour: string, marks: { age: number, size: number }[] }[]} lanes
 */
export function drawLanes(canvas, lanes) {
    const left = 160;
    const { pen, bottom, x, rule } = begin(canvas, left);
    const height = bottom / lanes.length;
    lanes.forEach(({ label, colour, marks }, index) => {
        const base = (index + 1) * height;
        rule(base);
        pen.fillStyle = marks.length > 0 ? colour : LABEL;
        pen.textAlign = "left";
        pen.fillText(label, 0, base - height / 2 + 3);
        pen.textAlign = "right";
        pen.fillText(String(marks.length), left - 10, base - height / 2 + 3);
        for (const { age, size } of marks) pen.fillRect(x(age) - 1, base, 2, -(8 + size * (height - 11)));
    });
}
