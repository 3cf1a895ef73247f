/* Compares a client's prediction with the server's predicted set, and rolls back when they differ. */
#ifndef PREDICT_RECONCILE_H
#define PREDICT_RECONCILE_H

#include "input/upcoming.h"
#include "predict/cause.h"
#include "predict/follow.h"
#include "tick/ticker.h"

typedef struct snapshot_facts {
    rtk_tick tick;
    rtk_tick complete_tick; /* Every spawn and despawn up to this tick has been heard of. */
    bool own_input_late;    /* Since the last snapshot, a stand-in on the server differed from this client's input. */
} snapshot_facts;

typedef struct outcome {
    bool replayed, rolled_back;
    uint32_t work;
    rtk_rollback explanation;
} outcome;

typedef struct reconciler {
    rtk_world *world;
    ticker *runner;
    follow *follower;
    display *shown;
    tolerances within;
    uint32_t grace_ticks; /* How long a shared record may lag the predicted set before its silence counts. */
    rtk_tick compared;    /* The tick of the last set. */
    bool own_input_suspect;
    upcoming_inputs upcoming;
    ARRAY(verified) members;
} reconciler;

void reconciler_free(reconciler *self);
/* Give each member of the set, whose record must last until the next of the two calls after. */
void reconciler_add(reconciler *self, entity *subject, const record *state);
/* The snapshot's tick has been stepped, and is still in the history. */
outcome reconciler_compare(reconciler *self, const snapshot_facts *facts);
/* As a tick begins: gives the predicted entities that others drive their last known input. */
void reconciler_drive_others(const reconciler *self);
/* Starts over from the set, at the snapshot's tick. */
void reconciler_restart(reconciler *self, rtk_tick tick);

#endif
