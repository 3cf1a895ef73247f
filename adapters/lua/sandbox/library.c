/* Chooses the parts of Lua's library that a script gets. */
#include "sandbox/sandbox.h"

#include <lualib.h>
#include <string.h>

/* A loop that prints should meet the limit before it fills a disk. */
enum { INSTRUCTIONS_A_LINE = 500 };

static const char *const WITHHELD[] = {"io", "os", "debug", "package", "dofile", "loadfile"};

bool sandbox_is_withheld(const char *name) {
    for (size_t i = 0; i < COUNT_OF(WITHHELD); i++)
        if (strcmp(name, WITHHELD[i]) == 0) return true;
    return false;
}

static int print(lua_State *lua) {
    const rtk_script *script = script_of(lua);
    if (!script->def.print || rtk_is_replaying(script->world)) return 0;
    const int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; i++) {
        if (i > 1) luaL_addchar(&line, '\t');
        luaL_tolstring(lua, i, NULL);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    size_t size = 0;
    const char *text = lua_tolstring(lua, -1, &size);
    sandbox_charge(lua, INSTRUCTIONS_A_LINE + size);
    char *safe = lua_newuserdatauv(lua, 4 * size + 1, 0);
    text_escape(safe, text, size, "\t\n");
    script->def.print(script->def.user, safe);
    return 0;
}

/* What `warn` is given, in pieces. As in Lua, it says nothing until a script calls `warn("@on")`. */
static void take_warning(void *user, const char *piece, int continues) {
    rtk_script *script = user;
    script_warning *warning = &script->warning;
    if (piece[0] == '@' && !continues && !warning->text[0]) {
        warning->is_on = strcmp(piece, "@on") == 0 || (warning->is_on && strcmp(piece, "@off") != 0);
        return;
    }
    text_append(warning->text, sizeof warning->text, "%s", piece);
    if (continues) return;
    if (warning->is_on && !rtk_is_replaying(script->world)) {
        script->countdown -= INSTRUCTIONS_A_LINE;
        script_log(script, RTK_LOG_WARNING, "%s", warning->text);
    }
    warning->text[0] = '\0';
}

static int set_metatable(lua_State *lua) {
    if (lua_istable(lua, 2)) {
        lua_pushliteral(lua, "__gc");
        if (lua_rawget(lua, 2) != LUA_TNIL)
            script_raise(lua, "a metatable can't have __gc, which would run outside every hook; use __close");
        lua_pop(lua, 1);
    }
    return sandbox_call_original(lua);
}

void sandbox_open(lua_State *lua) {
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},        {LUA_COLIBNAME, luaopen_coroutine}, {LUA_TABLIBNAME, luaopen_table},
        {LUA_STRLIBNAME, luaopen_string}, {LUA_MATHLIBNAME, luaopen_math},    {LUA_UTF8LIBNAME, luaopen_utf8},
    };
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
        lua_pop(lua, 1);
    }
    for (size_t i = 0; i < COUNT_OF(WITHHELD); i++) {
        lua_pushnil(lua);
        lua_setglobal(lua, WITHHELD[i]);
    }
    lua_getglobal(lua, LUA_STRLIBNAME);
    lua_pushnil(lua);
    lua_setfield(lua, -2, "dump");
    lua_pop(lua, 1);

    static const luaL_Reg globals[] = {{"print", print}, {"setmetatable", set_metatable}, {0}};
    sandbox_replace(lua, NULL, globals);
    script_of(lua)->warning = (script_warning){0};
    lua_setwarnf(lua, take_warning, script_of(lua));
    sandbox_open_limits(lua);
    sandbox_open_source(lua);
    sandbox_open_entity_order(lua);
    sandbox_open_function_order(lua);
    sandbox_open_maths(lua);
    sandbox_open_sort(lua);
}
