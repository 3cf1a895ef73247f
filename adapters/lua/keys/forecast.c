/* The keys of the forecast view's knobs. The core checks their upper limits. */
#include "keys/read.h"

#include <float.h>

const char *const KEY_CORRECTIONS[] = {"velocity", "spring_damping", "pose", NULL};
const char *const KEY_GRAVITY_MODES[] = {"apply", "none", "auto", NULL};

/* Both enums begin with "unset", which has no name. */
static bool read_mode(const key_place *place, const key_spec *spec, void *target) {
    if (!key_choice(place, spec, target)) return false;
    ++*(uint32_t *)target;
    return true;
}

#define MODE(field, names)                                                                                             \
    { #field, read_mode, .offset = offsetof(rtk_forecast_def, field), .choices = (names) }
#define NUMBER(field)                                                                                                  \
    { #field, key_float, .offset = offsetof(rtk_forecast_def, field), .max = (double)FLT_MAX }

const key_spec FORECAST_KEYS[] = {
    MODE(correction, KEY_CORRECTIONS),
    MODE(gravity, KEY_GRAVITY_MODES),
    NUMBER(gain),
    NUMBER(spring),
    NUMBER(damping),
    NUMBER(pose_rate),
    NUMBER(max_extrapolation_time),
    NUMBER(impact_speed),
    NUMBER(impact_start_correction_time),
    NUMBER(impact_correction_time_complete),
    NUMBER(ignored_distance),
    NUMBER(ignored_angle),
    NUMBER(stuck_distance),
    NUMBER(stuck_time),
    {0},
};
