/* The simulator's state, and the calls of the files that work on it. */
#ifndef SIM_STATE_H
#define SIM_STATE_H

#include <math.h>

#include "peer/peer.h"
#include "retick/sim.h"
#include "sim/checks.h"
#include "sim/picture.h"

/* Those before RTK_FAULT_WRAP. */
enum { PASSING_FAULTS = 10 };

/* One fault on one node: calm and trouble take turns. */
typedef struct spell {
    bool scheduled, active;
    double ends_at;
    float strength, choice; /* Both from 0 to 1. */
} spell;

typedef struct node_faults {
    uint64_t random;
    spell spells[PASSING_FAULTS];
    uint64_t outage_random;
    spell outage;
    bool sent_away;
    double updated_at, drift, clock_error_seconds;
} node_faults;

typedef struct sim_node {
    rtk_peer *peer;
    double fps, first_frame_at;
    uint64_t frames;           /* Since then. Counting keeps a long run free of drift. */
    rtk_client_id reserved_id; /* For its next admission; 0 once that is over. */
    bool lost_server;          /* Its connection is to a server that was removed. */
    node_faults faults;
    node_checks *checks; /* Null when nothing is checked. */
} sim_node;

static inline double next_frame_at(const sim_node *node) {
    return node->first_frame_at + (double)node->frames / node->fps;
}

static inline void node_stall(sim_node *self, double now, double seconds) {
    if (now + seconds <= next_frame_at(self)) return;
    self->first_frame_at = now + fmin(seconds, 1e9);
    self->frames = 0;
}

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
    pictures pictures;
    ARRAY(rtk_client_id) kicked; /* Clients that have yet to hear of it. */
    rtk_error first_drop;        /* Of a client that wasn't kicked. */
};

/* drops.c: notices a client that is dropped although nobody meant it to be. */
/* These two are for peer_overrides, with the sim as `user`. */
void drops_note_kick(void *user, rtk_client_id id);
void drops_note_drop(void *user, const rtk_peer *peer, rtk_client_id id, const char *reason);
void drops_note_server_removed(rtk_sim *sim);
rtk_result drops_check(const rtk_sim *sim, rtk_error *error);

/* faults.c: faults that come and go on each node, as the seed decides. */
/* Begins and ends the node's spells, up to the sim's present. */
void faults_update(rtk_sim *sim, uint32_t node);
rtk_tick faults_first_tick(uint64_t seed);

#endif
