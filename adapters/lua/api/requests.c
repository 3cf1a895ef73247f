/* Chat, and requests to spawn and despawn. All go to the server alone, whose script decides. */
#include "api/api.h"

#include <string.h>

static const char SAY[] = "rtk.say";         /* To the server: the text. */
static const char CHAT[] = "rtk.chat";       /* From it: the speaker's id in 4 bytes, low first, then the text. */
static const char SPAWN[] = "rtk.spawn";     /* To the server: the keys, as RPC arguments. */
static const char DESPAWN[] = "rtk.despawn"; /* To the server: one entity. */
static const char REFUSED[] = "rtk.refused"; /* From it: "spawn" or "despawn". */

enum { ID_BYTES = 4, CHAT_BYTES = 512, ESCAPED_BYTES = 4 * CHAT_BYTES + 1 };
/* Chat neither waits for the game's RPCs nor holds them up. */
enum { CHAT_STREAM = RTK_RPC_STREAMS - 1 };

static rtk_rpc_def message(const char *name, rtk_client_id to, const void *data, size_t size) {
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    def.name = name;
    def.to = to;
    def.stream = name == SAY || name == CHAT ? CHAT_STREAM : 0;
    def.data = data;
    def.data_size = (uint32_t)size;
    return def;
}

typedef struct chat_line {
    rtk_client_id from;
    const char *text;
    size_t size;
    bool accepted;
} chat_line;

static void ask_chat(lua_State *lua, void *data) {
    chat_line *line = data;
    char safe[ESCAPED_BYTES];
    text_escape(safe, line->text, line->size, "");
    lua_pushstring(lua, safe);
    lua_pushinteger(lua, line->from);
    lua_call(lua, 2, 1);
    line->accepted = lua_isnil(lua, -1) || lua_toboolean(lua, -1);
}

/* Each peer escapes the text for itself, so that none has to trust another to. */
static void hear_chat(rtk_script *script, chat_line line, bool ask) {
    line.accepted = !ask || !script_has_hook(script, HOOK_CHAT);
    if (!line.accepted) script_call_hook(script, HOOK_CHAT, ask_chat, &line);
    if (!line.accepted) return;
    char safe[ESCAPED_BYTES];
    text_escape(safe, line.text, line.size, "");
    if (script->def.chat) script->def.chat(script->def.user, line.from, safe);
    if (!rtk_is_authority(script->world)) return;

    uint8_t bytes[ID_BYTES + CHAT_BYTES];
    for (size_t i = 0; i < ID_BYTES; i++) bytes[i] = (uint8_t)(line.from >> 8 * i);
    if (line.size > 0) memcpy(bytes + ID_BYTES, line.text, line.size);
    const rtk_rpc_def def = message(CHAT, RTK_TO_ALL, bytes, ID_BYTES + line.size);
    if (rtk_send_rpc(script->peer, &def) != RTK_OK)
        script_log(script, RTK_LOG_DEBUG, "didn't pass on a line of chat: %s", rtk_last_error(script->world)->message);
}

static int say(lua_State *lua, const char *text, size_t size) {
    rtk_script *script = script_of(lua);
    if (size > CHAT_BYTES) script_raise(lua, "chat: the text has %zu bytes; the limit is %d", size, CHAT_BYTES);
    if (rtk_peer_settings(script->peer)->role != RTK_SERVER) {
        const rtk_rpc_def def = message(SAY, RTK_TO_SERVER, text, size);
        api_send(lua, "chat", &def);
    } else if (!rtk_is_replaying(api_writable_world(lua))) {
        hear_chat(script, (chat_line){.text = text, .size = size}, false);
    }
    return api_push_bool(lua, true);
}

rtk_result rtk_script_chat(rtk_script *script, const char *text, rtk_error *error) {
    const size_t size = strlen(text);
    if (!script->peer || script->call_depth > 0)
        return error_set(error, RTK_NOT_ALLOWED, "chat: call it between the frames of an attached script");
    if (size > CHAT_BYTES)
        return error_set(error, RTK_LIMIT, "chat: the text has %zu bytes; the limit is %d", size, CHAT_BYTES);
    if (rtk_peer_settings(script->peer)->role == RTK_SERVER) {
        hear_chat(script, (chat_line){.text = text, .size = size}, false);
        return RTK_OK;
    }
    const rtk_rpc_def def = message(SAY, RTK_TO_SERVER, text, size);
    const rtk_result result = rtk_send_rpc(script->peer, &def);
    return result == RTK_OK ? RTK_OK : error_set(error, result, "chat: %s", rtk_last_error(script->world)->message);
}

static int chat(lua_State *lua) {
    size_t size = 0;
    const char *text = luaL_checklstring(lua, 1, &size);
    return say(lua, text, size);
}

int api_action_chat(lua_State *lua) {
    static const rtk_option rows[] = {{"text", .type = RTK_OPTION_TEXT}, {"message", .type = RTK_OPTION_TEXT}, {0}};
    const char *text = NULL;
    api_read_keys(lua, (api_argument){1, "net_send_message", 0}, rows, (void *)&text);
    if (!text) script_raise(lua, "net_send_message needs a text");
    return say(lua, text, strlen(text));
}

