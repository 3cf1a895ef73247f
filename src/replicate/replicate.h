/* Snapshots: the server's side writes them for each client, and the client's side puts them into its world.
 * Neither touches a link: packets and reliable messages pass through the peer. */
#ifndef REPLICATE_REPLICATE_H
#define REPLICATE_REPLICATE_H

#include "world/world.h"

typedef struct replicate_def {
    float position_step, rotation_error_deg;
    rtk_vec3 gravity;
    uint32_t send_rate;
    /* The server's alone; see rtk_peer_def. */
    float interest_radius, interest_margin;
    bool (*can_see)(rtk_world *world, rtk_client_id client, rtk_entity entity, void *user);
    void *user;
} replicate_def;

/* Snapshot bytes so far, by what they carried. Entropy coding makes the split an estimate. */
typedef struct replicate_bytes {
    uint64_t framing, motion, slots[SLOT_COUNT];
} replicate_bytes;

/* The server's side. */

typedef struct replicator replicator;
typedef struct snapshot_sender snapshot_sender; /* What the server keeps for one client. */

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
} snapshot_request;

rtk_result replicator_create(rtk_world *world, const replicate_def *def, replicator **created, rtk_error *error);
/* Also destroys its senders. */
void replicator_destroy(replicator *self);
/* Begins the snapshot of the world's tick, which is later than the last one's: takes and empties CHANGES_WIRE. */
rtk_result replicator_capture(replicator *self, rtk_error *error);
/* Asks `can_see` again; a null snapshot sender or entity stands for all. */
void replicator_refresh_interest(replicator *self, snapshot_sender *one, entity *subject);
const replicate_bytes *replicator_bytes(const replicator *self);

snapshot_sender *sender_create(replicator *owner, rtk_client_id client);
void sender_destroy(snapshot_sender *self);
void sender_set_room(snapshot_sender *self, uint32_t room);
/* Where distance is measured from; null is the client's avatar. With neither, distance hides nothing. */
void sender_set_focus(snapshot_sender *self, rtk_entity focus);
/* Optional: starts to fetch the memory of the clients whose turns come next. Either may be null. */
void sender_fetch_ahead(const snapshot_sender *next, const snapshot_sender *after_next);
/* Brings the client's interest up to date. Once after each capture, before the next two. */
void sender_update_interest(snapshot_sender *self);
/* Whether the client may see the entity; its spawn may still be waiting. */
bool sender_can_see(const snapshot_sender *self, const entity *subject);
/* For the questions of replicate/secrecy.h. */
const struct visibility *sender_visibility(const snapshot_sender *self);
/* Writes the captured snapshot: first all of its reliable messages, then its packets. There is at least one packet,
 * unless the budget doesn't allow even that. Returns the bytes that the predicted set took, by which the caller
 * fits it to the cap. */
uint32_t sender_write(snapshot_sender *self, const snapshot_request *request, const snapshot_sink *sink);
/* Whether the budget has lately been too short for all that changed. */
bool sender_is_rationed(const snapshot_sender *self);
void sender_acked(snapshot_sender *self, uint64_t sequence);
/* 0 to 1: how much of what the client can see has been spawned, and acknowledged at least once. */
float sender_progress(const snapshot_sender *self);

/* The client's side. Spawns, despawns and shared records go straight to the world, through world/replica.h. */

typedef struct snapshot_receiver snapshot_receiver;

typedef struct set_member {
    entity_ref ref; /* Its spawn may not have arrived yet. */
    const record *state;
    float delay;
} set_member;

typedef struct predicted_set {
    rtk_tick tick;
    const set_member *members;
    uint32_t count;
} predicted_set;

/* `tick` is near the server's present one; the wire's short ticks are unwrapped from it. */
rtk_result receiver_create(rtk_world *world, const replicate_def *def, rtk_tick tick, snapshot_receiver **created,
                           rtk_error *error);
void receiver_destroy(snapshot_receiver *self);
/* False when the message is malformed or can't be stored, which ends the connection. */
bool receiver_message(snapshot_receiver *self, const uint8_t *data, uint32_t size);
/* Decodes and stores the snapshot's part of one packet, and gives its tick. False withholds the ack. */
bool receiver_packet(snapshot_receiver *self, byte_reader *in, rtk_tick *tick);
/* The newest predicted set that has arrived whole, which may be empty; null when it has been taken already.
 * Valid until the next receiver_packet. */
const predicted_set *receiver_take_set(snapshot_receiver *self);
/* The recent mean time between a changing entity's records. Under the cap it is longer than between snapshots. */
float receiver_gap_seconds(const snapshot_receiver *self);
/* 0 to 1: how much of what the server has for this client is spawned and has its first record. */
float receiver_progress(const snapshot_receiver *self);
const replicate_bytes *receiver_bytes(const snapshot_receiver *self);

#endif
