// The passes of a frame, as in the window: the sun's shadow map, solid shapes, the sky, then what is translucent.
import type { Batch, Geometry } from "retick";

import type { Quality } from "../graphics.js";
import { type Lens, SUN } from "./lens.js";
import { Meshes } from "./meshes.js";
import { compilePrograms } from "./programs.js";

type Shadows = ReturnType<Lens["planShadows"]>;

/** What it makes goes with a lost context, so a restored one needs a new renderer. */
export class Renderer {
    private readonly programs;
    private readonly meshes;
    private readonly shadowMap;
    private readonly shadowFramebuffer;
    private readonly depthClamp;

    constructor(
        private readonly gl: WebGL2RenderingContext,
        private readonly quality: Quality,
    ) {
        this.programs = compilePrograms(gl);
        this.meshes = new Meshes(gl);
        this.depthClamp = (gl.getExtension("EXT_depth_clamp") as { DEPTH_CLAMP_EXT: GLenum } | null)?.DEPTH_CLAMP_EXT;
        this.shadowMap = gl.createTexture();
        gl.activeTexture(gl.TEXTURE1);
        gl.bindTexture(gl.TEXTURE_2D, this.shadowMap);
        gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT16, quality.shadowPixels, quality.shadowPixels);
        for (const wrap of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T])
            gl.texParameteri(gl.TEXTURE_2D, wrap, gl.CLAMP_TO_EDGE);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
        gl.activeTexture(gl.TEXTURE0);
        this.shadowFramebuffer = gl.createFramebuffer();
        gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowFramebuffer);
        gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, this.shadowMap, 0);
        gl.drawBuffers([gl.NONE]);
        gl.readBuffer(gl.NONE);
        gl.enable(gl.DEPTH_TEST);
        gl.depthFunc(gl.LEQUAL);
        gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    }

    draw(batches: readonly Batch[], lens: Lens): void {
        const { gl } = this;
        const shadows = lens.planShadows(this.quality.shadowPixels);
        this.drawShadowMap(batches, shadows);
        gl.bindFramebuffer(gl.FRAMEBUFFER, null);
        gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
        gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
        this.prepareSurfaces(lens, shadows);
        for (const { geometry, solid } of batches) this.meshes.draw(geometry, solid);
        this.drawSky(lens);
        this.drawTranslucent(batches);
    }

    drop(geometry: Geometry): void {
        this.meshes.drop(geometry);
    }

    private drawShadowMap(batches: readonly Batch[], { toMap }: Shadows): void {
        const { gl, depthClamp } = this;
        const { shadow } = this.programs;
        gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowFramebuffer);
        gl.viewport(0, 0, this.quality.shadowPixels, this.quality.shadowPixels);
        gl.clear(gl.DEPTH_BUFFER_BIT);
        shadow.use();
        gl.uniformMatrix4fv(shadow.uniform("to_clip"), false, toMap.elements);
        // Clamping keeps the shadows of things that are nearer to the sun than the map reaches.
        if (depthClamp) gl.enable(depthClamp);
        gl.enable(gl.POLYGON_OFFSET_FILL);
        gl.polygonOffset(1.5, 2);
        for (const { geometry, solid } of batches) this.meshes.draw(geometry, solid);
        gl.disable(gl.POLYGON_OFFSET_FILL);
        if (depthClamp) gl.disable(depthClamp);
    }

    private prepareSurfaces({ toClip, eye }: Lens, { toMap, radius }: Shadows): void {
        const { gl } = this;
        const { surface } = this.programs;
        surface.use();
        gl.uniformMatrix4fv(surface.uniform("to_clip"), false, toClip.elements);
        gl.uniformMatrix4fv(surface.uniform("to_shadow_map"), false, toMap.elements);
        gl.uniform3fv(surface.uniform("eye"), eye.toArray());
        gl.uniform3fv(surface.uniform("sun"), SUN.toArray());
        gl.uniform1f(surface.uniform("shadow_radius"), radius);
        gl.uniform1i(surface.uniform("shadow_taps"), this.quality.shadowTaps);
        gl.uniform1i(surface.uniform("shadow_map"), 1);
    }

    private drawSky({ toRay }: Lens): void {
        const { gl } = this;
        const { sky } = this.programs;
        sky.use();
        gl.uniformMatrix4fv(sky.uniform("from_clip"), false, toRay.elements);
        gl.uniform3fv(sky.uniform("sun"), SUN.toArray());
        gl.bindVertexArray(null);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
    }

    private drawTranslucent(batches: readonly Batch[]): void {
        const { gl } = this;
        this.programs.surface.use();
        gl.enable(gl.BLEND);
        gl.depthMask(false);
        // A translucent shape often shares a face with a solid one.
        gl.enable(gl.POLYGON_OFFSET_FILL);
        gl.polygonOffset(-1, -2);
        for (const { geometry, translucent } of batches) this.meshes.draw(geometry, translucent);
        gl.disable(gl.POLYGON_OFFSET_FILL);
        gl.depthMask(true);
        gl.disable(gl.BLEND);
    }
}
