/* RPCs as bytes, and a client's wait for the entities that they name. */
#ifndef RPC_RPC_H
#define RPC_RPC_H

#include "message/events.h"
#include "world/redact.h"
#include "world/world.h"

enum { RPC_MAX_NAME = 255, RPC_MAX_HEADER_BYTES = 64 + RPC_MAX_NAME + 5 * RTK_MAX_RPC_ENTITIES };
/* Where RPCs wait, the unreliable ones count as one more stream. */
enum { RPC_UNRELIABLE_STREAM = RTK_RPC_STREAMS, RPC_STREAMS };

static inline uint32_t rpc_stream_of(const rtk_event *rpc) {
    return rpc->unreliable ? RPC_UNRELIABLE_STREAM : rpc->stream;
}

typedef struct rpc_mail {
    /* On a client: RPCs in order, the first of which names an entity that isn't here yet. Each follows a byte that is
     * 1 once it has been delivered. */
    byte_queue waiting;
    ARRAY(rtk_entity) handles;
} rpc_mail;

void rpc_mail_free(rpc_mail *self, const rtk_allocator *allocator);

/* Checks a caller's def, and makes the event that its receivers will get. */
rtk_result rpc_from_def(rtk_world *world, const rtk_rpc_def *given, uint32_t max_bytes, rtk_event *rpc,
                        rtk_client_id *to);
void rpc_write(const rtk_world *world, const rtk_event *rpc, const ref_filter *filter, byte_writer *out);

typedef struct rpc_origin {
    rtk_client_id client;
    event_use *use;
    uint32_t player_count;
} rpc_origin;

/* On a server: turns a client's RPC into an event. The message says why not. */
rtk_result rpc_receive(rpc_mail *self, rtk_world *world, const rpc_origin *sender, byte_reader *in, uint32_t max_bytes,
                       event_queue *events, rtk_error *error);
/* On a server: brings an event that was held back up to the present. `entities` are its own. */
void rpc_renew(const rtk_world *world, rtk_event *rpc, rtk_entity *entities);
/* On a client: keeps the server's RPC until rpc_deliver. */
rtk_result rpc_hold(rpc_mail *self, const byte_reader *in, uint32_t max_bytes, rtk_error *error);
/* Turns the RPCs that are ready into events, in order for each stream of each sender. Every spawn up to `complete_tick`
 * that will ever come has come. */
rtk_result rpc_deliver(rpc_mail *self, rtk_world *world, rtk_tick complete_tick, event_queue *events, rtk_error *error);

#endif
