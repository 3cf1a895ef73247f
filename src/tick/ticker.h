/* One tick, the same on a server, in a client's prediction, and in a replay. */
#ifndef TICK_TICKER_H
#define TICK_TICKER_H

#include "base/queue.h"
#include "physics/bodies.h"
#include "retick/event.h"

/* Runs ticks without knowing which kind of peer it serves. What differs between a server and a client is in the
 * callbacks. */
typedef struct ticker {
    rtk_world *world;
    rtk_step_function step, after_physics;
    void *game;
    /* The peer's parts: giving out input as a tick begins, and going back with the world. */
    void (*begin_tick)(void *peer);
    void (*end_physics)(void *peer);  /* Before the game's `after_physics`. */
    void (*begin_replay)(void *peer); /* This and the next may be null. */
    void (*end_replay)(void *peer);
    void *peer;
    bool halted;      /* Ticks pass, but nothing in them runs. */
    rtk_tick present; /* In a replay, the tick that it ends at. */
    uint64_t ticks, replayed_ticks;
} ticker;

void ticker_step(ticker *self);
/* Goes back to the state at `tick`, and steps up to the present again. Returns awake bodies times ticks. */
uint32_t ticker_replay(ticker *self, rtk_tick tick);
/* Finishes the tick and the replay, if any, that an exception has left. */
void ticker_resume(ticker *self);
/* Records what the game wrote since the last tick, as part of that tick. */
void ticker_commit_writes(ticker *self);

/* rollback_check.c: replays what was just stepped, and sees that nothing comes out differently. */
/* Replays the last `ticks`. False when something differs: `found` then has it, with the first run as `predicted`.
 * `scratch` is only for room. */
bool check_replay(ticker *runner, uint32_t ticks, byte_queue *scratch, rtk_rollback *found, rtk_error *error);

#endif
