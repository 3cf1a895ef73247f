/* Sends one client its predicted set: one coded stream, in as many fragments as it takes. */
#ifndef REPLICATE_SERVER_SET_SENDER_H
#define REPLICATE_SERVER_SET_SENDER_H

#include "replicate/server/packet_writer.h"
#include "replicate/server/spawn_stream.h"
#include "replicate/set_coding.h"

typedef struct sent_set {
    snapshot_number number;
    uint32_t fragments_unacked;
} sent_set;

typedef struct set_sender {
    set_history history;
    sent_set sent[SET_HISTORY]; /* By snapshot number. */
    snapshot_number baseline;   /* The newest that was acknowledged whole, or 0. */
    rtk_tick baseline_tick;
} set_sender;

/* The set of the client whose turn it is. */
typedef struct set_draft {
    byte_writer image, coded;
    uint32_t size; /* Of the stream in `coded`; 0 when there is none. */
    replicate_bytes bytes;
} set_draft;

/* Codes the set, and returns the bytes that it needs, headers included. */
uint32_t set_sender_draft(const set_sender *self, set_draft *draft, send_scratch *scratch, const visibility *interest,
                          const snapshot_request *request);
void set_sender_send(set_sender *self, const set_draft *draft, send_scratch *scratch, packet_writer *out);
void set_sender_acked(set_sender *self, const sent_item *fragment);

#endif
