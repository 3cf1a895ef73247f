/* What the choice of predicted sets keeps for one entity, on a server. */
#ifndef SELECT_ENTITY_H
#define SELECT_ENTITY_H

#include "draw/entity.h"

typedef struct select_slot {
    float unsteadiness;      /* The share of recent snapshots in which its velocities changed. */
    entity_ref next_carrier; /* Scratch, for carriers.c. */
    float seen_delay;        /* Scratch for one cast, with a stamp of its own: see selection_rewind. */
    uint64_t seen_stamp;
} select_slot;

typedef struct selected_entity {
    displayed_entity base;
    select_slot slot;
} selected_entity;

static inline select_slot *entity_select(const entity *subject) { return &((selected_entity *)subject)->slot; }

/* carriers.c: on a server, finds what each body rides on or is held by, so that clients can draw the two together. */
/* How long a chain of riders on riders may be. */
enum { MAX_CARRIER_DEPTH = 8 };

/* Brings `record.carrier` of the awake bodies up to date. Once a snapshot, before it is captured. */
void carriers_update(rtk_world *world);

#endif
