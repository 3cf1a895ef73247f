/* What a server keeps for its clients' turns at a snapshot: turns.c decides who takes which, and send.c takes one. */
#ifndef PEER_SERVER_TURN_STATE_H
#define PEER_SERVER_TURN_STATE_H

#include "replicate/server.h"
#include "select/selection.h"

/* All that a turn writes to, besides its own player and link. Nothing in it affects a later turn. */
typedef struct turn_worker {
    send_worker *replication;
    selection_scratch selection;
    byte_writer message;
    rtk_error error;
    /* These are handed to the peer after the turns. */
    uint64_t snapshot_bytes;
    bool lacked_memory, left_work;
} turn_worker;

/* What a turn leaves for the peer's own thread, since it calls the game. */
typedef struct turn_leftovers {
    selection_result chosen;
    const char *full_limit; /* What limits the set, if the log is to hear that it is full. */
    bool is_postponed;      /* The snapshot is still to be written, from the rest. */
    snapshot_request request;
    entity_list members;
    ARRAY(float) delays;
} turn_leftovers;

/* One snapshot's turns while workers share them. It isn't on the stack, since an exception may unwind that. */
typedef struct turn_sharing {
    bool is_on;
    uint32_t worker_count;
    void *tasks[RTK_MAX_WORKERS];
    uint32_t run_length, next_run, posted_runs; /* A worker takes a run of players at a time. */
    ARRAY(bool) runs_done;
    bool is_locked, is_posting; /* The lock is for the allocator. */
    /* What the backend gave beforehand for each of ROSTER_JOINTS, and where each one's bytes end. */
    byte_writer warm_starts;
    ARRAY(uint32_t) warm_start_ends;
} turn_sharing;

/* They come and go with the replicator. Only the first is made with it; the others are made when first needed. */
typedef struct turns {
    turn_worker *workers[RTK_MAX_WORKERS];
    uint32_t worker_count;
    uint64_t last_bytes; /* Of the last snapshot, to all clients. */
    bool is_paused;      /* These turns are only for those who are joining, and repeat a tick. */
    double paused_turns_at;
    turn_sharing sharing;
} turns;

#endif
