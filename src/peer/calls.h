/* The way into and out of each public call that runs callbacks. */
#ifndef PEER_CALLS_H
#define PEER_CALLS_H

#include "peer/peer.h"

/* RTK_NOT_ALLOWED, with the world's error set, from a callback past `last`. Else peer_leave must follow. */
rtk_result peer_enter(rtk_peer *self, uintptr_t here, callback_kind last, const char *call, call_stack *outer);
/* Returns `result`, or RTK_OK if a callback destroyed the peer, which is then gone. */
rtk_result peer_leave(rtk_peer *self, const call_stack *outer, rtk_result result);
/* Logs the world's error, the first time, for a call that has no result. */
void peer_tell_of_refusal(rtk_peer *self);

#endif
