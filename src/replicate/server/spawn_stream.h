/* Which entities one client holds. Spawns, with their first record, and despawns go as reliable messages. */
#ifndef REPLICATE_SERVER_SPAWN_STREAM_H
#define REPLICATE_SERVER_SPAWN_STREAM_H

#include "replicate/server/acks.h"
#include "replicate/server/send_scratch.h"

/* A spawn or despawn so recent that it limits which snapshots can be the entity's baselines. */
typedef struct spawn_change {
    uint32_t ordinal;
    bool spawned;
    snapshot_number since;
} spawn_change;

/* A snapshot whose reliable messages are still on their way. */
typedef struct awaited_delivery {
    snapshot_number number;
    uint64_t messages; /* Once the link has delivered this many, the client has all of that snapshot's. */
} awaited_delivery;

/* Messages and packets overtake each other. So an entity's spawn is a baseline for chunks only once the client is known
 * to have it, and snapshots from before the spawn never are. Most of this struct keeps track of that. */
typedef struct spawn_stream {
    bitset spawned;
    uint64_t spawned_hash; /* Equal for clients that hold the same entities. */
    uint32_t spawned_count;
    uint32_t told_waiting; /* The spawns still to come, as the last message gave them. */
    uint32_t told_room;
    bool spawns_begun;                 /* A message of spawns has gone, even if empty. */
    uint32_t bytes_a_spawn;            /* A running mean. */
    ARRAY(spawn_change) spawn_changes; /* The oldest first. */
    ARRAY(awaited_delivery) deliveries;
    ARRAY(uint64_t) meshes;         /* The hashes of those sent. */
    snapshot_number confirmed;      /* The client has the messages of every snapshot up to this one. */
    snapshot_number last_forgotten; /* The latest of the spawn changes that have left the list. */
    snapshot_number updated;
} spawn_stream;

void spawn_stream_free(spawn_stream *self, const rtk_allocator *allocator);
/* Notes what the link has delivered, and forgets the spawn changes that every baseline has passed. */
void spawn_stream_confirm(spawn_stream *self, const ack_table *acks, uint64_t messages_delivered);
/* Sends every despawn, then spawns: again those whose redaction has changed, the predicted set, and the nearest others
 * while `allowance` bytes last. False when memory runs out, and then the snapshot must not be written. */
bool spawn_stream_update(spawn_stream *self, visibility *interest, send_scratch *scratch,
                         const snapshot_request *request, uint32_t allowance, message_batch *out);
/* Ends the snapshot's messages, and starts to wait for their delivery. */
void spawn_stream_await(spawn_stream *self, snapshot_number current, const snapshot_request *request,
                        const message_batch *out);
float spawn_stream_progress(const spawn_stream *self, const visibility *interest);

#endif
