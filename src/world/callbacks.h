/* Which of the game's callbacks is running, and so which calls are safe. */
#ifndef WORLD_CALLBACKS_H
#define WORLD_CALLBACKS_H

#include "retick/world.h"

/* Each may do no more than the one before it. */
typedef enum callback_kind {
    CALLBACK_NONE,
    CALLBACK_FRAME_HOOK,   /* It may run parts of a frame. */
    CALLBACK_SAMPLE_INPUT, /* It may draw, flush and connect. */
    CALLBACK_STEP,         /* It may spawn and despawn. */
    CALLBACK_AFTER_PHYSICS,
    CALLBACK_SAVE, /* It may write and send. */
    CALLBACK_CREATED,
    CALLBACK_DESTROYED,
    CALLBACK_RESTORE,
    CALLBACK_CAN_SEE, /* It may cast, and read what is drawn. */
    CALLBACK_VALIDATE_STATE,
    CALLBACK_AUTHORIZE,
    CALLBACK_BLEND, /* It may read. */
    CALLBACK_LOGGER
} callback_kind;

/* For world_allows: the last kind that may do each. */
#define MAY_RUN_FRAME CALLBACK_NONE
#define MAY_STEP CALLBACK_FRAME_HOOK
#define MAY_CONNECT CALLBACK_SAMPLE_INPUT
#define MAY_SPAWN CALLBACK_AFTER_PHYSICS
#define MAY_WRITE CALLBACK_RESTORE
#define MAY_QUERY CALLBACK_AUTHORIZE

/* What is on the stack. Whoever changes it keeps a copy and puts that back, so after an exception or a longjmp it still
 * says where control was. */
typedef struct call_stack {
    callback_kind callback;      /* None also while Retick itself runs inside a frame call. */
    uint32_t frame_calls, depth; /* The second counts callbacks. */
    bool is_fragile;             /* It has work half done that nothing could finish. */
    /* Stack addresses: of the outermost call, and of the outermost callback if there is one. */
    uintptr_t entry, floor;
} call_stack;

static inline bool call_stack_is_empty(const call_stack *self) { return !self->frame_calls && !self->callback; }
const char *callback_name(callback_kind kind);

/* Both return what was there. */
call_stack world_enter_frame_call(rtk_world *world);
call_stack world_enter_callback(rtk_world *world, callback_kind kind);
/* Also notices an unwinding that the callback caught itself. */
void world_leave_callback(rtk_world *world, const call_stack *outer);
/* For calls that were unwound: marks the world as broken if their work can't be finished. */
void world_note_unwinding(rtk_world *world);

/* Taken in a public function, it is just below the game's own frame, however much stack the function itself uses. */
#define STACK_HERE ((uintptr_t)__builtin_frame_address(0))
/* Whether `here` is above the recorded calls on the stack, which they then can't be on any more. Unless `however_far`,
 * it must also be near them, so that another coroutine's stack doesn't count. */
bool world_calls_were_unwound(const rtk_world *world, uintptr_t here, bool however_far);

/* RTK_NOT_ALLOWED, with the world's error set, in a callback past `last`. `call` completes "... can't be called". */
rtk_result world_allows(rtk_world *world, callback_kind last, const char *call);

#endif
