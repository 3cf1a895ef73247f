// Triangles for a height field.
import type { HeightField } from "retick";
import * as THREE from "three";

/** A larger field is drawn by fewer of its samples. */
const MOST_DRAWN_CELLS = 512;

/** Of size 1 on each axis. */
export function terrainGeometry({ columns, rows, heights }: HeightField): THREE.BufferGeometry {
    const across = Math.min(columns - 1, MOST_DRAWN_CELLS);
    const along = Math.min(rows - 1, MOST_DRAWN_CELLS);
    const positions: number[] = [];
    const holes: boolean[] = [];
    for (let z = 0; z <= along; z++)
        for (let x = 0; x <= across; x++) {
            const column = Math.floor((x * (columns - 1)) / across);
            const row = Math.floor((z * (rows - 1)) / along);
            const height = heights[row * columns + column] ?? NaN;
            holes.push(Number.isNaN(height));
            positions.push(column / (columns - 1) - 0.5, height || 0, row / (rows - 1) - 0.5);
        }
    const indices: number[] = [];
    for (let z = 0; z < along; z++)
        for (let x = 0; x < across; x++) {
            const first = z * (across + 1) + x;
            const last = first + across + 2;
            if (holes[first] || holes[last]) continue;
            if (!holes[last - 1]) indices.push(first, last - 1, last);
            if (!holes[first + 1]) indices.push(first, last, first + 1);
        }
    const geometry = new THREE.BufferGeometry();
    geometry.setAttribute("position", new THREE.Float32BufferAttribute(positions, 3));
    geometry.setIndex(indices);
    geometry.computeVertexNormals();
    return geometry;
}
