/* A client's entities that it doesn't predict: sleepers take the server's newest state, and followers its state at
 * the interpolation clock. */
#ifndef PREDICT_FOLLOW_H
#define PREDICT_FOLLOW_H

#include "draw/display.h"
#include "predict/dropped.h"
#include "predict/entity.h"

typedef struct follow {
    rtk_world *world;
    display *shown;
    bool holds_sleepers; /* Whether this client predicts bodies at all. */
    moment *moments;     /* By tick: the interpolation time that each was stepped with, for replays. */
    uint32_t moment_count;
    uint64_t ghosts_run; /* The run of a replayed tick for which ghosts were last placed; 0 outside a replay. */
    dropped_entities dropped;
} follow;

bool follow_init(follow *self, rtk_world *world, display *shown);
void follow_free(follow *self);

/* Takes in what has arrived. */
void follow_receive(follow *self);
/* Moves followers to `past`, and lets spawns and despawns up to then take effect. */
void follow_advance(follow *self, moment past);
/* Lets every spawn that has arrived take effect now, as a client that has just joined should see them. */
void follow_show_all(follow *self);
/* Takes a networked entity out of the world, and leaves the scene's own entities on it where they are. */
void follow_discard(follow *self, entity *subject);
/* Stops predicting an entity whose state was known up to `tick`. */
void follow_take_over(follow *self, entity *subject, rtk_tick tick);
/* The newest received record, if it makes the entity a sleeper. */
const version *follow_sleeper_record(const follow *self, const entity *subject);

/* In a replay: puts the solid followers where they were at the world's tick. */
void follow_replay(follow *self);
void follow_end_replay(follow *self);

#endif
