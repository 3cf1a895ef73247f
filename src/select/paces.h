/* Remembers the bodies' paces during a snapshot, since each takes a walk back through a body's history. */
#ifndef SELECT_PACES_H
#define SELECT_PACES_H

#include "select/movers.h"

typedef struct known_pace {
    rtk_tick tick;
    uint32_t span_ticks;
    float pace;
} known_pace;

/* By entity index, with room for all. */
typedef ARRAY(known_pace) paces;

enum { PACES_BATCH = 64 };

static inline bool paces_have(const paces *self, const rtk_world *world, const entity *subject, uint32_t span_ticks) {
    const known_pace *known = &self->items[subject->index];
    return known->tick == world->tick && known->span_ticks == span_ticks && known->pace > 0;
}

/* As mover_pace. */
static inline float paces_of(paces *self, const rtk_world *world, entity *subject, uint32_t span_ticks) {
    if (!paces_have(self, world, subject, span_ticks))
        self->items[subject->index] = (known_pace){world->tick, span_ticks, mover_pace(world, subject, span_ticks)};
    return self->items[subject->index].pace;
}

/* Optional: walks up to PACES_BATCH bodies' histories side by side, so that their waits for memory overlap. */
void paces_fetch(const paces *self, const rtk_world *world, entity *const *subjects, uint32_t count,
                 uint32_t span_ticks);

#endif
