// Compiles the window's own shaders for WebGL, so that both paint and light a surface alike.
import common from "../../../app/window/shaders/common.glsl";
import shadowFragment from "../../../app/window/shaders/shadow.frag";
import skyFragment from "../../../app/window/shaders/sky.frag";
import skyVertex from "../../../app/window/shaders/sky.vert";
import surfaceFragment from "../../../app/window/shaders/surface.frag";
import surfaceVertex from "../../../app/window/shaders/surface.vert";

const PRELUDE = common.replace(
    /^#version.*/,
    "#version 300 es\nprecision highp float; precision highp int; precision highp sampler2DShadow;",
);

export class Program {
    private readonly program: WebGLProgram;
    private readonly uniforms = new Map<string, WebGLUniformLocation | null>();

    constructor(
        private readonly gl: WebGL2RenderingContext,
        vertex: string,
        fragment: string,
    ) {
        this.program = gl.createProgram();
        const shaders = [this.attach(gl.VERTEX_SHADER, vertex), this.attach(gl.FRAGMENT_SHADER, fragment)];
        gl.linkProgram(this.program);
        if (gl.getProgramParameter(this.program, gl.LINK_STATUS) || gl.isContextLost()) return;
        const logs = shaders.map((shader) => shader && gl.getShaderInfoLog(shader));
        throw new Error(`a shader doesn't compile: ${[...logs, gl.getProgramInfoLog(this.program)].join(" ")}`);
    }

    use(): void {
        this.gl.useProgram(this.program);
    }

    uniform(name: string): WebGLUniformLocation | null {
        if (!this.uniforms.has(name)) this.uniforms.set(name, this.gl.getUniformLocation(this.program, name));
        return this.uniforms.get(name) ?? null;
    }

    private attach(type: GLenum, source: string): WebGLShader | null {
        const shader = this.gl.createShader(type);
        if (!shader) return null;
        this.gl.shaderSource(shader, PRELUDE + source);
        this.gl.compileShader(shader);
        this.gl.attachShader(this.program, shader);
        return shader;
    }
}

export function compilePrograms(gl: WebGL2RenderingContext): Record<"shadow" | "surface" | "sky", Program> {
    return {
        shadow: new Program(gl, surfaceVertex, shadowFragment),
        surface: new Program(gl, surfaceVertex, surfaceFragment),
        sky: new Program(gl, skyVertex, skyFragment),
    };
}
