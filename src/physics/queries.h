/* Casts: the two halves of rtk_cast, and then the rewound cast that is made of them. */
#ifndef PHYSICS_QUERIES_H
#define PHYSICS_QUERIES_H

#include "physics/bodies.h"
#include "physics/room_filter.h"

/* Checks a query, and readies the backend for it. `shooter` may be null. */
rtk_result query_prepare(rtk_world *world, const rtk_query *given, bool supported, const entity *shooter,
                         query_filter *filter, rtk_body_query *query);
void query_cast(rtk_world *world, const rtk_body_query *query, rtk_hit *hit);
/* A backend's hit in its public form. */
rtk_hit query_hit(const rtk_world *world, const rtk_body_hit *found);
/* As a backend chooses between two. `nearest` has no id when nothing was hit yet. */
static inline bool hit_is_nearer(const rtk_body_hit *found, const rtk_body_hit *nearest) {
    return !nearest->id || found->fraction < nearest->fraction ||
           (found->fraction == nearest->fraction && found->id < nearest->id);
}

/* rewind.c: casts against bodies at poses other than their simulated ones. */
typedef enum sighting {
    SEEN_AS_IT_IS, /* The cast meets it at its simulated pose. */
    SEEN_ELSEWHERE,
    SEEN_NOWHERE /* The cast passes through it. */
} sighting;

/* Where a root with a body is to be for the cast. It fills `pose` for SEEN_ELSEWHERE. */
typedef sighting seen_pose_function(const void *context, const entity *root, pose_state *pose);

/* Who casts, and what they saw. Any function may be null. */
typedef struct shot {
    const entity *shooter;
    seen_pose_function *seen_pose;
    bool (*was_shown)(const void *context, const entity *collider); /* The cast passes through what wasn't. */
    const void *context;
    /* The record that a part was drawn with, for its shape. Null stands for the live one. */
    const record *(*seen_state)(const void *context, const entity *part);
} shot;

/* rtk_cast, asking `seen_pose` about every body that has lately changed. The world's state is left alone. */
rtk_result rewind_cast(rtk_world *world, const rtk_query *given, const shot *taken, rtk_hit *hit);

/* stand_in.c: casts against a body with the shapes that the shooter saw. */
/* The radius about the root's origin of those that differ from the present ones; negative when none does. */
float stand_in_radius(const bodies *self, const shot *taken, const entity *root);
/* Replaces `nearest` if the root, so shaped and at `pose`, is hit sooner. False when no stand-in can be made. */
bool stand_in_cast(bodies *self, const shot *taken, const entity *root, const pose_state *pose,
                   const rtk_body_query *query, rtk_body_hit *nearest);

#endif
