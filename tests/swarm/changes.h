/* The swarm's changes at run time. */
#ifndef SWARM_CHANGES_H
#define SWARM_CHANGES_H

#include "swarm/parts.h"

enum { FEATURE_CHANGES = 1 << 29 };

/* Drawn apart from the other features, so that a seed keeps those. */
uint32_t changes_feature_of(uint64_t seed);
/* One change to the subject's mass, surface, shape, options or looks, if the game has them. Many are refused. */
void changes_make(const game *self, rtk_world *world, rtk_entity subject, uint64_t random);

#endif
