/* On a server: when each entity was in one client's predicted set, as far back as a cast can be rewound. */
#ifndef PREDICT_TENURE_H
#define PREDICT_TENURE_H

#include "predict/slot.h"

typedef struct tenure {
    rtk_entity handle;
    rtk_tick joined, left; /* Snapshots: the first with it, and the first without, or TICK_NEVER. */
} tenure;

typedef ARRAY(tenure) tenures;

/* Takes the set of the snapshot at the world's tick. */
void tenures_update(tenures *self, rtk_world *world, const entity_list *set);
bool tenures_hold(const tenures *self, const entity *subject, rtk_tick snapshot);

#endif
