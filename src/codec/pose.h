/* Poses as integers: positions in steps, and rotations as three steps on a chart of the quaternions. */
#ifndef CODEC_POSE_H
#define CODEC_POSE_H

#include <string.h>

#include "retick/base.h"

enum { QUATERNION_BITS = 14, QUATERNION_ONE = 1 << QUATERNION_BITS };

typedef struct pose_grid {
    double position_step, steps_per_metre;
    int32_t rotation_steps; /* In one unit of the chart. */
} pose_grid;

/* Eight words, so that eight poses make a square. Each word of the rotation is a pair of signed 16-bit numbers, the
 * first in its low half. */
typedef struct coded_pose {
    int32_t position[3];
    uint32_t largest;       /* The part of the quaternion that isn't sent. It is positive. */
    uint32_t steps[2];      /* The other three, on the chart. */
    uint32_t quaternion[2]; /* x, y, z and w in QUATERNION_ONE, worked out from those, for prediction. */
} coded_pose;

/* A rotation error outside 0.01 to 10 degrees is moved to the nearer of them. */
pose_grid pose_grid_make(double position_step, double rotation_error_radians);

/* Rounds alike for both signs. What is past 2^31 is clamped, and a NaN becomes zero. */
int32_t nearest_step(double value);

/* `rotation` need not have unit length. One that is zero or not finite becomes the identity. */
coded_pose pose_quantize(const pose_grid *grid, rtk_vec3 position, rtk_quat rotation);
rtk_vec3 pose_position(const pose_grid *grid, const coded_pose *pose);
rtk_quat pose_rotation(const pose_grid *grid, const coded_pose *pose);

/* Steps that lie off the chart give zeros, and false. */
bool pose_set_rotation(const pose_grid *grid, coded_pose *pose, unsigned largest, const int32_t steps[3]);

static inline bool pose_equal(const coded_pose *a, const coded_pose *b) { return memcmp(a, b, sizeof *a) == 0; }
static inline coded_pose pose_origin(void) { return (coded_pose){.largest = 3, .quaternion[1] = QUATERNION_ONE << 16}; }

#endif
