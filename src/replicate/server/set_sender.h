/* Sends one client its predicted set: one coded stream, in as many fragments as it takes, or in a message. */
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
    snapshot_number posted; /* The set that is on its way as a message, or 0. */
    rtk_tick posted_tick;
    snapshot_number repeated; /* The last that set_sender_repeat sent. */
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

/* For a set that no snapshot has room for: sends the draft as a message, which the link spreads out, unless one is on
 * its way already. It spends the draft. */
void set_sender_post(set_sender *self, set_draft *draft, send_scratch *scratch, message_batch *out);
/* For a snapshot that repeats its tick: sends the set, even if empty, as a message that is no baseline. */
void set_sender_repeat(set_sender *self, set_draft *draft, send_scratch *scratch, const visibility *interest,
                       const snapshot_request *request, message_batch *out);
/* Before a draft. The client has the messages of every snapshot up to `confirmed`. */
void set_sender_confirm(set_sender *self, snapshot_number confirmed, snapshot_number current);
/* A newer set goes in packets, or is empty, so the client may pass over the message. */
static inline void set_sender_overtake(set_sender *self) { self->posted = 0; }

#endif
