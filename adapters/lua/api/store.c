/* `store`: values that outlast the server. The program keeps them, in the bytes of an RPC's arguments. */
#include "api/api.h"
#include "sandbox/sandbox.h"

/* A loop that writes should meet the limit before it has waited on the disk for long. */
enum { MAX_KEY_BYTES = 255, INSTRUCTIONS_A_READ = 1000, INSTRUCTIONS_A_WRITE = 10000 };

static const char *check_call(lua_State *lua, const char *function) {
    const rtk_script *script = script_of(lua);
    api_refuse_in_tick(lua, function, "call it from on_update, or from an event's hook");
    if (!rtk_is_authority(script->world))
        script_raise(lua, "%s: only a server or host has a store; check net_is_server() first", function);
    if (!script->def.read_stored || !script->def.write_stored)
        script_raise(lua, "%s: this program has no store", function);
    luaL_checktype(lua, 1, LUA_TSTRING);
    const char *key = api_check_text(lua, 1);
    if (!key[0] || strlen(key) > MAX_KEY_BYTES)
        script_raise(lua, "%s: the key has %zu bytes; use 1 to %d", function, strlen(key), MAX_KEY_BYTES);
    return key;
}

static int get(lua_State *lua) {
    const rtk_script_def *def = &script_of(lua)->def;
    const char *key = check_call(lua, "store.get");
    sandbox_charge(lua, INSTRUCTIONS_A_READ);
    const void *bytes = NULL;
    size_t size = 0;
    rtk_error error = {0};
    const rtk_result result = def->read_stored(def->user, key, &bytes, &size, &error);
    if (result == RTK_NOT_FOUND) return api_push_entity(lua, 0);
    if (result != RTK_OK) script_raise(lua, "store.get: %s", error.message);
    if (size == 0 || size > UINT32_MAX || !api_decode(lua, &(rtk_event){.data = bytes, .data_size = (uint32_t)size}))
        script_raise(lua, "store.get: the value of \"%s\" is damaged, or nested deeper than max_message_depth", key);
    return 1;
}

static int set(lua_State *lua) {
    const rtk_script *script = script_of(lua);
    const char *key = check_call(lua, "store.set");
    luaL_argcheck(lua, !lua_isnone(lua, 2), 2, "give a value, or nil to remove the key");
    api_writable_world(lua);
    sandbox_charge(lua, INSTRUCTIONS_A_WRITE);
    api_encode(lua, 2);
    const script_packet *packet = &script->packet;
    if (packet->entity_count > 0)
        script_raise(lua,
                     "store.set: the value of \"%s\" holds an entity, which won't exist in the next run; store "
                     "its name, or what it takes to spawn it",
                     key);
    rtk_error error = {0};
    const void *bytes = lua_isnil(lua, 2) ? NULL : packet->bytes.data;
    if (script->def.write_stored(script->def.user, key, bytes, packet->bytes.size, &error) != RTK_OK)
        script_raise(lua, "store.set: %s", error.message);
    return 0;
}

void api_open_store(lua_State *lua) {
    static const luaL_Reg functions[] = {{"get", get}, {"set", set}, {0}};
    if (script_of(lua)->has_own_store) return;
    luaL_newlib(lua, functions);
    lua_setglobal(lua, "store");
}
