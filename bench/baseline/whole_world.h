/* The baseline of the tick and rollback cases: plain Jolt, which steps, saves and restores everything. */
#ifndef BENCH_WHOLE_WORLD_H
#define BENCH_WHOLE_WORLD_H

#include "retick/entity.h"

typedef struct whole_world whole_world;

/* Jolt's types must be registered, as rtk_jolt_create does. */
RTK_LINKAGE whole_world *whole_world_create(uint32_t max_bodies, uint32_t max_contacts, uint32_t history_ticks,
                                            float tick_seconds);
RTK_LINKAGE void whole_world_destroy(whole_world *self);
/* A box or a sphere. Bodies are numbered from 0. One with a `spin` is set turning at that rate before each step. */
RTK_LINKAGE void whole_world_add(whole_world *self, const rtk_entity_def *def, float spin);
RTK_LINKAGE void whole_world_place(whole_world *self, uint32_t body, const rtk_motion *motion, bool awake);
/* Turns sleeping off, and readies the broad phase. Call it after the last body is placed. */
RTK_LINKAGE void whole_world_keep_awake(whole_world *self);
/* One step, with nothing saved. False if Jolt failed. */
RTK_LINKAGE bool whole_world_step(whole_world *self);
RTK_LINKAGE rtk_vec3 whole_world_position(const whole_world *self, uint32_t body);
/* Fills the contact cache, and saves the state that a rollback goes back to. */
RTK_LINKAGE void whole_world_mark(whole_world *self);
/* Restores that state, then steps and saves each tick of the history. False if Jolt failed. */
RTK_LINKAGE bool whole_world_roll_back(whole_world *self);
RTK_LINKAGE uint32_t whole_world_awake(const whole_world *self);

#endif
