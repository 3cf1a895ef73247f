/* The fields of Retick's own components, in the order of their words. */
#include "world/builtin.h"

#include "base/assert.h"
#include "base/memory.h"
#include "options/tables.h"
#include "retick/forecast.h"

/* A word for each member but the size. */
enum { FORECAST_WORDS = sizeof(rtk_forecast_def) / sizeof(int32_t) - 1 };

static const builtin_field CORE_FIELDS[] = {{"owner", RTK_FIELD_INT, 0},     {"settings", RTK_FIELD_INT, 0},
                                            {"layers", RTK_FIELD_INT, 0},    {"color", RTK_FIELD_INT, 0},
                                            {"teleports", RTK_FIELD_INT, 0}, {"room", RTK_FIELD_INT, 0}};

static const builtin_field SCALE_FIELDS[] = {{"scale", RTK_FIELD_VEC3, 0}};

static const builtin_field PARENT_FIELDS[] = {
    {"parent", RTK_FIELD_ENTITY, 0}, {"position", RTK_FIELD_VEC3, 0}, {"rotation", RTK_FIELD_QUAT, 0}};

static const builtin_field JOINT_FIELDS[] = {{"kind", RTK_FIELD_INT, 0},      {"a", RTK_FIELD_ENTITY, 0},
                                             {"b", RTK_FIELD_ENTITY, 0},      {"collide", RTK_FIELD_BOOL, 0},
                                             {"anchor_a", RTK_FIELD_VEC3, 0}, {"anchor_b", RTK_FIELD_VEC3, 0},
                                             {"frame_a", RTK_FIELD_QUAT, 0},  {"frame_b", RTK_FIELD_QUAT, 0},
                                             {"low", RTK_FIELD_FLOAT, 0},     {"high", RTK_FIELD_FLOAT, 0}};

static const builtin_field TRANSFORM_FIELDS[] = {{"position", RTK_FIELD_VEC3, 0}, {"rotation", RTK_FIELD_QUAT, 0}};

static const builtin_field CHARACTER_FIELDS[] = {{"on_ground", RTK_FIELD_BOOL, 0},
                                                 {"jump_spent", RTK_FIELD_BOOL, 0},
                                                 {"jump_ticks", RTK_FIELD_INT, 0},
                                                 {"lift", RTK_FIELD_FLOAT, 1 / LIFT_STEPS},
                                                 {"ground_velocity", RTK_FIELD_VEC3, 1 / SPEED_STEPS},
                                                 {"ground_lag", RTK_FIELD_VEC3, 1 / LAG_STEPS},
                                                 {"gravity", RTK_FIELD_VEC3, 1 / SPEED_STEPS}};

static const builtin_field VEHICLE_FIELDS[] = {{"steering", RTK_FIELD_FLOAT, 1 / STEERING_STEPS},
                                               {"gear", RTK_FIELD_INT, 0},
                                               {"shift_ticks", RTK_FIELD_INT, 0},
                                               {"wheels_on_ground", RTK_FIELD_INT, 0},
                                               {"wheel_1_speed", RTK_FIELD_FLOAT, 1 / TREAD_STEPS},
                                               {"wheel_2_speed", RTK_FIELD_FLOAT, 1 / TREAD_STEPS},
                                               {"wheel_3_speed", RTK_FIELD_FLOAT, 1 / TREAD_STEPS},
                                               {"wheel_4_speed", RTK_FIELD_FLOAT, 1 / TREAD_STEPS},
                                               {"wheel_5_speed", RTK_FIELD_FLOAT, 1 / TREAD_STEPS},
                                               {"wheel_6_speed", RTK_FIELD_FLOAT, 1 / TREAD_STEPS},
                                               {"wheel_7_speed", RTK_FIELD_FLOAT, 1 / TREAD_STEPS},
                                               {"wheel_8_speed", RTK_FIELD_FLOAT, 1 / TREAD_STEPS}};

builtin_layout builtin_layout_of(unsigned slot) {
    switch (slot) {
    case SLOT_CORE: return (builtin_layout){"entity", CORE_FIELDS, COUNT_OF(CORE_FIELDS), false};
    case SLOT_INPUT: return (builtin_layout){"input", NULL, 0, true};
    case SLOT_SCALE: return (builtin_layout){"scale", SCALE_FIELDS, COUNT_OF(SCALE_FIELDS), false};
    case SLOT_PARENT: return (builtin_layout){"child", PARENT_FIELDS, COUNT_OF(PARENT_FIELDS), false};
    case SLOT_JOINT: return (builtin_layout){"joint", JOINT_FIELDS, COUNT_OF(JOINT_FIELDS), false};
    case SLOT_TRANSFORM: return (builtin_layout){"transform", TRANSFORM_FIELDS, COUNT_OF(TRANSFORM_FIELDS), true};
    case SLOT_FORECAST: return (builtin_layout){"forecast", NULL, FORECAST_WORDS, false};
    case SLOT_CHARACTER: return (builtin_layout){"character", CHARACTER_FIELDS, COUNT_OF(CHARACTER_FIELDS), false};
    default: return (builtin_layout){"vehicle", VEHICLE_FIELDS, COUNT_OF(VEHICLE_FIELDS), false};
    }
}

builtin_field builtin_field_of(unsigned slot, uint32_t index) {
    const builtin_field *fields = builtin_layout_of(slot).fields;
    if (fields) return fields[index];
    ASSERT(slot == SLOT_FORECAST);
    const rtk_option *knob = &FORECAST_OPTIONS[index];
    return (builtin_field){knob->name, knob->type == RTK_OPTION_FLOAT ? RTK_FIELD_FLOAT : RTK_FIELD_INT, 0};
}
