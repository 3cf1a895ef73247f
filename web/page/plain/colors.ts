// The colours that the game didn't choose, as 0xRRGGBBAA.
import type { Description } from "retick";

const PLAYER_COLORS = [0xf08a3cff, 0x3c8df0ff, 0xe0487aff, 0x43b868ff, 0xa066e0ff, 0xe8c53aff, 0x2fbcc4ff, 0xd9483bff];
const BODY_COLORS = { none: 0xb8bec6ff, static: 0x8a939cff, kinematic: 0x7fa3c4ff, dynamic: 0xd9cdb4ff };
const SENSOR_COLOR = 0x5fd39a50;

export function playerColor(id: number): number {
    return PLAYER_COLORS[(id - 1) % PLAYER_COLORS.length] ?? BODY_COLORS.none;
}

export function chooseColor({ color, sensor, owner, body }: Description): number {
    if (color !== 0) return color;
    if (sensor) return SENSOR_COLOR;
    return owner > 0 ? playerColor(owner) : BODY_COLORS[body];
}
