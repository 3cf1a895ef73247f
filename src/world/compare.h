/* Where two records of one entity differ. */
#ifndef WORLD_COMPARE_H
#define WORLD_COMPARE_H

#include "retick/event.h"
#include "world/world.h"

typedef enum difference_kind {
    DIFFERS_NOT,
    DIFFERS_IN_EXISTENCE,
    DIFFERS_IN_COMPONENT, /* One has it and the other doesn't. */
    DIFFERS_IN_FIELD,
    DIFFERS_IN_POSITION,
    DIFFERS_IN_ROTATION,
    DIFFERS_IN_VELOCITY,
    DIFFERS_IN_ANGULAR_VELOCITY,
    DIFFERS_IN_SLEEP
} difference_kind;

typedef struct difference {
    difference_kind kind;
    const component *component;
    const field *field;
} difference;

typedef struct tolerances {
    float position; /* On each axis. */
    float rotation, velocity, angular_velocity;
    bool exact;        /* Compares every bit, sleep too, and ignores the rest of this struct. */
    bool exact_fields; /* Ignores the fields' own tolerances. */
    bool owner_fields; /* Whether the owner-only fields are known. */
    slot_set ignored_slots;
} tolerances;

/* Between two sets of its component's words: by more than its tolerance, or at all when `exact`. */
bool field_differs(const rtk_world *world, const field *self, const int32_t *a, const int32_t *b, bool exact);

/* The first difference: discrete ones come before motion. The input is never compared. Null is a record of an entity
 * that doesn't exist. */
difference records_compare(const rtk_world *world, const record *a, const record *b, const tolerances *within);

/* describe.c: a difference between two records, in words. */
/* Fills the field and both values of an explanation. */
void difference_describe(const rtk_world *world, difference found, const record *predicted, const record *server,
                         rtk_rollback *explanation);

#endif
