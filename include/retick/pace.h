/* Pause and time scale. They change how often ticks happen, and never a tick's `dt` or its result. */
#ifndef RETICK_PACE_H
#define RETICK_PACE_H

#include "retick/peer.h"

/// Server only. Stops the ticks, or starts them again. Links and RPCs go on meanwhile; snapshots wait, but for a
/// joiner's. With clients, this and the next take effect after the slowest one's round trip and 0.2 s, at one tick on
/// all peers.
RTK_API rtk_result rtk_set_paused(rtk_peer *peer, bool paused);
/// Server only. Seconds of the game in each real second, from 0.05 to 4. Default 1. A pause keeps it.
RTK_API rtk_result rtk_set_time_scale(rtk_peer *peer, float scale);
/// What the server has set, as far as this peer has heard. It isn't rolled back, so a step must not depend on it.
RTK_API bool rtk_is_paused(const rtk_peer *peer);
/// Likewise.
RTK_API float rtk_time_scale(const rtk_peer *peer);

#endif
