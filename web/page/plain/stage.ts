// The renderer, the light, and a camera that follows the player. It looks along -Z, so W goes up the screen.
import type { Client, Vec2, Vec3 } from "retick";
import * as THREE from "three";

import { Shapes } from "./shapes.js";

const SKY = 0xa9c4de;
const CAMERA_DIRECTION = new THREE.Vector3(0, 0.62, 0.78);
const SUN_OFFSET = new THREE.Vector3(-24, 44, 18);
const UP = new THREE.Vector3(0, 1, 0);
const SHADOW_PIXELS = 2048;
const SHADOW_METRES = 64;
const NEAREST_METRES = 4,
    FARTHEST_METRES = 80;

export class Stage {
    private readonly renderer: THREE.WebGLRenderer;
    private readonly scene = new THREE.Scene();
    private readonly camera = new THREE.PerspectiveCamera(45, 1, 0.5, 500);
    private readonly sun = new THREE.DirectionalLight(0xfff3e0, 2.3);
    private readonly shapes = new Shapes(this.scene);
    private readonly focus = new THREE.Vector3();
    private distance = 16;

    constructor(canvas: HTMLCanvasElement) {
        this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
        this.renderer.shadowMap.enabled = true;
        this.scene.background = new THREE.Color(SKY);
        this.scene.fog = new THREE.Fog(SKY, 50, 260);
        this.sun.castShadow = true;
        this.sun.shadow.mapSize.setScalar(SHADOW_PIXELS);
        this.sun.shadow.normalBias = 0.03;
        const half = SHADOW_METRES / 2;
        Object.assign(this.sun.shadow.camera, { left: -half, right: half, top: half, bottom: -half, far: 120 });
        this.scene.add(this.sun, this.sun.target, new THREE.HemisphereLight(0xdfeaff, 0x6b6459, 1.3));

        const fit = () => {
            this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
            this.renderer.setSize(innerWidth, innerHeight, false);
            this.camera.aspect = innerWidth / innerHeight;
            this.camera.updateProjectionMatrix();
        };
        fit();
        addEventListener("resize", fit);
    }

    zoom(notches: number): void {
        this.distance = THREE.MathUtils.clamp(this.distance / 1.1 ** notches, NEAREST_METRES, FARTHEST_METRES);
    }

    /** Forgets the last connection's entities. */
    clear(): void {
        this.shapes.clear();
    }

    draw(client: Client): void {
        const { avatar } = client;
        if (avatar !== null) this.focus.copy(client.drawnTransform(avatar).position);
        this.camera.position.copy(this.focus).addScaledVector(CAMERA_DIRECTION, this.distance);
        this.camera.lookAt(this.focus);
        // The sun moves in large steps, since every move makes the shadows' edges crawl.
        this.sun.target.position.copy(this.focus).divideScalar(8).round().multiplyScalar(8);
        this.sun.position.copy(this.sun.target.position).add(SUN_OFFSET);
        this.shapes.update(client);
        this.renderer.render(this.scene, this.camera);
    }

    /** The level direction from the player to the pointer, which runs from (0, 0) at the top left to (1, 1). */
    aim(pointer: Vec2): Vec3 {
        const caster = new THREE.Raycaster();
        caster.setFromCamera(new THREE.Vector2(2 * pointer.x - 1, 1 - 2 * pointer.y), this.camera);
        const spot = caster.ray.intersectPlane(new THREE.Plane(UP, -this.focus.y), new THREE.Vector3());
        return (spot?.sub(this.focus) ?? caster.ray.direction).setY(0).normalize();
    }
}
