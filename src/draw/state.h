/* The data that the drawing files share. */
#ifndef DRAW_STATE_H
#define DRAW_STATE_H

#include "draw/entity.h"
#include "draw/shove.h"

/* One peer's picture of its world. It holds no poses, only the two clocks between which each entity is drawn (see
 * delay.h) and the settings for smoothing. On a server the two clocks are one. */
typedef struct display {
    rtk_world *world;
    float half_life_seconds, snap_distance, view_blend_seconds;
    rtk_easing easing;
    moment present; /* The last tick stepped, and how far the next is along. */
    moment past;    /* The interpolation clock. */
    float slowing;  /* 1 less the time scale of the past. */
    shovers players;
} display;

/* The present is drawn on the way to the last tick stepped, from the one before. */
static inline moment display_present(const display *self) {
    return (moment){self->present.tick - 1, self->present.fraction};
}
/* How far apart the two clocks are. */
static inline double display_span_ticks(const display *self) {
    const double ticks = moment_ticks_until(self->past, display_present(self));
    return ticks > 0 ? ticks : 0;
}
/* The time at which the entity is drawn. */
static inline moment display_moment(const display *self, const entity *subject) {
    const float delay = entity_display(subject)->delay;
    if (delay == 0) return display_present(self);
    return delay == 1 ? self->past : moment_after(self->past, (double)(1 - delay) * display_span_ticks(self));
}

#endif
