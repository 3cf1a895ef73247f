/* Runs the scripts' rules in each tick: on the server, in prediction and in replays. */
#ifndef GODOT_RULES_H
#define GODOT_RULES_H

#include "state.h"

/* The peer's callbacks. `user` is the session. */
void rules_step(rtk_world *world, float dt, void *user);
void rules_after_physics(rtk_world *world, float dt, void *user);

/* Takes what scripts wrote outside ticks, to the entities that this peer decides. */
void rules_capture(session *game);
/* Gives the variables their values between ticks: simulated where this peer decides them, and else drawn. */
void rules_present(session *game);

#endif
