/* Greedy clients, which make the server send the others far more than their links carry. Nobody else may be dropped
 * for it, and what is passed on must stay whole and in order. */
#ifndef SWARM_GREED_H
#define SWARM_GREED_H

#include "swarm/parts.h"

/* A bit of a plan's `features`. It is picked apart from the others, since it changes nothing in the game. */
enum { FEATURE_GREED = 1 << 30 };
enum { GREED_CLIENTS = 64 };

/* One peer's part in it. */
typedef struct greed {
    uint64_t random;
    float rpcs_a_second; /* 0 for a peer that isn't greedy. */
    uint32_t most_bytes, streams, sent;
    /* By client id. The first is a server's; the second is one past the last number heard, for relays and echoes. */
    bool is_greedy[GREED_CLIENTS];
    uint32_t heard[GREED_CLIENTS][RTK_RPC_STREAMS][2];
} greed;

uint32_t greed_feature_of(uint64_t seed);
/* Also narrows max_backlog_bytes, so that a short match can fill it. */
void greed_init(greed *self, uint64_t seed, uint32_t node, rtk_peer_def *def);
/* Also tells `servers` that this client is greedy, since it may be dropped before the server's game sees any of it. */
void greed_send(greed *self, greed *servers, rtk_peer *peer, double frame_seconds);
/* True for a greedy RPC, which it checks itself, and may set `wrong` for. A greedy client's own drop becomes a kick, so
 * that the witness, which allows no drop for a flood or a backlog, objects only when it strikes another. */
bool greed_hear(greed *self, rtk_peer *peer, rtk_event *event, const char **wrong);
/* Once the greedy have stopped: kicks those that are still far behind. True when the peer has nothing left to send. */
bool greed_settle(rtk_peer *peer);

#endif
