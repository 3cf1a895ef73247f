/* How the delays of one client's bodies have changed. */
#include "select/delay_log.h"

bool delay_log_add(delay_log *self, const rtk_allocator *allocator, delay_change change) {
    return change.from == change.to || array_push(allocator, self, change);
}

void delay_log_trim(delay_log *self, rtk_tick horizon) {
    /* It waits until a quarter can go, since the rest must be moved. */
    uint32_t old = self->count < 4 ? 1 : self->count / 4;
    if (old > self->count || self->items[old - 1].to_tick >= horizon) return;
    while (old < self->count && self->items[old].to_tick < horizon) old++;
    self->count -= old;
    memmove(self->items, self->items + old, self->count * sizeof *self->items);
}

void delay_log_rewind(const delay_log *self, const rtk_world *world, moment past, uint64_t stamp) {
    for (uint32_t i = self->count; i-- > 0 && self->items[i].to_tick > past.tick;) {
        const delay_change *change = &self->items[i];
        const entity *subject = world_entity(world, change->handle);
        if (!subject) continue;
        const float along = past.tick < change->from_tick ? 0
                                                          : ((float)(past.tick - change->from_tick) + past.fraction) /
                                                                (float)(change->to_tick - change->from_tick);
        entity_select(subject)->seen_delay = change->from + (change->to - change->from) * along;
        entity_select(subject)->seen_stamp = stamp;
    }
}
