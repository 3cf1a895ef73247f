/* What a character or a wheel stands on. */
#ifndef PHYSICS_GROUND_H
#define PHYSICS_GROUND_H

#include "base/vector.h"
#include "physics/bodies.h"

typedef struct ground {
    entity *body;   /* Null for one that Retick didn't make. */
    float distance; /* That the cast travelled. */
    rtk_vec3 point, normal;
} ground;

typedef struct ground_probe {
    rtk_vec3 origin, direction;
    float length;
    float radius;      /* 0 is a ray. */
    float half_height; /* Above 0, it is a capsule that is turned as the subject is. */
} ground_probe;

/* Sees what the subject's body would collide with on the server. */
bool ground_find(const bodies *self, const entity *subject, const ground_probe *probe, ground *found);
/* How the coming physics step moves a point that is fixed to the ground, and turns it. False when it doesn't. */
bool ground_travel(const bodies *self, const ground *under, rtk_vec3 point, rtk_vec3 *travel, rtk_quat *turn);
static inline bool ground_is_dynamic(const ground *under) {
    return under->body && entity_body(under->body)->type == RTK_BODY_DYNAMIC;
}
static inline bool ground_is_character(const ground *under) {
    return under->body && under->body->blueprint.def.character;
}

/* The share of its grip that a foot or tyre has there: all of it from the default friction up. A character's capsule
 * has no friction so that it slides along walls, which doesn't make it ice. */
static inline float ground_traction(const ground *under) {
    static const float FULL_FRICTION = 0.5f;
    if (!under->body || ground_is_character(under)) return 1;
    return float_min(under->body->blueprint.def.friction / FULL_FRICTION, 1);
}

/* What a controller does to dynamic ground, as accelerations of its own mass. */
typedef struct ground_load {
    rtk_vec3 weight;   /* Steady. */
    rtk_vec3 reaction; /* To its own change of velocity. */
    bool wakes;
} ground_load;

void ground_press(bodies *self, const entity *subject, const ground *under, const ground_load *load);

/* crevice.c: footing for a capsule that rests on its sides: between steep rocks, in a trench, or on a hole's rim. */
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
