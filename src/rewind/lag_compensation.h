/* Lag compensation: a cast against the world as a player saw it.
 *
 * Each input says where its player's two drawing clocks stood. From that, the server and the player's own prediction
 * work out the same poses: the one from its history, and the other from the records that it received. */
#ifndef REWIND_LAG_COMPENSATION_H
#define REWIND_LAG_COMPENSATION_H

#include "draw/display.h"
#include "input/frame.h"
#include "replicate/server.h"
#include "select/selection.h"
#include "session/snapshot_log.h"

/* Says what the last frame drew, for the input of `tick`. `received` is null on a host. */
seen_clocks seen_clocks_of_last_frame(const display *shown, const snapshot_log *received, rtk_tick tick);

/* What a server knows of how one client draws the world. */
typedef struct remote_viewer {
    const selection *selection;
    const snapshot_sender *snapshot_sender; /* May be null. */
    bool predicts_bodies;
} remote_viewer;

/* Casts for `shooter`, whose player saw `seen`. `remote` is null when that player is this peer's own. */
rtk_result lag_compensated_cast(rtk_world *world, const rtk_peer_def *def, const entity *shooter,
                                const seen_clocks *seen, const remote_viewer *remote, const rtk_query *query,
                                rtk_hit *hit);

#endif
