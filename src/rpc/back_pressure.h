/* Slows the heaviest senders while the server's own messages back up.
 *
 * A game may keep what a client sent and pass it on from a later hook, where nothing says who caused it. So while the
 * server adds to a backlog toward most clients, there is a limit on how fast the game is handed any one client's RPCs.
 * The limit is the same for all, which makes the shares max-min fair. It falls until the backlog drains, and then
 * rises until it holds nobody back. */
#ifndef RPC_BACK_PRESSURE_H
#define RPC_BACK_PRESSURE_H

#include "retick/peer.h"

/* How the messages that no client is charged for stand on one link. */
typedef struct link_load {
    uint64_t added_bytes; /* So far. */
    uint64_t sent_bytes;  /* So far, of all messages. */
    uint32_t waiting_bytes;
} link_load;

/* The links over one period. All zero is an empty one. */
typedef struct load_survey {
    uint32_t links, behind;
    uint32_t overrun;               /* They were behind already, and aren't catching up. */
    uint32_t over_cap;              /* Those of them that no path could have saved. */
    double added_bytes, sent_bytes; /* Of those that were behind already. */
} load_survey;

/* One client's use of the limit. All zero is a new one. */
typedef struct sender_pace {
    double spent_bytes;  /* What the limit has yet to pay off. */
    double period_bytes; /* Handed to the game in this period. */
} sender_pace;

/* All zero is one without a limit. */
typedef struct back_pressure {
    double limit_bytes;    /* A second, for each client; 0 for none. */
    double heaviest_bytes; /* A second: the most that one client was handed of late. */
    double period_seconds; /* So far. */
    double behind_seconds; /* For how long most links have been behind. */
} back_pressure;

/* True when a period is over: survey the links, and call back_pressure_adjust. */
bool back_pressure_advance(back_pressure *self, double elapsed);
void back_pressure_survey(const back_pressure *self, const rtk_peer_def *def, const link_load *before,
                          const link_load *now, load_survey *survey);
/* `heaviest_bytes` is the largest `period_bytes` of any client. */
void back_pressure_adjust(back_pressure *self, const load_survey *survey, double heaviest_bytes, bool holds_rpcs);

void back_pressure_refill(const back_pressure *self, sender_pace *pace, uint32_t held_bytes, double elapsed);
bool back_pressure_allows(const back_pressure *self, const sender_pace *pace);
/* What an RPC with that much data counts as. */
double back_pressure_cost_bytes(uint32_t data_size);
/* The most that a light sender sends in that time. */
double back_pressure_light_bytes(double seconds);
void back_pressure_spend(sender_pace *pace, uint32_t data_size);

#endif
