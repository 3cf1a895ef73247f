/* What drawing keeps for one entity, on every peer. */
#ifndef DRAW_ENTITY_H
#define DRAW_ENTITY_H

#include <math.h>

#include "physics/bodies.h"
#include "retick/ease.h"

/* A tick, and a fraction of the way to the next. */
typedef struct moment {
    rtk_tick tick;
    float fraction;
} moment;

static inline moment moment_after(moment from, double ticks) {
    const double sum = (double)from.fraction + ticks, whole = floor(sum);
    if (whole < -(double)from.tick) return (moment){0, 0};
    return (moment){from.tick + (rtk_tick)(int64_t)whole, (float)(sum - whole)};
}
static inline double moment_ticks_until(moment from, moment to) {
    return (double)(int64_t)(to.tick - from.tick) + (double)to.fraction - (double)from.fraction;
}

/* What is added to a pose when it is drawn, to hide a jump in what it is drawn from. `turn` is a rotation vector. */
typedef struct pose_offset {
    rtk_vec3 shift, turn;
    rtk_vec3 stretch; /* Scale is multiplied by one plus this, so that it stays positive. */
    rtk_vec3 velocity, angular_velocity;
} pose_offset;

/* Numbers for the words of some components, in a pooled block. */
typedef struct number_block {
    float *numbers;
    uint32_t count;
    uint64_t components; /* A mask of the game's, as in a record. */
} number_block;

enum { PLAN_STEPS = 8 };

/* The delays that the last few predicted sets gave a member, the newest first. */
typedef struct delay_plan {
    rtk_tick tick;             /* Of the newest. */
    uint16_t ages[PLAN_STEPS]; /* In ticks before that. */
    float delays[PLAN_STEPS];
    uint8_t count; /* 0 when the entity isn't a member. */
    bool asleep;
} delay_plan;

/* How an entity is drawn: at what time, from which records, relative to what, and with which offsets. */
typedef struct display_state {
    float delay; /* See delay.h. */
    float haste; /* How much faster than the clocks its time passed in the last frame, as a share. */
    delay_plan plan;
    rtk_entity leader;     /* The body that woke it, whose delay it keeps until the server has planned its own. */
    rtk_tick history_from; /* The first tick of its history that prediction stands for. */
    rtk_tick known_from;   /* The game has seen its state at this tick, so its components must not go back before. */
    entity_ref anchor;     /* What it is drawn relative to: its carrier, or while `at_muzzle` its spawner. */
    bool at_muzzle;
    bool started_late;  /* It appeared behind its plan, and hasn't caught up. */
    bool has_appeared;  /* A frame has drawn it. */
    bool is_timed;      /* It has had a delay since it was last a sleeper. */
    bool from_received; /* Whether it is drawn from the server's records, rather than this peer's history. */
    bool held;          /* The `held_` members have how it was drawn, until display_release. */
    int32_t teleports;  /* The count that the offsets were made under; they don't apply across a teleport. */
    pose_offset correction, view_change;
    float view_change_seconds, view_change_left;
    number_block field_offsets;
    rtk_ease_sample held_pose;
    int32_t held_teleports;
    number_block held_fields;
    rtk_easing easing; /* Its own; all zero follows the one for all. */
} display_state;

typedef struct displayed_entity {
    physics_entity base;
    display_state display;
} displayed_entity;

static inline display_state *entity_display(const entity *subject) { return &((displayed_entity *)subject)->display; }

#endif
