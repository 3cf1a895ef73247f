/* Shows and changes an entity's forecast knobs. */
#include "monitor/api.h"

#include "monitor/change.h"
#include "report.h"

#include <retick/forecast.h>

/* Both leave out the enum's first value, which is "unset". */
static const char *const CORRECTIONS[] = {"velocity", "spring_damping", "pose"};
static const char *const GRAVITIES[] = {"apply", "none", "auto"};

#define KNOB(field)                                                                                                    \
    { #field, offsetof(rtk_forecast_def, field) }

/* From FIRST_NUMBER on they are floats. */
enum { CORRECTION, GRAVITY, FIRST_NUMBER };
static const struct {
    const char *name;
    size_t offset;
} KNOBS[] = {
    KNOB(correction),
    KNOB(gravity),
    KNOB(gain),
    KNOB(spring),
    KNOB(damping),
    KNOB(pose_rate),
    KNOB(max_extrapolation_time),
    KNOB(impact_speed),
    KNOB(impact_start_correction_time),
    KNOB(impact_correction_time_complete),
    KNOB(ignored_distance),
    KNOB(ignored_angle),
    KNOB(stuck_distance),
    KNOB(stuck_time),
};

static float *number_of(rtk_forecast_def *def, size_t knob) { return (float *)((char *)def + KNOBS[knob].offset); }

json_t *api_forecast(rtk_world *world, rtk_entity entity) {
    rtk_forecast_def def;
    if (rtk_get_forecast(world, entity, &def, sizeof def) != RTK_OK) return json_null();
    json_t *knobs = json_pack("{ss ss}", KNOBS[CORRECTION].name, CORRECTIONS[def.correction - RTK_CORRECTION_VELOCITY],
                              KNOBS[GRAVITY].name, GRAVITIES[def.gravity - RTK_GRAVITY_APPLY]);
    for (size_t i = FIRST_NUMBER; i < COUNT_OF(KNOBS); i++)
        report_put(&knobs, KNOBS[i].name, report_number((double)*number_of(&def, i)));
    return knobs;
}

/* The world checks each number's own range. */
static bool read_knob(rtk_forecast_def *def, size_t knob, const json_t *value, rtk_error *error) {
    const char *name = KNOBS[knob].name;
    size_t index;
    double number;
    if (knob == CORRECTION) {
        if (!change_choice(value, name, CORRECTIONS, COUNT_OF(CORRECTIONS), &index, error)) return false;
        def->correction = (rtk_forecast_correction)(RTK_CORRECTION_VELOCITY + index);
    } else if (knob == GRAVITY) {
        if (!change_choice(value, name, GRAVITIES, COUNT_OF(GRAVITIES), &index, error)) return false;
        def->gravity = (rtk_forecast_gravity)(RTK_GRAVITY_APPLY + index);
    } else {
        if (!change_number(value, name, 0, 1e9, &number, error)) return false;
        *number_of(def, knob) = (float)number;
    }
    return true;
}

bool api_edit_forecast(session *match, const json_t *body, rtk_error *error) {
    const char *names[COUNT_OF(KNOBS)];
    for (size_t i = 0; i < COUNT_OF(KNOBS); i++) names[i] = KNOBS[i].name;
    rtk_world *world = rtk_peer_world(match->peer);
    rtk_forecast_def def;
    rtk_forecast_def_init(&def, sizeof def);
    rtk_entity entity;
    size_t knob;
    return change_entity(body, &entity, error) &&
           change_choice(json_object_get(body, "key"), "key", names, COUNT_OF(names), &knob, error) &&
           read_knob(&def, knob, json_object_get(body, "value"), error) &&
           change_accepted(world, rtk_set_forecast(world, entity, &def), error);
}

bool api_reset_forecast(session *match, const json_t *body, rtk_error *error) {
    rtk_world *world = rtk_peer_world(match->peer);
    rtk_entity entity;
    return change_entity(body, &entity, error) && change_accepted(world, rtk_set_forecast(world, entity, NULL), error);
}
