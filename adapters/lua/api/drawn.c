/* Drawn poses, and how they are eased. */
#include "api/api.h"

rtk_peer *api_drawn_peer(lua_State *lua, const char *function, const char *advice) {
    rtk_script *script = script_of(lua);
    api_refuse_in_tick(lua, function, advice);
    if (script->observer) script_raise(lua, "%s can't be called from %s; %s", function, script->observer, advice);
    if (script->drawn_is_stale) {
        script->drawn_is_stale = false;
        rtk_draw(script->peer);
    }
    return script->peer;
}

static rtk_transform drawn(lua_State *lua, const char *function, const char *advice) {
    rtk_peer *peer = api_drawn_peer(lua, function, advice);
    return rtk_drawn_transform(peer, api_living_self(lua));
}

static int drawn_position(lua_State *lua) {
    return api_push_vec3(lua, drawn(lua, "drawn_position", "use e:position()").position);
}

static int drawn_rotation(lua_State *lua) {
    return api_push_quat(lua, drawn(lua, "drawn_rotation", "use e:rotation()").rotation);
}

static int drawn_transform(lua_State *lua) {
    return api_push_transform(lua, drawn(lua, "drawn_transform", "use e:transform()"));
}

static rtk_motion drawn_motion(lua_State *lua, const char *function, const char *advice) {
    rtk_peer *peer = api_drawn_peer(lua, function, advice);
    return rtk_drawn_motion(peer, api_living_self(lua));
}

static int drawn_velocity(lua_State *lua) {
    return api_push_vec3(lua, drawn_motion(lua, "drawn_velocity", "use e:velocity()").velocity);
}

static int drawn_angular_velocity(lua_State *lua) {
    return api_push_vec3(lua, drawn_motion(lua, "drawn_angular_velocity", "use e:angular_velocity()").angular_velocity);
}

static int view(lua_State *lua) {
    rtk_peer *peer = api_drawn_peer(lua, "view", "use e:is_simulated()");
    lua_pushstring(lua, api_entity_option("view")->choices[rtk_current_view(peer, api_living_self(lua))]);
    return 1;
}

enum { POSITION, ROTATION, SCALE, PROPERTIES };

/* One call of a script's own blend. A vector leaves `w` unused. */
typedef struct blend {
    int function;
    bool is_rotation;
    rtk_quat start, end;
    float fraction;
    rtk_quat result;
} blend;

static rtk_quat widen(rtk_vec3 vector) { return (rtk_quat){vector.x, vector.y, vector.z, 0}; }

static rtk_vec3 narrow(rtk_quat value) { return (rtk_vec3){value.x, value.y, value.z}; }

static void call_blend(lua_State *lua, void *data) {
    blend *call = data;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, call->function);
    if (call->is_rotation) {
        api_push_quat(lua, call->start);
        api_push_quat(lua, call->end);
    } else {
        api_push_vec3(lua, narrow(call->start));
        api_push_vec3(lua, narrow(call->end));
    }
    lua_pushnumber(lua, (double)call->fraction);
    lua_call(lua, 3, 1);
    const api_argument result = {1, "its result", 0};
    call->result = call->is_rotation ? api_read_quat(lua, result) : widen(api_read_vec3(lua, result));
}

/* A blend that fails gives its end. */
static rtk_quat run_blend(const script_easing *easing, int property, rtk_quat start, rtk_quat end, float fraction) {
    rtk_script *script = easing->script;
    blend call = {easing->functions[property], property == ROTATION, start, end, fraction, end};
    const char *outer = script->observer;
    script->observer = "an easing function";
    script_protect(script, script->observer, call_blend, &call);
    script->observer = outer;
    return call.result;
}

static rtk_vec3 blend_position(rtk_vec3 start, rtk_vec3 end, float fraction, void *user) {
    return narrow(run_blend(user, POSITION, widen(start), widen(end), fraction));
}

static rtk_quat blend_rotation(rtk_quat start, rtk_quat end, float fraction, void *user) {
    return run_blend(user, ROTATION, start, end, fraction);
}

