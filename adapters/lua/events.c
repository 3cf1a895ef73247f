/* Turns the peer's events into calls of hooks. */
#include "api/api.h"
#include "reload/reload.h"
#include "script.h"

static void push_effect(lua_State *lua, const rtk_event *event) {
    static const char *const phases[] = {"start", "confirm", "cancel"};
    lua_pushstring(lua, phases[event->type - RTK_EVENT_EFFECT_START]);
    lua_createtable(lua, 0, 6);
    api_set_string(lua, "name", event->text);
    api_set_integer(lua, "id", (lua_Integer)event->effect);
    api_set_integer(lua, "tick", (lua_Integer)event->tick);
    api_set_entity(lua, "source", event->entity);
    api_set_vec3(lua, "position", event->position);
    api_set_number(lua, "strength", event->strength);
}

static void push_rollback(lua_State *lua, const rtk_event *event) {
    const rtk_rollback *rollback = event->rollback;
    lua_createtable(lua, 0, 10);
    api_set_string(lua, "text", event->text);
    api_set_integer(lua, "client", event->client);
    api_set_string(lua, "cause", rtk_cause_name(rollback->cause));
    api_set_integer(lua, "tick", (lua_Integer)rollback->tick);
    api_set_integer(lua, "replayed_ticks", rollback->replayed_ticks);
    api_set_entity(lua, "entity", rollback->entity);
    api_set_string(lua, "field", rollback->field);
    api_set_string(lua, "predicted", rollback->predicted);
    api_set_string(lua, "server", rollback->server);
    api_set_number(lua, "correction", rollback->correction);
}

static void call_with_event(lua_State *lua, void *data) {
    const rtk_event *event = data;
    switch (event->type) {
    case RTK_EVENT_PLAYER_AWAY:
    case RTK_EVENT_PLAYER_REJOINED:
    case RTK_EVENT_PLAYER_JOINED: lua_pushinteger(lua, event->client); break;
    case RTK_EVENT_PLAYER_LEFT:
        lua_pushinteger(lua, event->client);
        lua_pushstring(lua, event->text);
        break;
    case RTK_EVENT_DISCONNECTED:
    case RTK_EVENT_RESYNC: lua_pushstring(lua, event->text); break;
    case RTK_EVENT_EFFECT_START:
    case RTK_EVENT_EFFECT_CONFIRM:
    case RTK_EVENT_EFFECT_CANCEL: push_effect(lua, event); break;
    case RTK_EVENT_ROLLBACK: push_rollback(lua, event); break;
    default: break;
    }
    lua_call(lua, lua_gettop(lua) - 1, 0);
}

static script_hook hook_for(rtk_event_type type) {
    switch (type) {
    case RTK_EVENT_CONNECTED: return HOOK_CONNECTED;
    case RTK_EVENT_DISCONNECTED: return HOOK_DISCONNECTED;
    case RTK_EVENT_PLAYER_JOINED: return HOOK_PLAYER_JOINED;
    case RTK_EVENT_PLAYER_LEFT: return HOOK_PLAYER_LEFT;
    case RTK_EVENT_PLAYER_AWAY: return HOOK_PLAYER_AWAY;
    case RTK_EVENT_PLAYER_REJOINED: return HOOK_PLAYER_REJOINED;
    case RTK_EVENT_INTERRUPTED: return HOOK_INTERRUPTED;
    case RTK_EVENT_REJOINED: return HOOK_REJOINED;
    case RTK_EVENT_SCENE_LOADED: return HOOK_SCENE_LOADED;
    case RTK_EVENT_EFFECT_START:
    case RTK_EVENT_EFFECT_CONFIRM:
    case RTK_EVENT_EFFECT_CANCEL: return HOOK_EFFECT;
    case RTK_EVENT_ROLLBACK: return HOOK_ROLLBACK;
    case RTK_EVENT_RESYNC: return HOOK_RESYNC;
    default: return HOOK_COUNT;
    }
}

void script_deliver_events(rtk_script *script) {
    /* A host's hook can answer its own RPC with another, so the queue may never empty. */
    const uint32_t most = rtk_peer_settings(script->peer)->max_events;
    rtk_event event;
    for (uint32_t count = 0; count < most && rtk_poll_event(script->peer, &event); count++) {
        if (script->def.event) script->def.event(script->def.user, &event);
        const script_hook hook = hook_for(event.type);
        if (event.type == RTK_EVENT_PLAYER_JOINED) reload_greet(script, event.client);
        if (event.type == RTK_EVENT_RPC && strcmp(event.text, RELOAD_RPC) == 0)
            reload_receive(script, &event);
        else if (event.type == RTK_EVENT_RPC)
            (api_is_request(event.text) ? api_receive_request : api_receive_rpc)(script, &event);
        script->hears_of_switch = event.type == RTK_EVENT_DISCONNECTED && script->has_switched;
        if (script->hears_of_switch) script->has_switched = false;
        if (hook != HOOK_COUNT) script_call_hook(script, hook, call_with_event, &event);
        script->hears_of_switch = false;
    }
}
