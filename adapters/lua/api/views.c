/* The forecast view's knobs, and bodies that their owner simulates. */
#include "api/api.h"

static int forecast(lua_State *lua) {
    rtk_forecast_def knobs;
    api_check(lua, rtk_get_forecast(api_world(lua), api_living_self(lua), &knobs, sizeof knobs));
    return api_push_options(lua, rtk_def_table(RTK_DEF_FORECAST)->rows, &knobs);
}

static int set_forecast(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    const bool clears = lua_isnoneornil(lua, 2);
    rtk_forecast_def knobs;
    rtk_forecast_def_init(&knobs, sizeof knobs);
    api_read_keys(lua, (api_argument){2, "forecast", entity}, rtk_def_table(RTK_DEF_FORECAST)->rows, &knobs);
    return api_written_by_server(lua, rtk_set_forecast(api_writable_world(lua), entity, clears ? NULL : &knobs));
}

static int set_owner_simulates(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    bool simulates = false;
    api_read_plain(lua, (api_argument){2, "owner_simulates", entity}, RTK_OPTION_BOOL, &simulates);
    return api_written_by_server(lua, rtk_set_owner_simulates(api_writable_world(lua), entity, simulates));
}

typedef struct hearing {
    rtk_client_id owner;
    rtk_entity entity;
    const rtk_motion *sent;
    bool accepted;
} hearing;

static void ask_verdict(lua_State *lua, void *data) {
    hearing *question = data;
    lua_pushinteger(lua, question->owner);
    api_push_entity(lua, question->entity);
    lua_createtable(lua, 0, 4);
    api_set_vec3(lua, "position", question->sent->position);
    api_set_vec3(lua, "velocity", question->sent->velocity);
    api_set_vec3(lua, "angular_velocity", question->sent->angular_velocity);
    api_push_quat(lua, question->sent->rotation);
    lua_setfield(lua, -2, "rotation");
    lua_call(lua, 3, 1);
    question->accepted = lua_isnil(lua, -1) || lua_toboolean(lua, -1);
}

/* A hook that fails refuses the state, since it may be guarding against a cheat. */
bool api_validate_state(rtk_world *world, rtk_client_id owner, rtk_entity entity, const rtk_motion *sent, void *user) {
    rtk_script *script = user;
    if (world != script->world || !script_has_hook(script, HOOK_VALIDATE_STATE)) return true;
    hearing question = {owner, entity, sent, false};
    const char *outer = script->observer;
    script->observer = SCRIPT_HOOKS[HOOK_VALIDATE_STATE];
    script_call_hook(script, HOOK_VALIDATE_STATE, ask_verdict, &question);
    script->observer = outer;
    return question.accepted;
}

const luaL_Reg API_VIEW_METHODS[] = {
    {"forecast", forecast}, {"set_forecast", set_forecast}, {"set_owner_simulates", set_owner_simulates}, {0}};
