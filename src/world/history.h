/* The world through time: recording each tick, and going back to an earlier one. */
#ifndef WORLD_HISTORY_H
#define WORLD_HISTORY_H

#include "world/state.h"

void world_begin_tick(rtk_world *self);
/* Snaps what changed to the grid, and records it. */
void world_end_tick(rtk_world *self);
/* Does the same for writes from outside a tick, which count as part of the last one. */
void world_commit(rtk_world *self);

/* The oldest tick whose state is still known. */
static inline rtk_tick world_horizon(const rtk_world *self) {
    return self->tick > self->history_ticks ? self->tick - self->history_ticks : 0;
}
/* Makes `state` the entity's at `tick`, and forgets what it did after. The live state follows at the next rewind. */
void world_rewrite(rtk_world *self, entity *subject, rtk_tick tick, const record *state);
/* Makes `state` the entity's live state and its whole history, as of `tick`. */
void world_restart_history(rtk_world *self, entity *subject, rtk_tick tick, const record *state);

/* Goes back to the state at `tick`, undoing spawns and despawns. The ticks that follow are a replay. */
void world_rewind(rtk_world *self, rtk_tick tick);
/* Once back in the present: drops the spawns that the replay didn't repeat. */
void world_end_replay(rtk_world *self);
/* Makes `tick` the present without stepping, and forgets the history: for a client that connects or resyncs. */
void world_jump(rtk_world *self, rtk_tick tick);

#endif
