/* Footing for a capsule that rests on its sides: between steep rocks, in a trench, or on the rim of a hole. */
#ifndef PHYSICS_CREVICE_H
#define PHYSICS_CREVICE_H

#include "physics/ground.h"

typedef struct crevice_query {
    const entity *subject;
    float radius, half_height; /* Of its capsule. */
    rtk_vec3 up;
    float least_upness; /* Of the normal of ground that it can stand on. */
    bool stood; /* In the last tick. It then keeps to sides that are a little further off, as it does to stairs. */
    rtk_vec3 heading;   /* Where it wants to go; may be zero. */
    rtk_vec3 slip_away; /* Level: the way that it slides off another character. */
} crevice_query;

typedef struct crevice {
    ground footing; /* Its normal is that of a floor which would hold the capsule as the sides do. */
    float gap;      /* How far it would have to sink to touch the sides. */
    bool confined;  /* It can walk only along `way`. */
    rtk_vec3 way;   /* Level. Zero when no way leads toward the heading. */
} crevice;

/* False when the capsule touches nothing, or would slide off what it touches more steeply than it can walk. */
bool crevice_find(const bodies *physics, const crevice_query *query, crevice *found);

#endif
