/* Checks what one peer tells its game: the order of its events, its RPCs and its effects. */
#ifndef SWARM_WITNESS_H
#define SWARM_WITNESS_H

#include "swarm/game.h"

enum { WITNESS_CLIENTS = 4096, WITNESS_EFFECTS = 8192 };

typedef struct witness {
    bool connected;
    /* Reliable RPCs, by the client's id; a client uses the first. */
    uint32_t sent[WITNESS_CLIENTS], heard[WITNESS_CLIENTS];
    uint64_t open_effects[WITNESS_EFFECTS];
    uint32_t open_effect_count;
    bool away[WITNESS_CLIENTS]; /* By client on a server; a client uses the first. */
    uint64_t counts[32];        /* Of events, by type. */
} witness;

/* Sends a numbered RPC that names an entity. */
void witness_send(witness *self, seat *player);
/* These give what is wrong, or null. */
const char *witness_hear(witness *self, const seat *player, const rtk_event *event);
/* Once the match has converged: the fields that convergence itself leaves out. */
const char *witness_compare_hidden_fields(const seat *host, const seat *guest);

#endif
