/* Keeps a follower moving while its records are late: under the cap, through an outage, or when it is drawn ahead of
 * the newest snapshot. Past its newest record it is extrapolated; between records that are far apart it flies rather
 * than goes straight; and when a record shows that it was extrapolated wrongly, it rejoins its path at a bounded speed.
 *
 * A body is known to have stopped when its last two records have one pose, or a chunk has left it out. The server sees
 * to it that one of the two happens, so any other silence means that news is late. */
#ifndef DRAW_COAST_H
#define DRAW_COAST_H

#include "draw/entity.h"
#include "draw/estimate.h"

/* A record extrapolated, as far as it has been asked for. It only saves working the same out again. */
typedef struct coast_path {
    bool is_known, moves, has_ended;
    rtk_tick from;      /* The record's tick. */
    uint32_t ticks;     /* From then to `after`. */
    uint32_t patience;  /* Ticks after which a body that isn't falling slows to a stop. */
    rtk_tick missed_at; /* The tick of the next record, which the path misses by `miss`; 0 until that is worked out. */
    rtk_vec3 miss;
    trajectory flight;
    trajectory_ball before, after;
} coast_path;

/* How far from its path the body was drawn when the last record came. All of it dies away from `since` on. */
typedef struct coast_offset {
    bool is_active, has_floor;
    moment since;
    int32_t teleports;
    float lag_ticks; /* A start that was heard of late is played from its beginning. */
    rtk_vec3 shift, turn;
    float speed, spin, fade_seconds; /* They close at these rates, and then exponentially. */
    float floor;                     /* The least height that the shift may give. */
} coast_offset;

typedef struct coast_state {
    rtk_tick heard; /* The newest record that has been taken in. */
    bool has_stopped, has_rested;
    rtk_vec3 rested_at; /* Stands in for the ground on a client with no physics. */
    coast_path path;
    coast_offset offset;
} coast_state;

/* Only a client's entities have this part. */
typedef struct coasting_entity {
    displayed_entity base;
    coast_state coast;
} coasting_entity;

typedef struct coast_smoothing {
    float half_life_seconds, snap_distance;
} coast_smoothing;

/* The world-space motion to draw at `when`. False, leaving `motion` alone, when the records alone decide. */
bool coast_motion(rtk_world *world, const entity *subject, moment when, rtk_motion *motion);
/* Takes in what has arrived. `drawn` is when the entity was last drawn from its records, and it stays where it was
 * drawn then; null if it is not on show from them. */
void coast_take_in(rtk_world *world, entity *subject, const moment *drawn, coast_smoothing smoothing);
/* The tick of the newest record that had been taken in. */
rtk_tick coast_heard(const entity *subject);

#endif
