/* Warns of functions that are named like a hook, and are none. */
#include "script.h"

#include <string.h>

/* The hook of that name, or the one that a slip or another engine's name stands for. Null when there is none. */
static const char *hook_meant_by(const char *name) {
    static const struct {
        const char *name;
        script_hook hook;
    } foreign[] = {
        {"on_start", HOOK_READY},       {"on_init", HOOK_READY},
        {"on_load", HOOK_READY},        {"on_tick", HOOK_FIXED_UPDATE},
        {"on_step", HOOK_FIXED_UPDATE}, {"on_physics_process", HOOK_FIXED_UPDATE},
        {"on_frame", HOOK_UPDATE},      {"on_draw", HOOK_UPDATE},
        {"on_render", HOOK_UPDATE},     {"on_process", HOOK_UPDATE},
        {"on_collision", HOOK_CONTACT}, {"on_collision_enter", HOOK_CONTACT},
        {"on_collide", HOOK_CONTACT},   {"on_trigger_enter", HOOK_CONTACT},
        {"on_touch", HOOK_CONTACT},     {"on_join", HOOK_PLAYER_JOINED},
        {"on_leave", HOOK_PLAYER_LEFT}, {"on_message", HOOK_RPC},
    };
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (strcmp(name, foreign[i].name) == 0) return SCRIPT_HOOKS[foreign[i].hook];
    name_search search = {.wanted = name};
    for (int hook = 0; hook < HOOK_COUNT; hook++) name_search_offer(&search, SCRIPT_HOOKS[hook]);
    if (!search.nearest) return NULL;
    const size_t slips = strlen(name) < 9 ? 1 : 2;
    /* A part of a hook's name, such as "player_left", is a fair name for the script's own function. */
    const bool is_part = strncmp(name, "on_", 3) != 0 && strlen(name) + slips < strlen(search.nearest);
    return search.distance <= slips && !is_part ? search.nearest : NULL;
}

/* A function that is named like a hook would never run, and nothing else would say why. */
void script_warn_of_unknown_hooks(lua_State *lua) {
    lua_pushglobaltable(lua);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING || !lua_isfunction(lua, -1) || lua_iscfunction(lua, -1)) continue;
        const char *name = lua_tostring(lua, -2);
        const char *meant = hook_meant_by(name);
        if (meant ? strcmp(name, meant) == 0 : strncmp(name, "on_", 3) != 0) continue;
        lua_Debug function;
        lua_pushvalue(lua, -1);
        lua_getinfo(lua, ">S", &function);
        char advice[SCRIPT_MESSAGE_BYTES] = "";
        if (meant) text_append(advice, sizeof advice, "did you mean \"%s\"?", meant);
        script_log(script_of(lua), RTK_LOG_WARNING, "%s:%d: \"%s\" is not a hook; %s", function.short_src,
                   function.linedefined, name,
                   meant ? advice : "docs/reference/lua.md lists them. If it is your own, make it local");
    }
    lua_pop(lua, 1);
}
