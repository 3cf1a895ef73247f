/* Cuts one client's ordinals into sections, and decides which go first when they can't all go. */
#ifndef REPLICATE_SCHEDULE_H
#define REPLICATE_SCHEDULE_H

#include "replicate/roll.h"

typedef struct section {
    uint32_t first, end;
    uint32_t start;        /* Where to begin, going round: at what has waited longest. */
    uint64_t members_hash; /* Of the client's entities in it that changed lately. */
    uint64_t newcomers_hash;
    snapshot_number disturbed; /* Its latest newcomer; UINT64_MAX while one is unconfirmed. */
    float urgency;
} section;

typedef enum schedule_kind {
    SCHEDULE_WHOLE,   /* One section: for a client that sees a small part of the world, in which little moves. */
    SCHEDULE_SHARED,  /* In the order of their ordinals. */
    SCHEDULE_RATIONED /* Smaller ones, the most urgent first. */
} schedule_kind;

typedef struct schedule {
    ARRAY(section) sections; /* In the order to send. */
    /* The last cut, which the next client can use if it holds the same entities. */
    ARRAY(section) cut;
    snapshot_number cut_number;
    uint64_t cut_for;
    bool cut_fine;
} schedule;

void schedule_free(schedule *self, const rtk_allocator *allocator);
/* False when memory runs out. */
bool schedule_make(schedule *self, const workbench *bench, const roll *members, const sight *view, const ledger *acks,
                   schedule_kind kind);

#endif
