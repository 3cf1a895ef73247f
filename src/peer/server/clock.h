/* What a server does with time that it can't make up.
 *
 * After a short delay it runs ticks until it has caught up. After a long one, a stall, it skips that time. When its
 * ticks keep taking longer than they last, it is overloaded: it skips a little in every frame, so that the game runs
 * slowly but evenly, and tells clients its pace. */
#ifndef PEER_SERVER_CLOCK_H
#define PEER_SERVER_CLOCK_H

#include "peer/peer.h"

/* All zero is a server that keeps up. */
typedef struct server_clock {
    bool is_overloaded;
    bool has_stalled;       /* Before this frame, for longer than clients can absorb. */
    double skipped_seconds; /* In this frame. */
    double slowdown;        /* The share of the time that is being skipped. */
    double skipped_at, logged_at;

    /* While it is overloaded: the ticks in a frame, and a number that is being tried in their place, or 0. */
    uint32_t frame_ticks, trial_ticks;
    bool tries_more;
    double usual_rate; /* Ticks a second with `frame_ticks`. */
    double measured_seconds, measured_ticks, next_trial_at, trial_gap_seconds;
} server_clock;

/* Moves the peer's position on, and sets how many ticks its frame may run. */
void server_clock_advance(server_clock *self, rtk_peer *peer, double elapsed);

#endif
