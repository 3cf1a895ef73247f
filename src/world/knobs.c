/* The forecast view's knobs. SLOT_FORECAST holds a def without its size, word for word. */
#include "world/knobs.h"

#include "world/state.h"

typedef struct number_knob {
    const char *name;
    size_t offset;
    float usual, most;
} number_knob;

#define KNOB(name, usual, most)                                                                                        \
    { "forecast." #name, offsetof(rtk_forecast_def, name), usual, most }

/* `retick-bench forecast` measures the modes with these. */
static const number_knob NUMBERS[] = {KNOB(gain, 15, 1000),
                                      KNOB(spring, 675, 1e6f),
                                      KNOB(damping, 37.5f, 2000),
                                      KNOB(pose_rate, 15, 1000),
                                      KNOB(max_extrapolation_time, 0.75f, 5),
                                      KNOB(impact_speed, 1, 1e5f),
                                      KNOB(impact_start_correction_time, 0.1f, 10),
                                      KNOB(impact_correction_time_complete, 0.2f, 10),
                                      KNOB(ignored_distance, 0.02f, 100),
                                      KNOB(ignored_angle, 0.05f, 4),
                                      KNOB(stuck_distance, 0.5f, 1e6f),
                                      KNOB(stuck_time, 0.5f, 3600)};

enum { FIRST_KNOB = offsetof(rtk_forecast_def, correction) };
_Static_assert(sizeof(rtk_forecast_def) - FIRST_KNOB == FORECAST_WORDS * sizeof(int32_t), "a word a knob");

static float *number_in(rtk_forecast_def *def, size_t index) {
    return (float *)(void *)((char *)def + NUMBERS[index].offset);
}

void rtk_forecast_def_init(rtk_forecast_def *def, size_t size) {
    rtk_forecast_def unset = {0};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) *number_in(&unset, i) = RTK_FORECAST_UNSET;
    sized_write(def, size, &unset, sizeof unset);
}

rtk_forecast_def knobs_defaults(void) {
    rtk_forecast_def def = {.size = sizeof def, .correction = RTK_CORRECTION_VELOCITY, .gravity = RTK_GRAVITY_AUTO};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) *number_in(&def, i) = NUMBERS[i].usual;
    return def;
}

/* What is out of range counts as unset, so a record from the wire needs no check of its own. */
static void lay_over(rtk_forecast_def *self, rtk_forecast_def top) {
    if ((unsigned)top.correction - 1 < RTK_CORRECTION_POSE) self->correction = top.correction;
    if ((unsigned)top.gravity - 1 < RTK_GRAVITY_AUTO) self->gravity = top.gravity;
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
        const float value = *number_in(&top, i);
        if (value >= 0 && value <= NUMBERS[i].most) *number_in(self, i) = value;
    }
}

rtk_result knobs_override(rtk_forecast_def *self, const rtk_forecast_def *given, const char *subject,
                          rtk_error *error) {
    if (!given) return RTK_OK;
    rtk_forecast_def top;
    rtk_forecast_def_init(&top, sizeof top);
    if (!sized_read(&top, given))
        return error_set(error, RTK_INVALID, "%s: forecast was not filled by rtk_forecast_def_init", subject);
    if ((unsigned)top.correction > RTK_CORRECTION_POSE)
        return error_set(error, RTK_INVALID, "%s: forecast.correction is of no known mode", subject);
    if ((unsigned)top.gravity > RTK_GRAVITY_AUTO)
        return error_set(error, RTK_INVALID, "%s: forecast.gravity is of no known mode", subject);
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
        const float value = *number_in(&top, i);
        if (value != RTK_FORECAST_UNSET && check_number(subject, NUMBERS[i].name, value, 0, NUMBERS[i].most, error))
            return RTK_INVALID;
    }
    lay_over(self, top);
    return RTK_OK;
}

static rtk_forecast_def overrides_in(const record *state, const rtk_schema *schema) {
    rtk_forecast_def own;
    rtk_forecast_def_init(&own, sizeof own);
    record_read(state, schema, SLOT_FORECAST, (char *)&own + FIRST_KNOB);
    return own;
}

rtk_result knobs_override_record(record *state, const rtk_schema *schema, const rtk_forecast_def *given,
                                 const char *subject, rtk_error *error) {
    if (!given) return RTK_OK;
    rtk_forecast_def own = overrides_in(state, schema);
    const rtk_result result = knobs_override(&own, given, subject, error);
    if (result == RTK_OK) record_write(state, schema, SLOT_FORECAST, (char *)&own + FIRST_KNOB);
    return result;
}

rtk_forecast_def knobs_of(const rtk_forecast_def *project, const record *state, const rtk_schema *schema) {
    rtk_forecast_def knobs = *project;
    if (record_has(state, SLOT_FORECAST)) lay_over(&knobs, overrides_in(state, schema));
    return knobs;
}

void knobs_write(const rtk_forecast_def *self, byte_writer *out) {
    rtk_forecast_def def = *self;
    write_u8(out, def.correction);
    write_u8(out, def.gravity);
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) write_f32(out, *number_in(&def, i));
}

rtk_forecast_def knobs_read(byte_reader *in) {
    rtk_forecast_def def = {.size = sizeof def};
    def.correction = (rtk_forecast_correction)read_count(in, RTK_CORRECTION_POSE);
    def.gravity = (rtk_forecast_gravity)read_count(in, RTK_GRAVITY_AUTO);
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) *number_in(&def, i) = read_f32(in);
    return def;
}

rtk_result rtk_get_forecast(rtk_world *world, rtk_entity handle, rtk_forecast_def *def, size_t size) {
    entity *subject = NULL;
    if (handle && world_readable(world, handle, &subject) != RTK_OK) return RTK_NOT_FOUND;
    const rtk_forecast_def knobs =
        subject ? knobs_of(&world->forecast, subject->state, world->schema) : world->forecast;
    sized_write(def, size, &knobs, sizeof knobs);
    return RTK_OK;
}

rtk_result rtk_set_forecast(rtk_world *world, rtk_entity handle, const rtk_forecast_def *def) {
    entity *subject;
    rtk_result result = world_governable(world, handle, "change how it is forecast", &subject);
    if (result != RTK_OK) return result;
    record_buffer state;
    record_copy(&state.record, subject->state);
    if (!def) record_remove(&state.record, world->schema, SLOT_FORECAST);
    result = knobs_override_record(&state.record, world->schema, def, entity_label(subject), &world->error);
    return result != RTK_OK ? result : world_write(world, subject, &state.record);
}
