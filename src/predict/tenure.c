/* On a server: when each entity was in one client's predicted set. */
#include "predict/tenure.h"

#include "world/history.h"

enum { SPARE_TENURES = 64 };

void tenures_update(tenures *self, rtk_world *world, const entity_list *set) {
    const uint64_t joining = fresh_stamp(world);
    FOR_EACH_ENTITY (member, *set) entity_slot(member)->stamp = joining;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        tenure each = self->items[i];
        const entity *subject = world_entity(world, each.handle);
        if (!subject || each.left < world_horizon(world)) continue;
        if (each.left == TICK_NEVER && entity_slot(subject)->stamp == joining)
            entity_slot(subject)->stamp = 0;
        else if (each.left == TICK_NEVER)
            each.left = world->tick;
        self->items[kept++] = each;
    }
    self->count = kept;
    if (!array_reserve(&world->allocator, self, kept + set->count + SPARE_TENURES)) {
        world->out_of_memory = true;
        return;
    }
    FOR_EACH_ENTITY (member, *set) {
        if (entity_slot(member)->stamp != joining) continue;
        /* A client has a spawn of its own before the server tells it anything. */
        const entity *spawner = world_by_ref(world, member->key.spawner);
        const bool foreseen = spawner && member->born >= world_horizon(world) && record_owner(spawner->state) &&
                              tenures_hold(self, spawner, member->born);
        self->items[self->count++] = (tenure){member->handle, foreseen ? 0 : world->tick, TICK_NEVER};
    }
}

bool tenures_hold(const tenures *self, const entity *subject, rtk_tick snapshot) {
    for (uint32_t i = 0; i < self->count; i++) {
        const tenure *each = &self->items[i];
        if (each->handle == subject->handle && each->joined <= snapshot && snapshot < each->left) return true;
    }
    return false;
}
