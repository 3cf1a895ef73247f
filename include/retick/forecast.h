/* The knobs of the forecast view, in which a client steers a dynamic body toward where it should be by now. */
#ifndef RETICK_FORECAST_H
#define RETICK_FORECAST_H

#include "retick/base.h"

struct rtk_world;

typedef enum rtk_forecast_correction {
    RTK_CORRECTION_UNSET,
    RTK_CORRECTION_VELOCITY,       ///< Sets the velocity to the target's, plus `gain` times the error.
    RTK_CORRECTION_SPRING_DAMPING, ///< Accelerates the body by `spring` and `damping`. It may overshoot.
    RTK_CORRECTION_POSE            ///< Moves the pose itself, at `pose_rate`.
} rtk_forecast_correction;

/// Whether gravity bends the target's path.
typedef enum rtk_forecast_gravity {
    RTK_GRAVITY_UNSET,
    RTK_GRAVITY_APPLY,
    RTK_GRAVITY_NONE,
    RTK_GRAVITY_AUTO ///< Only while the body moves downward.
} rtk_forecast_gravity;

#define RTK_FORECAST_UNSET (-1.0F)

/// An entity takes each knob that it leaves unset from the project, and the project from the defaults, which
/// docs/reference/views.md lists with their ranges. Times are in seconds.
typedef struct rtk_forecast_def {
    uint32_t size;
    rtk_forecast_correction correction;
    rtk_forecast_gravity gravity;
    float gain;      ///< In 1/s.
    float spring;    ///< In 1/s^2.
    float damping;   ///< In 1/s.
    float pose_rate; ///< In 1/s.
    /// The most that a snapshot is carried forward, the client's lead included. Then the body holds its last target.
    float max_extrapolation_time;
    float impact_speed;                    ///< A new contact that closes faster, in m/s, is an impact.
    float impact_start_correction_time;    ///< After one, nothing is corrected for this long.
    float impact_correction_time_complete; ///< Correction then ramps back over this long.
    float ignored_distance, ignored_angle; ///< Smaller errors, in metres and radians, are left alone.
    float stuck_distance, stuck_time;      ///< A body that is this far off, and gets no nearer for this long, snaps.
} rtk_forecast_def;

/// Leaves every knob unset.
RTK_API void rtk_forecast_def_init(rtk_forecast_def *def, size_t size);
/// The knobs in force, none of them unset: an entity's, or the project's when it is null.
RTK_API rtk_result rtk_get_forecast(struct rtk_world *world, rtk_entity entity, rtk_forecast_def *def, size_t size);
/// Server only. Overrides the knobs that `def` sets, and keeps the rest; a null `def` drops all of the entity's
/// overrides. Clients get them with its state.
RTK_API rtk_result rtk_set_forecast(struct rtk_world *world, rtk_entity entity, const rtk_forecast_def *def);

#endif
