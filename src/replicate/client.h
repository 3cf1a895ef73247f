/* The client's side of replication. It takes snapshots' bytes from the peer, and puts spawns, despawns and shared
 * records into the world through world/replica.h. The predicted set is handed back instead, to be compared. */
#ifndef REPLICATE_CLIENT_H
#define REPLICATE_CLIENT_H

#include "replicate/def.h"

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
/* Snapshots go on from about this tick, after a gap that the wire's short ticks may not span. */
void receiver_skip_to(snapshot_receiver *self, rtk_tick tick);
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
