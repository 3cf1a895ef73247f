/* Driving characters and vehicles, and their sync states. */
#include "api/api.h"

int api_driven(lua_State *lua, rtk_entity entity, rtk_result result) {
    if (result == RTK_NOT_FOUND && rtk_exists(api_world(lua), entity)) api_check(lua, result);
    return api_written(lua, result);
}

static int move(lua_State *lua) {
    static const rtk_option rows[] = {
        {RTK_OPTION(rtk_character_input, run, BOOL)},
        {RTK_OPTION(rtk_character_input, crouch, BOOL)},
        {RTK_OPTION(rtk_character_input, forward, VEC3)},
        {0},
    };
    const rtk_entity entity = api_self(lua);
    lua_settop(lua, 4);
    if (lua_istable(lua, 3))
        script_raise(lua, "move: jump is a table; the options come after it, as in e:move(direction, false, options)");
    rtk_character_input input = {.direction = api_read_vec3(lua, (api_argument){2, "direction", entity}),
                                 .jump = lua_toboolean(lua, 3)};
    api_read_keys(lua, (api_argument){4, "options", entity}, rows, &input);
    return api_driven(lua, entity, rtk_character_move(api_writable_world(lua), entity, &input));
}

static int set_gravity(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    const rtk_vec3 gravity =
        lua_isnoneornil(lua, 2) ? (rtk_vec3){0, 0, 0} : api_read_vec3(lua, (api_argument){2, "gravity", entity});
    return api_driven(lua, entity, rtk_character_set_gravity(api_writable_world(lua), entity, gravity));
}

static int drive(lua_State *lua) {
    static const rtk_option rows[] = {
        {RTK_OPTION(rtk_vehicle_input, brake, FLOAT)},
        {RTK_OPTION(rtk_vehicle_input, handbrake, BOOL)},
        {0},
    };
    const rtk_entity entity = api_self(lua);
    lua_settop(lua, 4);
    rtk_vehicle_input input = {0};
    api_read_plain(lua, (api_argument){2, "throttle", entity}, RTK_OPTION_FLOAT, &input.throttle);
    api_read_plain(lua, (api_argument){3, "steer", entity}, RTK_OPTION_FLOAT, &input.steer);
    api_read_keys(lua, (api_argument){4, "options", entity}, rows, &input);
    return api_driven(lua, entity, rtk_vehicle_drive(api_writable_world(lua), entity, &input));
}

#define MOTION(state, member, kind)                                                                                    \
    { #member, RTK_OPTION_##kind, .offset = offsetof(state, motion.member) }
#define BODY(state)                                                                                                    \
    MOTION(state, position, VEC3), MOTION(state, rotation, QUAT), MOTION(state, velocity, VEC3),                       \
        MOTION(state, angular_velocity, VEC3), {RTK_OPTION(state, asleep, BOOL)}, {                                    \
        RTK_OPTION(state, rest_ticks, UINT)                                                                            \
    }

static const rtk_option CHARACTER_STATE[] = {
    BODY(rtk_character_state),
    {RTK_OPTION(rtk_character_state, gravity, VEC3)},
    {RTK_OPTION(rtk_character_state, on_ground, BOOL)},
    {RTK_OPTION(rtk_character_state, crouched, BOOL)},
    {RTK_OPTION(rtk_character_state, can_jump, BOOL)},
    {RTK_OPTION(rtk_character_state, jump_active, BOOL)},
    {RTK_OPTION(rtk_character_state, jump_elapsed, FLOAT)},
    {RTK_OPTION(rtk_character_state, lift, FLOAT)},
    {RTK_OPTION(rtk_character_state, ground_velocity, VEC3)},
    {RTK_OPTION(rtk_character_state, ground_lag, VEC3)},
    {0},
};

static const rtk_option VEHICLE_STATE[] = {
    BODY(rtk_vehicle_state),
    {RTK_OPTION(rtk_vehicle_state, steering, FLOAT)},
    {RTK_OPTION(rtk_vehicle_state, shift_remaining, FLOAT)},
    {RTK_OPTION(rtk_vehicle_state, wheels_on_ground, UINT)},
    {RTK_OPTION(rtk_vehicle_state, gear, INT), .low = -1, .high = RTK_MAX_GEARS},
    {RTK_OPTION(rtk_vehicle_state, wheel_speeds, FLOAT), .min_length = 1, .max_length = RTK_MAX_WHEELS},
    {0},
};

static int get_sync_state(lua_State *lua) {
    const rtk_entity entity = api_living_self(lua);
    rtk_character_state character;
    rtk_vehicle_state vehicle;
    if (rtk_character_get_sync_state(api_world(lua), entity, &character) == RTK_OK)
        return api_push_options(lua, CHARACTER_STATE, &character);
    if (rtk_vehicle_get_sync_state(api_world(lua), entity, &vehicle) == RTK_OK)
        return api_push_options(lua, VEHICLE_STATE, &vehicle);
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
    return api_driven(lua, argument.entity, rtk_character_apply_sync_state(world, argument.entity, &character));
}

static int on_ground(lua_State *lua) {
    const rtk_entity entity = api_living_self(lua);
    rtk_character_state character;
    rtk_vehicle_state vehicle;
    if (rtk_vehicle_get_sync_state(api_world(lua), entity, &vehicle) == RTK_OK)
        return api_push_bool(lua, vehicle.wheels_on_ground != 0);
    api_check(lua, rtk_character_get_sync_state(api_world(lua), entity, &character));
    return api_push_bool(lua, character.on_ground);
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

const luaL_Reg API_CONTROLLER_METHODS[] = {
    {"move", move},
    {"set_gravity", set_gravity},
    {"drive", drive},
    {"on_ground", on_ground},
    {"wheels", wheels},
    {"get_sync_state", get_sync_state},
    {"apply_sync_state", apply_sync_state},
    {0},
};
