/* What vec2, vec3 and quat share. Each is a plain table of its axes with a metatable that no script can reach: one that
 * could would give it a __gc or a __newindex, which the adapter would then run. It has no __metatable, so a script may
 * still put its own in its place, and no __eq, so `==` agrees with the use of a table as a key. */
#include "api/vectors.h"

#include "sandbox/sandbox.h"
#include "sandbox/stamp.h"

#include <math.h>
#include <string.h>

enum { TEXT_BYTES = 96 };

static const char *const AXES[] = {"x", "y", "z", "w"};

/* By size. The address of each is also the registry's key for the model of its values. */
static const char NAMES[][5] = {[VEC2] = "vec2", [VEC3] = "vec3", [QUAT] = "quat"};

/* The registry's key for the model of a vec2 that a getter gives, and a key in its metatable. */
static const char GOTTEN_VEC2 = 0;

int vector_push(lua_State *lua, int size, const double *axes) {
    sandbox_stamp(lua, NAMES[size], axes);
    return 1;
}

int api_push_vec2(lua_State *lua, rtk_vec2 value) {
    sandbox_stamp(lua, &GOTTEN_VEC2, (double[]){(double)value.x, (double)value.y});
    return 1;
}

int api_push_vec3(lua_State *lua, rtk_vec3 value) {
    return vector_push(lua, VEC3, (double[]){(double)value.x, (double)value.y, (double)value.z});
}

int api_push_quat(lua_State *lua, rtk_quat rotation) {
    const double axes[] = {(double)rotation.x, (double)rotation.y, (double)rotation.z, (double)rotation.w};
    return vector_push(lua, QUAT, axes);
}

int vector_size(lua_State *lua, int index) {
    if (!lua_getmetatable(lua, index)) return 0;
    lua_rawgetp(lua, -1, NAMES);
    const int size = (int)lua_tointeger(lua, -1);
    lua_pop(lua, 2);
    return size;
}

bool vector_is_gotten_vec2(lua_State *lua, int index) {
    if (!lua_getmetatable(lua, index)) return false;
    const bool is_gotten = lua_rawgetp(lua, -1, &GOTTEN_VEC2) != LUA_TNIL;
    lua_pop(lua, 2);
    return is_gotten;
}

const char *vector_describe(lua_State *lua, int index) {
    const int size = vector_size(lua, index);
    if (lua_isnoneornil(lua, index)) return "nil";
    if (lua_islightuserdata(lua, index)) return "an entity";
    return lua_pushfstring(lua, "a %s", size ? NAMES[size] : luaL_typename(lua, index));
}

void vector_refuse(lua_State *lua, const char *cause) {
    script_raise(lua, "%s: %s", lua_tostring(lua, lua_upvalueindex(VECTOR_NAME_UPVALUE)), cause);
}

double vector_read_number(lua_State *lua, int index, const char *name) {
    if (lua_type(lua, index) != LUA_TNUMBER)
        vector_refuse(lua, lua_pushfstring(lua, "%s is %s; use a number", name, vector_describe(lua, index)));
    return lua_tonumber(lua, index);
}

/* The axis that the key under the top of the stack names. */
static int axis_of_key(lua_State *lua, int size, bool is_list) {
    if (is_list && lua_isinteger(lua, -2) && lua_tointeger(lua, -2) >= 1 && lua_tointeger(lua, -2) <= size)
        return (int)lua_tointeger(lua, -2) - 1;
    if (is_list || lua_type(lua, -2) != LUA_TSTRING)
        vector_refuse(lua, lua_pushfstring(lua, "the table must be a list of %d numbers, or have named axes", size));
    for (int axis = 0; axis < size; axis++)
        if (lua_rawlen(lua, -2) == 1 && strcmp(lua_tostring(lua, -2), AXES[axis]) == 0) return axis;
    vector_refuse(lua, lua_pushfstring(lua, "the table has the key \"%s\", which is no axis of a %s",
                                       lua_tostring(lua, -2), NAMES[size]));
}

static void read_plain_table(lua_State *lua, int index, int size, double *axes) {
    const bool is_list = lua_rawlen(lua, index) > 0;
    int count = 0;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1), count++) {
        const int axis = axis_of_key(lua, size, is_list);
        axes[axis] = vector_read_number(lua, lua_gettop(lua), AXES[axis]);
    }
    if (is_list && count != size)
        vector_refuse(lua, lua_pushfstring(lua, "the list needs %d numbers, and has %d", size, count));
}

vector vector_read(lua_State *lua, int index, int size) {
    vector result = {.size = size};
    const int given = vector_size(lua, index);
    if (given == size) {
        for (int i = 0; i < size; i++, lua_pop(lua, 1))
            if (lua_getfield(lua, index, AXES[i]) != LUA_TNIL)
                result.axes[i] = vector_read_number(lua, lua_gettop(lua), AXES[i]);
    } else if (!given && lua_istable(lua, index)) {
        read_plain_table(lua, index, size, result.axes);
    } else {
        const char *advice = given == VEC2   ? "; v:to_ground() makes one"
                             : given == VEC3 ? "; v:to_stick() makes one"
                             : given == QUAT ? "; to turn a vector, write rotation * vector"
                                             : "";
        vector_refuse(lua, lua_pushfstring(lua, "needs a %s, but got %s%s", NAMES[size], vector_describe(lua, index),
                                           size == QUAT ? "" : advice));
    }
    return result;
}

int vector_own_size(lua_State *lua) { return (int)lua_tointeger(lua, lua_upvalueindex(VECTOR_SIZE_UPVALUE)); }

