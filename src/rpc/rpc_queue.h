/* The RPCs that wait for room on one link.
 *
 * The link has a single reliable stream, in which a large message holds up all that follow. So RPCs wait here, and the
 * link is given only what it can send at once. Each stream of each sender has a lane, in which order is kept. The
 * lanes take turns by bytes, as in fair queueing, and a large RPC leaves in parts, between which other lanes have
 * their turns. */
#ifndef RPC_RPC_QUEUE_H
#define RPC_RPC_QUEUE_H

#include "base/bytes.h"
#include "link/spool.h"
#include "rpc/rpc.h"

typedef struct queued_rpc {
    double time;
    uint32_t size;
    rtk_client_id payer; /* The client that made the server send it, or 0. */
    uint32_t charge;     /* See rpc/charges.h; 0 for none. */
} queued_rpc;

typedef struct rpc_lane {
    rtk_client_id sender;
    uint32_t stream;      /* Up to RPC_UNRELIABLE_STREAM. */
    spool rpcs;           /* Each is a queued_rpc and its bytes. */
    uint32_t unpaid;      /* How many of them have no payer. */
    uint32_t taken_bytes; /* Of the first. */
    uint32_t number;      /* Names the first one's parts. */
    double turn;          /* On the queue's clock. */
} rpc_lane;

typedef struct rpc_queue {
    ARRAY(rpc_lane) lanes; /* The first `busy` have RPCs; the rest keep their memory for later. */
    uint32_t busy, next_number;
    uint32_t bytes;      /* With the whole of an RPC that has partly left. */
    uint32_t paid_bytes; /* Those of them that have a payer. */
    double clock;        /* The bytes that a lane which had always been busy would have sent. */
} rpc_queue;

/* The front of a lane. It is valid until the queue changes. */
typedef struct rpc_part {
    queued_rpc rpc;
    const uint8_t *data;
    uint32_t size, number;
    bool is_first, is_last;
} rpc_part;

void rpc_queue_free(rpc_queue *self, const rtk_allocator *allocator);
/* Gives back the memory that a burst took. */
void rpc_queue_trim(rpc_queue *self, const rtk_allocator *allocator);
/* False when memory runs out. */
bool rpc_queue_push(rpc_queue *self, const rtk_allocator *allocator, rtk_client_id sender, uint32_t stream,
                    const queued_rpc *rpc, const void *data);

/* Null when there is no such lane. */
rpc_lane *rpc_queue_find(const rpc_queue *self, rtk_client_id sender, uint32_t stream);
/* The lane whose turn it is, or null. With `unpaid_only`, a lane needs an RPC without a payer to get one. */
rpc_lane *rpc_queue_next(const rpc_queue *self, uint32_t part_bytes, bool unpaid_only);
rpc_part rpc_queue_peek(const rpc_queue *self, const rpc_lane *lane, uint32_t part_bytes);
/* Removes what was peeked at. `lane` may then be another one. */
void rpc_queue_take(rpc_queue *self, rpc_lane *lane, const rpc_part *part);

/* The part of `bytes` that has left already. */
uint32_t rpc_queue_taken_bytes(const rpc_queue *self);
/* When the longest-waiting RPC was queued; `now` if there is none. */
double rpc_queue_oldest_time(const rpc_queue *self, double now);

/* Sees each RPC and may change its `charge`. Returning false removes it; `begun` is its lane if a part has left. */
typedef bool rpc_filter(void *user, queued_rpc *rpc, const rpc_lane *begun);
void rpc_queue_filter(rpc_queue *self, rpc_filter *keep, void *user);
/* The payer of the most bytes, or 0. */
rtk_client_id rpc_queue_largest_payer(const rpc_queue *self);
uint32_t rpc_queue_bytes_paid_by(const rpc_queue *self, rtk_client_id payer);
/* Moves what `payer` has in the server's lanes to its own, if that is over `bytes`, so that the rest can pass. */
void rpc_queue_set_aside(rpc_queue *self, const rtk_allocator *allocator, rtk_client_id payer, uint32_t bytes);

#endif
