/* On a client: how many awake bodies it asks the server to put in its predicted set, so that a replay stays within
 * max_replay_work. The limit drops at once when a replay costs too much, and grows back by one body at a time. */
#ifndef PREDICT_SET_LIMIT_H
#define PREDICT_SET_LIMIT_H

#include "retick/base.h"

/* All zero is no limit. */
typedef struct set_limit {
    uint32_t most_awake; /* 0 for no limit. */
    double grown_at;
} set_limit;

/* Call it after each comparison, at which a replay of a set with `awake` bodies took `work` body steps. True when the
 * limit has dropped. */
bool set_limit_fit(set_limit *self, uint32_t awake, uint32_t work, uint32_t most_work, uint64_t replay_ticks,
                   double now);

#endif
