/* A set of components, such as those that one entity has.
 *
 * Each component has a slot, and a record keeps its words in the order of the slots. Retick's own components and the
 * game's have a mask each, so adding a built-in one moves none of the game's and takes no room from them. */
#ifndef WORLD_SLOT_SET_H
#define WORLD_SLOT_SET_H

#include "world/builtin.h"

enum { SLOT_FIRST_GAME = 16, SLOT_COUNT = SLOT_FIRST_GAME + RTK_MAX_COMPONENTS };
_Static_assert((int)BUILTIN_COUNT <= SLOT_FIRST_GAME && RTK_MAX_COMPONENTS <= 64, "each mask holds all its slots");

typedef struct slot_set {
    uint16_t builtin; /* Bit n is slot n. */
    uint64_t game;    /* Bit n is slot SLOT_FIRST_GAME + n. The game's components are in the order of their names. */
} slot_set;

static inline slot_set slots_only(unsigned slot) {
    if (slot < SLOT_FIRST_GAME) return (slot_set){.builtin = (uint16_t)(1U << slot)};
    return (slot_set){.game = (uint64_t)1 << (slot - SLOT_FIRST_GAME)};
}

/* All slots that come before this one. */
static inline slot_set slots_below(unsigned slot) {
    const slot_set bit = slots_only(slot);
    return (slot_set){(uint16_t)(bit.builtin - 1), bit.game ? bit.game - 1 : 0};
}

static inline slot_set slots_and(slot_set a, slot_set b) { return (slot_set){a.builtin & b.builtin, a.game & b.game}; }
static inline slot_set slots_or(slot_set a, slot_set b) { return (slot_set){a.builtin | b.builtin, a.game | b.game}; }
static inline slot_set slots_except(slot_set a, slot_set b) {
    return (slot_set){(uint16_t)(a.builtin & ~b.builtin), a.game & ~b.game};
}
static inline bool slots_any(slot_set self) { return self.builtin || self.game; }
static inline bool slots_have(slot_set self, unsigned slot) { return slots_any(slots_and(self, slots_only(slot))); }

/* Removes the lowest slot from a set that has any, and returns it. */
static inline unsigned slots_take_first(slot_set *self) {
    const slot_set before = *self;
    if (before.builtin) {
        self->builtin &= (uint16_t)(before.builtin - 1);
        return (unsigned)__builtin_ctz(before.builtin);
    }
    self->game &= before.game - 1;
    return SLOT_FIRST_GAME + (unsigned)__builtin_ctzll(before.game);
}

#endif
