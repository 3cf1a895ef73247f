/* Readers of a character's and a vehicle's options. The core checks their ranges. */
#include "keys/read.h"

#define CHARACTER(field)                                                                                               \
    { #field, key_float, .offset = offsetof(rtk_character_def, field) }
#define VEHICLE(field)                                                                                                 \
    { #field, key_float, .offset = offsetof(rtk_vehicle_def, field) }

bool key_character(const key_place *place, const key_spec *spec, void *target) {
    (void)spec;
    static const key_spec specs[] = {
        CHARACTER(radius),
        CHARACTER(half_height),
        CHARACTER(float_height),
        CHARACTER(step_height),
        CHARACTER(probe_width),
        CHARACTER(spring_hz),
        CHARACTER(walk_speed),
        CHARACTER(run_speed),
        CHARACTER(accelerate_seconds),
        CHARACTER(air_control),
        CHARACTER(turn_speed_deg),
        CHARACTER(jump_speed),
        CHARACTER(jump_seconds),
        CHARACTER(fall_gravity),
        CHARACTER(max_fall_speed),
        CHARACTER(max_slope_deg),
        CHARACTER(upright_seconds),
        CHARACTER(grip),
        {0},
    };
    return key_read_table(place, specs, target);
}

static bool expect_count(const key_place *place, uint32_t least, uint32_t most, const char *what) {
    const uint32_t count = place->value->count;
    if (place->value->type == RTK_VALUE_LIST && count >= least && count <= most) return true;
    if (least == most) return key_refuse(place, "must be a list of %u %s", most, what);
    return key_refuse(place, "must be a list of %u to %u %s", least, most, what);
}

bool key_floats(const key_place *place, const key_spec *spec, void *target) {
    if (!expect_count(place, (uint32_t)spec->min, (uint32_t)spec->max, "numbers")) return false;
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place item = key_item(place, &place->value->items[i]);
        if (!key_float(&item, &(key_spec){0}, (float *)target + i)) return false;
    }
    return true;
}

static bool read_gears(const key_place *place, const key_spec *spec, void *target) {
    rtk_vehicle_def *vehicle = target;
    vehicle->gear_count = place->value->count;
    return key_floats(place, spec, vehicle->gears);
}

static bool read_wheels(const key_place *place, const key_spec *spec, void *target) {
    (void)spec;
    static const key_spec specs[] = {
        {"position", key_vec3, .offset = offsetof(rtk_wheel_def, position)},
        {"steer", key_float, .offset = offsetof(rtk_wheel_def, steer), .min = -1, .max = 1},
        {"drive", key_float, .offset = offsetof(rtk_wheel_def, drive), .max = 1},
        {"handbrake", key_float, .offset = offsetof(rtk_wheel_def, handbrake), .max = 1},
        {0},
    };
    rtk_vehicle_def *vehicle = target;
    if (!expect_count(place, 1, RTK_MAX_WHEELS, "tables")) return false;
    vehicle->wheel_count = place->value->count;
    for (uint32_t i = 0; i < vehicle->wheel_count; i++) {
        const key_place item = key_item(place, &place->value->items[i]);
        vehicle->wheels[i] = (rtk_wheel_def){0};
        if (!key_read_table(&item, specs, &vehicle->wheels[i])) return false;
        if (!key_find(item.value, "position")) return key_refuse(&item, "needs a position");
    }
    return true;
}

bool key_vehicle(const key_place *place, const key_spec *spec, void *target) {
    (void)spec;
    static const key_spec specs[] = {
        {"wheels", .read = read_wheels},
        {"gears", read_gears, .min = 1, .max = RTK_MAX_GEARS},
        {"engine_curve", key_floats, .offset = offsetof(rtk_vehicle_def, engine_curve), .min = RTK_ENGINE_CURVE_POINTS,
         .max = RTK_ENGINE_CURVE_POINTS},
        VEHICLE(wheel_radius),
        VEHICLE(suspension_length),
        VEHICLE(suspension_hz),
        VEHICLE(suspension_damping),
        VEHICLE(grip),
        VEHICLE(slip_angle_deg),
        VEHICLE(body_roll),
        VEHICLE(acceleration),
        VEHICLE(top_speed),
        VEHICLE(shift_seconds),
        VEHICLE(braking),
        VEHICLE(rolling_drag),
        VEHICLE(max_steer_deg),
        VEHICLE(steer_seconds),
        {0},
    };
    return key_read_table(place, specs, target);
}
