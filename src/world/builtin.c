/* The fields of Retick's own components, in the order of their words. */
#include "world/builtin.h"

#include "base/assert.h"
#include "base/memory.h"
#include "options/tables.h"
#include "retick/character.h"
#include "retick/forecast.h"
#include "retick/vehicle.h"

/* A word for each member but the size. */
enum { FORECAST_WORDS = sizeof(rtk_forecast_def) / sizeof(int32_t) - 1 };
enum { CHARACTER_OPTION_WORDS = sizeof(rtk_character_def) / sizeof(int32_t) - 1 };
enum { VEHICLE_OPTION_WORDS = sizeof(rtk_vehicle_def) / sizeof(int32_t) - 1 };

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

static const builtin_field JOINT_DRIVE_FIELDS[] = {
    {"swing", RTK_FIELD_FLOAT, 0},           {"break_force", RTK_FIELD_FLOAT, 0},
    {"has_motor", RTK_FIELD_BOOL, 0},        {"has_target", RTK_FIELD_BOOL, 0},
    {"motor_speed", RTK_FIELD_FLOAT, 0},     {"motor_target", RTK_FIELD_FLOAT, 0},
    {"motor_max_force", RTK_FIELD_FLOAT, 0}, {"spring_frequency", RTK_FIELD_FLOAT, 0},
    {"spring_damping", RTK_FIELD_FLOAT, 0}};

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

/* Overrides are compared bit for bit, so their floats are declared as ints. */
static const builtin_field BODY_FIELDS[] = {
    {"mass", RTK_FIELD_INT, 0},     {"friction", RTK_FIELD_INT, 0}, {"restitution", RTK_FIELD_INT, 0},
    {"shape", RTK_FIELD_INT, 0},    {"size_x", RTK_FIELD_INT, 0},   {"size_y", RTK_FIELD_INT, 0},
    {"size_z", RTK_FIELD_INT, 0},   {"radius", RTK_FIELD_INT, 0},   {"half_height", RTK_FIELD_INT, 0},
    {"mesh_low", RTK_FIELD_INT, 0}, {"mesh_high", RTK_FIELD_INT, 0}};

static const builtin_field MODEL_FIELDS[] = {{"name", RTK_FIELD_STRING, 0}};

static const builtin_field LAYERS_FIELDS[] = {{"layers", RTK_FIELD_INT, 0}, {"ignored", RTK_FIELD_INT, 0}};

builtin_layout builtin_layout_of(unsigned slot) {
    switch (slot) {
    case SLOT_CORE: return (builtin_layout){"entity", CORE_FIELDS, COUNT_OF(CORE_FIELDS), false};
    case SLOT_INPUT: return (builtin_layout){"input", NULL, 0, true};
    case SLOT_SCALE: return (builtin_layout){"scale", SCALE_FIELDS, COUNT_OF(SCALE_FIELDS), false};
    case SLOT_PARENT: return (builtin_layout){"child", PARENT_FIELDS, COUNT_OF(PARENT_FIELDS), false};
    case SLOT_JOINT: return (builtin_layout){"joint", JOINT_FIELDS, COUNT_OF(JOINT_FIELDS), false};
    case SLOT_JOINT_DRIVE:
        return (builtin_layout){"joint_drive", JOINT_DRIVE_FIELDS, COUNT_OF(JOINT_DRIVE_FIELDS), false};
    case SLOT_TRANSFORM: return (builtin_layout){"transform", TRANSFORM_FIELDS, COUNT_OF(TRANSFORM_FIELDS), true};
    case SLOT_FORECAST: return (builtin_layout){"forecast", NULL, FORECAST_WORDS, false};
    case SLOT_BODY: return (builtin_layout){"body", BODY_FIELDS, COUNT_OF(BODY_FIELDS), false};
    case SLOT_MODEL: return (builtin_layout){"model", MODEL_FIELDS, COUNT_OF(MODEL_FIELDS), false};
    case SLOT_CHARACTER_OPTIONS: return (builtin_layout){"character_options", NULL, CHARACTER_OPTION_WORDS, false};
    case SLOT_VEHICLE_OPTIONS: return (builtin_layout){"vehicle_options", NULL, VEHICLE_OPTION_WORDS, false};
    case SLOT_LAYERS: return (builtin_layout){"collision", LAYERS_FIELDS, COUNT_OF(LAYERS_FIELDS), false};
    case SLOT_CHARACTER: return (builtin_layout){"character", CHARACTER_FIELDS, COUNT_OF(CHARACTER_FIELDS), false};
    default: return (builtin_layout){"vehicle", VEHICLE_FIELDS, COUNT_OF(VEHICLE_FIELDS), false};
    }
}

/* The option that a def's word after its size belongs to. A list's length belongs to the list. */
static builtin_field option_field(const rtk_option *rows, uint32_t index) {
    const uint32_t offset = (index + 1) * (uint32_t)sizeof(int32_t);
    const rtk_option *holder = NULL;
    for (const rtk_option *row = rows; row->name; row++) {
        if (row->given_offset == offset) return (builtin_field){row->name, RTK_FIELD_INT, 0};
        if (row->offset <= offset && (!holder || row->offset > holder->offset)) holder = row;
    }
    return (builtin_field){holder ? holder->name : "", RTK_FIELD_INT, 0};
}

builtin_field builtin_field_of(unsigned slot, uint32_t index) {
    const builtin_field *fields = builtin_layout_of(slot).fields;
    if (fields) return fields[index];
    if (slot == SLOT_CHARACTER_OPTIONS) return option_field(CHARACTER_OPTIONS, index);
    if (slot == SLOT_VEHICLE_OPTIONS) return option_field(VEHICLE_OPTIONS, index);
    ASSERT(slot == SLOT_FORECAST);
    const rtk_option *knob = &FORECAST_OPTIONS[index];
    return (builtin_field){knob->name, knob->type == RTK_OPTION_FLOAT ? RTK_FIELD_FLOAT : RTK_FIELD_INT, 0};
}
