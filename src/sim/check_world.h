/* Checks a peer's world between frames. Each gives RTK_MISMATCH for a breach. */
#ifndef SIM_CHECK_WORLD_H
#define SIM_CHECK_WORLD_H

#include "peer/peer.h"
#include "world/compare.h"

/* Every simulated state is valid, and every drawn pose finite. */
rtk_result check_finite(const rtk_peer *peer, rtk_error *error);
/* The world's counts, hierarchy and index of owners agree with its entities. */
rtk_result check_indexes(const rtk_peer *peer, rtk_error *error);
/* The frame stepped no more than its limits allow, and no history has outgrown its window. */
rtk_result check_bounds(const rtk_peer *peer, uint64_t ticks, uint64_t replayed_ticks, rtk_error *error);

/* converge.c: whether a client holds its server's state. */
/* How far the copy of `truth` that snapshots give to a client may be off. */
tolerances wire_precision(const rtk_peer *host, const record *truth, rtk_client_id id);

/* To one quantisation step, for all that the client can see, and nothing more. A client that has no connection, and
 * isn't making one, passes. */
rtk_result converge_check(const rtk_peer *host, const rtk_peer *guest, rtk_error *error);

#endif
