/* The operators and methods of vec2 and vec3. */
#include "api/vectors.h"

#include <math.h>

static int give(lua_State *lua, vector value) { return vector_push(lua, value.size, value.axes); }

static int give_number(lua_State *lua, double number) {
    lua_pushnumber(lua, number);
    return 1;
}

static vector vector_at(lua_State *lua, int index) { return vector_read(lua, index, vector_own_size(lua)); }

static double dot_of(vector a, vector b) {
    double sum = a.axes[0] * b.axes[0];
    for (int i = 1; i < a.size; i++) sum += a.axes[i] * b.axes[i];
    return sum;
}

static double length_of(vector value) { return sqrt(dot_of(value, value)); }

static vector difference_of(vector a, vector b) {
    for (int i = 0; i < a.size; i++) a.axes[i] -= b.axes[i];
    return a;
}

static vector cross_of(vector a, vector b) {
    const double *p = a.axes, *q = b.axes;
    return (vector){VEC3, {p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]}};
}

static int construct(lua_State *lua) { return give(lua, vector_read_arguments(lua)); }

static int add(lua_State *lua) {
    if (vector_defer(lua, "__add")) return 1;
    vector a = vector_at(lua, 1);
    const vector b = vector_at(lua, 2);
    for (int i = 0; i < a.size; i++) a.axes[i] += b.axes[i];
    return give(lua, a);
}

static int subtract(lua_State *lua) {
    if (vector_defer(lua, "__sub")) return 1;
    const vector a = vector_at(lua, 1);
    return give(lua, difference_of(a, vector_at(lua, 2)));
}

/* A number stands for itself on every axis. */
static vector factor_at(lua_State *lua, int index) {
    if (lua_istable(lua, index)) return vector_at(lua, index);
    const double number = vector_read_number(lua, index, index == 1 ? "the left side" : "the right side");
    return (vector){vector_own_size(lua), {number, number, vector_own_size(lua) == VEC3 ? number : 0}};
}

static int multiply(lua_State *lua) {
    if (vector_defer(lua, "__mul")) return 1;
    vector a = factor_at(lua, 1);
    const vector b = factor_at(lua, 2);
    for (int i = 0; i < a.size; i++) a.axes[i] *= b.axes[i];
    return give(lua, a);
}

static int divide(lua_State *lua) {
    if (vector_defer(lua, "__div")) return 1;
    vector a = factor_at(lua, 1);
    const vector b = factor_at(lua, 2);
    for (int i = 0; i < a.size; i++) a.axes[i] /= b.axes[i];
    return give(lua, a);
}

static int negate(lua_State *lua) {
    vector self = vector_self(lua);
    for (int i = 0; i < self.size; i++) self.axes[i] = -self.axes[i];
    return give(lua, self);
}

static int length(lua_State *lua) { return give_number(lua, length_of(vector_self(lua))); }

static int length_squared(lua_State *lua) {
    const vector self = vector_self(lua);
    return give_number(lua, dot_of(self, self));
}

static int distance(lua_State *lua) {
    const vector self = vector_self(lua);
    return give_number(lua, length_of(difference_of(self, vector_at(lua, 2))));
}

static int dot(lua_State *lua) {
    const vector self = vector_self(lua);
    return give_number(lua, dot_of(self, vector_at(lua, 2)));
}

static int cross(lua_State *lua) {
    const vector self = vector_self(lua);
    return give(lua, cross_of(self, vector_at(lua, 2)));
}

/* Unlike the arccosine of the dot product, this keeps its precision for small angles. */
static int angle_to(lua_State *lua) {
    const vector self = vector_self(lua), other = vector_at(lua, 2);
    /* Adding 0 turns -0, which a zero vector can give and atan2 takes for half a turn, into 0. */
    return give_number(lua, rtk_atan2(length_of(cross_of(self, other)), dot_of(self, other) + 0.0));
}

static int normalized(lua_State *lua) {
    vector self = vector_self(lua);
    const double whole = length_of(self);
    for (int i = 0; i < self.size; i++) self.axes[i] = whole == 0 ? 0 : self.axes[i] / whole;
    return give(lua, self);
}

static int limited(lua_State *lua) {
    vector self = vector_self(lua);
    const double most = vector_read_number(lua, 2, "the length"), whole = length_of(self);
    if (!(most >= 0)) vector_refuse(lua, "the length must be 0 or more");
    for (int i = 0; whole > most && i < self.size; i++) self.axes[i] = self.axes[i] / whole * most;
    return give(lua, self);
}

static int lerp(lua_State *lua) {
    vector self = vector_self(lua);
    const vector end = vector_at(lua, 2);
    const double fraction = vector_read_number(lua, 3, "the fraction");
    if (fraction == 1) return give(lua, end);
    for (int i = 0; i < self.size; i++) self.axes[i] += (end.axes[i] - self.axes[i]) * fraction;
    return give(lua, self);
}

static int equals(lua_State *lua) {
    const vector self = vector_self(lua), other = vector_at(lua, 2);
    const double tolerance = vector_read_tolerance(lua, 3);
    bool same = true;
    for (int i = 0; i < self.size; i++)
        same = same && (self.axes[i] == other.axes[i] || fabs(self.axes[i] - other.axes[i]) <= tolerance);
    return api_push_bool(lua, same);
}

static int rotated(lua_State *lua) {
    const vector self = vector_self(lua);
    const double angle = vector_read_number(lua, 2, "the angle");
    const double x = self.axes[0], y = self.axes[1], sine = rtk_sin(angle), cosine = rtk_cos(angle);
    return give(lua, (vector){VEC2, {x * cosine - y * sine, x * sine + y * cosine}});
}

static int to_ground(lua_State *lua) {
    const vector self = vector_self(lua);
    return give(lua, (vector){VEC3, {self.axes[0], 0, -self.axes[1]}});
}

static int to_stick(lua_State *lua) {
    const vector self = vector_self(lua);
    return give(lua, (vector){VEC2, {self.axes[0], -self.axes[2]}});
}

void api_open_vectors(lua_State *lua) {
    static const vector_operator operators[] = {
        {"__add", "+", add},    {"__sub", "-", subtract}, {"__mul", "*", multiply},
        {"__div", "/", divide}, {"__unm", "-", negate},   {0},
    };
    static const luaL_Reg shared[] = {
        {"length", length},
        {"length_squared", length_squared},
        {"distance", distance},
        {"dot", dot},
        {"angle_to", angle_to},
        {"normalized", normalized},
        {"limited", limited},
        {"lerp", lerp},
        {"equals", equals},
        {"unpack", vector_unpack},
        {0},
    };
    static const luaL_Reg of_vec2[] = {{"rotated", rotated}, {"to_ground", to_ground}, {0}};
    static const luaL_Reg of_vec3[] = {{"cross", cross}, {"to_stick", to_stick}, {0}};
    for (int size = VEC2; size <= VEC3; size++) {
        lua_newtable(lua);
        vector_set_functions(lua, size, ":", shared);
        vector_set_functions(lua, size, ":", size == VEC2 ? of_vec2 : of_vec3);
        vector_open_type(lua, size, construct, operators);
        lua_pop(lua, 1);
    }
    vector_hide_metatables(lua);
}
