/* What the server works with while it writes one client's snapshot. */
#ifndef REPLICATE_SERVER_SEND_SCRATCH_H
#define REPLICATE_SERVER_SEND_SCRATCH_H

#include "replicate/chunk_coding.h"
#include "replicate/server/visibility.h"

/* The part of a worker that every step of a turn uses: the snapshot's shared inputs, and buffers to code into. Only
 * `bytes` means anything from one turn to the next. */
typedef struct send_scratch {
    const rtk_world *world;
    const codec *codec;
    const capture_log *capture_log;
    replicate_bytes bytes; /* All that this worker has sent. */
    chunk chunk;           /* The one being made. */
    chunk_cost cost;
    replicate_bytes tally; /* Of the chunk made last. */
    byte_writer message, coded;
    ARRAY(uint64_t) queue;        /* Ordinals with a sort key: waiting spawns, or the set's members. */
    ARRAY(snapshot_number) since; /* By ordinal: when this client got it, if that was lately; otherwise 0. */
    const visibility *interest;   /* Of the client whose turn it is. */
    byte_writer redacted;         /* The details that send_scratch_redact made. */
    ARRAY(uint32_t) ref_answers;  /* Of each ref in those: twice its ordinal, plus 1 if the client may know it. */
} send_scratch;

/* Counts the reliable messages that one client is sent with one snapshot. After one has failed, no more go. */
typedef struct message_batch {
    const snapshot_sink *sink;
    uint32_t count, bytes;
    bool failed;
} message_batch;

/* Sends `scratch->message`. */
bool message_batch_send(message_batch *self, send_scratch *scratch);
/* An encoder on `scratch->coded`, with at least that capacity. False when memory runs out. */
bool send_scratch_encoder(send_scratch *scratch, size_t capacity, range_encoder *coder);
/* Replaces the details and baselines in `scratch->chunk` that name other entities by those that this client gets. False
 * when memory runs out. */
bool send_scratch_redact(send_scratch *scratch);
/* Whether a cached chunk suits this client too: it may know the same of the refs as the client that the chunk was
 * made for. The answers are in the form above, but unaligned. */
bool send_scratch_redacts_alike(const send_scratch *scratch, const uint8_t *ref_answers, uint32_t count);

#endif
