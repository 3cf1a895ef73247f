// The sky, with the sun's disc and glow.

in vec3 ray;
out vec4 pixel;

void main() {
    vec3 direction = normalize(ray);
    float nearness = max(dot(direction, sun), 0.0);
    float glow = 0.35 * pow(nearness, 24.0) + 4.0 * smoothstep(0.9992, 0.9996, nearness);
    pixel = vec4(to_screen(sky_light(direction) + glow * vec3(1.0, 0.9, 0.7)), 1.0);
}
