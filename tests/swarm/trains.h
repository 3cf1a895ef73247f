/* The swarm's prefab with parts. */
#ifndef SWARM_TRAINS_H
#define SWARM_TRAINS_H

#include "swarm/parts.h"

enum { FEATURE_TRAINS = 1 << 27 };

/* Adds the prefab, and one train, if the game has them. */
rtk_result trains_furnish(const game *self, rtk_scene *scene, uint64_t random);
/* May spawn a train in place of the shot. */
bool trains_shoot(const game *self, rtk_world *world, const rtk_entity_def *shot, uint64_t *random);

#endif
