/* Lists the defs that have a table. */
#include "options/tables.h"

#include "base/memory.h"
#include "retick/ease.h"
#include "retick/retick.h"

#define DEF(title, def, table)                                                                                         \
    { .name = (title), .type = RTK_OPTION_TABLE, .size = sizeof(def), .rows = (table) }

static const rtk_option DEFS[] = {
    [RTK_DEF_PEER] = DEF("peer", rtk_peer_def, PEER_OPTIONS),
    [RTK_DEF_ENTITY] = DEF("entity", rtk_entity_def, ENTITY_OPTIONS),
    [RTK_DEF_JOINT] = DEF("joint", rtk_joint_def, JOINT_OPTIONS),
    [RTK_DEF_FORECAST] = DEF("forecast", rtk_forecast_def, FORECAST_OPTIONS),
    [RTK_DEF_CHARACTER] = DEF("character", rtk_character_def, CHARACTER_OPTIONS),
    [RTK_DEF_VEHICLE] = DEF("vehicle", rtk_vehicle_def, VEHICLE_OPTIONS),
    [RTK_DEF_FIELD] = DEF("field", rtk_field_def, FIELD_OPTIONS),
    [RTK_DEF_EASING] = DEF("easing", rtk_easing, EASING_OPTIONS),
    [RTK_DEF_CONDITIONS] = DEF("conditions", rtk_conditions, CONDITIONS_OPTIONS),
    [RTK_DEF_WATER] = DEF("water", rtk_water_def, WATER_OPTIONS),
};

const rtk_option *rtk_def_table(rtk_def_kind kind) { return (size_t)kind < COUNT_OF(DEFS) ? &DEFS[kind] : NULL; }
