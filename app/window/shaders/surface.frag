// Paints a surface, lights it by the sun and the sky, and fades it with distance.

const int PATTERN_BOX = 1, PATTERN_BALL = 2, PATTERN_CAPSULE = 3;
const int FINISH_GROUND = 1, FINISH_GHOST = 2;

uniform vec3 eye;
uniform mat4 to_shadow_map;
uniform float shadow_radius;
uniform int shadow_taps; // Along each axis.
uniform sampler2DShadow shadow_map;
uniform sampler2D image;

in vec3 world_point, world_normal, local_point;
in vec2 uv;
in vec4 tint;
flat in vec4 half_size_stretch;
flat in ivec2 pattern_finish;
out vec4 pixel;

// From 0 to 1 as `distance` passes 0, over one pixel.
float past(float distance, float pixel_metres) { return clamp(distance / pixel_metres + 0.5, 0.0, 1.0); }

float sunlight(vec3 normal) {
    float texel = 1.0 / float(textureSize(shadow_map, 0).x);
    // Stepping off the surface keeps it from shadowing itself.
    vec3 lifted = world_point + normal * (2.0 * shadow_radius * texel * (0.6 + 0.4 * float(shadow_taps)));
    vec3 at = (to_shadow_map * vec4(lifted, 1.0)).xyz;
    float lit = 0.0;
    for (int x = 0; x < shadow_taps; x++)
        for (int y = 0; y < shadow_taps; y++) {
            vec2 offset = (vec2(x, y) - 0.5 * float(shadow_taps - 1)) * texel;
            lit += textureLod(shadow_map, at * 0.5 + 0.5 + vec3(offset, 0.0), 0.0);
        }
    float outside = smoothstep(0.85, 1.0, max(abs(at.x), max(abs(at.y), abs(at.z))));
    return mix(lit / float(shadow_taps * shadow_taps), 1.0, outside);
}

// Tiles of 2 m with a line every metre, on the two world axes that the surface lies most along.
float ground_shade(vec3 normal) {
    vec3 facing = abs(normal);
    vec2 at = facing.y > 0.6 ? world_point.xz : facing.x > facing.z ? world_point.zy : world_point.xy;
    vec2 blur = max(fwidth(at), 1e-5);
    vec2 wave = clamp((abs(fract(at / 4.0 + 0.25) - 0.5) - 0.25) * 8.0 / blur, -1.0, 1.0) * clamp(2.0 - blur, 0.0, 1.0);
    vec2 line = clamp((0.012 - abs(fract(at + 0.5) - 0.5)) / blur + 0.5, 0.0, 1.0) * min(0.024 / blur, 1.0);
    return (1.0 + 0.055 * wave.x * wave.y) * (1.0 - 0.22 * max(line.x, line.y));
}

// 1 along a box's edges: where the second nearest face is close.
float box_edge(float pixel_metres) {
    vec3 size = half_size_stretch.xyz, gap = size - abs(local_point);
    float second = max(min(gap.x, gap.y), min(max(gap.x, gap.y), gap.z));
    float width = min(0.08 * min(size.x, min(size.y, size.z)), 0.04);
    return past(width - second, pixel_metres) * min(2.0 * width / pixel_metres, 1.0);
}

// Alternate eighths are pale, so that a turn about any axis shows.
vec3 paint_ball(vec3 color, float pixel_metres) {
    vec3 side = clamp(2.0 * local_point / pixel_metres, -1.0, 1.0);
    bool is_pale = min(color.r, min(color.g, color.b)) > 0.55;
    return mix(color, is_pale ? color * 0.25 : mix(color, vec3(0.9), 0.85), 0.5 + 0.5 * side.x * side.y * side.z);
}

// A belt, and a visor toward -Z.
vec3 paint_capsule(vec3 color, float pixel_metres) {
    float radius = half_size_stretch.x, shoulder = half_size_stretch.w;
    float belt = past(0.14 * radius - abs(local_point.y), pixel_metres);
    float visor = past(0.2 * radius - abs(local_point.y - shoulder - 0.2 * radius), pixel_metres) *
                  past(-local_point.z - 0.55 * radius, pixel_metres);
    return mix(mix(color, vec3(0.85), belt), vec3(0.015, 0.02, 0.03), visor);
}

// 1 where a curved surface turns away from the eye, and over a pixel wide however far off it is.
float silhouette(vec3 normal, vec3 to_eye) {
    float outward = length(cross(normal, to_eye));
    return max(smoothstep(0.84, 0.98, outward), clamp(2.0 - (1.0 - outward) / max(fwidth(outward), 1e-5), 0.0, 1.0));
}

void main() {
    int pattern = pattern_finish.x, finish = pattern_finish.y;
    vec3 to_eye = normalize(eye - world_point);
    vec3 normal = normalize(world_normal);
    if (!gl_FrontFacing) normal = -normal;
    float pixel_metres = max(0.7 * length(fwidth(local_point)), 1e-6);
    float edge = pattern == PATTERN_BOX ? box_edge(pixel_metres) : 0.0;
    float rim = 1.0 - max(dot(normal, to_eye), 0.0);
    float contour = silhouette(normal, to_eye);
    float ground = ground_shade(normal);
    vec4 color = tint * texture(image, uv);

    if (finish == FINISH_GHOST) {
        pixel = vec4(1.0, 1.0, 1.0, mix(tint.a, 0.95, pattern == PATTERN_BOX ? edge : contour));
        return;
    }
    if (finish == FINISH_GROUND)
        color.rgb *= ground;
    else if (pattern == PATTERN_BALL)
        color.rgb = paint_ball(color.rgb, pixel_metres);
    else if (pattern == PATTERN_CAPSULE)
        color.rgb = paint_capsule(color.rgb, pixel_metres);
    color.rgb *= 1.0 - 0.2 * edge;

    float direct = max(dot(normal, sun), 0.0) * sunlight(normal);
    vec3 ambient = mix(vec3(0.20, 0.19, 0.19), vec3(0.33, 0.40, 0.52), 0.5 + 0.5 * normal.y);
    vec3 light = color.rgb * (ambient + direct * vec3(1.08, 0.96, 0.76));
    if (pattern == PATTERN_BALL || pattern == PATTERN_CAPSULE)
        light += 0.5 * direct * pow(max(dot(normal, normalize(sun + to_eye)), 0.0), 60.0) + 0.1 * rim * rim * rim;
    float depth = distance(eye, world_point) / (7.0 * shadow_radius);
    pixel = vec4(to_screen(mix(sky_light(-to_eye), light, exp(-depth * depth))), color.a);
}
