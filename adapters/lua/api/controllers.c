/* Driving characters and vehicles, and their sync states. */
#include "api/api.h"

/* An entity that is gone gives false, like any write; one that lacks the controller is a mistake. */
static int driven(lua_State *lua, rtk_entity entity, rtk_result result) {
    if (result == RTK_NOT_FOUND && rtk_exists(api_world(lua), entity)) api_check(lua, result);
    return api_written(lua, result);
}

static int move(lua_State *lua) {
    static const key_spec specs[] = {
        {"run", key_bool, .offset = offsetof(rtk_character_input, run)},
        {"forward", key_vec3, .offset = offsetof(rtk_character_input, forward)},
        {0},
    };
    const rtk_entity entity = api_self(lua);
    lua_settop(lua, 4);
    rtk_character_input input = {.direction = api_read_vec3(lua, (api_argument){2, "direction", entity}),
                                 .jump = lua_toboolean(lua, 3)};
    api_read_keys(lua, (api_argument){4, "options", entity}, specs, &input);
    return driven(lua, entity, rtk_character_move(api_writable_world(lua), entity, &input));
}

static int set_gravity(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    const rtk_vec3 gravity =
        lua_isnoneornil(lua, 2) ? (rtk_vec3){0, 0, 0} : api_read_vec3(lua, (api_argument){2, "gravity", entity});
    return driven(lua, entity, rtk_character_set_gravity(api_writable_world(lua), entity, gravity));
}

static int drive(lua_State *lua) {
    static const key_spec number = {.read = key_float};
    static const key_spec specs[] = {
        {"brake", key_float, .offset = offsetof(rtk_vehicle_input, brake)},
        {"handbrake", key_bool, .offset = offsetof(rtk_vehicle_input, handbrake)},
        {0},
    };
    const rtk_entity entity = api_self(lua);
    lua_settop(lua, 4);
    rtk_vehicle_input input = {0};
    api_read(lua, (api_argument){2, "throttle", entity}, &number, &input.throttle);
    api_read(lua, (api_argument){3, "steer", entity}, &number, &input.steer);
    api_read_keys(lua, (api_argument){4, "options", entity}, specs, &input);
    return driven(lua, entity, rtk_vehicle_drive(api_writable_world(lua), entity, &input));
}

/* Every bit is kept, which key_quat's normalising would not do. */
static bool read_rotation(const key_place *place, const key_spec *spec, void *target) {
    static const char *const axes[] = {"x", "y", "z", "w"};
    if (!key_quat(place, spec, target)) return false;
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        const rtk_value *part = key_find(place->value, axes[i]);
        if (part) ((float *)target)[i] = (float)part->number;
    }
    return true;
}

static bool read_gear(const key_place *place, const key_spec *spec, void *target) {
    double gear = 0;
    if (!key_read_whole(place, spec->min, spec->max, &gear)) return false;
    *(int32_t *)target = (int32_t)gear;
    return true;
}

