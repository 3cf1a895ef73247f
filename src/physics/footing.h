/* What a character stands on in this tick. */
#ifndef PHYSICS_FOOTING_H
#define PHYSICS_FOOTING_H

#include "physics/ground.h"

static const float STOP_SPEED = 0.02f;     /* With no input, anything slower is a standstill. */
static const float RESTING_METRES = 0.01f; /* A sleeper this near its height stays asleep. */

/* One tick of one character. footing_find fills in all from `has_footing` on. */
typedef struct character_tick {
    bodies *physics;
    entity *subject;
    const rtk_character_def *def;
    rtk_character_input input;
    rtk_character_state state;
    float dt;
    float scale, radius; /* Of its heights; and the capsule's, scaled. */
    rtk_vec3 up;         /* Against gravity. The body's own up axis follows it. */
    float gravity;
    float least_upness; /* Of the normal of ground that it can stand on. */

    bool has_footing;
    ground footing;
    float gap;           /* How far above its floating height it is. */
    rtk_vec3 steep_away; /* Level, out of a slope that is too steep; else zero. */
    bool faces_slope;    /* That is a slope, and no high step. */
    rtk_vec3 slip_away;  /* Level, off the character that it is on or in; else zero. */
    ground obstacle;     /* A loose body at its feet that it can't step onto. */
    bool confined;       /* Its sides hold it, and it can walk only along `way`. */
    rtk_vec3 way;
    bool ground_moves;
    rtk_vec3 carried_point; /* The point whose travel it takes on. */
    rtk_vec3 ground_travel;
    rtk_quat ground_turn;
} character_tick;

/* The upward speed that keeps a level velocity on the ground's slope. */
static inline float climb_for(const character_tick *self, rtk_vec3 velocity) {
    const rtk_vec3 normal = self->footing.normal;
    return -vec3_dot(level(velocity, self->up), normal) / vec3_dot(self->up, normal);
}

static inline rtk_vec3 ground_velocity(const character_tick *self) {
    return vec3_scale(self->ground_travel, 1 / self->dt);
}

/* Looks for ground, and for how that moves. Returns whether the character stands on it. */
bool footing_find(character_tick *self);

#endif
