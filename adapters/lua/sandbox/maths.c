/* Lua's `math` on Retick's own functions, also outside ticks: a constant worked out at load is used inside them. */
#include "retick/math.h"
#include "sandbox/sandbox.h"

#include <math.h>

static int give(lua_State *lua, double number) {
    lua_pushnumber(lua, number);
    return 1;
}

static int sine(lua_State *lua) { return give(lua, rtk_sin(luaL_checknumber(lua, 1))); }
static int cosine(lua_State *lua) { return give(lua, rtk_cos(luaL_checknumber(lua, 1))); }
static int tangent(lua_State *lua) { return give(lua, rtk_tan(luaL_checknumber(lua, 1))); }
static int arc_sine(lua_State *lua) { return give(lua, rtk_asin(luaL_checknumber(lua, 1))); }
static int arc_cosine(lua_State *lua) { return give(lua, rtk_acos(luaL_checknumber(lua, 1))); }
static int exponential(lua_State *lua) { return give(lua, rtk_exp(luaL_checknumber(lua, 1))); }

static int arc_tangent(lua_State *lua) {
    return give(lua, rtk_atan2(luaL_checknumber(lua, 1), luaL_optnumber(lua, 2, 1)));
}

static int logarithm(lua_State *lua) {
    const double number = luaL_checknumber(lua, 1);
    if (lua_isnoneornil(lua, 2)) return give(lua, rtk_log(number));
    const double base = luaL_checknumber(lua, 2);
    const double result = rtk_log(number) / rtk_log(base);
    /* Scripts count digits with math.floor(math.log(1000, 10)), so a whole power comes out whole. */
    const double whole = round(result);
    return give(lua, isfinite(whole) && rtk_pow(base, whole) == number ? whole : result);
}

static uint64_t draw(rtk_script *script, rtk_entity stream) {
    if (script->in_step) return rtk_random(script->world, stream);
    uint64_t bits = script->random_state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

int sandbox_random(lua_State *lua, int first, rtk_entity stream) {
    rtk_script *script = script_of(lua);
    const int count = lua_gettop(lua) - first + 1;
    if (!stream) actor_choose(lua);
    if (count == 0) return give(lua, (double)(draw(script, stream) >> 11) * 0x1p-53);
    if (count > 2) script_raise(lua, "wrong number of arguments");
    lua_Integer low = count == 2 ? luaL_checkinteger(lua, first) : 1;
    lua_Integer high = luaL_checkinteger(lua, first + count - 1);
    if (count == 1 && high == 0) {
        low = LUA_MININTEGER;
        high = LUA_MAXINTEGER;
    }
    luaL_argcheck(lua, low <= high, first, "interval is empty");

    const uint64_t span = (uint64_t)high - (uint64_t)low;
    uint64_t mask = span;
    for (unsigned shift = 1; shift < 64; shift *= 2) mask |= mask >> shift;
    uint64_t offset = draw(script, stream) & mask;
    while (offset > span) {
        sandbox_charge(lua, 1);
        offset = draw(script, stream) & mask;
    }
    const uint64_t drawn = (uint64_t)low + offset;
    lua_pushinteger(lua, (lua_Integer)drawn);
    return 1;
}

static int random_number(lua_State *lua) { return sandbox_random(lua, 1, 0); }

static int seed_random(lua_State *lua) {
    rtk_script *script = script_of(lua);
    if (script->in_step)
        script_raise(lua, "math.randomseed can't be called inside a tick, where the server's seed drives math.random");
    uint64_t first = script->random_state;
    if (!lua_isnoneornil(lua, 1)) {
        const double number = luaL_checknumber(lua, 1);
        const lua_Integer rounded = fabs(number) < 0x1p63 ? (lua_Integer)number : 0;
        first = (uint64_t)(lua_isinteger(lua, 1) ? lua_tointeger(lua, 1) : rounded);
    }
    const lua_Integer second = luaL_optinteger(lua, 2, 0);
    script->random_state = first ^ (uint64_t)second * 0xd1342543de82ef95U;
    lua_pushinteger(lua, (lua_Integer)first);
    lua_pushinteger(lua, second);
    return 2;
}

void sandbox_open_maths(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"sin", sine},
        {"cos", cosine},
        {"tan", tangent},
        {"asin", arc_sine},
        {"acos", arc_cosine},
        {"atan", arc_tangent},
        {"exp", exponential},
        {"log", logarithm},
        {"random", random_number},
        {"randomseed", seed_random},
        {0},
    };
    sandbox_replace(lua, "math", functions);
    /* Lua 5.4's manual no longer has these, and they call libm. */
    static const char *const dropped[] = {"pow", "sinh", "cosh", "tanh", "log10", "atan2"};
    lua_getglobal(lua, "math");
    for (size_t i = 0; i < COUNT_OF(dropped); i++) {
        lua_pushnil(lua);
        lua_setfield(lua, -2, dropped[i]);
    }
    lua_pop(lua, 1);
}
