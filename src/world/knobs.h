/* The forecast view's knobs: the project's, and over them an entity's own, which are SLOT_FORECAST. */
#ifndef WORLD_KNOBS_H
#define WORLD_KNOBS_H

#include "retick/forecast.h"
#include "world/record.h"

/* Checks `given`, which may be null, and lays what it sets over `self`. */
rtk_result knobs_override(rtk_forecast_def *self, const rtk_forecast_def *given, const char *subject, rtk_error *error);
/* The same for a record's overrides. The caller provides the room. */
rtk_result knobs_override_record(record *state, const rtk_schema *schema, const rtk_forecast_def *given,
                                 const char *subject, rtk_error *error);
rtk_forecast_def knobs_defaults(void);
/* The knobs in force for an entity in this state. */
rtk_forecast_def knobs_of(const rtk_forecast_def *project, const record *state, const rtk_schema *schema);

#endif
