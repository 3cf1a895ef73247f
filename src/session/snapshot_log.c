/* Which snapshots and reliable messages a client has had. */
#include "session/snapshot_log.h"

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

void snapshot_log_await(snapshot_log *self, rtk_tick tick, uint64_t messages) {
    if (messages <= self->messages) {
        if (tick > self->complete_tick) self->complete_tick = tick;
    } else if (self->awaited_tick <= self->complete_tick) {
        self->awaited_tick = tick;
        self->awaited_messages = messages;
    }
}

void snapshot_log_add_message(snapshot_log *self) {
    if (++self->messages >= self->awaited_messages && self->awaited_tick > self->complete_tick)
        self->complete_tick = self->awaited_tick;
}
