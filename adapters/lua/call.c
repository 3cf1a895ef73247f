/* Calls into the script, and reports each of its errors once. */
#include "sandbox/sandbox.h"
#include "script.h"

#include <stdio.h>
#include <string.h>

const char *const SCRIPT_HOOKS[HOOK_COUNT] = {
    [HOOK_READY] = "on_ready",
    [HOOK_CONNECTED] = "on_connected",
    [HOOK_DISCONNECTED] = "on_disconnected",
    [HOOK_INTERRUPTED] = "on_interrupted",
    [HOOK_REJOINED] = "on_rejoined",
    [HOOK_UPDATE] = "on_update",
    [HOOK_INPUT] = "on_input",
    [HOOK_FIXED_UPDATE] = "on_fixed_update",
    [HOOK_POST_PHYSICS] = "on_post_physics",
    [HOOK_CONTACT] = "on_contact",
    [HOOK_JOINT_BROKEN] = "on_joint_broken",
    [HOOK_RPC] = "on_rpc",
    [HOOK_PLAYER_JOINED] = "on_player_joined",
    [HOOK_PLAYER_LEFT] = "on_player_left",
    [HOOK_PLAYER_AWAY] = "on_player_away",
    [HOOK_PLAYER_REJOINED] = "on_player_rejoined",
    [HOOK_CHAT] = "on_chat",
    [HOOK_SPAWN_REQUEST] = "on_spawn_request",
    [HOOK_DESPAWN_REQUEST] = "on_despawn_request",
    [HOOK_REQUEST_REFUSED] = "on_request_refused",
    [HOOK_EFFECT] = "on_effect",
    [HOOK_ROLLBACK] = "on_rollback",
    [HOOK_RESYNC] = "on_resync",
    [HOOK_SCENE_LOADED] = "on_scene_loaded",
    [HOOK_CAN_SEE] = "on_can_see",
    [HOOK_VALIDATE_STATE] = "on_validate_state",
};

/* Lua's own message for a misspelt function is "attempt to call a nil value (global 'spwan')". */
static void suggest_global(lua_State *lua, char *message) {
    static const char marker[] = "a nil value (global '";
    const char *found = strstr(message, marker);
    if (!found) return;
    found += sizeof marker - 1;
    char name[64] = "";
    text_append(name, sizeof name, "%.*s", (int)strcspn(found, "'"), found);
    if (sandbox_is_withheld(name)) {
        text_append(message, SCRIPT_MESSAGE_BYTES, "; scripts have no \"%s\"", name);
        return;
    }
    name_search search = {.wanted = name, .unordered = true};
    lua_pushglobaltable(lua);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        if (lua_type(lua, -2) == LUA_TSTRING) name_search_offer(&search, lua_tostring(lua, -2));
    if (search.nearest) text_append(message, SCRIPT_MESSAGE_BYTES, "; did you mean \"%s\"?", search.nearest);
    lua_pop(lua, 1);
}

/* Pushes the value whose method was missing: in the failed call's registers, it follows the nil that was called. */
static bool push_callee(lua_State *lua) {
    lua_Debug call;
    if (!lua_getstack(lua, 1, &call)) return false;
    bool follows_nil = false;
    const char *name;
    for (int i = 1; (name = lua_getlocal(lua, &call, i)) != NULL; i++, lua_pop(lua, 1)) {
        if (follows_nil && (lua_istable(lua, -1) || lua_type(lua, -1) == LUA_TSTRING)) return true;
        follows_nil = name[0] == '(' && lua_isnil(lua, -1);
    }
    return false;
}

/* For a method it is "attempt to call a nil value (method 'normalize')". */
static void suggest_method(lua_State *lua, char *message) {
    enum { DEEPEST_CLASS = 4 };
    static const char marker[] = "call a nil value (method '";
    const char *found = strstr(message, marker);
    const int top = lua_gettop(lua);
    if (!found || !push_callee(lua)) return;
    found += sizeof marker - 1;
    char name[64] = "";
    text_append(name, sizeof name, "%.*s", (int)strcspn(found, "'"), found);
    name_search search = {.wanted = name, .unordered = true};
    for (int depth = 0; depth < DEEPEST_CLASS; depth++) {
        if (lua_istable(lua, -1))
            for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
                if (lua_type(lua, -2) == LUA_TSTRING && lua_isfunction(lua, -1))
                    name_search_offer(&search, lua_tostring(lua, -2));
        if (luaL_getmetafield(lua, -1, "__index") != LUA_TTABLE) break;
    }
    if (search.nearest) text_append(message, SCRIPT_MESSAGE_BYTES, "; did you mean \"%s\"?", search.nearest);
    lua_settop(lua, top);
}

/* Runs where the error was raised, perhaps with the limits off, so it calls none of the script's code. */
static int note_error(lua_State *lua) {
    script_errors *errors = &script_of(lua)->errors;
    script_trace(lua, errors->trace);
    errors->message[0] = '\0';
    if (lua_isstring(lua, 1))
        text_append(errors->message, sizeof errors->message, "%s", lua_tostring(lua, 1));
    else
        text_append(errors->message, sizeof errors->message, "the error is a %s, not a string", luaL_typename(lua, 1));
    suggest_global(lua, errors->message);
    suggest_method(lua, errors->message);
    return 1;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash;
}

