/* Drawn poses and components. They are worked out when asked for, from the history or the records received, plus
 * offsets that fade; nothing here writes simulated state. */
#ifndef DRAW_DISPLAY_H
#define DRAW_DISPLAY_H

#include "draw/state.h"

rtk_transform display_transform(const display *self, const entity *subject);
/* The same transform, with the world-space velocities of the time that is drawn. */
rtk_ease_sample display_sample(const display *self, const entity *subject);
/* Once a frame, when the clocks have moved: notes where the avatars are drawn, if late bodies are to give way. */
void display_note_players(display *self, bool is_rationed, float elapsed);
bool display_shows(const display *self, const entity *subject);
void display_component(const display *self, const entity *subject, const component *kind, void *data);

/* Notes where an entity is drawn, before what it is drawn from is rewritten. */
void display_hold(display *self, entity *subject);
/* Gives every held entity the offset that keeps it where it was; the offsets then fade. */
void display_release(display *self);
/* The same for one entity. A correction fades quickly, and a change of view smoothly. */
void display_release_one(display *self, entity *subject, bool is_correction);
/* The share of a correction that is left after `elapsed` seconds. */
float display_fade_factor(const display *self, float elapsed);
/* Lets `elapsed` seconds pass for the entity's offsets. Corrections keep that share of their size. */
void display_fade(display *self, entity *subject, float elapsed, float keep);
bool display_has_offsets(const entity *subject);
/* Takes in new records without a jump, if they are for a time that has been drawn already. */
void display_catch_up(display *self, entity *subject, bool is_new);
/* Forgets the entity's offsets. */
void display_snap(display *self, entity *subject);

/* For fade.c: an entity's smooth fields as numbers, offsets included. Returns which components they are of. */
uint64_t display_numbers(const display *self, const entity *subject, float *numbers);
int32_t display_teleports(const display *self, const entity *subject);
/* How much of a change of view is still to be made up. */
float display_view_weight(const display_state *state);
/* Null when the entity has no offsets, or has teleported since they were made. */
const display_state *display_offsets(const entity *subject, const record *in_force);

/* timing.c: on a client, keeps each entity's delay, the records that it is drawn from, and its anchor, from frame to
 * frame. Whenever one of them changes by a step, an offset takes up the difference. */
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
