// Flat things over the picture, placed in pixels from the top left.

layout(location = 0) in vec4 pixel_and_texel;
layout(location = 1) in vec4 color;

uniform vec2 canvas_size;

out vec2 texel;
out vec4 tint;

void main() {
    texel = pixel_and_texel.zw;
    tint = color;
    gl_Position = vec4((pixel_and_texel.xy / canvas_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
