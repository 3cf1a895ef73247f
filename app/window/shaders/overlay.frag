// The atlas holds each glyph's coverage.

uniform sampler2D atlas;

in vec2 texel;
in vec4 tint;
out vec4 pixel;

void main() { pixel = vec4(tint.rgb, tint.a * texture(atlas, texel / vec2(textureSize(atlas, 0))).r); }