static int request_spawn(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    rtk_rpc_def def = message(SPAWN, RTK_TO_SERVER, NULL, 0);
    api_send_value(lua, "request_spawn", &def, 1);
    return api_push_bool(lua, true);
}

static int ask_to_despawn(lua_State *lua, rtk_entity entity) {
    rtk_rpc_def def = message(DESPAWN, RTK_TO_SERVER, NULL, 0);
    def.entities = &entity;
    def.entity_count = 1;
    api_send(lua, "request_despawn", &def);
    return api_push_bool(lua, true);
}

static int request_despawn(lua_State *lua) { return ask_to_despawn(lua, api_check_entity(lua, 1)); }

int api_action_spawn(lua_State *lua) {
    if (!rtk_is_authority(api_world(lua))) return request_spawn(lua);
    luaL_checktype(lua, 1, LUA_TTABLE);
    return api_push_entity(lua, api_spawn(lua, 1, true, 0));
}

int api_action_despawn(lua_State *lua) {
    static const rtk_option rows[] = {{"entity", .type = RTK_OPTION_ENTITY}, {0}};
    rtk_entity entity = 0;
    api_read_keys(lua, (api_argument){1, "net_despawn", 0}, rows, &entity);
    if (!entity) script_raise(lua, "net_despawn needs an entity");
    if (!rtk_is_authority(api_world(lua))) return ask_to_despawn(lua, entity);
    return api_written(lua, rtk_despawn(api_writable_world(lua), entity));
}

typedef struct request {
    const rtk_event *event;
    bool accepted;
} request;

/* Whose it is, and that others see it, are not the client's to choose. */
static void judge_spawn(lua_State *lua, void *data) {
    enum { HOOK = 1, KEYS, VERDICT };
    request *self = data;
    if (!api_decode(lua, self->event) || !lua_istable(lua, KEYS)) {
        api_note_malformed(script_of(lua), self->event);
        return;
    }
    api_set_string(lua, "owner", NULL);
    api_set_string(lua, "networked", NULL);
    lua_pushvalue(lua, HOOK);
    lua_pushvalue(lua, KEYS);
    lua_pushinteger(lua, self->event->client);
    lua_call(lua, 2, 1);
    if (!lua_toboolean(lua, VERDICT)) return;
    /* A hook that returns an entity has made it itself. */
    if (!lua_islightuserdata(lua, VERDICT))
        api_spawn(lua, lua_istable(lua, VERDICT) ? VERDICT : KEYS, true, self->event->client);
    self->accepted = true;
}

static void judge_despawn(lua_State *lua, void *data) {
    request *self = data;
    const rtk_entity entity = self->event->entity_count == 1 ? self->event->entities[0] : 0;
    if (!rtk_exists(api_world(lua), entity)) return;
    api_push_entity(lua, entity);
    lua_pushinteger(lua, self->event->client);
    lua_call(lua, 2, 1);
    self->accepted = lua_toboolean(lua, -1);
    if (self->accepted) api_written(lua, rtk_despawn(api_world(lua), entity));
}

static void judge(rtk_script *script, const rtk_event *event, script_hook hook, script_task *task) {
    request self = {event, false};
    script_call_hook(script, hook, task, &self);
    if (self.accepted || event->client == 0) return;
    const char *kind = strchr(event->text, '.') + 1;
    const rtk_rpc_def def = message(REFUSED, event->client, kind, strlen(kind));
    /* It fails only when the client has left, or is being dropped. */
    (void)rtk_send_rpc(script->peer, &def);
}

static void tell_refusal(lua_State *lua, void *data) {
    const request *self = data;
    lua_pushstring(lua, self->event->data_size == strlen("spawn") ? "spawn" : "despawn");
    lua_call(lua, 1, 0);
}

void api_receive_request(rtk_script *script, const rtk_event *event) {
    const char *name = event->text;
    const size_t size = event->data_size;
    const bool at_server = rtk_is_authority(script->world);
    const bool from_server = event->client == 0;
    if (at_server && strcmp(name, SAY) == 0 && size <= CHAT_BYTES) {
        hear_chat(script, (chat_line){event->client, event->data, size, false}, true);
    } else if (at_server && strcmp(name, SPAWN) == 0) {
        judge(script, event, HOOK_SPAWN_REQUEST, judge_spawn);
    } else if (at_server && strcmp(name, DESPAWN) == 0) {
        judge(script, event, HOOK_DESPAWN_REQUEST, judge_despawn);
    } else if (from_server && strcmp(name, REFUSED) == 0) {
        script_call_hook(script, HOOK_REQUEST_REFUSED, tell_refusal, &(request){event, false});
    } else if (from_server && strcmp(name, CHAT) == 0 && size >= ID_BYTES && size <= ID_BYTES + CHAT_BYTES) {
        byte_reader in = reader_on(event->data, size);
        hear_chat(script, (chat_line){read_u32(&in), (const char *)in.data + ID_BYTES, size - ID_BYTES, false}, true);
    } else {
        api_note_malformed(script, event);
    }
}

const luaL_Reg API_REQUEST_GLOBALS[] = {
    {"chat", chat}, {"request_spawn", request_spawn}, {"request_despawn", request_despawn}, {0}};
