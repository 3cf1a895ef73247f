/* Shows and changes an entity's forecast knobs. */
#include "monitor/api.h"

#include "monitor/change.h"
#include "report.h"

#include <retick/forecast.h>

json_t *api_forecast(rtk_world *world, rtk_entity entity) {
    rtk_forecast_def def;
    if (rtk_get_forecast(world, entity, &def, sizeof def) != RTK_OK) return json_null();
    json_t *knobs = json_object();
    for (const rtk_option *row = rtk_def_table(RTK_DEF_FORECAST)->rows; row->name; row++)
        report_put(&knobs, row->name,
                   row->choices ? json_string(rtk_option_text(row, &def))
                                : report_number(rtk_option_get(row, &def, 0)));
    return knobs;
}

bool api_edit_forecast(session *match, const json_t *body, rtk_error *error) {
    rtk_world *world = rtk_peer_world(match->peer);
    rtk_forecast_def def;
    rtk_forecast_def_init(&def, sizeof def);
    rtk_entity entity;
    if (!change_entity(body, &entity, error)) return false;
    const rtk_option *knob = change_key(body, rtk_def_table(RTK_DEF_FORECAST)->rows, error);
    return knob && change_option(json_object_get(body, "value"), knob, &def, error) &&
           change_accepted(world, rtk_set_forecast(world, entity, &def), error);
}

bool api_reset_forecast(session *match, const json_t *body, rtk_error *error) {
    rtk_world *world = rtk_peer_world(match->peer);
    rtk_entity entity;
    return change_entity(body, &entity, error) && change_accepted(world, rtk_set_forecast(world, entity, NULL), error);
}
