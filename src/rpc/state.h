/* What all of one peer's RPC senders, and a server's fair shares, have in common. */
#ifndef RPC_STATE_H
#define RPC_STATE_H

#include "rpc/charges.h"

typedef struct rpc_context {
    const rtk_peer_def *def;
    rtk_world *world;     /* Also gives the allocator, the log, and the place for errors. */
    byte_writer *message; /* The one being written or sent. */
    double now;           /* The frame's time, in seconds. */
    charges charges;
} rpc_context;

#endif
