/* Runs a new version of the files in the running Lua state, with the game's globals and modules set aside, and puts
 * those back whether or not it loads. */
#include "reload/reload.h"
#include "sandbox/sandbox.h"

/* In the registry. */
static const char FIRST_GLOBALS[] = "retick.first_globals", HELD_GLOBALS[] = "retick.held_globals",
                  HELD_MODULES[] = "retick.held_modules";

void reload_before_main(lua_State *lua) {
    if (!reload_is_possible(script_of(lua))) return;
    lua_pushglobaltable(lua);
    table_push_copy(lua, -1);
    lua_setfield(lua, LUA_REGISTRYINDEX, FIRST_GLOBALS);
    lua_pop(lua, 1);
}

void reload_after_main(lua_State *lua) {
    rtk_script *script = script_of(lua);
    if (!reload_is_possible(script) || script->limits.bytes > script->def.max_bytes / BASELINE_SHARE) return;
    baseline_push(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, BASELINE);
    script->reload.has_baseline = true;
    script->reload.first_easings = script->easing_count;
}

/* The table of globals stays the same one, since every function refers to it. Its metatable goes with its fields. */
static void set_globals(lua_State *lua, const char *source) {
    const int globals = lua_gettop(lua) + 1, fields = globals + 1;
    lua_pushglobaltable(lua);
    lua_getfield(lua, LUA_REGISTRYINDEX, source);
    for (lua_pushnil(lua); lua_next(lua, globals); lua_rawset(lua, globals)) {
        lua_copy(lua, -2, -1);
        lua_pushnil(lua);
    }
    for (lua_pushnil(lua); lua_next(lua, fields); lua_rawset(lua, globals)) {
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
    }
    if (!lua_getmetatable(lua, fields)) lua_pushnil(lua);
    table_set_metatable(lua, globals);
    lua_pop(lua, 2);
}

/* A client can't read its own `server/` modules again, so it keeps those that it has loaded. */
static void start_modules(lua_State *lua) {
    const int modules = lua_gettop(lua) + 1, held = modules + 1;
    const bool is_client = !rtk_is_authority(script_of(lua)->world);
    lua_newtable(lua);
    lua_getfield(lua, LUA_REGISTRYINDEX, HELD_MODULES);
    for (lua_pushnil(lua); is_client && lua_next(lua, held); lua_settop(lua, held + 1)) {
        const char *path = lua_tostring(lua, -2);
        if (script_is_servers_own(path) || strcmp(path, "server") == 0) lua_setfield(lua, modules, path);
    }
    lua_settop(lua, modules);
    lua_setfield(lua, LUA_REGISTRYINDEX, SANDBOX_MODULES);
}

static void set_aside(lua_State *lua) {
    reload_begin_top_level(lua);
    lua_pushglobaltable(lua);
    table_push_copy(lua, -1);
    if (lua_getmetatable(lua, -2)) table_set_metatable(lua, -2);
    lua_setfield(lua, LUA_REGISTRYINDEX, HELD_GLOBALS);
    lua_getfield(lua, LUA_REGISTRYINDEX, SANDBOX_MODULES);
    lua_setfield(lua, LUA_REGISTRYINDEX, HELD_MODULES);
    script_of(lua)->reload.is_loading = true;
    script_of(lua)->reload.next_easing = 0;
    set_globals(lua, FIRST_GLOBALS);
    start_modules(lua);
}

/* Also a module that no hook has required yet must compile. An editor may have emptied a file on its way to saving. */
static void check_changed_files(lua_State *lua, const byte_writer *previous) {
    const script_reload *reload = &script_of(lua)->reload;
    char name[SCRIPT_FILE_NAME_BYTES];
    byte_reader in = reader_on(reload->sources.data, reload->sources.size), text, old;
    if (!sources_find(&reload->sources, "main.lua", &text) && sources_find(previous, "main.lua", &old))
        script_raise(lua, "main.lua is missing or can't be read; save it again");
    while (sources_next(&in, name, &text)) {
        if (!sources_find(previous, name, &old)) old = reader_on(NULL, 0);
        if (text.size == 0 && old.size > 0)
            script_raise(lua, "%s is empty; if you mean that, put a comment in it", name);
        if (text.size == old.size && (text.size == 0 || memcmp(text.data, old.data, text.size) == 0)) continue;
        if (sandbox_load_file(lua, name)) lua_pop(lua, 1);
    }
}

