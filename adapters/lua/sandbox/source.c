/* Loads Lua source, never bytecode: main.lua, `require` and `load`. */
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

/* Pushes the function, or else a message. */
static bool compile(lua_State *lua, const char *source, size_t size, const char *chunk_name) {
    if (size >= 3 && memcmp(source, "\xef\xbb\xbf", 3) == 0) {
        source += 3;
        size -= 3;
    }
    const char *file = chunk_name[0] == '@' ? chunk_name + 1 : "load";
    if (size > 0 && source[0] == LUA_SIGNATURE[0]) {
        lua_pushfstring(lua, "%s: this is compiled bytecode; scripts must be source text", file);
        return false;
    }
    if (size >= 2 && (memcmp(source, "\xff\xfe", 2) == 0 || memcmp(source, "\xfe\xff", 2) == 0)) {
        lua_pushfstring(lua, "%s: this is UTF-16; save it as UTF-8", file);
        return false;
    }
    sandbox_charge(lua, size);
    /* The text as written goes first, so that a syntax error quotes what the author typed. */
    if (luaL_loadbufferx(lua, source, size, chunk_name, "t") != LUA_OK) return false;
    if (!memchr(source, '^', size)) return true;
    lua_pop(lua, 1);
    sandbox_rewrite_powers(lua, source, size);
    source = lua_tolstring(lua, -1, &size);
    const int status = luaL_loadbufferx(lua, source, size, chunk_name, "t");
    lua_remove(lua, -2);
    return status == LUA_OK;
}

bool sandbox_load_file(lua_State *lua, const char *name) {
    const rtk_script_def *def = &script_of(lua)->def;
    if (!def->read_file) return false;
    const char *source = NULL;
    size_t size = 0;
    rtk_error error = {0};
    const rtk_result result = def->read_file(def->user, name, &source, &size, &error);
    if (result == RTK_NOT_FOUND) return false;
    if (result != RTK_OK) script_raise(lua, "can't read %s: %s", name, error.message);
    if (!compile(lua, size ? source : "", size, lua_pushfstring(lua, "@%s", name))) lua_error(lua);
    lua_remove(lua, -2);
    return true;
}

static const char *push_module_path(lua_State *lua) {
    size_t size = 0;
    const char *name = luaL_checklstring(lua, 1, &size);
    const char *path = luaL_gsub(lua, name, ".", "/");
    if (size > 255 || strlen(name) != size || !sandbox_is_project_file(path))
        script_raise(lua, "require: \"%.64s\" is not a module of this project; \"ai.bots\" names ai/bots.lua", name);
    return path;
}

/* The module's entry is false while it loads. */
static int require(lua_State *lua) {
    enum { PATH = 2, MODULES };
    lua_settop(lua, 1);
    const char *path = push_module_path(lua);
    lua_getfield(lua, LUA_REGISTRYINDEX, SANDBOX_MODULES);
    if (lua_getfield(lua, MODULES, path) != LUA_TNIL) {
        if (!lua_toboolean(lua, -1)) script_raise(lua, "require: %s.lua requires itself, perhaps through others", path);
        return 1;
    }
    if (!sandbox_load_file(lua, lua_pushfstring(lua, "%s.lua", path)) &&
        !sandbox_load_file(lua, lua_pushfstring(lua, "%s/init.lua", path)))
        script_raise(lua, "require: the project has no %s.lua or %s/init.lua", path, path);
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

    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 1);
    if (!lua_toboolean(lua, -1)) lua_pushboolean(lua, true);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, MODULES, path);
    return 1;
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

static int load_text(lua_State *lua) {
    size_t size = 0;
    const char *source = luaL_checklstring(lua, 1, &size);
    const bool has_environment = lua_gettop(lua) >= 4;
    if (!compile(lua, source, size, luaL_optstring(lua, 2, "=load"))) {
        lua_pushnil(lua);
        lua_insert(lua, -2);
        return 2;
    }
    if (has_environment) {
        lua_pushvalue(lua, 4);
        lua_setupvalue(lua, -2, 1);
    }
    return 1;
}

void sandbox_open_source(lua_State *lua) {
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, SANDBOX_MODULES);
    lua_createtable(lua, 0, 1);
    lua_pushcfunction(lua, forget_failed_module);
    lua_setfield(lua, -2, "__close");
    lua_pushcclosure(lua, require, 1);
    lua_setglobal(lua, "require");
    lua_register(lua, "load", load_text);
}
