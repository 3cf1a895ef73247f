/* The `quat` library, and the operator and methods of a rotation. All work in floats, as the C functions do. */
#include "api/vectors.h"

#include <math.h>

static rtk_quat rotation_at(lua_State *lua, int index) {
    return api_read_quat(lua, (api_argument){index, "rotation", 0});
}

static rtk_vec3 vector_at(lua_State *lua, int index) { return api_read_vec3(lua, (api_argument){index, "vector", 0}); }

static int from_vector(lua_State *lua) { return api_push_quat(lua, rtk_quat_from_vector(vector_at(lua, 1))); }

static int to_vector(lua_State *lua) { return api_push_vec3(lua, rtk_quat_to_vector(rotation_at(lua, 1))); }

static int multiply(lua_State *lua) {
    return api_push_quat(lua, rtk_quat_multiply(rotation_at(lua, 1), rotation_at(lua, 2)));
}

static int rotate(lua_State *lua) {
    return api_push_vec3(lua, rtk_quat_rotate(rotation_at(lua, 1), vector_at(lua, 2)));
}

static int inverse(lua_State *lua) {
    const rtk_quat rotation = rotation_at(lua, 1);
    return api_push_quat(lua, (rtk_quat){-rotation.x, -rotation.y, -rotation.z, rotation.w});
}

static int slerp(lua_State *lua) {
    float fraction = 0;
    api_read_plain(lua, (api_argument){3, "fraction", 0}, RTK_OPTION_FLOAT, &fraction);
    return api_push_quat(lua, rtk_quat_slerp(rotation_at(lua, 1), rotation_at(lua, 2), fraction));
}

static int from_axis_angle(lua_State *lua) {
    const vector axis = vector_read(lua, 1, VEC3);
    const double x = axis.axes[0], y = axis.axes[1], z = axis.axes[2], length = sqrt(x * x + y * y + z * z);
    const double angle = vector_read_number(lua, 2, "the angle");
    if (length == 0) vector_refuse(lua, "the axis has no length");
    if (!isfinite(length) || !isfinite(angle)) vector_refuse(lua, "the axis and the angle must be finite");
    const double scale = rtk_sin(angle / 2) / length;
    return api_push_quat(
        lua, (rtk_quat){(float)(x * scale), (float)(y * scale), (float)(z * scale), (float)rtk_cos(angle / 2)});
}

static int look_along(lua_State *lua) {
    const rtk_vec3 way = api_read_vec3(lua, (api_argument){1, "direction", 0});
    const double x = (double)way.x, y = (double)way.y, z = (double)way.z, level = sqrt(x * x + z * z);
    if (level == 0 && y == 0) vector_refuse(lua, "the direction has no length");
    const rtk_quat yaw = rtk_quat_from_vector((rtk_vec3){0, level == 0 ? 0.0F : (float)rtk_atan2(-x, -z), 0});
    const rtk_quat pitch = rtk_quat_from_vector((rtk_vec3){(float)rtk_atan2(y, level), 0, 0});
    return api_push_quat(lua, rtk_quat_multiply(yaw, pitch));
}

static double length_of_sum(rtk_quat a, rtk_quat b, double sign) {
    const double x = (double)a.x + sign * (double)b.x, y = (double)a.y + sign * (double)b.y;
    const double z = (double)a.z + sign * (double)b.z, w = (double)a.w + sign * (double)b.w;
    return sqrt(x * x + y * y + z * z + w * w);
}

/* Of arguments 1 and 2. It is exactly 0 between a quaternion and itself or its negative, which is the same rotation. */
static double angle_between(lua_State *lua) {
    const rtk_quat a = rotation_at(lua, 1), b = rotation_at(lua, 2);
    const double apart = length_of_sum(a, b, -1), together = length_of_sum(a, b, 1);
    return 4 * rtk_atan2(fmin(apart, together), fmax(apart, together));
}

static int angle_to(lua_State *lua) {
    lua_pushnumber(lua, angle_between(lua));
    return 1;
}

static int equals(lua_State *lua) {
    const double angle = angle_between(lua);
    return api_push_bool(lua, angle <= vector_read_tolerance(lua, 3));
}

static bool is_rotation(lua_State *lua, int index) {
    if (!lua_istable(lua, index)) return false;
    lua_pushliteral(lua, "w");
    const bool has_w = lua_rawget(lua, index) != LUA_TNIL;
    lua_pop(lua, 1);
    return has_w || lua_rawlen(lua, index) == QUAT || vector_size(lua, index) == QUAT;
}

static int times(lua_State *lua) {
    if (vector_defer(lua, "__mul")) return 1;
    if (!is_rotation(lua, 1))
        vector_refuse(lua, "needs a rotation on its left; to turn a vector, write rotation * vector");
    if (!lua_istable(lua, 2) || vector_size(lua, 2) == VEC2)
        vector_refuse(
            lua, lua_pushfstring(lua, "needs a rotation or a vec3 on its right, but got %s", vector_describe(lua, 2)));
    return is_rotation(lua, 2) ? multiply(lua) : rotate(lua);
}

static int construct(lua_State *lua) {
    if (lua_gettop(lua) <= 1) return api_push_quat(lua, (rtk_quat){0, 0, 0, 1});
    const vector given = vector_read_arguments(lua);
    vector_push(lua, QUAT, given.axes);
    return api_push_quat(lua, rotation_at(lua, lua_gettop(lua)));
}

void api_open_rotations(lua_State *lua) {
    static const vector_operator operators[] = {{"__mul", "*", times}, {0}};
    static const luaL_Reg makers[] = {
        {"from_vector", from_vector}, {"from_axis_angle", from_axis_angle}, {"look_along", look_along}, {0}};
    static const luaL_Reg shared[] = {
        {"to_vector", to_vector}, {"multiply", multiply}, {"rotate", rotate},
        {"inverse", inverse},     {"slerp", slerp},       {0},
    };
    static const luaL_Reg methods[] = {{"angle_to", angle_to}, {"equals", equals}, {"unpack", vector_unpack}, {0}};
    lua_newtable(lua);
    vector_set_functions(lua, QUAT, ":", shared);
    vector_set_functions(lua, QUAT, ":", methods);
    vector_open_type(lua, QUAT, construct, operators);
    vector_set_functions(lua, QUAT, ".", shared);
    vector_set_functions(lua, QUAT, ".", makers);
    lua_pop(lua, 1);
}
