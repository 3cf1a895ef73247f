/* Disjoint sets of entities, rebuilt when needed at a cost that follows only those that are joined. */
#ifndef PHYSICS_GROUPS_H
#define PHYSICS_GROUPS_H

#include "world/entity.h"

struct bodies;

typedef enum group_kind {
    GROUP_ISLAND,  /* Awake dynamic bodies that touch or are jointed, as of the last physics step. */
    GROUP_JOINTED, /* Bodies and the holders of the joints between them. */
    GROUP_KINDS
} group_kind;

typedef struct group {
    uint64_t stamp; /* When it is stale, the entity is alone. */
    entity *leader;
    entity *next; /* The members form a ring. */
    bool flagged; /* For the caller, on a leader. */
} group;

void groups_reset(struct bodies *self, group_kind kind);
void groups_join(struct bodies *self, group_kind kind, entity *a, entity *b);
/* The leader's. */
group *group_of(struct bodies *self, group_kind kind, entity *member);
entity *group_next(const struct bodies *self, group_kind kind, entity *member);

#endif
