/* One tick, the same on a server, in a client's prediction, and in a replay. */
#include "tick/ticker.h"

#include "input/frame.h"
#include "world/history.h"

void ticker_commit_writes(ticker *self) {
    if (self->world->changed[CHANGES_HISTORY].count == 0) return;
    bodies_wake_unsupported(world_bodies(self->world));
    world_commit(self->world);
    if (!self->world->authority || world_bodies(self->world)->history.length == 0) return;
    /* A server that checks its rollbacks saves the solver's state again: a body or joint that was made anew has lost
     * its warm start, which a replay from here must not give back. */
    bodies_sync(world_bodies(self->world));
    solver_history_save(world_bodies(self->world));
}

/* A body or joint that was replaced after physics starts the next tick cold. Were the old one's warm start saved, a
 * replay from this tick would give it to the new one. */
static void save_solver(bodies *physics) {
    if (physics->history.length > 0 && physics->world->any_changes[CHANGES_PHYSICS] & CHANGED_BODY)
        bodies_sync(physics);
    solver_history_save(physics);
}

static void end_tick(ticker *self) {
    rtk_world *world = self->world;
    input_end_tick(world);
    world_end_tick(world);
    save_solver(world_bodies(world));
    ++*(world->replaying ? &self->replayed_ticks : &self->ticks);
}

/* Steps the world by one tick, in this order: input, the game's step, physics, the game's `after_physics`, and the
 * record of what changed. A new tick and a replayed one both come here, which is why a replay gives the same result. */
void ticker_step(ticker *self) {
    rtk_world *world = self->world;
    ticker_commit_writes(self);
    world_begin_tick(world);
    /* Bodies that were spawned or changed between ticks must be there before the step moves them. */
    bodies_sync(world_bodies(world));
    self->begin_tick(self->peer);
    /* No physics step will rebuild the islands, whose members may be despawned meanwhile. */
    if (self->halted) groups_reset(world_bodies(world), GROUP_ISLAND);
    if (!self->halted) {
        if (self->step) self->step(world, world->dt, self->game);
        bodies_step(world_bodies(world));
        self->end_physics(self->peer);
        world_begin_after_physics(world);
        if (self->after_physics) self->after_physics(world, world->dt, self->game);
        bodies_wake_unsupported(world_bodies(world));
    }
    end_tick(self);
}

static uint32_t finish_replay(ticker *self) {
    rtk_world *world = self->world;
    uint32_t work = 0;
    while (world->tick < self->present) {
        ticker_step(self);
        work += world->rosters[ROSTER_AWAKE].count;
    }
    if (self->end_replay) self->end_replay(self->peer);
    bodies_end_replay(world_bodies(world));
    solver_history_save(world_bodies(world));
    return work;
}

/* The caller has put what it wants changed into the history at `tick`, which is no older than world_horizon. */
uint32_t ticker_replay(ticker *self, rtk_tick tick) {
    self->present = self->world->tick;
    bodies_begin_replay(world_bodies(self->world), tick);
    if (self->begin_replay) self->begin_replay(self->peer);
    return finish_replay(self);
}

void ticker_resume(ticker *self) {
    rtk_world *world = self->world;
    if (world->in_tick) {
        if (world_bodies(world)->stepped_run != world->run) {
            bodies_step(world_bodies(world));
            self->end_physics(self->peer);
        }
        bodies_wake_unsupported(world_bodies(world));
        end_tick(self);
    }
    if (world->replaying) (void)finish_replay(self);
    world->repeating = false;
}