vector vector_self(lua_State *lua) {
    if (!lua_istable(lua, 1)) vector_refuse(lua, "call a method with a colon, not a dot");
    return vector_read(lua, 1, vector_own_size(lua));
}

bool vector_defer(lua_State *lua, const char *event) {
    if (!lua_istable(lua, 2) || vector_size(lua, 2) || luaL_getmetafield(lua, 2, event) == LUA_TNIL) return false;
    lua_insert(lua, 1);
    lua_call(lua, 2, 1);
    return true;
}

int vector_unpack(lua_State *lua) {
    const vector self = vector_self(lua);
    for (int i = 0; i < self.size; i++) lua_pushnumber(lua, self.axes[i]);
    return self.size;
}

double vector_read_tolerance(lua_State *lua, int index) {
    const double tolerance = lua_isnoneornil(lua, index) ? 0 : vector_read_number(lua, index, "the tolerance");
    if (!(tolerance >= 0)) vector_refuse(lua, "the tolerance must be 0 or more");
    return tolerance;
}

/* The sign of a NaN differs between machines, so it isn't shown; nor is that of 0. */
static int to_text(lua_State *lua) {
    const vector self = vector_self(lua);
    char text[TEXT_BYTES] = "";
    for (int i = 0; i < self.size; i++) {
        text_append(text, sizeof text, "%s", i ? ", " : "");
        if (isnan(self.axes[i]))
            text_append(text, sizeof text, "nan");
        else
            text_append(text, sizeof text, "%.7g", self.axes[i] + 0.0);
    }
    lua_pushfstring(lua, "%s(%s)", NAMES[self.size], text);
    return 1;
}

static int concatenate(lua_State *lua) {
    if (vector_defer(lua, "__concat")) return 1;
    for (int i = 1; i <= 2; i++) {
        if (!lua_isstring(lua, i) && !vector_size(lua, i))
            vector_refuse(lua, lua_pushfstring(lua, "needs a string, but got %s", vector_describe(lua, i)));
        luaL_tolstring(lua, i, NULL);
    }
    lua_concat(lua, 2);
    return 1;
}

static void push_function(lua_State *lua, int size, lua_CFunction function, const char *separator, const char *name) {
    lua_pushinteger(lua, size);
    lua_pushfstring(lua, "%s%s%s", NAMES[size], separator, name);
    lua_pushcclosure(lua, function, 2);
}

void vector_set_functions(lua_State *lua, int size, const char *separator, const luaL_Reg *functions) {
    for (; functions->name; functions++) {
        push_function(lua, size, functions->func, separator, functions->name);
        lua_setfield(lua, -2, functions->name);
    }
}

/* Takes the metatable on top of the stack. */
static void keep_model(lua_State *lua, int size, const void *key) {
    lua_createtable(lua, 0, size);
    for (int i = 0; i < size; i++) {
        lua_pushinteger(lua, i);
        lua_setfield(lua, -2, AXES[i]);
    }
    lua_insert(lua, -2);
    lua_setmetatable(lua, -2);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, key);
}

static void keep_gotten_model(lua_State *lua) {
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, -3); lua_rawset(lua, -4)) {
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
    }
    lua_pushboolean(lua, true);
    lua_rawsetp(lua, -2, &GOTTEN_VEC2);
    keep_model(lua, VEC2, &GOTTEN_VEC2);
}

void vector_open_type(lua_State *lua, int size, lua_CFunction construct, const vector_operator *operators) {
    lua_newtable(lua);
    lua_insert(lua, -2);
    lua_setfield(lua, -2, "__index");
    lua_pushinteger(lua, size);
    lua_rawsetp(lua, -2, NAMES);
    for (; operators->event; operators++) {
        push_function(lua, size, operators->function, " ", operators->symbol);
        lua_setfield(lua, -2, operators->event);
    }
    push_function(lua, size, to_text, "", "");
    lua_setfield(lua, -2, "__tostring");
    push_function(lua, size, concatenate, " ", "..");
    lua_setfield(lua, -2, "__concat");

    if (size == VEC2) keep_gotten_model(lua);
    keep_model(lua, size, NAMES[size]);

    /* A table, so that a script can keep its own functions there: `vec3 = vec3 or {}`. */
    lua_newtable(lua);
    lua_createtable(lua, 0, 1);
    push_function(lua, size, construct, "", "");
    lua_setfield(lua, -2, "__call");
    lua_setmetatable(lua, -2);
    lua_pushvalue(lua, -1);
    lua_setglobal(lua, NAMES[size]);
}

vector vector_read_arguments(lua_State *lua) {
    vector result = {.size = vector_own_size(lua)};
    const int count = lua_gettop(lua) - 1;
    if (count == 1 && lua_type(lua, 2) != LUA_TNUMBER) return vector_read(lua, 2, result.size);
    if (count > 0 && count != result.size)
        vector_refuse(lua, lua_pushfstring(lua, "takes %d numbers, one table or nothing, but got %d value%s",
                                           result.size, count, count == 1 ? "" : "s"));
    for (int i = 0; count > 0 && i < result.size; i++) result.axes[i] = vector_read_number(lua, i + 2, AXES[i]);
    return result;
}

static int get_metatable(lua_State *lua) {
    if (!vector_size(lua, 1)) return sandbox_call_original(lua);
    lua_pushnil(lua);
    return 1;
}

void vector_hide_metatables(lua_State *lua) {
    static const luaL_Reg globals[] = {{"getmetatable", get_metatable}, {0}};
    sandbox_replace(lua, NULL, globals);
}
