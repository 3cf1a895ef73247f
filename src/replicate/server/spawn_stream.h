/* Which entities one client holds. Spawns, with their first record, and despawns go as reliable messages. */
#ifndef REPLICATE_SERVER_SPAWN_STREAM_H
#define REPLICATE_SERVER_SPAWN_STREAM_H

#include "replicate/server/acks.h"
#include "replicate/server/send_scratch.h"

/* A spawn or despawn so recent that it limits which snapshots can be the entity's baselines. */
typedef struct newcomer {
    uint32_t ordinal;
    bool spawned;
    snapshot_number since;
} newcomer;

typedef struct receipt {
    snapshot_number number;
    uint64_t messages; /* Once the link has delivered this many, the client has all of that snapshot's. */
} receipt;

typedef struct spawn_stream {
    bitset spawned;
    uint64_t spawned_hash; /* Equal for clients that hold the same entities. */
    uint32_t spawned_count, told_waiting;
    uint32_t told_room;
    bool introduced;
    uint32_t bytes_a_spawn;
    ARRAY(newcomer) newcomers; /* The oldest first. */
    ARRAY(receipt) receipts;
    ARRAY(uint64_t) meshes;         /* The hashes of those sent. */
    snapshot_number confirmed;      /* The client has the messages of every snapshot up to this one. */
    snapshot_number last_forgotten; /* No newcomer that has been forgotten is later than this. */
    snapshot_number updated;
} spawn_stream;

void spawn_stream_free(spawn_stream *self, const rtk_allocator *allocator);
/* Notes what the link has delivered, and forgets the newcomers that every baseline has passed. */
void spawn_stream_confirm(spawn_stream *self, const ack_table *acks, uint64_t messages_delivered);
/* Sends every despawn, then spawns: again those whose redaction has changed, the predicted set, and the nearest others
 * while `allowance` bytes last. False when memory runs out, and then the snapshot must not be written. */
bool spawn_stream_update(spawn_stream *self, visibility *view, send_scratch *scratch, const snapshot_request *request,
                         uint32_t allowance, post *out);
/* Ends the snapshot's messages. */
void spawn_stream_await(spawn_stream *self, snapshot_number now, const snapshot_request *request, const post *out);
float spawn_stream_progress(const spawn_stream *self, const visibility *view);

#endif
