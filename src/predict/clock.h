/* A client's two clocks, in seconds of the server's time since a tick that both know. The lead clock runs just far
 * enough ahead for input to arrive in time; the trail clock runs just far enough behind to have a snapshot on both
 * sides. Each is an offset from the client's own time, and changes by a few percent of speed.
 *
 * A server that stalls or is overloaded skips time, and says how much. Delays are measured on its real time, which
 * includes that, so they stay true; only the targets are turned into the time of its ticks. */
#ifndef PREDICT_CLOCK_H
#define PREDICT_CLOCK_H

#include "retick/base.h"

enum { CLOCK_SAMPLES = 64 };
/* Input that has just changed is sent again at least this often. */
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

/* From the server's real time to that of its ticks. All zero for one that has always kept up. */
typedef struct server_time {
    double skipped, at;   /* It had skipped this much by that real time. */
    double slowdown;      /* And is skipping this share of the time. */
    double frame_seconds; /* Of ticks that it then runs at once. */
    bool is_unsteady;     /* It has skipped time lately. */
} server_time;

static inline double server_tick_time(const server_time *self, double real_time) {
    return real_time - self->skipped - self->slowdown * (real_time - self->at);
}

typedef struct clocks {
    server_time server;
    delay_window up;   /* The server's time when input arrived, less the client's when it left. */
    delay_window down; /* The client's time when a snapshot arrived, less the server's at its tick. */
    double frame_seconds, loss_up, loss_down;
    double lead, trail;
    bool running, paused;
} clocks;

void clocks_hear_uplink(clocks *self, double delay);
void clocks_hear_snapshot(clocks *self, double delay);
/* Whether a snapshot's delay is far beyond those of late. */
bool clocks_find_late(const clocks *self, double delay);
/* Whether enough has been heard to start. */
bool clocks_are_informed(const clocks *self);
/* The server's time at which input sent now will arrive, at the very best. */
static inline double clocks_earliest_arrival(const clocks *self, double now) {
    return server_tick_time(&self->server, now + self->up.best);
}
/* How many packets, INPUT_RESEND_SECONDS apart, the lead leaves time for, and one more that a quick trip would. */
uint32_t clocks_input_repeats(const clocks *self);
/* Each frame. Until they run, and when `restart`, both clocks go straight to where they should be. */
void clocks_update(clocks *self, double now, const clock_conditions *conditions, bool restart);

#endif
