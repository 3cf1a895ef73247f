/* On a server: how the delays of one client's bodies have changed, as far back as a cast can be rewound. */
#ifndef SELECT_DELAY_LOG_H
#define SELECT_DELAY_LOG_H

#include "select/entity.h"

/* Between two snapshots a delay moves evenly from one value to the next. */
typedef struct delay_change {
    rtk_entity handle;
    rtk_tick from_tick, to_tick;
    float from, to;
} delay_change;

typedef ARRAY(delay_change) delay_log;

/* Changes come in the order of their ticks. */
/* False when memory runs out. */
bool delay_log_add(delay_log *self, const rtk_allocator *allocator, delay_change change);
void delay_log_trim(delay_log *self, rtk_tick horizon);
/* For each entity whose delay has changed since the client's interpolation clock was at `past`: puts the delay that it
 * had then in its slot's `seen_delay`, and gives it the stamp. */
void delay_log_rewind(const delay_log *self, const rtk_world *world, moment past, uint64_t stamp);

#endif
