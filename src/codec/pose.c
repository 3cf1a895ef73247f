/* Quantising poses. */
#include "codec/pose.h"

#include "base/vector.h"

/* Each sent part is off by up to half a step. Where all four parts are 1/2, the derived one is off by the sum of
 * those, so the quaternion by sqrt(3) steps and the angle by twice that. The last factor covers the curvature. */
pose_grid pose_grid_make(double position_step, double rotation_error_radians) {
    const double error = double_clamp(rotation_error_radians, 0.005 * PI / 180, 10 * PI / 180);
    const double steps = 2 * sqrt(3) / error * (1 + error);
    return (pose_grid){position_step, 1 / position_step, (int32_t)(steps * ROTATION_STEP) + 1};
}

int32_t nearest_step(double value) {
    if (!(fabs(value) < INT32_MAX)) return value > 0 ? INT32_MAX : value < 0 ? -INT32_MAX : 0;
    return (int32_t)(value + copysign(0.5, value));
}

bool pose_set_rotation(const pose_grid *grid, coded_pose *pose, unsigned largest, const int32_t steps[3]) {
    double left = (double)grid->rotation_unit * grid->rotation_unit;
    for (unsigned i = 0; i < 3; i++) left -= (double)steps[i] * steps[i] * (ROTATION_STEP * ROTATION_STEP);
    const bool fits = left >= 1;
    pose->largest = largest;
    for (unsigned i = 0; i < 3; i++) pose->rotation[i + (i >= largest)] = fits ? steps[i] * ROTATION_STEP : 0;
    pose->rotation[largest] = fits ? (int32_t)(sqrt(left) + 0.5) : grid->rotation_unit;
    return fits;
}

coded_pose pose_quantize(const pose_grid *grid, rtk_vec3 position, rtk_quat rotation) {
    coded_pose pose = {.position = {nearest_step((double)position.x * grid->steps_per_metre),
                                    nearest_step((double)position.y * grid->steps_per_metre),
                                    nearest_step((double)position.z * grid->steps_per_metre)}};
    if (!quat_is_usable(rotation)) rotation = quat_identity();
    const double parts[4] = {(double)rotation.x, (double)rotation.y, (double)rotation.z, (double)rotation.w};
    const unsigned low = fabs(parts[1]) > fabs(parts[0]), high = 2U + (fabs(parts[3]) > fabs(parts[2]));
    pose.largest = fabs(parts[high]) > fabs(parts[low]) ? high : low;
    const double length = sqrt(parts[0] * parts[0] + parts[1] * parts[1] + parts[2] * parts[2] + parts[3] * parts[3]);
    const double steps = copysign(grid->rotation_unit / (length * ROTATION_STEP), parts[pose.largest]);
    int32_t sent[3];
    for (unsigned i = 0; i < 3; i++) sent[i] = nearest_step(parts[i + (i >= pose.largest)] * steps);
    pose_set_rotation(grid, &pose, pose.largest, sent);
    return pose;
}

rtk_vec3 pose_position(const pose_grid *grid, const coded_pose *pose) {
    const double step = grid->position_step;
    return vec3((float)(pose->position[0] * step), (float)(pose->position[1] * step),
                (float)(pose->position[2] * step));
}

rtk_quat pose_rotation(const coded_pose *pose) {
    const double x = pose->rotation[0], y = pose->rotation[1], z = pose->rotation[2], w = pose->rotation[3];
    const double length = sqrt(x * x + y * y + z * z + w * w);
    return (rtk_quat){(float)(x / length), (float)(y / length), (float)(z / length), (float)(w / length)};
}
