/* Whether a client holds its server's state. */
#ifndef SIM_CONVERGE_H
#define SIM_CONVERGE_H

#include "peer/peer.h"
#include "world/compare.h"

/* How far the copy of `truth` that snapshots give to a client may be off. */
tolerances wire_precision(const rtk_peer *host, const record *truth, rtk_client_id id);

/* To one quantisation step, for all that the client can see, and nothing more. A client that has no connection, and
 * isn't making one, passes. */
rtk_result converge_check(const rtk_peer *host, const rtk_peer *guest, rtk_error *error);

#endif
