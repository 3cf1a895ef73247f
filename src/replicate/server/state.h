/* The three objects of replicate/server.h, for the files that implement them. */
#ifndef REPLICATE_SERVER_STATE_H
#define REPLICATE_SERVER_STATE_H

#include "replicate/server/chunk_cache.h"
#include "replicate/server/schedule.h"
#include "replicate/server/set_sender.h"

/* An entity whose change doesn't fit a packet. It goes as a reliable message, one at a time. */
typedef struct oversized_entry {
    uint32_t ordinal;
    snapshot_number number; /* Of the snapshot that sent it; 0 until then. */
    rtk_tick tick;
} oversized_entry;

struct snapshot_sender {
    replicator *owner;
    visibility visibility;
    spawn_stream spawn_stream;
    ack_table ack_table;
    packet_writer packet_writer;
    ARRAY(oversized_entry) oversized;
    snapshot_number joined;
    uint32_t rationed;    /* Counts down from the last snapshot whose budget fell short. */
    uint32_t chunk_bytes; /* What the last snapshot's chunks took, or would have. */
    float bytes_an_entry; /* A running mean over rationed chunks. */
    uint32_t sets_missed; /* In a row, for want of budget. */
    set_sender sets;
};

struct replicator {
    rtk_world *world;
    replicate_def def;
    ARRAY(snapshot_sender *) senders;
    bool captured; /* Whether the latest capture succeeded. */
    capture_log capture_log;
    interest_index interest_index;
    codec codec;
    uint32_t rationed_count; /* Of the senders, at the latest capture. */
    key_entities keys;       /* Kept up while any client is rationed. */
    chunk_cache chunk_cache; /* The only part that a turn writes to. */
};

/* Nothing in it belongs to one client, so any worker can run any turn. */
struct send_worker {
    send_scratch scratch;
    schedule schedule;
    set_draft draft;
};

#endif
