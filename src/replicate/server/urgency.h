/* Estimates how wrongly one client is drawing a range of entities, and how much that matters to its player. A client
 * carries a late body on from its last two records, so the server does the same sum and compares it with the truth. */
#ifndef REPLICATE_SERVER_URGENCY_H
#define REPLICATE_SERVER_URGENCY_H

#include "replicate/server/spawn_stream.h"

/* Avatars and entities of raised priority, which are worth a chunk of their own. Shared by all clients. */
typedef struct key_entities {
    bitset ordinals;
    snapshot_number updated;
} key_entities;

enum { WATCHED_PLAYERS = 16, MOST_APPRAISED = 64 };

typedef struct appraisal {
    const capture_log *capture_log;
    const codec *codec;
    const spawn_stream *members;
    const visibility *view;
    const ack_table *acks;
    snapshot_number newest_acked;
    const bitset *predicted; /* The client's set, which brings it those entities anyway. */
    uint32_t player_count;
    rtk_vec3 players[WATCHED_PLAYERS]; /* Where the avatars nearest to the client's focus are. */
} appraisal;

typedef struct need {
    uint32_t entries;
    float worth; /* Weighted metres of error, times snapshots waited. 0 only when there is nothing to send. */
} need;

/* False when memory runs out. */
bool key_entities_update(key_entities *self, const send_scratch *scratch);
/* `newest_acked` is the newest snapshot of which the client has acknowledged any packet. */
appraisal appraisal_begin(const send_scratch *scratch, const spawn_stream *members, const visibility *view,
                          const ack_table *acks, snapshot_number newest_acked, const bitset *predicted);
/* The range has at most MOST_APPRAISED ordinals. */
need appraise(const appraisal *self, uint32_t first, uint32_t end);

#endif
