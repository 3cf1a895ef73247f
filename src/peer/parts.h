/* The parts of a frame, for a caller that has entered the peer; see calls.h. Each does nothing once the peer is being
 * destroyed, or is broken. */
#ifndef PEER_PARTS_H
#define PEER_PARTS_H

#include "peer/peer.h"

rtk_result peer_receive(rtk_peer *peer, double now);
rtk_result peer_step(rtk_peer *peer);
void peer_draw(rtk_peer *peer);
void peer_flush(rtk_peer *peer);
/* Between two parts: finishes a tick that was cut short, and does what callbacks have put off. */
void peer_settle(rtk_peer *peer);

#endif
