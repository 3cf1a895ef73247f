/* Whether a client holds its server's state. */
#ifndef SIM_CONVERGE_H
#define SIM_CONVERGE_H

#include "peer/peer.h"

/* To one quantisation step, for all that the client can see, and nothing more. A client that has no connection, and
 * isn't making one, passes. */
rtk_result converge_check(const rtk_peer *host, const rtk_peer *guest, rtk_error *error);

#endif
