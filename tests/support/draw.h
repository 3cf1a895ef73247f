/* Seeded random values for property tests, and measures of rotation that don't use the code under test. */
#ifndef SUPPORT_DRAW_H
#define SUPPORT_DRAW_H

#include "base/hash.h"
#include "base/vector.h"

static inline double draw_between(uint64_t *seed, double low, double high) {
    return low + (high - low) * random_unit(seed);
}

/* Each component is within `most` of zero. */
static inline rtk_vec3 draw_vec3(uint64_t *seed, double most) {
    const double x = draw_between(seed, -most, most), y = draw_between(seed, -most, most);
    return vec3((float)x, (float)y, (float)draw_between(seed, -most, most));
}

static inline rtk_vec3 draw_direction(uint64_t *seed) { return vec3_normalize_or(draw_vec3(seed, 1), vec3(1, 0, 0)); }

static inline rtk_quat draw_rotation(uint64_t *seed) {
    const rtk_vec3 axis = draw_vec3(seed, 1);
    return quat_normalize((rtk_quat){axis.x, axis.y, axis.z, (float)draw_between(seed, -1, 1)});
}

/* `from`, turned about a unit `axis` in world space. */
static inline rtk_quat true_turn(rtk_quat from, rtk_vec3 axis, double radians) {
    const rtk_vec3 part = vec3_scale(axis, (float)sin(radians / 2));
    return quat_mul((rtk_quat){part.x, part.y, part.z, (float)cos(radians / 2)}, from);
}

static inline double true_angle_between(rtk_quat a, rtk_quat b) {
    const rtk_quat turn = quat_mul(a, quat_inverse(b));
    return 2 * atan2((double)vec3_length(vec3(turn.x, turn.y, turn.z)), fabs((double)turn.w));
}

#endif
