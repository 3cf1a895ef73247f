/* Estimates how wrongly one client is drawing a range of entities, and how much that matters to its player. A client
 * carries a late body on from its last two records, so the server does the same sum and compares it with the truth. */
#ifndef REPLICATE_SERVER_URGENCY_H
#define REPLICATE_SERVER_URGENCY_H

#include "replicate/server/spawn_stream.h"

/* Avatars and entities of raised priority, which are worth a chunk of their own. The same for all clients. */
typedef struct key_entities {
    bitset ordinals;
} key_entities;

enum { WATCHED_PLAYERS = 16, URGENCY_MAX_ORDINALS = 64 };

/* What the estimates of one turn need to know of its client. */
typedef struct urgency_context {
    const capture_log *capture_log;
    const codec *codec;
    const spawn_stream *spawns;
    const visibility *interest;
    const ack_table *acks;
    snapshot_number newest_acked;
    const bitset *predicted; /* The client's set, which brings it those entities anyway. */
    uint32_t player_count;
    rtk_vec3 players[WATCHED_PLAYERS]; /* Where the avatars nearest to the client's focus are. */
} urgency_context;

/* How badly the client needs a range. */
typedef struct range_urgency {
    uint32_t entries; /* That its chunk would have. */
    float score;      /* Weighted metres of error, times snapshots waited. 0 only when there is nothing to send. */
} range_urgency;

/* False when memory runs out. */
bool key_entities_update(key_entities *self, const capture_log *captures);
/* `newest_acked` is the newest snapshot of which the client has acknowledged any packet. */
urgency_context urgency_begin(const send_scratch *scratch, const spawn_stream *spawns, const visibility *interest,
                              const ack_table *acks, snapshot_number newest_acked, const bitset *predicted);
/* The range has at most URGENCY_MAX_ORDINALS ordinals. */
range_urgency urgency_of_range(const urgency_context *self, uint32_t first, uint32_t end);

#endif
