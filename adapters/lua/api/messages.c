/* A script's RPCs, out and in. */
#include "api/api.h"
#include "sandbox/sandbox.h"

#include <string.h>

enum { INSTRUCTIONS_A_MESSAGE = 100 };

bool api_is_request(const char *name) { return strncmp(name, "rtk.", 4) == 0; }

void api_send(lua_State *lua, const char *function, const rtk_rpc_def *rpc) {
    const rtk_script *script = script_of(lua);
    const rtk_world *world = api_writable_world(lua);
    if (!rtk_is_authority(world))
        api_refuse_in_tick(lua, function, "on a client, raise an effect with effect(), and send from on_effect");
    if (!rtk_is_connected(script->peer))
        script_raise(lua, "%s: this client is not connected; wait for on_connected", function);
    sandbox_charge(lua, INSTRUCTIONS_A_MESSAGE);
    /* A server replays only to check a tick that has already sent this. */
    if (rtk_is_replaying(world)) return;
    if (rtk_send_rpc(script->peer, rpc) != RTK_OK)
        script_raise(lua, "%s: %s", function, rtk_last_error(world)->message);
}

void api_send_value(lua_State *lua, const char *function, rtk_rpc_def *rpc, int index) {
    api_writable_world(lua);
    api_encode(lua, index);
    const script_packet *packet = &script_of(lua)->packet;
    rpc->data = packet->bytes.data;
    rpc->data_size = packet->bytes.size;
    rpc->entities = packet->entities;
    rpc->entity_count = packet->entity_count;
    api_send(lua, function, rpc);
}

/* It is a client's id, or a word. */
static void read_receiver(lua_State *lua, const rtk_value *keys, rtk_rpc_def *def) {
    static const char *const WORDS[] = {"all", "server", NULL};
    static const rtk_option BY_ID = {RTK_OPTION(rtk_rpc_def, to, UINT), .high = UINT32_MAX - 1};
    static const rtk_option BY_WORD = {"to", RTK_OPTION_CHOICE, .choices = WORDS};
    const rtk_value *to = rtk_value_find(keys, "to");
    uint32_t word = 0;
    if (to && to->type == RTK_VALUE_NUMBER)
        api_read_special(lua, keys, &BY_ID, def);
    else if (api_read_special(lua, keys, &BY_WORD, &word))
        def->to = word == 0 ? RTK_TO_ALL : RTK_TO_SERVER;
}

static int rpc(lua_State *lua) {
    static const rtk_option rows[] = {
        {"to", .type = RTK_OPTION_SPECIAL},
        {"reliable", .type = RTK_OPTION_SPECIAL},
        {RTK_OPTION(rtk_rpc_def, stream, UINT), .high = RTK_RPC_STREAMS - 1},
        {0},
    };
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    def.name = api_check_text(lua, 1);
    luaL_argcheck(lua, !api_is_request(def.name), 1, "names that start with \"rtk.\" are Retick's own");
    const rtk_value *keys = api_read_keys(lua, (api_argument){3, "options", 0}, rows, &def);
    read_receiver(lua, keys, &def);
    bool reliable = true;
    api_read_special(lua, keys, &(rtk_option){"reliable", .type = RTK_OPTION_BOOL}, &reliable);
    def.unreliable = !reliable;
    api_send_value(lua, "rpc", &def, 2);
    return 0;
}

int api_action_send(lua_State *lua) {
    static const char *const keys[] = {"name", "args", "to", "reliable", "stream"};
    luaL_checktype(lua, 1, LUA_TTABLE);
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 2)) {
        const char *key = luaL_tolstring(lua, -2, NULL);
        name_search search = {.wanted = key};
        for (size_t i = 0; i < COUNT_OF(keys); i++) name_search_offer(&search, keys[i]);
        if (!search.nearest || strcmp(key, search.nearest) != 0)
            script_raise(lua, "unknown key \"%.64s\" in net_send; %s", key,
                         name_search_advice(&search, "docs/reference/lua.md lists them"));
    }
    if (lua_getfield(lua, 1, "name") != LUA_TSTRING) script_raise(lua, "net_send needs a name, which on_rpc gets");
    lua_getfield(lua, 1, "args");
    lua_newtable(lua);
    for (size_t i = 2; i < COUNT_OF(keys); i++) {
        lua_getfield(lua, 1, keys[i]);
        lua_setfield(lua, -2, keys[i]);
    }
    lua_remove(lua, 1);
    rpc(lua);
    return api_push_bool(lua, true);
}

void api_note_malformed(rtk_script *script, const rtk_event *event) {
    if (script->warned_of_malformed) return;
    script->warned_of_malformed = true;
    script_log(script, RTK_LOG_WARNING,
               "dropped the RPC \"%s\" from peer %u: its arguments are malformed or past a limit; others like it will "
               "be dropped in silence",
               event->text, event->client);
}

typedef struct delivery {
    const rtk_event *event;
    bool accepted;
} delivery;

static void deliver(lua_State *lua, void *data) {
    delivery *self = data;
    const bool has_hook = script_push_hook(lua, HOOK_RPC);
    lua_pushstring(lua, self->event->text);
    if (!api_decode(lua, self->event)) {
        api_note_malformed(script_of(lua), self->event);
        return;
    }
    lua_pushinteger(lua, self->event->client);
    if (has_hook) lua_call(lua, 3, 1);
    self->accepted = lua_isnil(lua, -1) || lua_toboolean(lua, -1);
}

/* A hook that fails stops the relay too: it may have been about to refuse. */
void api_receive_rpc(rtk_script *script, const rtk_event *event) {
    delivery self = {event, false};
    script_protect(script, SCRIPT_HOOKS[HOOK_RPC], deliver, &self);
    if (!self.accepted || !event->for_all || !rtk_is_authority(script->world)) return;
    if (rtk_relay_rpc(script->peer, event) != RTK_OK)
        script_log(script, RTK_LOG_DEBUG, "didn't relay \"%s\": %s", event->text,
                   rtk_last_error(script->world)->message);
}

const luaL_Reg API_MESSAGE_GLOBALS[] = {{"rpc", rpc}, {0}};
