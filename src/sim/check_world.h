/* Checks one peer between frames. Each gives RTK_MISMATCH for a breach. */
#ifndef SIM_CHECK_WORLD_H
#define SIM_CHECK_WORLD_H

#include "peer/peer.h"

/* Every simulated state is valid, and every drawn pose finite. */
rtk_result check_finite(const rtk_peer *peer, rtk_error *error);
/* The world's counts, hierarchy and index of owners agree with its entities. */
rtk_result check_indexes(const rtk_peer *peer, rtk_error *error);
/* The frame stepped no more than its limits allow, and no history has outgrown its window. */
rtk_result check_bounds(const rtk_peer *peer, uint64_t ticks, uint64_t replayed_ticks, rtk_error *error);

#endif
