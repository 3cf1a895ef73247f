// The same generator, draws and paths as bench/fanout_parts.c.
let seed = 1n;
function nextRandom() {
    let value = (seed = BigInt.asUintN(64, seed + 0x9e3779b97f4a7c15n));
    value = BigInt.asUintN(64, (value ^ (value >> 30n)) * 0xbf58476d1ce4e5b9n);
    value = BigInt.asUintN(64, (value ^ (value >> 27n)) * 0x94d049bb133111ebn);
    return value ^ (value >> 31n);
}

const drawThree = (low, high) => [0, 1, 2].map(() => low + (high - low) * Number(nextRandom() >> 11n) * 2 ** -53);

function fromVector(vector, scale = 1) {
    const length = Math.hypot(...vector);
    return [...vector.map((part) => (part / length) * Math.sin((length * scale) / 2)), Math.cos((length * scale) / 2)];
}

const multiply = ([ax, ay, az, aw], [bx, by, bz, bw]) => [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
];

function drawPath(sideMetres) {
    return {
        home: drawThree(-0.5, 0.5).map((part, axis) => (axis === 1 ? 0 : part * sideMetres)),
        sway: drawThree(1, 3),
        swayRate: drawThree(0.5, 1.5),
        phase: drawThree(0, 2 * Math.PI),
        spin: drawThree(-2, 2),
        drift: drawThree(-0.5, 0.5),
        facing: fromVector(drawThree(-3, 3)),
    };
}

export const poseAt = (path, seconds) => [
    ...path.home.map(
        (home, axis) => home + path.sway[axis] * Math.sin(path.phase[axis] + path.swayRate[axis] * seconds),
    ),
    ...multiply(fromVector(path.drift, seconds), multiply(fromVector(path.spin, seconds), path.facing)),
];

/** The bodies' paths, and then the avatars'. */
export function drawPaths(bodies, avatars, sideMetres) {
    seed = 1n;
    return Array.from({ length: bodies + avatars }, (_, index) => {
        const path = drawPath(sideMetres);
        if (index < bodies) nextRandom(); // The draw that says whether the body moves; here all do.
        return path;
    });
}