static bool is_first_report(rtk_script *script, uint64_t key) {
    script_errors *errors = &script->errors;
    for (uint32_t i = 0; i < errors->reported_count; i++)
        if (errors->reported[i] == key) return false;
    if (errors->reported_count == SCRIPT_MAX_REPORTS) return false;
    errors->reported[errors->reported_count++] = key;
    if (errors->reported_count == SCRIPT_MAX_REPORTS)
        script_log(script, RTK_LOG_ERROR, "%d different script errors; after this one they are only counted",
                   SCRIPT_MAX_REPORTS);
    return true;
}

static void note_memory_error(rtk_script *script) {
    script_errors *errors = &script->errors;
    const char *trace = script->limits.memory_trace;
    const char *end = strstr(trace, ": in ");
    memcpy(errors->trace, trace, sizeof errors->trace);
    (void)snprintf(errors->message, sizeof errors->message, "%.*sout of memory: a script may use %g MiB",
                   end ? (int)(end - trace) + 2 : 0, trace, (double)script->def.max_bytes / (1 << 20));
}

/* An error is known by its place, since its text may hold a tick or a peer's words. A limit is known by its hook,
 * since it strikes anywhere in a loop. */
static void report(rtk_script *script, const char *name, int status) {
    script_errors *errors = &script->errors;
    errors->count++;
    if (status == LUA_ERRMEM) note_memory_error(script);
    const char *identity = errors->trace[0] ? errors->trace : errors->message;
    if (status == LUA_ERRMEM) identity = "memory";
    if (script->limits.stopped) identity = "instructions";
    if (!is_first_report(script, hash_text(hash_text(0xcbf29ce484222325U, name), identity))) return;

    script_log(script, RTK_LOG_ERROR, "script error in %s: %s", name, errors->message);
    if (errors->trace[0]) script_log(script, RTK_LOG_ERROR, "stack traceback:");
    for (const char *line = errors->trace; *line;) {
        const size_t length = strcspn(line, "\n");
        script_log(script, RTK_LOG_ERROR, "    %.*s", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

/* An error in what a hook returned has no line of its own, so it gets the hook's. */
static void blame_hook(rtk_script *script, script_hook hook) {
    lua_State *lua = script->lua;
    script_errors *errors = &script->errors;
    if (errors->trace[0] || hook == HOOK_COUNT || !script_push_hook(lua, hook)) return;
    lua_Debug function;
    if (!lua_isfunction(lua, -1)) {
        lua_pop(lua, 1);
        return;
    }
    lua_getinfo(lua, ">S", &function);
    char message[SCRIPT_MESSAGE_BYTES] = "";
    text_append(message, sizeof message, "%s:%d: %s", function.short_src, function.linedefined, errors->message);
    memcpy(errors->message, message, sizeof message);
    text_append(errors->trace, sizeof errors->trace, "%s:%d: in what %s returned\n", function.short_src,
                function.linedefined, SCRIPT_HOOKS[hook]);
}

typedef struct pending_call {
    script_task *task;
    void *data;
    script_hook hook; /* HOOK_COUNT for none. */
} pending_call;

static int run_task(lua_State *lua) {
    const pending_call *call = lua_touserdata(lua, 1);
    lua_settop(lua, 0);
    if (script_of(lua)->call_depth == 1) sandbox_forget_entities(lua);
    if (call->hook != HOOK_COUNT) script_push_hook(lua, call->hook);
    call->task(lua, call->data);
    /* After `return pcall(endless)` no instruction is left to raise the error again. */
    if (script_of(lua)->limits.stopped) sandbox_check(lua);
    return 0;
}

static bool protect(rtk_script *script, const char *name, pending_call *call) {
    lua_State *lua = script->lua;
    if (!lua || !lua_checkstack(lua, 3)) return false;
    if (script->call_depth++ == 0) sandbox_begin_hook(script);
    const int top = lua_gettop(lua);
    lua_pushcfunction(lua, note_error);
    lua_pushcfunction(lua, run_task);
    lua_pushlightuserdata(lua, call);
    const int status = lua_pcall(lua, 1, 0, top + 1);
    lua_settop(lua, top);
    script->call_depth--;
    if (status == LUA_OK) return true;
    blame_hook(script, call->hook);
    report(script, name, status);
    return false;
}

bool script_protect(rtk_script *script, const char *name, script_task *task, void *data) {
    return protect(script, name, &(pending_call){task, data, HOOK_COUNT});
}

bool script_call_hook(rtk_script *script, script_hook hook, script_task *task, void *data) {
    return script_has_hook(script, hook) && protect(script, SCRIPT_HOOKS[hook], &(pending_call){task, data, hook});
}

bool script_push_hook(lua_State *lua, script_hook hook) {
    lua_pushglobaltable(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, script_of(lua)->hook_names[hook]);
    const bool found = lua_rawget(lua, -2) != LUA_TNIL;
    lua_remove(lua, -2);
    if (!found) lua_pop(lua, 1);
    return found;
}

bool script_has_hook(const rtk_script *script, script_hook hook) {
    if (!script->lua || !lua_checkstack(script->lua, 2) || !script_push_hook(script->lua, hook)) return false;
    lua_pop(script->lua, 1);
    return true;
}
