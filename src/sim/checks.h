/* Runs the checkers on every node, and tells the caller what they find. */
#ifndef SIM_CHECKS_H
#define SIM_CHECKS_H

#include "retick/sim.h"
#include "sim/check_streams.h"
#include "sim/check_values.h"

typedef struct checks {
    const rtk_sim_def *def;
    const rtk_allocator *allocator;
    const double *now;
    uint32_t told; /* A bit for each kind of breach. */
    stream_checks streams;
    value_checks values;
} checks;

typedef struct node_checks {
    checks *owner;
    uint32_t node;
    peer_tap tap;
    rtk_allocator allocator, inner; /* The first counts what the peer takes from the second. */
    uint64_t bytes;
    uint64_t ticks, replayed_ticks; /* As of the last frame. */
} node_checks;

void checks_init(checks *self, const rtk_sim_def *def, const rtk_allocator *allocator, const double *now);
void checks_free(checks *self);
/* Puts an allocator that counts into `def`. Give the peer the result's tap. */
rtk_result checks_add_node(checks *self, uint32_t node, rtk_peer_def *def, node_checks **added, rtk_error *error);
/* After destroying its peer. Null is ignored. */
void checks_remove_node(node_checks *self);
void checks_frame(node_checks *self, const rtk_peer *peer);

#endif
