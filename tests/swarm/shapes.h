/* The swarm's cylinders, terrain, centres of mass and wide layers. */
#ifndef SWARM_SHAPES_H
#define SWARM_SHAPES_H

#include "swarm/parts.h"

enum { FEATURE_SHAPES = 1 << 28 };

/* Drawn apart from the other features, so that a seed keeps those. */
uint32_t shapes_feature_of(uint64_t seed);
/* May give a body some of them, if the game has them. */
void shapes_vary(const game *self, rtk_entity_def *def, uint64_t *random);

#endif
