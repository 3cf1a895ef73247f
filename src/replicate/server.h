/* The server's side of replication. It touches no link: packets and reliable messages pass through the peer.
 *
 * For each snapshot the replicator captures the world once. Then each client has a turn, in which its sender writes
 * what that client lacks, in a worker's memory. */
#ifndef REPLICATE_SERVER_H
#define REPLICATE_SERVER_H

#include "replicate/def.h"

typedef struct replicator replicator;           /* What all clients share. A turn only reads it. */
typedef struct snapshot_sender snapshot_sender; /* What the server keeps for one client. */
typedef struct send_worker send_worker; /* All that a turn writes to besides its sender, so one for each thread. */

typedef struct snapshot_sink {
    void *user;
    /* Starts a packet: the peer has written its own few bytes, and the snapshot's follow. */
    byte_writer (*begin_packet)(void *user);
    /* Sends it, and returns the sequence number that sender_acked will name. */
    uint64_t (*end_packet)(void *user, const byte_writer *packet);
    /* Queues a reliable, ordered message for receiver_message. False when the client is being dropped. */
    bool (*send_message)(void *user, const uint8_t *data, uint32_t size);
} snapshot_sink;

typedef struct snapshot_request {
    uint32_t budget_bytes; /* For all packets, with `packet_overhead_bytes` each, and for new spawn messages. */
    uint32_t packet_overhead_bytes;
    uint32_t backlog_bytes; /* Reliable data that is not yet acknowledged. */
    /* Of the link's reliable messages, whoever sent them: how many have been queued so far, and how many of those,
     * from the first on, the client is known to have handled. A spawn is a baseline only once it is among them. */
    uint64_t messages_queued, messages_delivered;
    /* The predicted set, most important first: visible, networked entities that exist. They are spawned before
     * others, and go before shared chunks, whole, as exact records for AUDIENCE_OWNER or AUDIENCE_PREDICTOR. */
    entity *const *predicted;
    const float *delays; /* Of each member, from 0 to 1; see draw/delay.h. Null for all 0. */
    uint32_t predicted_count;
    bool skips_set; /* There is a set, but this snapshot leaves it out. */
    /* In a pause. The world may have changed since another snapshot of this tick, and a client keeps only one state for
     * each. So this one has no chunks, and its set is no baseline. */
    bool repeats_tick;
} snapshot_request;

rtk_result replicator_create(rtk_world *world, const replicate_def *def, replicator **created, rtk_error *error);
/* Also destroys its senders. */
void replicator_destroy(replicator *self);
/* Begins the snapshot of the world's tick, which is later than the last one's: takes and empties CHANGES_WIRE. */
rtk_result replicator_capture(replicator *self, rtk_error *error);
/* Asks `can_see` again; a null sender or entity stands for all. */
void replicator_refresh_interest(replicator *self, snapshot_sender *one, entity *subject);

/* Null when memory runs out. Destroy it before its replicator. */
send_worker *send_worker_create(const replicator *owner);
void send_worker_destroy(send_worker *self);
/* Of the turns that it has run. */
const replicate_bytes *send_worker_bytes(const send_worker *self);

snapshot_sender *sender_create(replicator *owner, rtk_client_id client);
void sender_destroy(snapshot_sender *self);
void sender_set_room(snapshot_sender *self, uint32_t room);
/* Where distance is measured from; null is the client's avatar. With neither, distance hides nothing. */
void sender_set_focus(snapshot_sender *self, rtk_entity focus);
/* Optional: starts to fetch the memory of the clients whose turns come next. Either may be null. */
void sender_fetch_ahead(const snapshot_sender *next, const snapshot_sender *after_next);
/* Optional: the same for sender_acked, in two stages from 0. */
void sender_fetch_for_acks(const snapshot_sender *self, unsigned stage);
/* Brings the client's interest up to date. Once after each capture, before the next two. */
void sender_update_interest(snapshot_sender *self);
/* Whether the client may see the entity; its spawn may still be waiting. */
bool sender_can_see(const snapshot_sender *self, const entity *subject);
/* For the questions of server/secrecy.h. */
const struct visibility *sender_visibility(const snapshot_sender *self);
/* Writes the captured snapshot: first all of its reliable messages, then its packets. There is at least one packet,
 * unless the budget doesn't allow even that. Returns the bytes that the predicted set took, by which the caller
 * fits it to the cap. */
uint32_t sender_write(snapshot_sender *self, send_worker *worker, const snapshot_request *request,
                      const snapshot_sink *sink);
/* Whether the budget has lately been too short for all that changed. */
bool sender_is_rationed(const snapshot_sender *self);
void sender_acked(snapshot_sender *self, uint64_t sequence);
/* 0 to 1: how much of what the client can see has been spawned, and acknowledged at least once. */
float sender_progress(const snapshot_sender *self);

#endif
