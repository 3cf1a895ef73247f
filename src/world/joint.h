/* Joints as state: a frame on each body, fixed from where the bodies are when the joint is made. */
#ifndef WORLD_JOINT_H
#define WORLD_JOINT_H

#include "world/state.h"

/* `def` has been checked by joint_def_read. */
rtk_result joint_install(rtk_world *self, entity *holder, const rtk_joint_def *def);
/* False when the entity holds no joint, or an end doesn't exist. `*b` is null for the world. */
bool joint_ends(const rtk_world *self, const entity *holder, joint_state *joint, entity **a, entity **b);

void joint_wake_ends(rtk_world *self, const entity *holder);

#endif
