/* When a match pauses or changes its speed.
 *
 * Steady time passes at one tick a tick's length, whatever the scale, and all clocks are steered in it. The plan turns
 * it into a position among the world's ticks. The server fixes each change far enough ahead for every client to hear of
 * it first, so a client's present and its past each change speed at the very tick that the server does. */
#ifndef SESSION_TIME_PLAN_H
#define SESSION_TIME_PLAN_H

#include "base/bytes.h"

enum { TIME_PLAN_CHANGES = 48 };
#define LEAST_TIME_SCALE 0.05f
#define MOST_TIME_SCALE 4.0f

typedef struct time_change {
    double at, position; /* In ticks: its steady time, and the position then. */
    float scale;
    bool paused;
} time_change;

/* With no changes, steady time is the position. */
typedef struct time_plan {
    time_change changes[TIME_PLAN_CHANGES]; /* The latest, in order. */
    uint32_t count;
    uint64_t next_number; /* Changes are numbered from the match's first. */
} time_plan;

static inline time_change time_plan_last(const time_plan *self) {
    return self->count ? self->changes[self->count - 1] : (time_change){.scale = 1};
}
double time_plan_position(const time_plan *self, double steady);
/* Ticks of the world in each of steady time; 0 in a pause. */
double time_plan_rate(const time_plan *self, double steady);
/* When the position is first reached. */
double time_plan_steady(const time_plan *self, double position);
/* `at` is no earlier than the last change. */
void time_plan_add(time_plan *self, double at, float scale, bool paused);

/* Writes the changes from index `first` on, counted from the steady time and the position of `origin`. */
void time_plan_write(const time_plan *self, uint32_t first, const time_change *origin, byte_writer *out);
/* Takes the changes that come next. Only a reliable message may skip some. False when it is malformed. */
bool time_plan_read(time_plan *self, bool is_reliable, byte_reader *in);

#endif
