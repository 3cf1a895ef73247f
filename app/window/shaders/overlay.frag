// The atlas holds each glyph's coverage. An image takes its place, with colours that are multiplied by their alpha.

uniform sampler2D atlas;
uniform bool is_image;

in vec2 texel;
in vec4 tint;
out vec4 pixel;

void main() {
    vec4 found = is_image ? texture(atlas, texel) : texture(atlas, texel / vec2(textureSize(atlas, 0))).rrrr;
    pixel = vec4(tint.rgb * tint.a, tint.a) * found;
}
