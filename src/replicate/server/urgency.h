/* Estimates how wrongly one client is drawing a range of entities, and how much that matters to its player. A client
 * carries a late body on from its last two records, so the server does the same sum and compares it with the truth. */
#ifndef REPLICATE_SERVER_URGENCY_H
#define REPLICATE_SERVER_URGENCY_H

#include "replicate/server/spawn_stream.h"

/* Avatars and entities of raised priority, which are worth a chunk of their own. The same for all clients. */
typedef struct key_entities {
    bitset ordinals;
} key_entities;

/* Of a range's entities, at most SAMPLED_ENTITIES are looked at in one snapshot, in turn. */
enum { WATCHED_PLAYERS = 16, URGENCY_BLOCK = 32, SAMPLED_ENTITIES = 8, KEPT_SAMPLES = 512 };
enum { MAX_STRIDE = URGENCY_BLOCK / SAMPLED_ENTITIES };

/* The last two snapshots of a span that the client has, or soon will. */
typedef struct known_snapshots {
    snapshot_number last, before;
} known_snapshots;

/* Some entities of a block, and how wrong they are for any client that has `got`. Bit i of a mask is for item i. */
typedef struct sample {
    known_snapshots got;
    uint32_t first, members; /* The block's first ordinal, and a bit for each entity that was taken. */
    uint8_t count;
    uint8_t avatars, detailed; /* Masks: it is an avatar; its details have changed since. */
    uint8_t extended;          /* A mask: its distance from a focus isn't that of its own position. */
    float error[SAMPLED_ENTITIES], priority[SAMPLED_ENTITIES], reach_square[SAMPLED_ENTITIES];
    float x[SAMPLED_ENTITIES], y[SAMPLED_ENTITIES], z[SAMPLED_ENTITIES];
} sample;

/* The samples that a worker has taken in one snapshot, since most clients lack the same few snapshots of a block. It
 * starts afresh when it is full. */
typedef struct sample_cache {
    snapshot_number number;
    uint32_t count;
    uint16_t places[4 * KEPT_SAMPLES]; /* A hash table of indices in `kept`, plus 1. */
    sample kept[KEPT_SAMPLES];
} sample_cache;

/* What the estimates of one turn need to know of its client. */
typedef struct urgency_context {
    const capture_log *capture_log;
    const codec *codec;
    const spawn_stream *spawns;
    const visibility *interest;
    sample_cache *samples;
    const span *next_span, *spans_end; /* The acks, from the span in which the last range ended. */
    snapshot_number newest_acked;
    uint8_t offsets[MAX_STRIDE + 1]; /* By stride: which entities have their turn to be sampled. */
    const bitset *predicted;         /* The client's set, which brings it those entities anyway. */
    uint32_t player_count;
    rtk_vec3 players[WATCHED_PLAYERS]; /* Where the avatars nearest to the client's focus are. */
} urgency_context;

/* How badly the client needs a range. */
typedef struct range_urgency {
    uint32_t entries;     /* That its chunk would have. */
    uint32_t stalest;     /* Its first ordinal among those that have gone longest without being sent. */
    snapshot_number sent; /* When those were. */
    float score;          /* Weighted metres of error, times snapshots waited. 0 only when there is nothing to send. */
} range_urgency;

/* False when memory runs out. */
bool key_entities_update(key_entities *self, const capture_log *captures);
/* `newest_acked` is the newest snapshot of which the client has acknowledged any packet. */
urgency_context urgency_begin(const send_scratch *scratch, const spawn_stream *spawns, const visibility *interest,
                              const ack_table *acks, snapshot_number newest_acked, const bitset *predicted,
                              sample_cache *samples);
/* The range isn't empty, lies in one block of URGENCY_BLOCK ordinals, and comes after those asked about before. */
range_urgency urgency_of_range(urgency_context *self, uint32_t first, uint32_t end);

#endif
