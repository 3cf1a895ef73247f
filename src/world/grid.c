/* The simulation's grid. */
#include "world/grid.h"

#include "base/vector.h"

static int32_t nearest_step(float value, float limit, float steps_per_unit) {
    if (isnan(value)) return 0;
    return (int32_t)floor((double)float_clamp(value, -limit, limit) * (double)steps_per_unit + 0.5);
}

/* Rounding to the nearest step would undo gentle damping, and a ball would roll for ever. Rounding toward zero
 * doesn't; the small bias keeps a steady velocity from leaking away through float error. */
static int32_t velocity_step(float value) {
    if (isnan(value)) return 0;
    const double steps = (double)float_clamp(value, -GRID_MAX_SPEED, GRID_MAX_SPEED) * GRID_STEPS_PER_METRE;
    return (int32_t)(steps + (steps < 0 ? -0.0625 : 0.0625));
}

static rtk_quat unpack_rotation(const int32_t small[3], int32_t largest) {
    float parts[4], sum = 0;
    for (int i = 0, from = 0; i < 4; i++) {
        parts[i] = i == (largest & 3) ? 0 : (float)small[from++] / GRID_ROTATION_STEPS;
        sum += parts[i] * parts[i];
    }
    if (sum > 0.999f) return quat_identity();
    parts[largest & 3] = sqrtf(1 - sum);
    return (rtk_quat){parts[0], parts[1], parts[2], parts[3]};
}

static void pack_rotation_without(const float parts[4], int dropped, grid_motion *packed) {
    const float sign = parts[dropped] < 0 ? -1.0f : 1.0f;
    for (int i = 0, to = 0; i < 4; i++)
        if (i != dropped) packed->rotation[to++] = nearest_step(sign * parts[i], 1, GRID_ROTATION_STEPS);
    packed->largest = dropped;
}

static void pack_rotation(rtk_quat rotation, grid_motion *packed) {
    const float parts[4] = {rotation.x, rotation.y, rotation.z, rotation.w};
    int largest = 3;
    for (int i = 0; i < 3; i++)
        if (fabsf(parts[i]) > fabsf(parts[largest])) largest = i;
    /* Rounding can make another component the largest. A rotation that is on the grid keeps its own choice. */
    for (int i = 0; i < 4; i++) {
        if (i == largest || parts[i] < fabsf(parts[largest]) - 1e-3f) continue;
        pack_rotation_without(parts, i, packed);
        if (quat_equal(unpack_rotation(packed->rotation, i), rotation)) return;
    }
    pack_rotation_without(parts, largest, packed);
}

grid_motion grid_pack(const rtk_motion *motion) {
    const rtk_vec3 at = motion->position, linear = motion->velocity, angular = motion->angular_velocity;
    grid_motion packed = {
        .position = {nearest_step(at.x, GRID_MAX_POSITION, GRID_STEPS_PER_METRE),
                     nearest_step(at.y, GRID_MAX_POSITION, GRID_STEPS_PER_METRE),
                     nearest_step(at.z, GRID_MAX_POSITION, GRID_STEPS_PER_METRE)},
        .velocity = {velocity_step(linear.x), velocity_step(linear.y), velocity_step(linear.z)},
        .angular_velocity = {velocity_step(angular.x), velocity_step(angular.y), velocity_step(angular.z)}};
    pack_rotation(motion->rotation, &packed);
    return packed;
}

static rtk_vec3 unpack_vector(const int32_t steps[3]) {
    return vec3_scale(vec3((float)steps[0], (float)steps[1], (float)steps[2]), 1.0f / GRID_STEPS_PER_METRE);
}

rtk_motion grid_unpack(const grid_motion *packed) {
    return (rtk_motion){unpack_vector(packed->position), unpack_rotation(packed->rotation, packed->largest),
                        unpack_vector(packed->velocity), unpack_vector(packed->angular_velocity)};
}
