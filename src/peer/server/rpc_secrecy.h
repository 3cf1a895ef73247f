/* Keeps concealed entities out of the RPCs that a server sends or relays. */
#ifndef PEER_SERVER_RPC_SECRECY_H
#define PEER_SERVER_RPC_SECRECY_H

#include "peer/server/server.h"

/* Writes the RPC into the peer's message as this player gets it: an entity that a room or the game's rule hides from
 * them is null. One that names no entity is the same for all, and need be written only once. */
void rpc_write_for(rtk_peer *peer, const player *to, const rtk_event *rpc);

#endif
