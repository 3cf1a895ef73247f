/* Checks each direction of each connection: its reliable messages, and its nonces. */
#ifndef SIM_CHECK_STREAMS_H
#define SIM_CHECK_STREAMS_H

#include "base/memory.h"

typedef struct watched_stream {
    uint64_t key_hash, next_nonce;
    uint64_t queued, delivered;
    ARRAY(uint64_t) hashes; /* Of the last messages queued, among them all that are undelivered. */
    bool ended;             /* One end is gone, or the check ran out of memory. Its key is still never to be reused. */
} watched_stream;

typedef struct stream_checks {
    const rtk_allocator *allocator;
    ARRAY(watched_stream) streams; /* By `key_hash`. */
} stream_checks;

void streams_free(stream_checks *self);
/* These follow link_tap. They give RTK_MISMATCH for a breach, and RTK_NO_MEMORY when they can't keep track. */
rtk_result streams_sealed(stream_checks *self, const uint8_t *key, uint64_t nonce, rtk_error *error);
rtk_result streams_queued(stream_checks *self, const uint8_t *key, const void *data, uint32_t size, rtk_error *error);
rtk_result streams_delivered(stream_checks *self, const uint8_t *key, const void *data, uint32_t size,
                             rtk_error *error);
void streams_ended(stream_checks *self, const uint8_t *key);
/* RTK_MISMATCH while a connection that both ends hold has a reliable message undelivered. */
rtk_result streams_check_drained(const stream_checks *self, rtk_error *error);

#endif
