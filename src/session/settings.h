/* A peer's options, and what follows from them. */
#ifndef SESSION_SETTINGS_H
#define SESSION_SETTINGS_H

#include "retick/peer.h"
#include <math.h>

/* Copies and checks a caller's def, and works out its defaults. */
rtk_result peer_def_read(rtk_peer_def *def, const rtk_peer_def *given, rtk_error *error);
/* The most ticks from one snapshot to the next. */
static inline uint32_t settings_snapshot_ticks(const rtk_peer_def *def) {
    return (def->tick_rate + def->send_rate - 1) / def->send_rate;
}
static inline uint32_t settings_hold_ticks(const rtk_peer_def *def) {
    return (uint32_t)lrintf(def->input_hold_seconds * (float)def->tick_rate);
}

#endif
