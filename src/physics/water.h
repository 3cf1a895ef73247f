/* Water: finding what is in it, and what it does to bodies and to characters. */
#ifndef PHYSICS_WATER_H
#define PHYSICS_WATER_H

#include "physics/bodies.h"
#include "retick/water.h"

/* immersion.c: which water a body is in, and how much of it. */

/* A whole body. */
typedef struct immersion {
    const wet_part *parts; /* Valid until the next call. */
    uint32_t part_count;
    const entity *water; /* The one that holds its largest submerged part. */
    float volume, submerged;
} immersion;

/* False when the body is dry. The backend is up to date. */
bool immersion_find(bodies *self, const entity *root, immersion *found);
/* Of the waters that act on `root` and lie above `point`, the one whose surface is highest there; else null. `depth`
 * gets how far the point is under that surface. */
const entity *immersion_at(const bodies *self, const entity *root, rtk_vec3 point, float *depth);

static inline rtk_vec3 water_flow(const entity *water) {
    return quat_rotate(water->state->motion.rotation, water->blueprint.def.water->flow);
}

/* buoyancy.c: lift and drag on the bodies that are no characters. */
/* Before the backend is brought up to date for a step: has water that moves wake what it holds. */
void water_stir(bodies *self);
/* Adds the forces of the coming step to each awake body that doesn't have them yet. The backend is up to date before,
 * and after. */
void water_push(bodies *self);
/* The part of its weight that water leaves a body: 1 when it is dry, and 0 when it floats. */
float water_weight_share(bodies *self, const entity *root);

/* swimming.c: a character in deep water. */
struct character_tick;

typedef struct swim {
    float sunk; /* How far it is below the height at which it floats. */
    rtk_vec3 flow;
} swim;

/* Whether it swims in this tick, in place of standing or falling. */
bool swim_find(const struct character_tick *self, bool standing, swim *found);
/* Whether it is near enough to the surface to jump out. */
bool swim_allows_jump(const swim *self);
/* Whether the water gives a resting character a reason to be awake. */
bool swim_disturbs(const swim *self);
/* Sets its velocity. `way` is level, and at most 1 long. */
void swim_stroke(struct character_tick *self, const swim *in, rtk_vec3 way);

#endif
