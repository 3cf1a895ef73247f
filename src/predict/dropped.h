/* The scene entities that a client has dropped, because the entity that carried them went.
 *
 * The server says nothing of a scene entity that isn't networked, so the client lets go of it by itself, where it is.
 * A carrier that has only left the client's interest goes in the same way, so one that returns takes it up again. */
#ifndef PREDICT_DROPPED_H
#define PREDICT_DROPPED_H

#include "world/world.h"

typedef struct dropped_entity {
    rtk_entity handle;
    parent_state held; /* By whom, and how. */
    rtk_vec3 local_scale;
} dropped_entity;

/* All zero is an empty one. It has each entity once at most. */
typedef ARRAY(dropped_entity) dropped_entities;

/* Before `carrier` is discarded. */
void dropped_let_go(dropped_entities *self, rtk_world *world, const entity *carrier);
/* Gives back to the carriers that have returned what the game hasn't attached elsewhere since. */
void dropped_give_back(dropped_entities *self, rtk_world *world);

#endif
