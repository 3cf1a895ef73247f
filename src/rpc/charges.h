/* How many bytes each client has waiting on the way to the others.
 *
 * A charge stands for one RPC that a client made the server send. It counts against that client until it has left for
 * half of its receivers, so that a minority with slow links can't hold the client up. */
#ifndef RPC_CHARGES_H
#define RPC_CHARGES_H

#include "rpc/rpc.h"

/* One client's waiting bytes, by the stream of its own RPC that caused them. */
typedef struct client_debt {
    uint32_t bytes[RPC_STREAMS];
} client_debt;

typedef struct charge {
    client_debt *debt; /* Null once the client has left. */
    uint32_t bytes;    /* 0 once it no longer counts. */
    uint32_t queued;   /* Receivers for which it still waits. */
    uint32_t excused;  /* It stops counting when no more than these are left. */
    uint32_t cause_stream;
    uint32_t server_stream; /* The server's own stream that it waits in, or RPC_STREAMS for none. */
    uint32_t next_free;
} charge;

/* All zero is an empty one. Charges are numbered from 1, and every call ignores number 0. */
typedef struct charges {
    ARRAY(charge) all;
    uint32_t first_free;
    uint64_t server_stream_bytes[RPC_STREAMS + 1]; /* Of all clients, those that have left too. */
} charges;

/* Starts a charge, to be followed by charges_note_queued for each queue that takes the RPC, and then by
 * charges_confirm. 0 when memory runs out. */
uint32_t charges_open(charges *self, const rtk_allocator *allocator, const charge *terms);
void charges_note_queued(charges *self, uint32_t number);
void charges_confirm(charges *self, uint32_t number, uint32_t receivers);
void charges_note_sent(charges *self, uint32_t number);
/* Before `debt` is freed. */
void charges_forget_client(charges *self, const client_debt *debt);

#endif
