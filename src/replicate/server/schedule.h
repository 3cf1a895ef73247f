/* Cuts one client's ordinals into sections, and decides which go first when they can't all go. */
#ifndef REPLICATE_SERVER_SCHEDULE_H
#define REPLICATE_SERVER_SCHEDULE_H

#include "base/sort.h"
#include "replicate/server/urgency.h"

/* While the budget is short, sections begin and end at multiples of this, except around key entities. */
enum { RATIONED_BLOCK = URGENCY_BLOCK };

/* Each pair of blocks has its beat; see beat_weight. */
static inline beat beat_of(uint32_t ordinal) { return ordinal / (2 * RATIONED_BLOCK) % 2 ? BEAT_ODD : BEAT_EVEN; }

/* A range of ordinals that is sent together, in as few chunks as its baselines allow. */
typedef struct section {
    uint32_t first, end;
    uint32_t start;         /* Where to begin, going round: at what has waited longest. */
    uint64_t entities_hash; /* Of the client's entities in it that changed lately. */
    uint64_t spawn_changes_hash;
    snapshot_number last_spawn_change; /* In it; UINT64_MAX while one is unconfirmed. */
    /* The rest is for rationing. */
    bool is_key; /* It holds players or entities of raised priority, and is never joined to a neighbour. */
    bool is_chosen;
    bool keeps_beat;
    uint32_t entries; /* That its chunks would have. */
    float urgency;    /* 0 when the client lacks nothing of it. */
} section;

/* The plan of one turn's chunks. */
typedef struct schedule {
    ARRAY(section) sections; /* In the order to send. */
    /* The last shared cut, which the next client can use if it holds the same entities. */
    ARRAY(section) cut;
    snapshot_number cut_number;
    uint64_t cut_for;
    ARRAY(keyed) ranks;
    const key_entities *keys;
    bitset predicted; /* The client's set, while its sections are ranked. */
    sample_cache samples;
} schedule;

/* What is left for one snapshot's chunks when that is too little for all. */
typedef struct chunk_budget {
    uint32_t bytes;
    float bytes_an_entry; /* What this client's chunks have lately taken. */
    snapshot_number newest_acked;
    entity *const *predicted; /* The set that goes with this snapshot. */
    uint32_t predicted_count;
    bool keeps_beat; /* Many rationed clients may hold the same entities, and should choose alike; see schedule.c. */
} chunk_budget;

void schedule_free(schedule *self, const rtk_allocator *allocator);

/* Each of these makes the sections, and returns false when memory runs out. */

/* One section: for a client that sees a small part of the world, in which little moves. */
bool schedule_whole(schedule *self, const send_scratch *scratch, const spawn_stream *spawns);
/* In the order of their ordinals, and alike for clients that hold the same entities. */
bool schedule_shared(schedule *self, const send_scratch *scratch, const spawn_stream *spawns);
/* Those that cost nothing first, and then the most urgent. */
bool schedule_rationed(schedule *self, const send_scratch *scratch, const spawn_stream *spawns,
                       const visibility *interest, const ack_table *acks, chunk_budget budget);

#endif
