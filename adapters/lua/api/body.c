/* An entity's simulated pose and forces. */
#include "api/api.h"

static rtk_motion motion(lua_State *lua) { return rtk_get_motion(api_world(lua), api_living_self(lua)); }

static int position(lua_State *lua) { return api_push_vec3(lua, motion(lua).position); }
static int rotation(lua_State *lua) { return api_push_quat(lua, motion(lua).rotation); }
static int velocity(lua_State *lua) { return api_push_vec3(lua, motion(lua).velocity); }
static int angular_velocity(lua_State *lua) { return api_push_vec3(lua, motion(lua).angular_velocity); }
static int is_asleep(lua_State *lua) { return api_push_bool(lua, rtk_is_asleep(api_world(lua), api_self(lua))); }

static int velocity_at(lua_State *lua) {
    const rtk_entity entity = api_living_self(lua);
    const rtk_vec3 point = api_read_vec3(lua, (api_argument){2, "point", entity});
    return api_push_vec3(lua, rtk_body_velocity_at(api_world(lua), entity, point));
}

typedef rtk_result vector_writer(rtk_world *world, rtk_entity entity, rtk_vec3 vector);
typedef rtk_result point_writer(rtk_world *world, rtk_entity entity, rtk_vec3 vector, rtk_vec3 point);

/* `write_at` serves a call that also gives a point. It may be null. */
static int write_vector(lua_State *lua, const char *field, vector_writer *write, point_writer *write_at) {
    rtk_world *world = api_writable_world(lua);
    const rtk_entity entity = api_self(lua);
    const rtk_vec3 vector = api_read_vec3(lua, (api_argument){2, field, entity});
    if (!write_at || lua_isnoneornil(lua, 3)) return api_written(lua, write(world, entity, vector));
    return api_written(lua, write_at(world, entity, vector, api_read_vec3(lua, (api_argument){3, "point", entity})));
}

static int set_position(lua_State *lua) { return write_vector(lua, "position", rtk_set_position, NULL); }
static int teleport(lua_State *lua) { return write_vector(lua, "position", rtk_teleport, NULL); }
static int set_velocity(lua_State *lua) { return write_vector(lua, "velocity", rtk_set_velocity, NULL); }
static int add_force(lua_State *lua) { return write_vector(lua, "force", rtk_body_add_force, rtk_body_add_force_at); }
static int add_torque(lua_State *lua) { return write_vector(lua, "torque", rtk_body_add_torque, NULL); }

static int add_impulse(lua_State *lua) {
    return write_vector(lua, "impulse", rtk_body_add_impulse, rtk_body_add_impulse_at);
}

static int set_angular_velocity(lua_State *lua) {
    return write_vector(lua, "angular_velocity", rtk_set_angular_velocity, NULL);
}

static int set_rotation(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    const rtk_quat value = api_read_quat(lua, (api_argument){2, "rotation", entity});
    return api_written(lua, rtk_set_rotation(api_writable_world(lua), entity, value));
}

static int set_scale(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    rtk_vec3 scale = {0};
    api_read_plain(lua, (api_argument){2, "scale", entity}, RTK_OPTION_SCALE, &scale);
    return api_written(lua, rtk_set_scale(api_writable_world(lua), entity, scale));
}

static int transform(lua_State *lua) {
    return api_push_transform(lua, rtk_get_transform(api_world(lua), api_living_self(lua)));
}

static int set_transform(lua_State *lua) {
    static const rtk_option rows[] = {
        {RTK_OPTION(rtk_transform, position, VEC3)},
        {RTK_OPTION(rtk_transform, rotation, QUAT)},
        {RTK_OPTION(rtk_transform, scale, SCALE)},
        {0},
    };
    rtk_world *world = api_writable_world(lua);
    const rtk_entity entity = api_self(lua);
    rtk_transform value = rtk_get_transform(world, entity);
    api_read_keys(lua, (api_argument){2, "transform", entity}, rows, &value);
    return api_written(lua, rtk_set_transform(world, entity, &value));
}

static int sync_to_body(lua_State *lua) {
    return api_written(lua, rtk_sync_to_body(api_writable_world(lua), api_self(lua)));
}

static int sync_to_transform(lua_State *lua) {
    return api_written(lua, rtk_sync_to_transform(api_writable_world(lua), api_self(lua)));
}

const luaL_Reg API_BODY_METHODS[] = {
    {"position", position},
    {"rotation", rotation},
    {"velocity", velocity},
    {"angular_velocity", angular_velocity},
    {"velocity_at", velocity_at},
    {"is_asleep", is_asleep},
    {"set_position", set_position},
    {"teleport", teleport},
    {"set_rotation", set_rotation},
    {"set_velocity", set_velocity},
    {"set_angular_velocity", set_angular_velocity},
    {"set_scale", set_scale},
    {"add_force", add_force},
    {"add_torque", add_torque},
    {"add_impulse", add_impulse},
    {"transform", transform},
    {"set_transform", set_transform},
    {"sync_to_body", sync_to_body},
    {"sync_to_transform", sync_to_transform},
    {0},
};
