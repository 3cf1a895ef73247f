/* Keeps a file's top level from doubling its entities and sounds when it is reloaded. A spawn is known by its file,
 * its entity's name, and how many of that name the file has spawned before it. */
#include "api/api.h"
#include "reload/reload.h"

/* In the registry. The last two are of the present run of the files. */
static const char ENTITIES[] = "retick.spawned", COUNTS[] = "retick.spawn_counts", MADE[] = "retick.spawns_made";
static const char SOUNDS[] = "retick.first_sounds", NEW_SOUNDS[] = "retick.new_sounds";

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

void reload_note_sound(lua_State *lua, uint64_t id) {
    if (!loading_file(lua)) return;
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, script_of(lua)->reload.is_loading ? NEW_SOUNDS : SOUNDS);
    lua_pushinteger(lua, (lua_Integer)id);
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
    lua_pop(lua, 1);
}

void reload_begin_top_level(lua_State *lua) {
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, NEW_SOUNDS);
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, COUNTS);
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, MADE);
}

/* One that the game had despawned was made again only so that the file's later lines could use it. */
static void end_spawns(lua_State *lua, bool has_loaded) {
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

/* Those of the version that doesn't go on are stopped. */
static void end_sounds(lua_State *lua, bool has_loaded) {
    const rtk_script_def *def = &script_of(lua)->def;
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, has_loaded ? SOUNDS : NEW_SOUNDS);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        if (def->stop_sound) def->stop_sound(def->user, (uint64_t)lua_tointeger(lua, -1));
    lua_pop(lua, 1);
    if (!has_loaded) return;
    lua_getfield(lua, LUA_REGISTRYINDEX, NEW_SOUNDS);
    lua_setfield(lua, LUA_REGISTRYINDEX, SOUNDS);
}

void reload_end_top_level(lua_State *lua, bool has_loaded) {
    end_spawns(lua, has_loaded);
    end_sounds(lua, has_loaded);
}
