/* The swarm's water. */
#ifndef SWARM_WATER_H
#define SWARM_WATER_H

#include "swarm/parts.h"

enum { FEATURE_WATER = 1 << 26 };

/* Drawn apart from the other features, so that a seed keeps those. */
uint32_t water_feature_of(uint64_t seed);
/* May turn a crate into a pool, if the game has water. All that games do to crates is then done to water too. */
void water_flood(const game *self, rtk_entity_def *def, uint64_t *random);

#endif
