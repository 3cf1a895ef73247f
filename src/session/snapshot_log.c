/* Which snapshots and reliable messages a client has had. */
#include "session/snapshot_log.h"

#include <string.h>

/* Awaited ticks are a second apart, or this fraction of the wait if that is more. */
enum { AWAITED_A_WAIT = 8 };

bool snapshot_log_has(const snapshot_log *self, rtk_tick tick) {
    return tick <= self->newest && self->newest - tick < SNAPSHOT_LOG_TICKS &&
           self->arrived >> (self->newest - tick) & 1;
}

bool snapshot_log_add(snapshot_log *self, rtk_tick tick) {
    if (tick > self->newest) {
        self->arrived = tick - self->newest < SNAPSHOT_LOG_TICKS ? self->arrived << (tick - self->newest) : 0;
        self->newest = tick;
    }
    if (self->newest - tick >= SNAPSHOT_LOG_TICKS || snapshot_log_has(self, tick)) return false;
    self->arrived |= (uint64_t)1 << (self->newest - tick);
    return true;
}

static void complete(snapshot_log *self, rtk_tick tick) {
    if (tick <= self->complete_tick) return;
    self->complete_tick = tick;
    uint32_t passed = 0;
    while (passed < self->awaited_count && self->awaited[passed].tick <= tick) passed++;
    self->awaited_count -= passed;
    memmove(self->awaited, self->awaited + passed, self->awaited_count * sizeof *self->awaited);
}

/* With only one tick awaited, the complete tick would trail a backlog by up to twice its wait, and with it all that a
 * client keeps until then: predicted spawns, open effects and RPCs. */
static bool is_worth_awaiting(const snapshot_log *self, rtk_tick tick, uint32_t tick_rate) {
    if (self->awaited_count == 0) return tick > self->complete_tick;
    const rtk_tick last = self->awaited[self->awaited_count - 1].tick;
    return self->awaited_count < SNAPSHOT_LOG_AWAITED && tick >= last + tick_rate &&
           tick - last >= (tick - self->awaited[0].tick) / AWAITED_A_WAIT;
}

void snapshot_log_await(snapshot_log *self, rtk_tick tick, uint64_t messages, uint32_t tick_rate) {
    if (messages <= self->messages)
        complete(self, tick);
    else if (is_worth_awaiting(self, tick, tick_rate))
        self->awaited[self->awaited_count++] = (awaited_tick){tick, messages};
}

void snapshot_log_add_message(snapshot_log *self) {
    self->messages++;
    while (self->awaited_count > 0 && self->messages >= self->awaited[0].messages)
        complete(self, self->awaited[0].tick);
}
