// The matrices of the camera and of the sun's shadow map, as app/window/renderer.c has them.
import type { Camera, Vec2, Vec3 } from "retick";
import { Matrix4 } from "three/src/math/Matrix4.js";
import { Vector3 } from "three/src/math/Vector3.js";
import { Vector4 } from "three/src/math/Vector4.js";

export const SUN = new Vector3(-0.6, 0.72, 0.35).normalize();
const NEAR_METRES = 0.1,
    FAR_METRES = 4000;
const ORIGIN = new Vector3(),
    UP = new Vector3(0, 1, 0),
    NORTH = new Vector3(0, 0, -1);

/** Turns the world so that `forward` is along -Z. Looking straight down, north is up. */
function facing(forward: Vector3): Matrix4 {
    return new Matrix4().lookAt(ORIGIN, forward, Math.hypot(forward.x, forward.z) > 1e-4 ? UP : NORTH).transpose();
}

export class Lens {
    readonly eye: Vector3;
    readonly toClip: Matrix4;
    /** From clip space to a direction from the eye. */
    readonly toRay: Matrix4;
    private readonly target: Vector3;
    private readonly forward: Vector3;

    constructor({ eye, target, fovDeg }: Camera, aspect: number) {
        this.eye = new Vector3().copy(eye);
        this.target = new Vector3().copy(target);
        const along = this.target.clone().sub(eye);
        this.forward = along.length() > 1e-6 ? along.normalize() : NORTH;
        const top = NEAR_METRES * Math.tan((fovDeg * Math.PI) / 360);
        const fromEye = new Matrix4()
            .makePerspective(-top * aspect, top * aspect, top, -top, NEAR_METRES, FAR_METRES)
            .multiply(facing(this.forward));
        this.toRay = fromEye.clone().invert();
        this.toClip = fromEye.multiply(new Matrix4().makeTranslation(-eye.x, -eye.y, -eye.z));
    }

    /** Where a point appears, from (0, 0) at the top left to (1, 1). Undefined when it is behind the eye. */
    project(point: Vec3): Vec2 | undefined {
        const clip = this.clip(point);
        return clip.w > NEAR_METRES ? Lens.onPicture(clip) : undefined;
    }

    /** The ends of the part of a line that is in front of the eye. */
    projectLine(from: Vec3, to: Vec3): [Vec2, Vec2] | undefined {
        const [first, last] = [this.clip(from), this.clip(to)];
        if (!(first.w > NEAR_METRES || last.w > NEAR_METRES)) return undefined;
        const cut = (end: Vector4, other: Vector4) =>
            end.w > NEAR_METRES ? end : end.clone().lerp(other, (NEAR_METRES - end.w) / (other.w - end.w));
        return [Lens.onPicture(cut(first, last)), Lens.onPicture(cut(last, first))];
    }

    /** The map covers what is near the target. It grows in steps and moves by whole texels, so edges don't crawl. */
    planShadows(side: number): { toMap: Matrix4; radius: number } {
        const reach = Math.min(Math.max(2.2 * this.eye.distanceTo(this.target), 20), 500);
        const radius = 2 ** (Math.ceil(2 * Math.log2(reach)) / 2);
        const turn = facing(SUN.clone().negate());
        const ahead = this.forward.clone().setY(0);
        const centre = this.target
            .clone()
            .addScaledVector(ahead, radius / 3)
            .applyMatrix4(turn);
        const texel = (2 * radius) / side;
        const [x, y] = [Math.round(centre.x / texel) * texel, Math.round(centre.y / texel) * texel];
        const [near, far] = [-centre.z - 2 * radius, -centre.z + 2 * radius];
        const box = new Matrix4().makeOrthographic(x - radius, x + radius, y + radius, y - radius, near, far);
        return { toMap: box.multiply(turn), radius };
    }

    private clip({ x, y, z }: Vec3): Vector4 {
        return new Vector4(x, y, z, 1).applyMatrix4(this.toClip);
    }

    private static onPicture({ x, y, w }: Vector4): Vec2 {
        return { x: (1 + x / w) / 2, y: (1 - y / w) / 2 };
    }
}
