/* On a client: which snapshots have arrived, and up to which tick the reliable messages sent before them have too.
 * Snapshots are unreliable, so one can overtake the spawn of an entity that it speaks of. */
#ifndef SESSION_SNAPSHOT_LOG_H
#define SESSION_SNAPSHOT_LOG_H

#include "retick/base.h"

enum { SNAPSHOT_LOG_TICKS = 64, SNAPSHOT_LOG_AWAITED = 16 };

/* It will be the complete tick once so many messages have been received. */
typedef struct awaited_tick {
    rtk_tick tick;
    uint64_t messages;
} awaited_tick;

typedef struct snapshot_log {
    rtk_tick newest;
    uint64_t arrived;                           /* Bit n is for the snapshot n ticks before `newest`. */
    uint64_t messages;                          /* Reliable ones received. */
    rtk_tick complete_tick;                     /* Every message that the server sent up to this tick has arrived. */
    awaited_tick awaited[SNAPSHOT_LOG_AWAITED]; /* The oldest first. */
    uint32_t awaited_count;
} snapshot_log;

/* False too for a tick that is older than the log reaches. */
bool snapshot_log_has(const snapshot_log *self, rtk_tick tick);
/* False when the tick has been noted already, or is too old to tell. */
bool snapshot_log_add(snapshot_log *self, rtk_tick tick);
/* The snapshot of `tick` says that so many reliable messages were sent before it. */
void snapshot_log_await(snapshot_log *self, rtk_tick tick, uint64_t messages, uint32_t tick_rate);
void snapshot_log_add_message(snapshot_log *self);

#endif
