/* The forecast view's knobs. SLOT_FORECAST holds a def without its size, word for word. */
#include "world/knobs.h"

#include "options/option.h"
#include "world/state.h"

enum { FIRST_KNOB = offsetof(rtk_forecast_def, correction) };

void rtk_forecast_def_init(rtk_forecast_def *def, size_t size) { def_init(RTK_DEF_FORECAST, def, size); }

rtk_forecast_def knobs_defaults(void) {
    rtk_forecast_def def = {.size = sizeof def};
    for (const rtk_option *row = FORECAST_OPTIONS; row->name; row++) option_store(row, &def, 0, row->initial[0]);
    return def;
}

/* What is out of range counts as unset, so a record from the wire needs no check of its own. */
static void lay_over(rtk_forecast_def *self, rtk_forecast_def top) {
    for (const rtk_option *row = FORECAST_OPTIONS; row->name; row++) {
        const double value = rtk_option_get(row, &top, 0);
        if (option_allows(row, value)) option_store(row, self, 0, value);
    }
}

rtk_result knobs_override(rtk_forecast_def *self, const rtk_forecast_def *given, const char *subject,
                          rtk_error *error) {
    if (!given) return RTK_OK;
    rtk_forecast_def top;
    rtk_forecast_def_init(&top, sizeof top);
    if (!sized_read(&top, given))
        return error_set(error, RTK_INVALID, "%s: forecast was not filled by rtk_forecast_def_init", subject);
    if (options_check(FORECAST_OPTIONS, &top, subject, "forecast.", error)) return RTK_INVALID;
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
