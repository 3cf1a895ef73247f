/* The server's two objects, for the two files that implement them. */
#ifndef REPLICATE_SERVER_H
#define REPLICATE_SERVER_H

#include "replicate/press.h"
#include "replicate/schedule.h"
#include "replicate/set_sender.h"

/* An entity whose change doesn't fit a packet. It goes as a reliable message, one at a time. */
typedef struct bulky_entry {
    uint32_t ordinal;
    snapshot_number number; /* Of the snapshot that sent it; 0 until then. */
    rtk_tick tick;
} bulky_entry;

struct viewer {
    replicator *owner;
    sight sight;
    roll roll;
    ledger ledger;
    courier courier;
    ARRAY(bulky_entry) bulky;
    snapshot_number joined;
    uint32_t rationed;    /* Snapshots until the budget is no longer thought to be short. */
    uint32_t chunk_bytes; /* What the last snapshot's chunks took, or would have. */
    float bytes_an_entry; /* A running mean over rationed chunks. */
    uint32_t sets_missed; /* In a row, for want of budget. */
    set_sender sets;
};

struct replicator {
    rtk_world *world;
    replicate_def def;
    ARRAY(viewer *) viewers;
    bool captured; /* Whether the latest capture succeeded. */
    archive archive;
    census census;
    schedule schedule;
    set_draft draft;
    workbench bench;
    press press;
    codec codec;
};

#endif
