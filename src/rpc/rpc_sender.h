/* Gives one link its RPCs no faster than it can send them, and reports the backlog. It goes only by the link's figures
 * at the start of the frame, which a recording keeps, so that a replay makes the same decisions. */
#ifndef RPC_RPC_SENDER_H
#define RPC_RPC_SENDER_H

#include "link/link.h"
#include "retick/stats.h"
#include "rpc/back_pressure.h"
#include "rpc/rpc_queue.h"
#include "rpc/state.h"

enum { RPC_SENDER_BATCHES = 16 };

/* The part of max_backlog_bytes beyond which clients are slowed. */
static inline uint32_t rpc_crowd_bytes(const rtk_peer_def *def) { return def->max_backlog_bytes / 4; }

/* RPCs that the link has been given, and that are acknowledged once `last_message` is. */
typedef struct rpc_batch {
    uint64_t last_message;
    uint32_t bytes;
} rpc_batch;

/* All zero is an empty one, which needs rpc_sender_begin_frame before it is used. */
typedef struct rpc_sender {
    rpc_context *context;
    peer_link *link;
    rpc_queue queue;
    link_outlook outlook;
    double room_bytes;      /* What the link may still be given in this frame. */
    double paid_room_bytes; /* The same for what clients caused. */
    double paid_rate_bytes; /* What that is held to, a second, since it congested the path; or 0. */
    uint32_t given_bytes;   /* In this frame. */
    uint64_t own_bytes;     /* So far, of the RPCs that are neither charged to a client nor replies to this one. */
    uint64_t passed_bytes;  /* So far, of all that it gave the link. */
    double frame_time, busy_time;
    /* For how long clients have had more than their part of the backlog: while the link flowed, and while it didn't. */
    double crowded_flowing_seconds, crowded_quiet_seconds;
    double warned_seconds; /* The wait that the log last told of, or 0. */
    rpc_batch batches[RPC_SENDER_BATCHES];
    uint32_t batch_count;
} rpc_sender;

/* Where the message that the context holds is to wait. */
typedef struct rpc_label {
    rtk_client_id sender, payer;
    uint32_t stream;
    uint32_t charge; /* See rpc/charges.h; 0 for none. */
    bool is_reply;   /* The receiver itself caused it. */
} rpc_label;

void rpc_sender_free(rpc_sender *self);
/* Lets it queue RPCs before its first frame begins. */
void rpc_sender_open(rpc_sender *self, rpc_context *context, peer_link *link);
/* After the link has received. `id` is the client whose connection this is. */
void rpc_sender_begin_frame(rpc_sender *self, rpc_context *context, peer_link *link, rtk_client_id id);
/* Whether the context's message stays within max_backlog_bytes. */
bool rpc_sender_has_room(const rpc_sender *self);
/* Whether the RPCs that clients caused have filled their part of it. So that a receiver can't slow the others for
 * good, a link that flows says so only for the time-out, and a quiet one for as long as a player's place is kept. */
bool rpc_sender_is_crowded(const rpc_sender *self);
/* Whether it stayed crowded beyond that while it flowed, so that clients were free to fill the rest. */
bool rpc_sender_was_overrun(const rpc_sender *self);
/* Sends or queues the context's message, which is left as it was. A link that can't take a reliable one is closed. */
rtk_result rpc_sender_send(rpc_sender *self, const rpc_label *label);
/* These three overwrite the context's message. The first gives the link its fill. */
void rpc_sender_flush(rpc_sender *self);
/* Gives it all of the server's default stream, which what is sent next must not overtake. */
void rpc_sender_flush_default_stream(rpc_sender *self);
/* Before the link is closed: gives it what its last packets can hold. */
void rpc_sender_finish(rpc_sender *self);
/* Forgets the RPCs that a client caused. */
void rpc_sender_discard(rpc_sender *self, rtk_client_id payer);

/* The link's unacknowledged reliable data, without the RPCs. */
uint32_t rpc_sender_other_backlog(rpc_sender *self);
/* Right after rpc_sender_begin_frame. */
link_load rpc_sender_load(const rpc_sender *self);
void rpc_sender_report(const rpc_sender *self, rtk_client_stats *stats);

#endif
