/* Keeps a file's top level from spawning its entities again when it is reloaded. A spawn is known by its file, its
 * entity's name, and how many of that name the file has spawned before it. */
#include "api/api.h"
#include "reload/reload.h"

/* In the registry. The last two are of the present run of the files. */
static const char ENTITIES[] = "retick.spawned", COUNTS[] = "retick.spawn_counts", MADE[] = "retick.spawns_made";

/* The file whose top level is running, or null. */
static const char *loading_file(lua_State *lua) {
    lua_Debug call;
    for (int level = 0; reload_is_possible(script_of(lua)) && lua_getstack(lua, level, &call); level++) {
        lua_getinfo(lua, "S", &call);
        if (strcmp(call.what, "main") == 0 && call.source[0] == '@') return call.source;
    }
    return NULL;
}

/* Pushes the key of the file's latest spawn of that name, after counting `more`. */
static const char *push_key(lua_State *lua, const char *file, const char *name, int more) {
    luaL_checkstack(lua, 8, NULL);
    const char *kind = lua_pushfstring(lua, "%s:%s", file, name ? name : "");
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, COUNTS);
    lua_getfield(lua, -1, kind);
    const lua_Integer count = lua_tointeger(lua, -1) + more;
    lua_pushinteger(lua, count);
    lua_setfield(lua, -3, kind);
    return lua_pushfstring(lua, "%s:%I", kind, count);
}

bool reload_recall_spawn(lua_State *lua, const char *name, rtk_entity *entity) {
    const char *file = loading_file(lua);
    if (!file) return false;
    const int top = lua_gettop(lua);
    const char *key = push_key(lua, file, name, 1);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, ENTITIES);
    const bool is_known = lua_getfield(lua, -1, key) != LUA_TNIL;
    *entity = (rtk_entity)lua_tointeger(lua, -1);
    lua_settop(lua, top);
    return is_known && rtk_exists(api_world(lua), *entity);
}

void reload_note_spawn(lua_State *lua, const char *name, rtk_entity entity) {
    const char *file = loading_file(lua);
    if (!file) return;
    const int top = lua_gettop(lua);
    const char *key = push_key(lua, file, name, 0);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, script_of(lua)->reload.is_loading ? MADE : ENTITIES);
    lua_pushinteger(lua, (lua_Integer)entity);
    lua_setfield(lua, -2, key);
    lua_settop(lua, top);
}

void reload_begin_spawns(lua_State *lua) {
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, COUNTS);
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, MADE);
}

/* One that the game had despawned was made again only so that the file's later lines could use it. */
void reload_end_spawns(lua_State *lua, bool has_loaded) {
    const int entities = lua_gettop(lua) + 1, made = entities + 1, key = entities + 2, entity = entities + 3;
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, ENTITIES);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, MADE);
    for (lua_pushnil(lua); lua_next(lua, made); lua_settop(lua, key)) {
        if (has_loaded && lua_getfield(lua, entities, lua_tostring(lua, key)) == LUA_TNIL) {
            lua_pushvalue(lua, entity);
            lua_setfield(lua, entities, lua_tostring(lua, key));
        } else {
            (void)rtk_despawn(api_world(lua), (rtk_entity)lua_tointeger(lua, entity));
        }
    }
    lua_settop(lua, entities - 1);
}
