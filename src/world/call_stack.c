/* Follows which of the game's callbacks is running, and refuses the calls that aren't safe there. */
#include "world/world.h"

enum { NEAR_STACK_BYTES = 32 * 1024 };

const char *callback_name(callback_kind kind) {
    static const char *const NAMES[] = {"a backend, transport or allocator",
                                        "a frame hook",
                                        "sample_input",
                                        "step",
                                        "after_physics",
                                        "the save hook",
                                        "the created hook",
                                        "the destroyed hook",
                                        "the restore hook",
                                        "can_see",
                                        "validate_state",
                                        "authorize",
                                        "a blend function",
                                        "the logger"};
    _Static_assert(COUNT_OF(NAMES) == CALLBACK_LOGGER + 1, "each kind has a name");
    return NAMES[kind];
}

call_stack world_enter_frame_call(rtk_world *world) {
    const call_stack outer = world->calls;
    if (call_stack_is_empty(&outer)) world->calls.entry = world->calls.floor = STACK_HERE;
    world->calls.frame_calls++;
    world->calls.callback = CALLBACK_NONE;
    return outer;
}

/* A tick can go on after its steps. A hook that one of the game's own calls runs cuts only that call short. */
static bool interrupts_work(const call_stack *outer, callback_kind kind) {
    if (kind == CALLBACK_CAN_SEE || kind == CALLBACK_AUTHORIZE) return true;
    return kind > CALLBACK_SAVE && kind != CALLBACK_VALIDATE_STATE && outer->frame_calls && !outer->callback;
}

call_stack world_enter_callback(rtk_world *world, callback_kind kind) {
    const call_stack outer = world->calls;
    const uintptr_t here = STACK_HERE;
    if (call_stack_is_empty(&outer)) world->calls.entry = here;
    if (outer.depth == 0) world->calls.floor = here;
    world->calls.is_fragile |= interrupts_work(&outer, kind);
    world->calls.callback = kind;
    world->calls.depth++;
    return outer;
}

void world_note_unwinding(rtk_world *world) {
    if (!world->broken_by && (world->calls.is_fragile || !world->calls.callback))
        world->broken_by = callback_name(world->calls.callback);
}

void world_leave_callback(rtk_world *world, const call_stack *outer) {
    if (world->calls.depth != outer->depth + 1 || world->calls.frame_calls != outer->frame_calls)
        world_note_unwinding(world);
    world->calls = *outer;
}

bool world_calls_were_unwound(const rtk_world *world, uintptr_t here, bool however_far) {
    if (call_stack_is_empty(&world->calls)) return false;
#ifdef __wasm__
    /* Its calls aren't on a stack that has addresses. */
    (void)here;
    return however_far;
#else
    return here > world->calls.floor && (however_far || here <= world->calls.entry + NEAR_STACK_BYTES);
#endif
}

rtk_result world_allows(rtk_world *world, callback_kind last, const char *call) {
    if (world->calls.callback <= last) return RTK_OK;
    const char *advice = last >= MAY_WRITE   ? ", which may only read"
                         : last == MAY_SPAWN ? ", which may not spawn or despawn"
                         : world->in_tick    ? ", inside a tick; do it after the frame"
                                             : "; do it after the frame";
    return error_set(&world->error, RTK_NOT_ALLOWED, "%s can't be called from %s%s", call,
                     callback_name(world->calls.callback), advice);
}
