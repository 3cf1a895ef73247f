/* The unreliable channel: a message is sent once, in fragments if it is large, and arrives whole or not at all. */
#ifndef LINK_UNRELIABLE_H
#define LINK_UNRELIABLE_H

#include "link/spool.h"
#include "link/wire.h"

enum { FRAGMENT_BYTES = 1100, FRAGMENT_SLOTS = 8 };

typedef struct unreliable_sender {
    spool queue;
    uint32_t message_id, next_fragment;
    double fragment_time; /* When the last fragment was written. */
} unreliable_sender;

bool unreliable_queue(unreliable_sender *self, const rtk_allocator *allocator, const void *data, uint32_t size,
                      double now);
/* What a message of this size takes in the queue. */
uint32_t unreliable_queued_bytes(uint32_t size);
/* Writes what fits, and discards what has waited so long that it is stale. */
void unreliable_write(unreliable_sender *self, byte_writer *frames, double now);

typedef struct partial_message {
    spool bytes; /* The message, then a byte for each fragment that says whether it has come. */
    uint32_t id, size, missing;
} partial_message;

typedef struct unreliable_receiver {
    partial_message slots[FRAGMENT_SLOTS];
} unreliable_receiver;

/* True when the fragment completes a message, which stays valid until the next call. */
bool unreliable_assemble(unreliable_receiver *self, const rtk_allocator *allocator, byte_reader frame,
                         uint32_t max_bytes, byte_reader *message);
/* Gives up on every partial message, and frees its memory. */
void unreliable_receiver_clear(unreliable_receiver *self, const rtk_allocator *allocator);

#endif
