// Draws each entity as its shape. Those that share a geometry and an alpha are instances of one mesh.
import { type Client, type Description, type Entity, TRANSFORM_FLOATS } from "retick";
import * as THREE from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";

import { chooseColor } from "./colors.js";
import { terrainGeometry } from "./terrain.js";

/** The game may change a colour or a shape, so this many entities are described again in each frame. */
const REFRESHES_A_FRAME = 128;

interface Batch {
    mesh: THREE.InstancedMesh;
    count: number;
}

interface Look {
    /** Names the batch; undefined for an entity with no shape. */
    key: string | undefined;
    description: Description;
    size: THREE.Vector3;
    color: THREE.Color;
    frame: number;
}

function makeMaterial(description: Description): THREE.Material {
    const opacity = (chooseColor(description) & 0xff) / 0xff;
    return new THREE.MeshLambertMaterial({ opacity, transparent: opacity < 1, depthWrite: opacity === 1 });
}

/** What the shape's geometry is scaled by. */
function sizeOf({ shape, size, radius, halfHeight }: Description): THREE.Vector3 {
    if (shape === "box" || shape === "height_field") return new THREE.Vector3().copy(size);
    if (shape === "cylinder") return new THREE.Vector3(radius, halfHeight, radius);
    return new THREE.Vector3().setScalar(shape === "sphere" ? radius : 1);
}

function makeLook(description: Description): Look {
    const { shape, radius, halfHeight, meshId } = description;
    const variant = shape === "capsule" ? `${radius} ${halfHeight}` : meshId;
    const color = chooseColor(description);
    return {
        key: shape === "none" ? undefined : `${shape} ${variant} ${color & 0xff}`,
        description,
        size: sizeOf(description),
        color: new THREE.Color(color >>> 8),
        frame: 0,
    };
}

function makeGeometry(
    client: Client,
    entity: Entity,
    { shape, radius, halfHeight }: Description,
): THREE.BufferGeometry {
    if (shape === "box") return new THREE.BoxGeometry();
    if (shape === "sphere") return new THREE.SphereGeometry(1, 32, 16);
    if (shape === "capsule") return new THREE.CapsuleGeometry(radius, 2 * halfHeight, 8, 24);
    if (shape === "cylinder") return new THREE.CylinderGeometry(1, 1, 2, 32);
    const field = client.drawnHeightField(entity);
    if (field) return terrainGeometry(field);
    const { vertices, indices } = client.drawnMesh(entity) ?? { vertices: [], indices: [] };
    const point = (index: number) => new THREE.Vector3().fromArray(vertices, 3 * index);
    if (shape === "hull") return new ConvexGeometry(Array.from({ length: vertices.length / 3 }, (_, i) => point(i)));
    const geometry = new THREE.BufferGeometry().setFromPoints(Array.from(indices, point));
    geometry.computeVertexNormals();
    return geometry;
}

export class Shapes {
    private readonly looks = new Map<Entity, Look>();
    private readonly batches = new Map<string, Batch>();
    private frame = 0;

    constructor(private readonly scene: THREE.Scene) {}

    clear(): void {
        this.looks.clear();
        for (const batch of this.batches.values()) batch.count = 0;
        this.finishBatches();
    }

    update(client: Client): void {
        const { entities, transforms } = client.drawn();
        const [position, scale, rotation] = [new THREE.Vector3(), new THREE.Vector3(), new THREE.Quaternion()];
        const matrix = new THREE.Matrix4();
        const turn = ++this.frame % Math.ceil(entities.length / REFRESHES_A_FRAME);
        for (const batch of this.batches.values()) batch.count = 0;
        for (const [index, entity] of entities.entries()) {
            const look = this.look(client, entity, Math.floor(index / REFRESHES_A_FRAME) === turn);
            if (look?.key === undefined) continue;
            const at = index * TRANSFORM_FLOATS;
            scale.fromArray(transforms, at + 7);
            if (look.description.shape === "cylinder") scale.x = scale.z = Math.max(scale.x, scale.z);
            matrix.compose(
                position.fromArray(transforms, at),
                rotation.fromArray(transforms, at + 3),
                scale.multiply(look.size),
            );
            const batch = this.batches.get(look.key) ?? this.addBatch(look.key, client, entity, look.description);
            if (batch.count === batch.mesh.instanceMatrix.count) this.grow(batch);
            batch.mesh.setMatrixAt(batch.count, matrix);
            batch.mesh.setColorAt(batch.count++, look.color);
        }
        this.finishBatches();
        for (const [entity, look] of this.looks) if (look.frame !== this.frame) this.looks.delete(entity);
    }

    private look(client: Client, entity: Entity, refreshes: boolean): Look | undefined {
        let look = this.looks.get(entity);
        const description = !look || refreshes ? client.drawnDescription(entity) : undefined;
        if (description) this.looks.set(entity, (look = makeLook(description)));
        if (look) look.frame = this.frame;
        return look;
    }

    private addMesh(geometry: THREE.BufferGeometry, material: THREE.Material, capacity: number): THREE.InstancedMesh {
        const mesh = new THREE.InstancedMesh(geometry, material, capacity);
        mesh.setColorAt(0, new THREE.Color());
        mesh.castShadow = mesh.receiveShadow = !material.transparent;
        mesh.frustumCulled = false;
        this.scene.add(mesh);
        return mesh;
    }

    private addBatch(key: string, client: Client, entity: Entity, description: Description): Batch {
        const mesh = this.addMesh(makeGeometry(client, entity, description), makeMaterial(description), 1);
        const batch = { mesh, count: 0 };
        this.batches.set(key, batch);
        return batch;
    }

    private grow(batch: Batch): void {
        const old = batch.mesh;
        batch.mesh = this.addMesh(old.geometry, old.material as THREE.Material, 2 * batch.count);
        batch.mesh.instanceMatrix.array.set(old.instanceMatrix.array);
        batch.mesh.instanceColor?.array.set(old.instanceColor?.array ?? []);
        old.removeFromParent().dispose();
    }

    private finishBatches(): void {
        for (const [key, { mesh, count }] of this.batches) {
            mesh.count = count;
            mesh.instanceMatrix.needsUpdate = true;
            if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
            if (count > 0) continue;
            mesh.geometry.dispose();
            (mesh.material as THREE.Material).dispose();
            mesh.removeFromParent().dispose();
            this.batches.delete(key);
        }
    }
}
