/* Lag compensation: what a player saw when their input was sampled. */
#ifndef REWIND_LAG_COMPENSATION_H
#define REWIND_LAG_COMPENSATION_H

#include "peer/peer.h"

/* Says what the last frame drew, for the input of `tick`. */
seen_clocks seen_clocks_of_last_frame(const rtk_peer *peer, rtk_tick tick);

#endif