static rtk_vec3 blend_scale(rtk_vec3 start, rtk_vec3 end, float fraction, void *user) {
    return narrow(run_blend(user, SCALE, widen(start), widen(end), fraction));
}

static bool holds_functions(lua_State *lua, const script_easing *easing, int first) {
    bool same = true;
    for (int i = 0; i < PROPERTIES; i++) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, easing->functions[i]);
        same = same && lua_rawequal(lua, -1, first + i);
        lua_pop(lua, 1);
    }
    return same;
}

/* The peer keeps the pointer for as long as it likes, so each set of functions is kept once, for good. */
static script_easing *keep_functions(lua_State *lua, int first) {
    rtk_script *script = script_of(lua);
    for (uint32_t i = 0; i < script->easing_count; i++)
        if (holds_functions(lua, &script->easings[i], first)) return &script->easings[i];
    /* Otherwise each reload would use up a place. */
    if (script->reload.is_loading && script->reload.next_easing < script->reload.first_easings) {
        script_easing *earlier = &script->easings[script->reload.next_easing++];
        for (int i = 0; i < PROPERTIES; i++) {
            luaL_unref(lua, LUA_REGISTRYINDEX, earlier->functions[i]);
            earlier->functions[i] = LUA_REFNIL;
            lua_pushvalue(lua, first + i);
            earlier->functions[i] = luaL_ref(lua, LUA_REGISTRYINDEX);
        }
        return earlier;
    }
    if (script->easing_count == SCRIPT_MAX_EASINGS)
        script_raise(lua, "set_easing: a script may use %d different sets of functions; make each once, and share it",
                     SCRIPT_MAX_EASINGS);
    script_easing *easing = &script->easings[script->easing_count];
    easing->script = script;
    for (int i = 0; i < PROPERTIES; i++) {
        lua_pushvalue(lua, first + i);
        easing->functions[i] = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    script->easing_count++;
    return easing;
}

/* The table at `index` has the modes, and the next one the functions. */
static int apply_easing(lua_State *lua, rtk_entity entity, int index) {
    api_writable_world(lua);
    const rtk_option *modes = rtk_def_table(RTK_DEF_EASING)->rows;
    rtk_easing easing;
    rtk_easing_init(&easing, sizeof easing);
    api_read_keys(lua, (api_argument){index, "easing", entity}, modes, &easing);
    if (!lua_isnoneornil(lua, index + 1)) {
        luaL_checktype(lua, index + 1, LUA_TTABLE);
        const int first = lua_gettop(lua) + 1;
        lua_Integer count = 0;
        for (int i = 0; i < PROPERTIES; i++) count += lua_getfield(lua, index + 1, modes[i].name) == LUA_TFUNCTION;
        for (lua_pushnil(lua); lua_next(lua, index + 1); lua_pop(lua, 1)) count--;
        luaL_argcheck(lua, count == 0, index + 1, "may hold only functions named position, rotation and scale");
        easing.user = keep_functions(lua, first);
        if (lua_isfunction(lua, first + POSITION)) easing.position_function = blend_position;
        if (lua_isfunction(lua, first + ROTATION)) easing.rotation_function = blend_rotation;
        if (lua_isfunction(lua, first + SCALE)) easing.scale_function = blend_scale;
    }
    return api_written(lua, rtk_set_easing(script_of(lua)->peer, entity, &easing));
}

static int set_all_easing(lua_State *lua) { return apply_easing(lua, 0, 1); }

static int set_own_easing(lua_State *lua) { return apply_easing(lua, api_self(lua), 2); }

const luaL_Reg API_DRAWN_GLOBALS[] = {{"set_easing", set_all_easing}, {0}};

const luaL_Reg API_DRAWN_METHODS[] = {
    {"drawn_position", drawn_position},
    {"drawn_rotation", drawn_rotation},
    {"drawn_transform", drawn_transform},
    {"drawn_velocity", drawn_velocity},
    {"drawn_angular_velocity", drawn_angular_velocity},
    {"view", view},
    {"set_easing", set_own_easing},
    {0},
};
