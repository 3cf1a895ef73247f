/* What physics carries from tick to tick beside the bodies' states. */
#include "physics/state.h"

enum { FIRST_STRIDE = 4096 };

/* The pairs follow it, then the backend's bytes. */
typedef struct saved {
    rtk_tick tick;
    size_t solver_bytes;
    uint32_t pair_count;
    bool used;
} saved;

static saved *slot_of(const solver_history *self, rtk_tick tick) {
    return (saved *)(void *)(self->slots + tick % self->length * self->stride);
}

static size_t solver_offset(uint32_t pair_count) { return sizeof(saved) + pair_count * sizeof(contact_pair); }

/* All slots grow together, so that a busier moment costs one allocation rather than one a slot. */
static bool widen(solver_history *self, const rtk_allocator *allocator, size_t bytes) {
    if (bytes <= self->stride) return true;
    size_t stride = self->stride ? self->stride : FIRST_STRIDE;
    while (stride < bytes) stride *= 2;
    uint8_t *slots = memory_new(allocator, self->length, stride);
    if (!slots) return false;
    for (uint32_t i = 0; self->slots && i < self->length; i++)
        memcpy(slots + i * stride, self->slots + i * self->stride, self->stride);
    memory_free(allocator, self->slots);
    self->slots = slots;
    self->stride = stride;
    return true;
}

void solver_history_save(bodies *self) {
    solver_history *history = &self->history;
    const contact_pairs *pairs = &self->contacts.pairs;
    const size_t offset = solver_offset(pairs->count);
    for (size_t needed = offset; history->length > 0;) {
        if (history->slots) slot_of(history, self->world->tick)->used = false;
        if (!widen(history, &self->world->allocator, needed)) {
            world_fail_no_memory(self->world);
            return;
        }
        saved *slot = slot_of(history, self->world->tick);
        const size_t bytes =
            !self->backend.save_solver
                ? 0
                : self->backend.save_solver(self->backend.self, (uint8_t *)slot + offset, history->stride - offset);
        needed = offset + bytes;
        if (needed > history->stride) continue;
        *slot = (saved){self->world->tick, bytes, pairs->count, true};
        if (pairs->count) memcpy(slot + 1, pairs->items, pairs->count * sizeof(contact_pair));
        return;
    }
}

static const saved *find(const solver_history *self, rtk_tick tick) {
    const saved *slot = self->slots ? slot_of(self, tick) : NULL;
    return slot && slot->used && slot->tick == tick ? slot : NULL;
}

uint32_t solver_history_pairs(const bodies *self, rtk_tick tick, const contact_pair **pairs) {
    const saved *slot = find(&self->history, tick);
    *pairs = slot ? (const contact_pair *)(slot + 1) : NULL;
    return slot ? slot->pair_count : 0;
}

void solver_history_restore(bodies *self, rtk_tick tick) {
    ASSERT(!self->world->in_tick);
    const saved *slot = find(&self->history, tick);
    contact_pairs *pairs = &self->contacts.pairs;
    pairs->count = self->contacts.reported.count = 0;
    if (slot && slot->pair_count && array_reserve(&self->world->allocator, pairs, slot->pair_count)) {
        pairs->count = slot->pair_count;
        memcpy(pairs->items, slot + 1, pairs->count * sizeof(contact_pair));
    }
    if (self->backend.restore_solver)
        self->backend.restore_solver(self->backend.self,
                                     slot ? (const uint8_t *)slot + solver_offset(slot->pair_count) : NULL,
                                     slot ? slot->solver_bytes : 0);
}

void solver_history_forget(bodies *self) {
    for (uint32_t i = 0; self->history.slots && i < self->history.length; i++) slot_of(&self->history, i)->used = false;
}
