/* Stops endless loops and runaway memory. Lua counts its work down, through hooks.h, and comes here at zero. */
#include "sandbox/internals.h"

#include <stdalign.h>

_Static_assert(offsetof(rtk_script, countdown) == 0, "SANDBOX_COUNTDOWN takes the script's first member");

enum {
    CHECK_EVERY = 1000,
    BYTES_AN_INSTRUCTION = 32,
    CHECKS_A_TRACE = 64,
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
    if (size > SIZE_MAX - sizeof *header) return NULL;
    const size_t held = block ? old_size + sizeof *header : 0;
    const size_t wanted = size ? size + sizeof *header : 0;
    if (wanted > held && wanted - held > script->def.max_bytes - limits->bytes) {
        /* A block that grows may be the stack, which can't be walked meanwhile. */
        if (!block && script->lua) script_trace(script->lua, limits->memory_trace);
        return NULL;
    }
    header = memory_resize(script->def.allocator, header, wanted);
    if (!header && wanted) return NULL;
    limits->bytes = limits->bytes - held + wanted;
    if (!header || !wanted) return NULL;
    if (wanted > held) script->countdown -= (int64_t)((wanted - held) / BYTES_AN_INSTRUCTION);
    if (!block) header->birth = ++limits->blocks_made;
    return header + 1;
}

lua_State *sandbox_create(rtk_script *script) {
    lua_State *lua = lua_newstate(allocate, script);
    if (lua) *(rtk_script **)lua_getextraspace(lua) = script;
    return lua;
}

uint64_t sandbox_birth(const void *block) { return ((const block_header *)block - 1)->birth; }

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

static void count_down_from(rtk_script *script, int64_t work) {
    script->countdown = script->limits.counted_from = work;
}

/* Once a hook is stopped, every instruction comes here and raises the error again, so catching it gains nothing. */
static bool must_stop(lua_State *lua) {
    rtk_script *script = script_of(lua);
    script_limits *limits = &script->limits;
    limits->spent += (uint64_t)(limits->counted_from - script->countdown);
    limits->stopped = limits->stopped || limits->spent > script->def.max_instructions || is_out_of_time(script);
    count_down_from(script, limits->stopped ? 0 : CHECK_EVERY);
    if (!limits->stopped && limits->bytes > script->def.max_bytes / 4 && limits->checks++ % CHECKS_A_TRACE == 0)
        script_trace(lua, limits->memory_trace);
    return limits->stopped;
}

static void stop(lua_State *lua) {
    const rtk_script *script = script_of(lua);
    luaL_checkstack(lua, 2, NULL);
    luaL_where(lua, isLua(lua->ci) ? 0 : 1);
    if (script->limits.spent > script->def.max_instructions)
        lua_pushfstring(lua, "stopped at the limit of %I instructions in one hook; is this an endless loop?",
                        (lua_Integer)script->def.max_instructions);
    else
        lua_pushfstring(lua, "stopped at the limit of %I seconds in one hook; is this an endless loop?",
                        (lua_Integer)allowed_seconds(script));
    lua_concat(lua, 2);
    lua_error(lua);
}

void sandbox_check(lua_State *lua) {
    if (must_stop(lua)) stop(lua);
}

/* The interpreter keeps its place and its top in registers, and an error needs both. */
void sandbox_check_at(lua_State *lua, const void *next_instruction) {
    lua->ci->u.l.savedpc = next_instruction;
    if (!must_stop(lua)) return;
    TOP_OF(lua) = TOP_OF(lua->ci);
    stop(lua);
}

void sandbox_begin_hook(rtk_script *script) {
    script_limits *limits = &script->limits;
    limits->spent = 0;
    limits->checks = 0;
    limits->stopped = false;
    limits->timing = false;
    limits->memory_trace[0] = '\0';
    count_down_from(script, CHECK_EVERY);
}

void sandbox_charge(lua_State *lua, uint64_t instructions) { SANDBOX_WORK(lua, instructions); }

int sandbox_close(lua_State *lua, lua_State *coroutine) {
    coroutine->nCcalls = getCcalls(lua);
    return lua_resetthread(coroutine);
}

/* Allocation pays for the collections that it causes, and this for those that a script asks for. */
static int charged_collection(lua_State *lua) {
    const script_limits *limits = &script_of(lua)->limits;
    const uint64_t before = limits->collections;
    const int results = sandbox_call_original(lua);
    sandbox_charge(lua, (limits->collections - before) * (limits->bytes / BYTES_AN_INSTRUCTION));
    return results;
}

void sandbox_open_limits(lua_State *lua) {
    static const luaL_Reg globals[] = {{"collectgarbage", charged_collection}, {0}};
    sandbox_replace(lua, NULL, globals);
}