static bool has_module(lua_State *lua, const char *path) {
    const char *bytes = NULL;
    size_t size = 0;
    rtk_error ignored;
    return script_read_file(script_of(lua), lua_pushfstring(lua, "%s.lua", path), &bytes, &size, &ignored) == RTK_OK ||
           script_read_file(script_of(lua), lua_pushfstring(lua, "%s/init.lua", path), &bytes, &size, &ignored) ==
               RTK_OK;
}

static void load_late_modules(lua_State *lua) {
    const int first_globals = lua_gettop(lua) + 1, late = first_globals + 1, paths = first_globals + 2;
    lua_getfield(lua, LUA_REGISTRYINDEX, FIRST_GLOBALS);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LATE_MODULES);
    const lua_Integer count = sandbox_push_keys(lua, late);
    for (lua_Integer i = 1; i <= count; i++, lua_settop(lua, paths)) {
        lua_rawgeti(lua, paths, i);
        if (!has_module(lua, lua_tostring(lua, -1))) continue;
        lua_getfield(lua, first_globals, "require");
        lua_pushvalue(lua, paths + 1);
        lua_call(lua, 1, 0);
    }
}

static void load(lua_State *lua, void *previous) {
    if (!script_of(lua)->reload.has_baseline)
        script_raise(lua, "its top level holds over an eighth of max_script_bytes; raise that limit, and restart");
    check_changed_files(lua, previous);
    set_aside(lua);
    if (sandbox_load_file(lua, "main.lua")) lua_call(lua, 0, 0);
    load_late_modules(lua);
    if (script_of(lua)->limits.stopped) sandbox_check(lua);
    script_warn_of_unknown_hooks(lua);

    const int old_baseline = lua_gettop(lua) + 1, new_baseline = old_baseline + 1, old_modules = old_baseline + 2;
    lua_getfield(lua, LUA_REGISTRYINDEX, BASELINE);
    baseline_push(lua);
    lua_getfield(lua, LUA_REGISTRYINDEX, HELD_MODULES);
    set_globals(lua, HELD_GLOBALS);
    reload_merge(lua, old_baseline, new_baseline, old_modules);
    lua_pushvalue(lua, new_baseline);
    lua_setfield(lua, LUA_REGISTRYINDEX, BASELINE);
}

static void finish(lua_State *lua, void *data) {
    const bool has_loaded = *(const bool *)data;
    if (!has_loaded) {
        set_globals(lua, HELD_GLOBALS);
        lua_getfield(lua, LUA_REGISTRYINDEX, HELD_MODULES);
        lua_setfield(lua, LUA_REGISTRYINDEX, SANDBOX_MODULES);
    }
    reload_end_top_level(lua, has_loaded);
    lua_pushnil(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, HELD_GLOBALS);
    lua_pushnil(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, HELD_MODULES);
}

static void exchange(byte_writer *first, byte_writer *second) {
    const byte_writer held = *first;
    *first = *second;
    *second = held;
}

bool reload_swap(rtk_script *script, byte_writer *sources) {
    script_reload *reload = &script->reload;
    const bool read_sources = reload->reads_sources;
    exchange(&reload->sources, sources);
    reload->reads_sources = true;
    /* An error at a place that has had one is news again. */
    script->errors.reported_count = 0;
    bool has_loaded = script_protect(script, "the reload", load, sources);
    if (reload->is_loading) script_protect(script, "the reload", finish, &has_loaded);
    reload->is_loading = false;
    if (has_loaded) {
        script_log(script, RTK_LOG_INFO, "reloaded the scripts");
        return true;
    }
    exchange(&reload->sources, sources);
    reload->reads_sources = read_sources;
    script_log(script, RTK_LOG_WARNING, "the new scripts don't load, so the old ones go on");
    return false;
}
