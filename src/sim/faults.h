/* Faults that come and go on each node, as the seed decides. */
#ifndef SIM_FAULTS_H
#define SIM_FAULTS_H

#include "sim/state.h"

/* Begins and ends the node's spells, up to the sim's present. */
void faults_update(rtk_sim *sim, uint32_t node);
rtk_tick faults_first_tick(uint64_t seed);

#endif
