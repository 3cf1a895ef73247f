/* Loads Lua source, never bytecode: main.lua, `require` and `load`. */
#include "reload/reload.h"
#include "sandbox/sandbox.h"

#include <string.h>

bool sandbox_is_project_file(const char *name) {
    if (strpbrk(name, "\\:")) return false;
    for (const char *part = name;; part++) {
        const size_t length = strcspn(part, "/");
        if (length == 0 || (length == 2 && part[0] == '.' && part[1] == '.')) return false;
        part += length;
        if (*part == '\0') return true;
    }
}

/* As Lua's `loadfile`, it skips a byte order mark, and a first line that starts with `#`. */
static void compile(lua_State *lua, const char *source, size_t size, const char *name) {
    const char *const end = source + size;
    if (size >= 2 && (memcmp(source, "\xff\xfe", 2) == 0 || memcmp(source, "\xfe\xff", 2) == 0))
        script_raise(lua, "%s: this is UTF-16; save it as UTF-8", name);
    if (size >= 3 && memcmp(source, "\xef\xbb\xbf", 3) == 0) source += 3;
    if (source < end && *source == LUA_SIGNATURE[0])
        script_raise(lua, "%s: this is compiled bytecode; scripts must be source text", name);
    if (source < end && *source == '#')
        while (source < end && *source != '\n') source++;
    if (luaL_loadbufferx(lua, source, (size_t)(end - source), lua_pushfstring(lua, "@%s", name), "t") != LUA_OK)
        lua_error(lua);
    lua_remove(lua, -2);
}

bool sandbox_load_file(lua_State *lua, const char *name) {
    const char *source = NULL;
    size_t size = 0;
    rtk_error error = {0};
    const rtk_result result = script_read_file(script_of(lua), name, &source, &size, &error);
    if (result == RTK_NOT_FOUND) return false;
    if (result != RTK_OK) script_raise(lua, "can't read %s: %s", name, error.message);
    compile(lua, size ? source : "", size, name);
    return true;
}

/* The stack of `require`. */
enum { NAME = 1, PATH, MODULES, FILE_NAME };

static const char *push_module_path(lua_State *lua) {
    size_t size = 0;
    const char *name = luaL_checklstring(lua, 1, &size);
    const char *path = luaL_gsub(lua, name, ".", "/");
    if (size > SANDBOX_MAX_MODULE_NAME || strlen(name) != size || !sandbox_is_project_file(path))
        script_raise(lua, "require: \"%.64s\" is not a module of this project; \"ai.bots\" names ai/bots.lua", name);
    return path;
}

/* Pushes the module's file name and its function, or nothing. */
static bool load_module(lua_State *lua, const char *format, const char *path) {
    if (sandbox_load_file(lua, lua_pushfstring(lua, format, path))) return true;
    lua_pop(lua, 1);
    return false;
}

static void refuse_module(lua_State *lua, const char *path) {
    const bool is_folder = strcmp(path, "server") == 0;
    if ((is_folder || script_is_servers_own(path)) && !rtk_is_authority(script_of(lua)->world))
        script_raise(lua,
                     "require: this client has no %s%s.lua, since server/ stays on the server; require it under "
                     "`if net_is_server() then`",
                     path, is_folder ? "/init" : "");
    script_raise(lua, "require: the project has no %s.lua or %s/init.lua", path, path);
}

static int require_library(lua_State *lua, const char *path) {
    lua_getfield(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(lua, -1, path) == LUA_TNIL) refuse_module(lua, path);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, MODULES, path);
    return 1;
}

/* The module's entry is false while it loads. */
static int require(lua_State *lua) {
    lua_settop(lua, 1);
    const char *path = push_module_path(lua);
    lua_getfield(lua, LUA_REGISTRYINDEX, SANDBOX_MODULES);
    if (lua_getfield(lua, MODULES, path) != LUA_TNIL) {
        if (!lua_toboolean(lua, -1)) script_raise(lua, "require: %s.lua requires itself, perhaps through others", path);
        return 1;
    }
    lua_pop(lua, 1);
    if (!load_module(lua, "%s.lua", path) && !load_module(lua, "%s/init.lua", path)) return require_library(lua, path);
    lua_pushboolean(lua, false);
    lua_setfield(lua, MODULES, path);

    /* The handler of the hook's own protected call would be skipped, and the module's lines lost from the traceback,
     * if the error were caught here. A variable that closes clears the entry instead. */
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_createtable(lua, 1, 0);
    lua_pushvalue(lua, PATH);
    lua_rawseti(lua, -2, 1);
    lua_insert(lua, -2);
    lua_setmetatable(lua, -2);
    lua_insert(lua, -2);
    lua_toclose(lua, -2);

    lua_pushvalue(lua, NAME);
    lua_pushvalue(lua, FILE_NAME);
    lua_call(lua, 2, 1);
    if (lua_isnil(lua, -1)) lua_pushboolean(lua, true);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, MODULES, path);
    reload_note_module(lua, path);
    lua_pushvalue(lua, FILE_NAME);
    return 2;
}

static int forget_failed_module(lua_State *lua) {
    lua_getfield(lua, LUA_REGISTRYINDEX, SANDBOX_MODULES);
    lua_rawgeti(lua, 1, 1);
    lua_pushvalue(lua, -1);
    lua_rawget(lua, -3);
    if (lua_toboolean(lua, -1)) return 0;
    lua_pop(lua, 1);
    lua_pushnil(lua);
    lua_rawset(lua, -3);
    return 0;
}

/* Takes "b" out of the mode. */
static int load_text(lua_State *lua) {
    enum { MODE = 3 };
    const bool takes_text = strchr(luaL_optstring(lua, MODE, "t"), 't') != NULL;
    if (lua_gettop(lua) < MODE) lua_settop(lua, MODE);
    lua_pushstring(lua, takes_text ? "t" : "");
    lua_replace(lua, MODE);
    return sandbox_call_original(lua);
}

void sandbox_open_source(lua_State *lua) {
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, SANDBOX_MODULES);
    lua_createtable(lua, 0, 1);
    lua_pushcfunction(lua, forget_failed_module);
    lua_setfield(lua, -2, "__close");
    lua_pushcclosure(lua, require, 1);
    lua_setglobal(lua, "require");
    static const luaL_Reg globals[] = {{"load", load_text}, {0}};
    sandbox_replace(lua, NULL, globals);
}
