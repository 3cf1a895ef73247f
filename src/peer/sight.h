/* Lag compensation: what a player saw when their input was sampled. */
#ifndef PEER_SIGHT_H
#define PEER_SIGHT_H

#include "peer/peer.h"

/* Says what the last frame drew, for the input of `tick`. */
input_sight sight_of_last_frame(const rtk_peer *peer, rtk_tick tick);

#endif
