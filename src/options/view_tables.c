/* The options of the forecast view, and of easing. */
#include "options/tables.h"

#include "retick/ease.h"
#include "retick/forecast.h"

#define KNOB(member, kind, usual)                                                                                      \
    RTK_OPTION(rtk_forecast_def, member, kind), .flags = RTK_OPTION_INHERITS, .initial = {usual}

/* Each member is one word, and has its row here in the same order, which is that of a record and of the wire.
 * `retick-bench forecast` measures the modes with these defaults. */
const rtk_option FORECAST_OPTIONS[] = {
    {KNOB(correction, CHOICE, RTK_CORRECTION_VELOCITY), .low = RTK_CORRECTION_VELOCITY,
     CHOICES("velocity", "spring_damping", "pose"), .help = "How the body is steered toward its target."},
    {KNOB(gravity, CHOICE, RTK_GRAVITY_AUTO), .low = RTK_GRAVITY_APPLY, CHOICES("apply", "none", "auto"),
     .help = "Whether gravity bends the target's path. With `auto`, only while the body moves downward."},
    {KNOB(gain, FLOAT, 15), .high = 1000, .unit = "/s",
     .help = "`velocity` sets the target's velocity, plus this times the error. It doesn't overshoot."},
    {KNOB(spring, FLOAT, 675), .high = 1e6, .unit = "/s^2",
     .help = "`spring_damping` accelerates by this times the error of the pose. It may overshoot."},
    {KNOB(damping, FLOAT, 37.5), .high = 2000, .unit = "/s",
     .help = "`spring_damping` also accelerates by this times the error of the velocity."},
    {KNOB(pose_rate, FLOAT, 15), .high = 1000, .unit = "/s",
     .help = "`pose` takes the target's velocity, and moves the pose by this times the error."},
    {KNOB(max_extrapolation_time, FLOAT, 0.75), .high = 5, .unit = "s",
     .help = "From the snapshot's tick, so it includes the lead. Past it the body holds its last target."},
    {KNOB(impact_speed, FLOAT, 1), .high = 1e5, .unit = "m/s",
     .help = "A new contact that closes faster is an impact. Resting and rolling are not."},
    {KNOB(impact_start_correction_time, FLOAT, 0.1), .high = 10, .unit = "s",
     .help = "After an impact, nothing is corrected for this long."},
    {KNOB(impact_correction_time_complete, FLOAT, 0.2), .high = 10, .unit = "s",
     .help = "Correction then ramps back over this long."},
    {KNOB(ignored_distance, FLOAT, 0.02), .high = 100, .unit = "m",
     .help = "A smaller error is left alone. This near a sleeping target, the body takes its pose and sleeps."},
    {KNOB(ignored_angle, FLOAT, 0.05), .high = 4, .unit = "rad", .help = "The same for its rotation."},
    {KNOB(stuck_distance, FLOAT, 0.5), .high = 1e6, .unit = "m",
     .help = "A body that is this far off is stuck. From a sleeping target, any error that isn't ignored counts."},
    {KNOB(stuck_time, FLOAT, 0.5), .high = 3600, .unit = "s",
     .help = "A stuck body that gets no nearer for this long snaps."},
    {0},
};

#define MODE(member)                                                                                                   \
    RTK_OPTION(rtk_easing, member, CHOICE), CHOICES("default", "off", "interpolate", "extrapolate", "hermite")

const rtk_option EASING_OPTIONS[] = {
    {MODE(position), .help = "How a simulated entity's position is drawn between ticks. The default is to follow the "
                             "setting for all entities, and without one to interpolate."},
    {MODE(rotation), .help = "The same for its rotation."},
    {MODE(scale), .help = "The same for its scale."},
    {0},
};
