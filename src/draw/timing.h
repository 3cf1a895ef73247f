/* On a client: keeps each entity's delay, the records that it is drawn from, and its anchor, from frame to frame.
 * Whenever one of them changes by a step, an offset takes up the difference. */
#ifndef DRAW_TIMING_H
#define DRAW_TIMING_H

#include "draw/display.h"

/* Moves to a new frame, `elapsed` seconds after the last. `newest` is the newest snapshot's tick. */
void timing_advance(display *shown, moment present, moment past, rtk_tick newest, float elapsed);

/* For an entity that isn't on screen yet. */
void timing_begin(display *shown, entity *subject, float delay, bool from_received);
/* Records have arrived for it, which may name another carrier. */
void timing_hear(display *shown, entity *subject);
/* The predicted set of `tick` has it, with this delay. */
void timing_plan(entity *subject, rtk_tick tick, float delay, bool asleep);
/* Before its history starts over at `tick`, as a member of the set. */
void timing_join(display *shown, entity *subject, rtk_tick tick);
/* The client has started over, so a member takes its planned delay at once. */
void timing_restart(display *shown, entity *subject);
/* Before it stops being predicted. */
void timing_leave(display *shown, entity *subject, bool is_forecast);
/* Puts it on one of the two clocks at once, for a view that has no path between them. */
void timing_jump(display *shown, entity *subject, float delay);

#endif
