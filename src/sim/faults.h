/* Faults that come and go on each node, as the seed decides. */
#ifndef SIM_FAULTS_H
#define SIM_FAULTS_H

#include "retick/sim.h"

/* All but RTK_FAULT_WRAP. */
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
    bool sent_away;
    double updated_at, drift, clock_error_seconds;
} node_faults;

void faults_init(node_faults *self, uint64_t seed);
/* Begins and ends the node's spells, up to the sim's present. */
void faults_update(rtk_sim *sim, uint32_t node);
rtk_tick faults_first_tick(uint64_t seed);

#endif
