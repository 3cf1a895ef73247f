/* Quantising poses. With w the quaternion's largest part, the chart divides the other three by (3 + w) / 4. Its cells
 * then span nearly the same angle everywhere; those of the plain parts grow to twice the length as w falls to 1/2. */
#include "codec/pose.h"

#include "base/vector.h"

/* A step turns by 0.67 of the error allowed. That makes the RMS error 0.335 of it, and the largest 0.72. */
pose_grid pose_grid_make(double position_step, double rotation_error_radians) {
    const double error = double_clamp(rotation_error_radians, 0.01 * PI / 180, 10 * PI / 180);
    return (pose_grid){position_step, 1 / position_step, (int32_t)(2 / (0.67 * error)) + 1};
}

static int32_t rounded(double value) { return (int32_t)(value + copysign(0.5, value)); }

int32_t nearest_step(double value) {
    if (!(fabs(value) < INT32_MAX)) return value > 0 ? INT32_MAX : value < 0 ? -INT32_MAX : 0;
    return rounded(value);
}

static uint32_t pair_of(int32_t low, int32_t high) { return ((uint32_t)low & 0xffff) | (uint32_t)high << 16; }

/* Solves w^2 + p^2 (3 + w)^2 / 16 = 1 for the point p of the chart. False when p is too far out. */
static bool leave_chart(const pose_grid *grid, unsigned largest, const int32_t steps[3], double parts[4]) {
    const double unit = grid->rotation_steps, square = 16 * unit * unit;
    const double point = (double)steps[0] * steps[0] + (double)steps[1] * steps[1] + (double)steps[2] * steps[2];
    if (!(12 * point < square)) return false;
    const double w = (sqrt(square * (square - 8 * point)) - 3 * point) / (square + point);
    const double scale = (3 + w) * (0.25 / unit);
    for (unsigned i = 0; i < 3; i++) parts[i + (i >= largest)] = steps[i] * scale;
    parts[largest] = w;
    return true;
}

bool pose_set_rotation(const pose_grid *grid, coded_pose *pose, unsigned largest, const int32_t steps[3]) {
    double parts[4] = {0};
    const bool fits = leave_chart(grid, largest, steps, parts);
    if (!fits) parts[largest] = 1;
    pose->largest = largest;
    pose->steps[0] = fits ? pair_of(steps[0], steps[1]) : 0;
    pose->steps[1] = fits ? pair_of(steps[2], 0) : 0;
    pose->quaternion[0] = pair_of(rounded(parts[0] * QUATERNION_ONE), rounded(parts[1] * QUATERNION_ONE));
    pose->quaternion[1] = pair_of(rounded(parts[2] * QUATERNION_ONE), rounded(parts[3] * QUATERNION_ONE));
    return fits;
}

coded_pose pose_quantize(const pose_grid *grid, rtk_vec3 position, rtk_quat rotation) {
    coded_pose pose = {.position = {nearest_step((double)position.x * grid->steps_per_metre),
                                    nearest_step((double)position.y * grid->steps_per_metre),
                                    nearest_step((double)position.z * grid->steps_per_metre)}};
    if (!quat_is_usable(rotation)) rotation = quat_identity();
    const double parts[4] = {(double)rotation.x, (double)rotation.y, (double)rotation.z, (double)rotation.w};
    const unsigned low = fabs(parts[1]) > fabs(parts[0]), high = 2U + (fabs(parts[3]) > fabs(parts[2]));
    const unsigned largest = low + (high - low) * (fabs(parts[high]) > fabs(parts[low]));
    const double length = sqrt(parts[0] * parts[0] + parts[1] * parts[1] + parts[2] * parts[2] + parts[3] * parts[3]);
    const double scale = 4.0 * grid->rotation_steps / (copysign(3 * length, parts[largest]) + parts[largest]);
    int32_t steps[3];
    for (unsigned i = 0; i < 3; i++) steps[i] = rounded(parts[i + (i >= largest)] * scale);
    pose_set_rotation(grid, &pose, largest, steps);
    return pose;
}

rtk_vec3 pose_position(const pose_grid *grid, const coded_pose *pose) {
    const double step = grid->position_step;
    return vec3((float)(pose->position[0] * step), (float)(pose->position[1] * step),
                (float)(pose->position[2] * step));
}

rtk_quat pose_rotation(const pose_grid *grid, const coded_pose *pose) {
    const int32_t steps[3] = {(int16_t)pose->steps[0], (int16_t)(pose->steps[0] >> 16), (int16_t)pose->steps[1]};
    double parts[4] = {0, 0, 0, 1};
    leave_chart(grid, pose->largest, steps, parts);
    return (rtk_quat){(float)parts[0], (float)parts[1], (float)parts[2], (float)parts[3]};
}
