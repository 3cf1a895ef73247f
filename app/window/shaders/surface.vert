// Places one copy of a mesh. The inputs are geometry.h's vertex and batch.h's instance.

layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec3 vertex_color;
layout(location = 4) in vec3 position;
layout(location = 5) in vec4 rotation;
layout(location = 6) in vec3 scale;
layout(location = 7) in vec4 color;
layout(location = 8) in vec3 stretch_pattern_finish;

uniform mat4 to_clip;

out vec3 world_point, world_normal;
out vec3 local_point; // In metres.
out vec2 uv;
out vec4 tint;
flat out vec4 half_size_stretch;
flat out ivec2 pattern_finish;

vec3 rotate(vec3 v) { return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v); }

void main() {
    local_point = vertex_position * scale + vec3(0.0, vertex_uv.x * stretch_pattern_finish.x, 0.0);
    world_point = position + rotate(local_point);
    world_normal = rotate(normalize(vertex_normal * scale.yzx * scale.zxy));
    uv = vertex_uv;
    tint = vec4(to_linear(color.rgb) * vertex_color, color.a);
    half_size_stretch = vec4(scale, stretch_pattern_finish.x);
    pattern_finish = ivec2(stretch_pattern_finish.yz + 0.5);
    gl_Position = to_clip * vec4(world_point, 1.0);
}
