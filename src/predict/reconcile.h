/* Compares a client's prediction with the server's predicted set, and rolls back when they differ. */
#ifndef PREDICT_RECONCILE_H
#define PREDICT_RECONCILE_H

#include "input/upcoming.h"
#include "predict/cause.h"
#include "predict/follow.h"
#include "tick/ticker.h"

/* What the comparison needs to know of a snapshot, beside its set. */
typedef struct snapshot_facts {
    rtk_tick tick;
    rtk_tick complete_tick; /* Every spawn and despawn up to this tick has been heard of. */
    bool own_input_late;    /* Since the last snapshot, a stand-in on the server differed from this client's input. */
} snapshot_facts;

typedef struct outcome {
    bool replayed;    /* For a rollback, or only to bring a new member up to the present. */
    bool rolled_back; /* The prediction was wrong. */
    uint32_t work;    /* Awake bodies times replayed ticks. */
    rtk_rollback explanation;
} outcome;

typedef struct reconciler {
    rtk_world *world;
    ticker *runner;
    follow *follower;
    display *shown;
    tolerances within;
    uint32_t grace_ticks;   /* How long a shared record may lag the predicted set before its silence counts. */
    rtk_tick compared;      /* The tick of the last set. */
    bool own_input_suspect; /* An input came late, and the player has not matched the server exactly since. */
    upcoming_inputs upcoming;
    ARRAY(server_member) members; /* Of the set that is about to be compared. */
} reconciler;

void reconciler_free(reconciler *self);
/* Gives one member of the set. Its record must last until reconciler_compare or reconciler_restart. */
void reconciler_add(reconciler *self, entity *subject, const record *state);
/* Compares the members with their prediction, and rolls back if need be. */
outcome reconciler_compare(reconciler *self, const snapshot_facts *facts);
/* As a tick begins: gives the predicted entities that others drive their last known input. */
void reconciler_drive_others(const reconciler *self);
/* On connecting or a resync: makes the set's tick the present, and its members the only predicted entities. */
void reconciler_restart(reconciler *self, rtk_tick tick);

#endif
