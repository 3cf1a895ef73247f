/* Which bodies touch, and what began and ended in the last step. */
#ifndef PHYSICS_CONTACTS_H
#define PHYSICS_CONTACTS_H

#include "base/sort.h"
#include "retick/body.h"

struct bodies;

typedef struct contact_pair {
    uint64_t key; /* The lower body id, then the higher. */
    rtk_entity a, b;
    bool sensor;
} contact_pair;

typedef ARRAY(contact_pair) contact_pairs;

typedef struct contact_graph {
    contact_pairs pairs; /* By key. A pair stays while both bodies sleep, though the backend stops reporting it. */
    contact_pairs spare;
    contact_pairs held; /* During a replay: the pairs of the local bodies that it leaves out. */
    ARRAY(rtk_contact) reported;
} contact_graph;

static inline rtk_body_id pair_first(const contact_pair *self) { return (rtk_body_id)(self->key >> 32); }
static inline rtk_body_id pair_second(const contact_pair *self) { return (rtk_body_id)self->key; }

void contacts_free(contact_graph *self, const rtk_allocator *allocator);
/* Takes the backend's contacts after a step. */
void contacts_update(struct bodies *self);
/* Keeps the local bodies' pairs aside for a replay, and puts them back. */
void contacts_hold(struct bodies *self);
void contacts_release(struct bodies *self);

#endif
