/* Remembers the bodies' paces during a snapshot, since each takes a walk back through a body's history. */
#ifndef SELECT_PACES_H
#define SELECT_PACES_H

#include "select/movers.h"

typedef struct known_pace {
    uint64_t snapshot;
    uint32_t span_ticks;
    float pace;
} known_pace;

typedef struct paces {
    uint64_t snapshot;       /* From 1. What was found in any other doesn't count. */
    ARRAY(known_pace) known; /* By entity index, with room for all. */
} paces;

enum { PACES_BATCH = 64 };

static inline bool paces_have(const paces *self, const entity *subject, uint32_t span_ticks) {
    const known_pace *known = &self->known.items[subject->index];
    return known->snapshot == self->snapshot && known->span_ticks == span_ticks;
}

/* As mover_pace. */
static inline float paces_of(paces *self, const rtk_world *world, entity *subject, uint32_t span_ticks) {
    if (!paces_have(self, subject, span_ticks))
        self->known.items[subject->index] =
            (known_pace){self->snapshot, span_ticks, mover_pace(world, subject, span_ticks)};
    return self->known.items[subject->index].pace;
}

/* Optional: walks up to PACES_BATCH bodies' histories side by side, so that their waits for memory overlap. */
void paces_fetch(const paces *self, const rtk_world *world, entity *const *subjects, uint32_t count,
                 uint32_t span_ticks);

#endif
