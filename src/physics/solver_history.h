/* What physics carries from tick to tick beside the bodies' states, for each tick that can be rolled back to: the
 * contact pairs, and the backend's own. */
#ifndef PHYSICS_SOLVER_HISTORY_H
#define PHYSICS_SOLVER_HISTORY_H

#include "physics/contacts.h"

typedef struct solver_history {
    uint8_t *slots; /* `length` of them, `stride` bytes each, by tick. */
    size_t stride;
    uint32_t length; /* 0 on a peer that never replays. */
} solver_history;

/* Saves the world's present tick. */
void solver_history_save(struct bodies *self);
/* Starts afresh where the tick wasn't saved. */
void solver_history_restore(struct bodies *self, rtk_tick tick);
uint32_t solver_history_pairs(const struct bodies *self, rtk_tick tick, const contact_pair **pairs);
void solver_history_forget(struct bodies *self);

#endif
