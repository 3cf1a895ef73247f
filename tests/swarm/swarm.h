/* One match of the swarm: a game, its settings and its faults, all picked by a seed. */
#ifndef SWARM_SWARM_H
#define SWARM_SWARM_H

#include <retick/sim.h>

#include "swarm/greed.h"
#include "swarm/witness.h"

enum { SWARM_NODES = 5 };

typedef struct swarm_plan {
    uint64_t seed;
    uint32_t features, faults, crates, clients;
    double seconds;
    float fps; /* Of every player; 0 lets the seed pick each one's. */
    rtk_peer_def def;
    bool forgets_latch, verbose, takes_digest;
    /* Of the game and its peers. With one that refuses, a frame may fail and a link end, and that is no failure. */
    const rtk_allocator *allocator;
    bool allocator_refuses;
    uint64_t max_peer_bytes;
    void (*wrap_backend)(rtk_physics *backend); /* May be null. */
} swarm_plan;

typedef struct swarm_node {
    seat seat;
    witness witness;
    greed greed;
    rtk_physics *physics;
    rtk_logger logger;
    struct swarm *owner;
    double frame_seconds, retry_at, paused_until;
} swarm_node;

typedef struct swarm {
    swarm_plan plan;
    game game;
    rtk_sim *sim;
    struct secrets *secrets;
    uint64_t random;
    uint64_t digest;    /* Of every datagram and event so far, and at the end of the server's state. */
    bool calm;          /* Nobody meddles or leaves any more. */
    char failure[1024]; /* The first; empty while there is none. */
    swarm_node nodes[SWARM_NODES];
} swarm;

swarm_plan swarm_plan_of(uint64_t seed);
swarm *swarm_start(const swarm_plan *plan);
void swarm_play(swarm *self, double seconds);
void swarm_remove_node(swarm *self, uint32_t number);
/* Ends the faults, lets everybody join again, and converges. */
void swarm_finish(swarm *self);
void swarm_destroy(swarm *self);
/* All four. True when it passed; else `failure` says why. With workers in the plan's def, it plays the match without
 * them too, and the two must agree in every datagram and event. */
bool swarm_run(const swarm_plan *plan, char failure[1024]);

#endif
