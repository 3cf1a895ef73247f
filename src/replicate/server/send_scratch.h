/* What the server works with while it writes one client's snapshot. */
#ifndef REPLICATE_SERVER_SEND_SCRATCH_H
#define REPLICATE_SERVER_SEND_SCRATCH_H

#include "replicate/chunk_coding.h"
#include "replicate/server/visibility.h"

/* Scratch memory that every client's turn uses. */
typedef struct send_scratch {
    const rtk_world *world;
    const codec *codec;
    const capture_log *capture_log;
    replicate_bytes bytes;
    chunk chunk;
    chunk_cost cost;
    byte_writer message, coded;
    ARRAY(uint64_t) queue;
    ARRAY(snapshot_number) since; /* By ordinal: that of the client's newcomers, and 0 for the rest. */
    const visibility *view;       /* Of the client whose turn it is. */
    byte_writer redacted;         /* The details that send_scratch_redact made. */
    ARRAY(uint32_t) consulted;    /* For each ref in those: its ordinal times 2, plus 1 if the client may know it. */
} send_scratch;

/* One client's reliable messages in one snapshot. */
typedef struct post {
    const snapshot_sink *sink;
    uint32_t count, bytes;
    bool failed;
} post;

/* Sends `bench->message`. */
bool post_message(post *self, send_scratch *scratch);
/* An encoder on `bench->coded`, with at least that capacity. False when memory runs out. */
bool send_scratch_encoder(send_scratch *scratch, size_t capacity, range_encoder *coder);
/* Replaces the details and baselines in `bench->chunk` that name other entities by those that this client gets. False
 * when memory runs out. */
bool send_scratch_redact(send_scratch *scratch);
/* Whether a chunk that consulted these, unaligned, is redacted rightly for this client too. */
bool send_scratch_redacts_alike(const send_scratch *scratch, const uint8_t *consulted, uint32_t count);

#endif
