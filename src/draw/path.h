/* An entity's path through time as this peer knows it: the records received up to the newest snapshot, and its own
 * history for as long as it has simulated the entity. */
#ifndef DRAW_PATH_H
#define DRAW_PATH_H

#include "draw/state.h"

/* The two records that an entity is drawn between. */
typedef struct span {
    const record *from, *to;
    float along;
    bool eased;                  /* They are consecutive ticks of this peer's own. */
    rtk_tick from_tick, to_tick; /* Where the records differ. */
    moment when;
} span;

static inline const record *span_in_force(span drawn) { return drawn.eased ? drawn.to : drawn.from; }

/* At the time that the entity is drawn, and from the records that it is drawn from. */
span path_drawn(const display *shown, const entity *subject);
/* At any time, from the best records that there are for it. */
span path_span_at(const display *shown, const entity *subject, moment when);
/* Whether the history says where the entity really was, or is predicted to be, at that time. */
bool path_is_in_history(const entity *subject, moment when);

/* Relative to its parent, if it has one. */
rtk_transform path_transform(const display *shown, const entity *subject, span place);
/* The pose and velocities of an entity with no parent. */
rtk_ease_sample path_sample(const display *shown, const entity *subject, span place);
rtk_transform transform_blend(const rtk_transform *from, const rtk_transform *to, float along);

#endif
