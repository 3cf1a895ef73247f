/* Stops endless loops and runaway memory.
 *
 * Lua switches its instruction hook off while the hook runs, and an error raised there leaves it off until a
 * protected call catches it. So no script code may run in between: not xpcall's handler, nor the `__close` of a dead
 * coroutine. Finalisers always run with the hook off, and library.c refuses them. */
#include "sandbox/sandbox.h"

#include <stdalign.h>

enum {
    CHECK_EVERY = 1000,
    BYTES_AN_INSTRUCTION = 32,
    CHECKS_A_TRACE = 64,
    CHARGES_A_CLOCK = 256,
    /* One instruction can compare two huge strings, so time is bounded too: well above what the count allows. */
    INSTRUCTIONS_A_SECOND = 10000000,
    LEAST_SECONDS = 10
};

/* Precedes each block that Lua holds. */
typedef struct block_header {
    alignas(max_align_t) uint64_t birth;
} block_header;

static void *allocate(void *user, void *block, size_t old_size, size_t size) {
    rtk_script *script = user;
    script_limits *limits = &script->limits;
    block_header *header = block ? (block_header *)block - 1 : NULL;
    const size_t held = block ? old_size + sizeof *header : 0;
    const size_t wanted = size ? size + sizeof *header : 0;
    if (wanted > held && wanted - held > script->def.max_bytes - limits->bytes) {
        /* A block that grows may be the stack, which can't be walked meanwhile. */
        if (!block && script->lua) script_trace(script->lua, limits->memory_trace);
        return NULL;
    }
    header = script_resize(script->def.allocator, header, wanted);
    if (!header && wanted) return NULL;
    limits->bytes = limits->bytes - held + wanted;
    if (!header || !wanted) return NULL;
    if (wanted > held) limits->spent += (wanted - held) / BYTES_AN_INSTRUCTION;
    if (!block) header->birth = ++limits->blocks_made;
    return header + 1;
}

lua_State *sandbox_create(rtk_script *script) {
    lua_State *lua = lua_newstate(allocate, script);
    if (lua) *(rtk_script **)lua_getextraspace(lua) = script;
    return lua;
}

uint64_t sandbox_birth(lua_State *lua, int index) {
    const void *block =
        lua_isthread(lua, index) ? lua_getextraspace(lua_tothread(lua, index)) : lua_topointer(lua, index);
    return ((const block_header *)block - 1)->birth;
}

static uint64_t allowed_seconds(const rtk_script *script) {
    const uint64_t seconds = script->def.max_instructions / INSTRUCTIONS_A_SECOND;
    return seconds > LEAST_SECONDS ? seconds : LEAST_SECONDS;
}

/* Reads the costly clock only when the cheap one turns a second. It counts processor time, so that a process that
 * was suspended isn't blamed. */
static bool is_out_of_time(rtk_script *script) {
    script_limits *limits = &script->limits;
    const time_t second = time(NULL);
    if (second == limits->second) return false;
    limits->second = second;
    if (!limits->timing) limits->first_clock = clock();
    limits->timing = true;
    return (uint64_t)((clock() - limits->first_clock) / CLOCKS_PER_SEC) >= allowed_seconds(script);
}

static void check_limits(lua_State *lua, lua_Debug *event);

/* From now on every instruction raises the error again, so that catching it gains nothing. */
static void stop(lua_State *lua, int level) {
    rtk_script *script = script_of(lua);
    script->limits.stopped = true;
    lua_sethook(lua, check_limits, LUA_MASKCOUNT, 1);
    lua_sethook(script->lua, check_limits, LUA_MASKCOUNT, 1);
    luaL_checkstack(lua, 2, NULL);
    luaL_where(lua, level);
    if (script->limits.spent > script->def.max_instructions)
        lua_pushfstring(lua, "stopped at the limit of %I instructions in one hook; is this an endless loop?",
                        (lua_Integer)script->def.max_instructions);
    else
        lua_pushfstring(lua, "stopped at the limit of %I seconds in one hook; is this an endless loop?",
                        (lua_Integer)allowed_seconds(script));
    lua_concat(lua, 2);
    lua_error(lua);
}

static void check_limits(lua_State *lua, lua_Debug *event) {
    (void)event;
    rtk_script *script = script_of(lua);
    script_limits *limits = &script->limits;
    const int counted = lua_gethookcount(lua);
    limits->spent += (uint64_t)counted;
    if (limits->stopped || limits->spent > script->def.max_instructions || is_out_of_time(script)) stop(lua, 0);
    if (counted != CHECK_EVERY) lua_sethook(lua, check_limits, LUA_MASKCOUNT, CHECK_EVERY);
    if (limits->bytes > script->def.max_bytes / 4 && limits->checks++ % CHECKS_A_TRACE == 0)
        script_trace(lua, limits->memory_trace);
}

void sandbox_begin_hook(rtk_script *script) {
    script_limits *limits = &script->limits;
    limits->spent = 0;
    limits->checks = 0;
    limits->stopped = false;
    limits->timing = false;
    limits->memory_trace[0] = '\0';
    lua_sethook(script->lua, check_limits, LUA_MASKCOUNT, CHECK_EVERY);
}

void sandbox_charge(lua_State *lua, uint64_t instructions) {
    rtk_script *script = script_of(lua);
    const uint64_t most = script->def.max_instructions;
    script->limits.spent += instructions > most ? most + 1 : instructions;
    if (script->limits.spent > most) stop(lua, 1);
    if (++script->limits.charges % CHARGES_A_CLOCK == 0 && is_out_of_time(script)) stop(lua, 1);
}

static int guarded_handler(lua_State *lua) {
    lua_settop(lua, 1);
    if (script_of(lua)->limits.stopped) return 1;
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, 1, 1);
    return 1;
}

static void wrap_argument(lua_State *lua, int index, lua_CFunction wrapper) {
    luaL_checktype(lua, index, LUA_TFUNCTION);
    lua_pushvalue(lua, index);
    lua_pushcclosure(lua, wrapper, 1);
    lua_replace(lua, index);
}

static int guarded_xpcall(lua_State *lua) {
    wrap_argument(lua, 2, guarded_handler);
    return sandbox_call_original(lua);
}

static int finish_body(lua_State *lua, int status, lua_KContext context) {
    (void)context;
    return status == LUA_OK || status == LUA_YIELD ? lua_gettop(lua) : lua_error(lua);
}

/* Catching the error inside the coroutine closes its variables while the hook is on. */
static int guarded_body(lua_State *lua) {
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    return finish_body(lua, lua_pcallk(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0, 0, finish_body), 0);
}

/* A coroutine counts its own instructions, and may end before its first check. */
static int guarded_coroutine(lua_State *lua) {
    sandbox_charge(lua, CHECK_EVERY);
    wrap_argument(lua, 1, guarded_body);
    return sandbox_call_original(lua);
}

static int charged_collection(lua_State *lua) {
    static const char *const options[] = {"count", "collect", "step", NULL};
    if (luaL_checkoption(lua, 1, "collect", options) != 0)
        sandbox_charge(lua, script_of(lua)->limits.bytes / BYTES_AN_INSTRUCTION);
    return sandbox_call_original(lua);
}

void sandbox_open_limits(lua_State *lua) {
    static const luaL_Reg globals[] = {{"xpcall", guarded_xpcall}, {"collectgarbage", charged_collection}, {0}};
    static const luaL_Reg coroutines[] = {{"create", guarded_coroutine}, {"wrap", guarded_coroutine}, {0}};
    sandbox_replace(lua, NULL, globals);
    sandbox_replace(lua, "coroutine", coroutines);
}
