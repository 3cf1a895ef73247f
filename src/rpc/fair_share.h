/* Keeps a client from taking more than its share of what the server sends to the others.
 *
 * The cost of a client's RPC isn't known until the game has handled it. So what the game relays, sends, spawns or
 * raises between polling that RPC and polling the next event is charged to the client, and it is the client's later
 * RPCs that wait. Each client has a small credit, within which its RPCs never wait. Beyond that it may use the room
 * that the others' links have to spare. A client that sends more than its share, and whose waiting RPCs keep
 * growing, is a flooder, and is dropped.
 * What the game does later can't be charged, and is left to back_pressure.h. */
#ifndef RPC_FAIR_SHARE_H
#define RPC_FAIR_SHARE_H

#include "message/effects.h"
#include "retick/stats.h"
#include "rpc/back_pressure.h"
#include "rpc/state.h"

typedef struct account {
    rtk_client_id id;
    double credit_bytes;
    client_debt debt;
    double world_bytes; /* An estimate of its spawns, despawns and effects that have yet to leave. */
    sender_pace pace;
    event_queue held[RPC_STREAMS];
    uint32_t held_bytes;
    uint32_t next_stream;
    bool is_closed;   /* It is on its way out, and its RPCs are ignored. */
    bool has_flooded; /* And the server has yet to be told. */

    /* While RPCs are held. */
    double held_since, period_start;
    double period_sent_bytes, period_charged_bytes; /* The RPCs that joined them, and what the served ones caused. */
    uint32_t period_held_bytes, growing_periods;
    bool was_served, was_logged;
} account;

/* All zero but for its first three members is an empty one. */
typedef struct fair_share {
    rpc_context *context;
    event_queue *events;
    const effects *effects;
    ARRAY(account *) accounts; /* By id. */
    uint32_t holding;          /* Accounts with held RPCs. */
    double world_bytes;        /* Of all accounts. */
    bool is_crowded;           /* Some link's backlog has had its fill of what clients cause. The server sets it. */
    back_pressure pressure;
    /* Whose RPC the game is handling, or null; its stream; and the world before it. */
    account *payer;
    uint32_t payer_stream, turnover_before, effects_before;
} fair_share;

void fair_share_free(fair_share *self);
/* Null when there is none. A host's own player has none. */
account *fair_share_find(const fair_share *self, rtk_client_id id);
void fair_share_advance(fair_share *self, double elapsed);
/* When a period of `pressure` is over. */
void fair_share_adjust_pressure(fair_share *self, const load_survey *survey);

/* The server's next event. */
bool fair_share_poll(fair_share *self, rtk_event *event);
/* The game is no longer handling the event that it polled last. */
void fair_share_end_event(fair_share *self);
/* Opens a charge for the context's message, as charges_open does. `payer` may be null, for a client that has left. */
uint32_t fair_share_charge(fair_share *self, account *payer, uint32_t cause_stream, uint32_t server_stream);
/* Forgets the RPCs that are held, and ignores any more. */
void fair_share_close(fair_share *self, account *closed);
/* What clients earn a second, all together. */
double fair_share_credit_rate_bytes(const rtk_peer_def *def);
/* How much one client may have waiting in a stream, beyond its credit. */
uint32_t fair_share_allowance_bytes(const rtk_peer_def *def);

#endif
