/* Poses as integers: positions in steps, and rotations as the three smallest parts of their quaternion. */
#ifndef CODEC_POSE_H
#define CODEC_POSE_H

#include <string.h>

#include "retick/base.h"

/* Rotations are held in sixteenths of a step, for the sake of the part that is derived and not sent. */
enum { ROTATION_FRACTION_BITS = 4, ROTATION_STEP = 1 << ROTATION_FRACTION_BITS };

typedef struct pose_grid {
    double position_step, steps_per_metre;
    int32_t rotation_unit; /* The length of a held quaternion. */
} pose_grid;

typedef struct coded_pose {
    int32_t position[3];
    uint32_t largest;    /* The part that is derived from the others. It is positive. */
    int32_t rotation[4]; /* x, y, z, w */
} coded_pose;

/* A rotation error outside 0.005 to 10 degrees is moved to the nearer of them. */
pose_grid pose_grid_make(double position_step, double rotation_error_radians);

/* Rounds alike for both signs. What is past 2^31 is clamped, and a NaN becomes zero. */
int32_t nearest_step(double value);

/* `rotation` need not have unit length. One that is zero or not finite becomes the identity. */
coded_pose pose_quantize(const pose_grid *grid, rtk_vec3 position, rtk_quat rotation);
rtk_vec3 pose_position(const pose_grid *grid, const coded_pose *pose);
rtk_quat pose_rotation(const coded_pose *pose);

/* From the other three parts, in steps. When they leave no room for the largest, gives the identity and false. */
bool pose_set_rotation(const pose_grid *grid, coded_pose *pose, unsigned largest, const int32_t steps[3]);

static inline bool pose_equal(const coded_pose *a, const coded_pose *b) { return memcmp(a, b, sizeof *a) == 0; }
static inline coded_pose pose_origin(const pose_grid *grid) {
    return (coded_pose){.largest = 3, .rotation = {0, 0, 0, grid->rotation_unit}};
}

#endif
