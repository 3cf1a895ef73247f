/* The `quat` library. */
#include "api/api.h"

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

void api_open_rotations(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"from_vector", from_vector},
        {"to_vector", to_vector},
        {"multiply", multiply},
        {"rotate", rotate},
        {"inverse", inverse},
        {"slerp", slerp},
        {0},
    };
    luaL_newlib(lua, functions);
    lua_setglobal(lua, "quat");
}
