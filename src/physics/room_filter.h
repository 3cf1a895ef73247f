/* Keeps the bodies of different rooms apart, by the filters that a backend is given with bodies and queries. */
#ifndef PHYSICS_ROOM_FILTER_H
#define PHYSICS_ROOM_FILTER_H

#include "physics/state.h"
#include "world/rooms.h"

/* Gives the def a filter if any part of the body is in a room. Other bodies have none, and cost nothing. */
void room_filter_body(bodies *self, const entity *root, rtk_body_def *def);

/* What a query may hit. It must outlive the query. */
typedef struct query_filter {
    const bodies *bodies;
    presence from;
    /* Optional: a further test of each collider. */
    bool (*is_target)(const void *context, const entity *collider);
    const void *context;
} query_filter;

/* Makes the query hit only what `caster` could touch. With a null one it hits every room. */
void room_filter_query(const bodies *self, const entity *caster, query_filter *filter, rtk_body_query *query);

#endif