#define STATE(type, field, reader)                                                                                     \
    { #field, reader, .offset = offsetof(type, field) }
#define MOTION(type, field, reader)                                                                                    \
    { #field, reader, .offset = offsetof(type, motion.field) }
#define BODY(type)                                                                                                     \
    MOTION(type, position, key_vec3), MOTION(type, rotation, read_rotation), MOTION(type, velocity, key_vec3),         \
        MOTION(type, angular_velocity, key_vec3), STATE(type, asleep, key_bool), STATE(type, rest_ticks, key_count)

static const key_spec CHARACTER_STATE[] = {
    BODY(rtk_character_state),
    STATE(rtk_character_state, gravity, key_vec3),
    STATE(rtk_character_state, on_ground, key_bool),
    STATE(rtk_character_state, can_jump, key_bool),
    STATE(rtk_character_state, jump_active, key_bool),
    STATE(rtk_character_state, jump_elapsed, key_float),
    STATE(rtk_character_state, lift, key_float),
    STATE(rtk_character_state, ground_velocity, key_vec3),
    STATE(rtk_character_state, ground_lag, key_vec3),
    {0},
};

static const key_spec VEHICLE_STATE[] = {
    BODY(rtk_vehicle_state),
    STATE(rtk_vehicle_state, steering, key_float),
    STATE(rtk_vehicle_state, shift_remaining, key_float),
    STATE(rtk_vehicle_state, wheels_on_ground, key_count),
    {"gear", read_gear, .offset = offsetof(rtk_vehicle_state, gear), .min = -1, .max = RTK_MAX_GEARS},
    {"wheel_speeds", key_floats, .offset = offsetof(rtk_vehicle_state, wheel_speeds), .min = 1, .max = RTK_MAX_WHEELS},
    {0},
};

static void push_numbers(lua_State *lua, const float *numbers, int count) {
    lua_createtable(lua, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(lua, (double)numbers[i]);
        lua_rawseti(lua, -2, i + 1);
    }
}

/* Pushes the table that the same specs read back. */
static int give_state(lua_State *lua, const key_spec *specs, const void *state) {
    lua_newtable(lua);
    for (const key_spec *spec = specs; spec->name; spec++) {
        const void *value = (const char *)state + spec->offset;
        if (spec->read == key_vec3)
            api_push_vec3(lua, *(const rtk_vec3 *)value);
        else if (spec->read == read_rotation)
            api_push_quat(lua, *(const rtk_quat *)value);
        else if (spec->read == key_bool)
            lua_pushboolean(lua, *(const bool *)value);
        else if (spec->read == key_float)
            lua_pushnumber(lua, (double)*(const float *)value);
        else if (spec->read == key_floats)
            push_numbers(lua, value, (int)spec->max);
        else
            lua_pushinteger(lua, *(const int32_t *)value);
        lua_setfield(lua, -2, spec->name);
    }
    return 1;
}

static int get_sync_state(lua_State *lua) {
    const rtk_entity entity = api_living_self(lua);
    rtk_character_state character;
    rtk_vehicle_state vehicle;
    if (rtk_character_get_sync_state(api_world(lua), entity, &character) == RTK_OK)
        return give_state(lua, CHARACTER_STATE, &character);
    if (rtk_vehicle_get_sync_state(api_world(lua), entity, &vehicle) == RTK_OK)
        return give_state(lua, VEHICLE_STATE, &vehicle);
    lua_pushnil(lua);
    return 1;
}

static int apply_sync_state(lua_State *lua) {
    rtk_world *world = api_writable_world(lua);
    const api_argument argument = {2, "state", api_self(lua)};
    rtk_character_state character = {0};
    rtk_vehicle_state vehicle;
    if (rtk_vehicle_get_sync_state(world, argument.entity, &vehicle) == RTK_OK) {
        api_read_keys(lua, argument, VEHICLE_STATE, &vehicle);
        return api_written(lua, rtk_vehicle_apply_sync_state(world, argument.entity, &vehicle));
    }
    if (rtk_character_get_sync_state(world, argument.entity, &character) == RTK_OK)
        api_read_keys(lua, argument, CHARACTER_STATE, &character);
    return driven(lua, argument.entity, rtk_character_apply_sync_state(world, argument.entity, &character));
}

static int on_ground(lua_State *lua) {
    const rtk_entity entity = api_living_self(lua);
    rtk_character_state character;
    rtk_vehicle_state vehicle;
    if (rtk_vehicle_get_sync_state(api_world(lua), entity, &vehicle) == RTK_OK)
        return api_give_bool(lua, vehicle.wheels_on_ground != 0);
    api_check(lua, rtk_character_get_sync_state(api_world(lua), entity, &character));
    return api_give_bool(lua, character.on_ground);
}

static int wheels(lua_State *lua) {
    rtk_wheel found[RTK_MAX_WHEELS];
    const uint32_t count = rtk_vehicle_wheels(api_world(lua), api_living_self(lua), found);
    lua_createtable(lua, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        lua_newtable(lua);
        api_set_vec3(lua, "position", found[i].position);
        api_push_quat(lua, found[i].rotation);
        lua_setfield(lua, -2, "rotation");
        api_set_number(lua, "radius", found[i].radius);
        api_set_number(lua, "spin", found[i].spin);
        api_set_bool(lua, "on_ground", found[i].on_ground);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

void api_open_controllers(lua_State *lua) {
    static const luaL_Reg methods[] = {
        {"move", move},
        {"set_gravity", set_gravity},
        {"drive", drive},
        {"on_ground", on_ground},
        {"wheels", wheels},
        {"get_sync_state", get_sync_state},
        {"apply_sync_state", apply_sync_state},
        {0},
    };
    api_add_methods(lua, methods);
}
