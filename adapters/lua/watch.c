/* Finds the globals and upvalues that a tick changes, which a rollback can't restore.
 * Before the hook it copies every table and closure that the script can reach; afterward it compares. */
#include "sandbox/sandbox.h"
#include "script.h"

#include <string.h>

static const char SNAPSHOT[] = "retick.snapshot";

/* The snapshot is a list with these slots for each object, and also has each object as a key. */
enum { OBJECT = 1, PATH, COPY, SLOTS = COPY };
enum { LIST = 1, PATH_BYTES = 128 };

static bool is_closure(lua_State *lua, int index) { return lua_isfunction(lua, index) && !lua_iscfunction(lua, index); }

static bool is_new_object(lua_State *lua, int index) {
    if (!lua_istable(lua, index) && !is_closure(lua, index)) return false;
    lua_pushvalue(lua, index);
    const bool is_new = lua_rawget(lua, LIST) == LUA_TNIL;
    lua_pop(lua, 1);
    return is_new;
}

static void enlist(lua_State *lua, int index, const char *path) {
    const lua_Integer end = (lua_Integer)lua_rawlen(lua, LIST);
    lua_pushvalue(lua, index);
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, LIST, end + OBJECT);
    lua_pushboolean(lua, true);
    lua_rawset(lua, LIST);
    lua_pushstring(lua, path);
    lua_rawseti(lua, LIST, end + PATH);
    lua_newtable(lua);
    lua_rawseti(lua, LIST, end + COPY);
}

/* Keys that aren't names all read "[...]", so that a growing list is one finding. */
static void name_field(char path[PATH_BYTES], const char *table, lua_State *lua, int key) {
    const char *name = lua_type(lua, key) == LUA_TSTRING ? lua_tostring(lua, key) : NULL;
    path[0] = '\0';
    if (name)
        text_append(path, PATH_BYTES, "%s%s", table[0] ? table : "global ", table[0] ? "." : "");
    else
        text_append(path, PATH_BYTES, "%s", table[0] ? table : "global _G");
    text_append(path, PATH_BYTES, "%s", name ? name : "[...]");
}

static void copy_table(lua_State *lua, int table, const char *table_path, int copy) {
    for (lua_pushnil(lua); lua_next(lua, table); lua_rawset(lua, copy)) {
        if (is_new_object(lua, -1)) {
            char path[PATH_BYTES];
            name_field(path, table_path, lua, -2);
            enlist(lua, -1, path);
        }
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
    }
    if (!lua_getmetatable(lua, table)) return;
    if (is_new_object(lua, -1)) enlist(lua, -1, table_path);
    lua_pop(lua, 1);
}

static void copy_upvalues(lua_State *lua, int closure, int copy) {
    const char *name = NULL;
    for (int i = 1; (name = lua_getupvalue(lua, closure, i)) != NULL; i++) {
        if (is_new_object(lua, -1)) {
            char path[PATH_BYTES] = "";
            text_append(path, sizeof path, "upvalue %s", name);
            enlist(lua, -1, path);
        }
        lua_rawseti(lua, copy, i);
    }
}

static void take_snapshot(lua_State *lua, void *data) {
    (void)data;
    lua_newtable(lua);
    lua_pushglobaltable(lua);
    enlist(lua, -1, "");
    lua_getfield(lua, LUA_REGISTRYINDEX, SANDBOX_MODULES);
    enlist(lua, -1, "modules");
    lua_settop(lua, LIST);
    for (lua_Integer at = 0; lua_rawgeti(lua, LIST, at + OBJECT) != LUA_TNIL; at += SLOTS) {
        lua_rawgeti(lua, LIST, at + PATH);
        lua_rawgeti(lua, LIST, at + COPY);
        if (lua_istable(lua, LIST + OBJECT))
            copy_table(lua, LIST + OBJECT, lua_tostring(lua, LIST + PATH), LIST + COPY);
        else
            copy_upvalues(lua, LIST + OBJECT, LIST + COPY);
        lua_settop(lua, LIST);
    }
    lua_settop(lua, LIST);
    lua_setfield(lua, LUA_REGISTRYINDEX, SNAPSHOT);
}

static void note(rtk_script *script, const char *hook, const char *path) {
    if (script->finding_count == SCRIPT_MAX_FINDINGS) return;
    char safe[4 * PATH_BYTES];
    text_escape(safe, path, strlen(path), "");
    char *finding = script->findings[script->finding_count];
    finding[0] = '\0';
    text_append(finding, SCRIPT_FINDING_BYTES, "%s changed the Lua %s, which doesn't roll back; keep it in a component",
                hook, safe);
    for (uint32_t i = 0; i < script->finding_count; i++)
        if (strcmp(script->findings[i], finding) == 0) return;
    script->finding_count++;
    script_log(script, RTK_LOG_WARNING, "%s", finding);
}

/* Compares the top two values. NaN is the same as NaN here. */
static bool same_values(lua_State *lua) {
    return lua_rawequal(lua, -1, -2) || (!lua_rawequal(lua, -1, -1) && !lua_rawequal(lua, -2, -2));
}

static void compare_fields(lua_State *lua, int from, int to, const char *hook) {
    for (lua_pushnil(lua); lua_next(lua, from); lua_pop(lua, 2)) {
        lua_pushvalue(lua, -2);
        lua_rawget(lua, to);
        if (same_values(lua)) continue;
        char path[PATH_BYTES];
        name_field(path, lua_tostring(lua, LIST + PATH), lua, -3);
        note(script_of(lua), hook, path);
    }
}

static void compare_upvalues(lua_State *lua, const char *hook) {
    const char *name = NULL;
    for (int i = 1; (name = lua_getupvalue(lua, LIST + OBJECT, i)) != NULL; i++) {
        lua_rawgeti(lua, LIST + COPY, i);
        if (!same_values(lua)) {
            char path[PATH_BYTES] = "";
            text_append(path, sizeof path, "upvalue %s", name);
            note(script_of(lua), hook, path);
        }
        lua_pop(lua, 2);
    }
}

static void compare_snapshot(lua_State *lua, void *data) {
    const char *hook = SCRIPT_HOOKS[*(const script_hook *)data];
    if (lua_getfield(lua, LUA_REGISTRYINDEX, SNAPSHOT) == LUA_TNIL) return;
    lua_pushnil(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, SNAPSHOT);
    for (lua_Integer at = 0; lua_rawgeti(lua, LIST, at + OBJECT) != LUA_TNIL; at += SLOTS) {
        lua_rawgeti(lua, LIST, at + PATH);
        lua_rawgeti(lua, LIST, at + COPY);
        if (lua_istable(lua, LIST + OBJECT)) {
            compare_fields(lua, LIST + OBJECT, LIST + COPY, hook);
            compare_fields(lua, LIST + COPY, LIST + OBJECT, hook);
        } else {
            compare_upvalues(lua, hook);
        }
        lua_settop(lua, LIST);
    }
}

void script_watch_begin(rtk_script *script) { script_protect(script, "the rollback check", take_snapshot, NULL); }

void script_watch_end(rtk_script *script, script_hook hook) {
    script_protect(script, "the rollback check", compare_snapshot, &hook);
}

const char *rtk_script_unregistered_state(const rtk_script *script, uint32_t index) {
    return index < script->finding_count ? script->findings[index] : NULL;
}
