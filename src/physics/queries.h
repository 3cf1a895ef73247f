/* The two halves of rtk_cast. */
#ifndef PHYSICS_QUERIES_H
#define PHYSICS_QUERIES_H

#include "physics/bodies.h"
#include "physics/room_filter.h"

/* Checks a query, and readies the backend for it. `shooter` may be null. */
rtk_result query_prepare(rtk_world *world, const rtk_query *given, bool supported, const entity *shooter,
                         query_filter *filter, rtk_body_query *query);
void query_cast(rtk_world *world, const rtk_body_query *query, rtk_hit *hit);

#endif
