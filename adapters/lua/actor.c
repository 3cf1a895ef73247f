/* Finds the actor of a script's step: see rtk_set_actor. A script loops over plain tables, which can't tell the core
 * where a turn of the loop ends. So the `for` loops that are under way are read from Lua's stack when an actor is
 * wanted. */
#include "retick/body.h"
#include "sandbox/internals.h"
#include "script.h"

/* `for _, e in ...`, or `for i = ... do local e = ...`. */
enum { LOOP_VARIABLES = 2, LOCALS_AN_INSTRUCTION = 4 };

typedef struct loop_walk {
    lua_State *lua;
    const script_actor *noted;
    uint32_t count;
    uint64_t turn; /* A hash of which loops those are, and where each has got to. */
    bool is_in_noted_turn, is_in_noted_while;
    rtk_entity outermost;
    uint32_t locals; /* Looked at so far. */
} loop_walk;

static void mix(loop_walk *walk, uint64_t value) {
    walk->turn = (walk->turn ^ value) * 0x9e3779b97f4a7c15U;
    walk->turn ^= walk->turn >> 29;
}

/* An entity, or the actor of a contact. */
static rtk_entity subject_in(lua_State *lua, const TValue *value) {
    if (!ttistable(value)) return entity_in(value);
    const rtk_contact contact = {.a = entity_in(luaH_getstr(hvalue(value), luaS_new(lua, "a"))),
                                 .b = entity_in(luaH_getstr(hvalue(value), luaS_new(lua, "b")))};
    return contact.a || contact.b ? rtk_contact_actor(script_of(lua)->world, &contact) : 0;
}

static bool is_loop_state(const LocVar *local) { return getstr(local->varname)[0] == '('; }

/* The locals that are in scope fill the frame's stack in order. A loop has hidden ones just before its variables. */
static void walk_frame(loop_walk *walk, const CallInfo *frame) {
    const Proto *code = ci_func(frame)->p;
    const int at = pcRel(frame->u.l.savedpc, code);
    StkId slot = FUNCTION_OF(frame);
    int variables_left = 0;
    const script_while_loop *noted = &walk->noted->while_loop;
    walk->is_in_noted_while |= noted->code == code && noted->first <= at && at <= noted->last;
    for (int i = 0; i < code->sizelocvars && code->locvars[i].startpc <= at; i++, walk->locals++) {
        const LocVar *local = &code->locvars[i];
        if (at >= local->endpc) continue;
        const TValue *value = s2v(++slot);
        if (!is_loop_state(local)) {
            if (variables_left-- > 0 && !walk->outermost) walk->outermost = subject_in(walk->lua, value);
            continue;
        }
        mix(walk, ttisinteger(value) ? (uint64_t)ivalue(value) : entity_in(value));
        if (i + 1 < code->sizelocvars && is_loop_state(local + 1)) continue;
        mix(walk, (uintptr_t)local);
        walk->is_in_noted_turn |= ++walk->count == walk->noted->loop_count && walk->turn == walk->noted->turn;
        variables_left = LOOP_VARIABLES;
    }
}

static void walk_thread(loop_walk *walk, const lua_State *thread) {
    for (const CallInfo *frame = &thread->base_ci; frame != thread->ci; walk->locals++) {
        frame = frame->next;
        if (isLua(frame)) walk_frame(walk, frame);
    }
}

/* From the outermost loop inward, and on into a coroutine. */
static loop_walk walk_loops(lua_State *lua) {
    const rtk_script *script = script_of(lua);
    loop_walk walk = {.lua = lua, .noted = &script->actor};
    walk_thread(&walk, script->lua);
    if (lua != script->lua) walk_thread(&walk, lua);
    sandbox_charge(lua, walk.locals / LOCALS_AN_INSTRUCTION);
    return walk;
}

/* `while`, `repeat` and `goto` have no hidden locals, and show only as jumps back over the current instruction. */
static script_while_loop innermost_while_loop(lua_State *lua) {
    script_while_loop found = {0};
    for (const CallInfo *frame = lua->ci; frame != &lua->base_ci && !found.code; frame = frame->previous) {
        if (!isLua(frame)) continue;
        const Proto *code = ci_func(frame)->p;
        const int at = pcRel(frame->u.l.savedpc, code);
        for (int i = at; i < code->sizecode; i++) {
            if (GET_OPCODE(code->code[i]) != OP_JMP) continue;
            const int target = i + 1 + GETARG_sJ(code->code[i]);
            if (target <= at && target >= found.first) found = (script_while_loop){code, target, i};
        }
        sandbox_charge(lua, 1 + (uint32_t)(code->sizecode - at) / LOCALS_AN_INSTRUCTION);
    }
    return found;
}

void actor_begin_hook(rtk_script *script, rtk_entity subject) {
    script->actor = (script_actor){.subject = subject};
    rtk_set_actor(script->world, subject);
}

void actor_note_input(lua_State *lua, rtk_entity read) {
    rtk_script *script = script_of(lua);
    if (!script->in_step) return;
    const loop_walk walk = walk_loops(lua);
    script->actor =
        (script_actor){.subject = script->actor.subject, .input_of = read, .loop_count = walk.count, .turn = walk.turn};
    if (walk.count == 0) script->actor.while_loop = innermost_while_loop(lua);
}

void actor_choose(lua_State *lua) {
    const rtk_script *script = script_of(lua);
    const script_actor *noted = &script->actor;
    if (!script->in_step) return;
    const loop_walk walk = walk_loops(lua);
    const bool input_counts =
        noted->input_of &&
        (noted->loop_count > 0 ? walk.is_in_noted_turn : !noted->while_loop.code || walk.is_in_noted_while);
    rtk_set_actor(script->world, input_counts ? noted->input_of : noted->subject ? noted->subject : walk.outermost);
}
