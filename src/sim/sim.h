/* The simulator's state. */
#ifndef SIM_SIM_H
#define SIM_SIM_H

#include "peer/peer.h"
#include "retick/sim.h"
#include "sim/checks.h"
#include "sim/faults.h"

typedef struct sim_node {
    rtk_peer *peer;
    double fps, first_frame_at;
    uint64_t frames;           /* Since then. Counting keeps a long run free of drift. */
    rtk_client_id reserved_id; /* For its next admission; 0 once that is over. */
    node_faults faults;
    node_checks *checks; /* Null when nothing is checked. */
} sim_node;

struct rtk_sim {
    rtk_sim_def def;
    rtk_allocator allocator;
    rtk_network *network;
    ARRAY(sim_node) nodes;
    uint64_t key_state;
    rtk_client_id last_id;
    double now;
    bool halted;
    uint32_t faults;
    bool had_faults;
    checks checks;
};

#endif
