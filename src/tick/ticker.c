/* One tick, the same on a server, in a client's prediction, and in a replay. */
#include "tick/ticker.h"

#include "input/frame.h"
#include "world/actor.h"
#include "world/history.h"

void ticker_settle(ticker *self) {
    if (self->world->changed[CHANGES_HISTORY].count == 0) return;
    bodies_wake_unsupported(self->world->bodies);
    world_commit(self->world);
    if (!self->world->authority || self->world->bodies->history.length == 0) return;
    /* A body or joint that was made anew has lost its warm start, which a replay from here must not give back. */
    bodies_sync(self->world->bodies);
    solver_history_save(self->world->bodies);
}

void ticker_step(ticker *self) {
    rtk_world *world = self->world;
    ticker_settle(self);
    world_begin_tick(world);
    /* Bodies that were spawned or changed between ticks must be there before the step moves them. */
    bodies_sync(world->bodies);
    self->begin_tick(self->peer);
    /* The last islands would else outlive their members. */
    if (self->halted) groups_reset(world->bodies, GROUP_ISLAND);
    if (!self->halted) {
        if (self->step) self->step(world, world->dt, self->game);
        bodies_step(world->bodies);
        if (self->end_physics) self->end_physics(self->peer);
        world_begin_after_physics(world);
        if (self->after_physics) self->after_physics(world, world->dt, self->game);
        bodies_wake_unsupported(world->bodies);
    }
    input_end_tick(world);
    world_end_tick(world);
    solver_history_save(world->bodies);
    ++*(world->replaying ? &self->replayed_ticks : &self->ticks);
}

uint32_t ticker_replay(ticker *self, rtk_tick tick) {
    rtk_world *world = self->world;
    const rtk_tick present = world->tick;
    uint32_t work = 0;
    bodies_begin_replay(world->bodies, tick);
    self->begin_replay(self->peer);
    while (world->tick < present) {
        ticker_step(self);
        work += world->rosters[ROSTER_AWAKE].count;
    }
    self->end_replay(self->peer);
    bodies_end_replay(world->bodies);
    solver_history_save(world->bodies);
    return work;
}
