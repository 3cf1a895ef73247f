/* A client's two clocks, in seconds of the server's time since a tick that both know. The lead clock runs just far
 * enough ahead for input to arrive in time; the trail clock runs just far enough behind to have a snapshot on both
 * sides. Each is an offset from the client's own time, and changes by a few percent of speed. */
#ifndef PREDICT_CLOCK_H
#define PREDICT_CLOCK_H

#include "retick/base.h"

enum { CLOCK_SAMPLES = 64 };
/* Unacknowledged input is sent again at least this often. */
#define INPUT_RESEND_SECONDS (1.0 / 60)

/* Recent delays, of which the worst but one counts. */
typedef struct delay_window {
    double samples[CLOCK_SAMPLES];
    uint32_t count, next;
    uint32_t far_below; /* Samples in a row that say the path has become much quicker. */
    double worst, best;
} delay_window;

typedef struct clock_conditions {
    double frame_seconds; /* Since the last update. */
    double loss_up, loss_down, jitter_seconds;
    double tick_seconds, snapshot_seconds;
    double record_seconds; /* Between one entity's records, as they have been coming. */
    double input_delay_seconds, history_seconds, rewind_seconds;
} clock_conditions;

typedef struct clocks {
    delay_window up;   /* The server's time when input arrived, less the client's when it left. */
    delay_window down; /* The client's time when a snapshot arrived, less the server's at its tick. */
    double frame_seconds, loss_up, loss_down;
    double lead, trail;
    bool running, paused;
} clocks;

void clocks_hear_uplink(clocks *self, double delay);
void clocks_hear_snapshot(clocks *self, double delay);
/* Whether enough has been heard to start. */
bool clocks_are_informed(const clocks *self);
/* The server's time at which input sent now will arrive, at the very best. */
static inline double clocks_earliest_arrival(const clocks *self, double now) { return now + self->up.best; }
/* Each frame. Until they run, and when `restart`, both clocks go straight to where they should be. */
void clocks_update(clocks *self, double now, const clock_conditions *conditions, bool restart);

#endif
