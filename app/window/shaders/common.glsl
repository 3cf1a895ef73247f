#version 330 core
// Comes before every shader. Light is linear until to_screen.

uniform vec3 sun;

vec3 to_linear(vec3 color) { return pow(color, vec3(2.2)); }

// Highlights roll off rather than clip.
vec3 to_screen(vec3 light) {
    vec3 over = max(light - 0.8, 0.0);
    return pow(min(light, 0.8) + 0.2 * over / (over + 0.2), vec3(1.0 / 2.2));
}

// Without the sun. Far things fade into it.
vec3 sky_light(vec3 direction) {
    const vec3 HORIZON = vec3(0.66, 0.78, 0.90), ZENITH = vec3(0.08, 0.28, 0.76), DEPTHS = vec3(0.10, 0.24, 0.48);
    float height = abs(direction.y);
    return mix(HORIZON, direction.y > 0.0 ? ZENITH : DEPTHS, 1.12 * height / (height + 0.12));
}
