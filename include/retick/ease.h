/* Smooth drawing between fixed ticks. It needs no peer: a single-player game can link retick::ease alone. */
#ifndef RETICK_EASE_H
#define RETICK_EASE_H

#include "retick/base.h"

typedef enum rtk_ease_mode {
    RTK_EASE_DEFAULT,     ///< Follow the setting for all entities; without one, interpolate.
    RTK_EASE_OFF,         ///< Draw the latest tick.
    RTK_EASE_INTERPOLATE, ///< From the previous tick to the latest. Always right, and one tick late.
    RTK_EASE_EXTRAPOLATE, ///< On from the latest tick at its velocities. Scale stays at the latest tick.
    RTK_EASE_HERMITE      ///< Interpolate along the cubic that has both ticks' velocities. Scale is linear.
} rtk_ease_mode;

/// The state at one tick. Velocities are in the space that the transform is in, not the body's own.
typedef struct rtk_ease_sample {
    rtk_transform transform;
    rtk_vec3 velocity, angular_velocity;
} rtk_ease_sample;

/// Custom blends. `start` and `end` are the mode's: the last two ticks, or the latest and the extrapolated next.
typedef rtk_vec3 (*rtk_ease_vec3_function)(rtk_vec3 start, rtk_vec3 end, float fraction, void *user);
typedef rtk_quat (*rtk_ease_quat_function)(rtk_quat start, rtk_quat end, float fraction, void *user);

/// How one entity is eased, or all of them. An entity's own mode, RTK_EASE_OFF included, wins over the one for all.
typedef struct rtk_easing {
    uint32_t size;
    rtk_ease_mode position, rotation, scale;
    /// Optional; each replaces the built-in blend unless its property is off. An entity that has any function
    /// takes none from the setting for all, since they share `user`.
    rtk_ease_vec3_function position_function;
    rtk_ease_quat_function rotation_function;
    rtk_ease_vec3_function scale_function;
    void *user;
} rtk_easing;

RTK_API void rtk_easing_init(rtk_easing *easing, size_t size);

/// The transform to draw `fraction` of a tick after the latest tick. `before` and `after` are the states around
/// that tick, which took `dt` seconds. A null `easing` interpolates. `fraction` is held to 0 to 1.
RTK_API rtk_transform rtk_ease(const rtk_easing *easing, const rtk_ease_sample *before, const rtk_ease_sample *after,
                               float dt, float fraction);

/// Interpolates `count` transforms, with vector instructions where the CPU has them. Rotations must be of unit
/// length, and come within 1e-4 rad of true slerp. `fraction` is held to 0 to 1. `out` may be `start` or `end`.
RTK_API void rtk_ease_batch(const rtk_transform *start, const rtk_transform *end, float fraction, rtk_transform *out,
                            size_t count);

#endif
