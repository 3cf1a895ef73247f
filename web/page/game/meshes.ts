// Keeps each geometry and its texture on the GPU, and draws its copies in one call.
import type { Geometry, Texture } from "retick";

import { INSTANCE_BYTES, VERTEX_FLOATS } from "../../src/game/types.js";
import { Decoded, decodeImage } from "./decoded.js";

/** How many numbers each of surface.vert's inputs has. An instance's colour is in bytes, and the rest in floats. */
const OF_VERTEX = [3, 3, 2, 3],
    OF_INSTANCE = [3, 4, 3, 4, 3];
const COLOR_LOCATION = 7;

interface Mesh {
    layout: WebGLVertexArrayObject;
    vertices: WebGLBuffer;
    instances: WebGLBuffer;
    texture?: WebGLTexture;
}

export class Meshes {
    private readonly meshes = new Map<Geometry, Mesh>();
    private readonly images = new Decoded("a model's texture", decodeImage);
    private readonly white: WebGLTexture;

    constructor(private readonly gl: WebGL2RenderingContext) {
        this.white = gl.createTexture();
        gl.bindTexture(gl.TEXTURE_2D, this.white);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4).fill(255));
    }

    /** With the program in use. */
    draw(geometry: Geometry, instances: Uint8Array): void {
        if (instances.length === 0) return;
        const { gl } = this;
        const mesh = this.meshes.get(geometry) ?? this.add(geometry);
        if (geometry.texture) mesh.texture ??= this.upload(geometry.texture);
        if (geometry.twoSided) gl.disable(gl.CULL_FACE);
        else gl.enable(gl.CULL_FACE);
        gl.bindTexture(gl.TEXTURE_2D, mesh.texture ?? this.white);
        gl.bindVertexArray(mesh.layout);
        gl.bindBuffer(gl.ARRAY_BUFFER, mesh.instances);
        gl.bufferData(gl.ARRAY_BUFFER, instances, gl.STREAM_DRAW);
        const corners = geometry.vertices.length / VERTEX_FLOATS;
        gl.drawArraysInstanced(gl.TRIANGLES, 0, corners, instances.length / INSTANCE_BYTES);
    }

    drop(geometry: Geometry): void {
        const mesh = this.meshes.get(geometry);
        if (!mesh) return;
        this.meshes.delete(geometry);
        this.gl.deleteVertexArray(mesh.layout);
        this.gl.deleteBuffer(mesh.vertices);
        this.gl.deleteBuffer(mesh.instances);
        if (mesh.texture !== this.white) this.gl.deleteTexture(mesh.texture ?? null);
    }

    private add(geometry: Geometry): Mesh {
        const { gl } = this;
        const layout = gl.createVertexArray();
        gl.bindVertexArray(layout);
        const instances = this.addBuffer(OF_INSTANCE, OF_VERTEX.length, INSTANCE_BYTES);
        const vertices = this.addBuffer(OF_VERTEX, 0, 4 * VERTEX_FLOATS);
        gl.bufferData(gl.ARRAY_BUFFER, geometry.vertices, gl.STATIC_DRAW);
        const mesh = { layout, vertices, instances };
        this.meshes.set(geometry, mesh);
        return mesh;
    }

    /** It is left bound. */
    private addBuffer(counts: readonly number[], firstLocation: number, strideBytes: number): WebGLBuffer {
        const { gl } = this;
        const buffer = gl.createBuffer();
        gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
        let offset = 0;
        for (const [index, count] of counts.entries()) {
            const location = firstLocation + index;
            const isColor = location === COLOR_LOCATION;
            gl.enableVertexAttribArray(location);
            gl.vertexAttribPointer(
                location,
                count,
                isColor ? gl.UNSIGNED_BYTE : gl.FLOAT,
                isColor,
                strideBytes,
                offset,
            );
            gl.vertexAttribDivisor(location, counts === OF_INSTANCE ? 1 : 0);
            offset += isColor ? count : 4 * count;
        }
        return buffer;
    }

    /** Undefined until the image is decoded. */
    private upload({ file, wrapU, wrapV, pixelated }: Texture): WebGLTexture | undefined {
        const image = this.images.get(file);
        if (!image) return undefined;
        const { gl } = this;
        const mostPixels = gl.getParameter(gl.MAX_TEXTURE_SIZE) as number;
        if (Math.max(image.width, image.height) > mostPixels) {
            console.warn(`a model is drawn without ${file.name}: this device takes ${mostPixels} pixels a side`);
            return this.white;
        }
        const wraps = { repeat: gl.REPEAT, clamp: gl.CLAMP_TO_EDGE, mirror: gl.MIRRORED_REPEAT };
        const texture = gl.createTexture();
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
        gl.generateMipmap(gl.TEXTURE_2D);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, wraps[wrapU]);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, wraps[wrapV]);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, pixelated ? gl.NEAREST : gl.LINEAR);
        return texture;
    }
}
