/* Checks that what a client decodes is what the server had at that tick. */
#ifndef SIM_CHECK_VALUES_H
#define SIM_CHECK_VALUES_H

#include "peer/client/client.h"

typedef struct sent_entity {
    entity_ref ref;
    timeline states;
    /* A pause may capture one tick again. These are the states that it replaced, by count, each `held_until` its tick.
     */
    timeline replaced;
} sent_entity;

/* The server's own history is too short, and a write between ticks changes it after the snapshot has left. */
typedef struct value_checks {
    pool blocks;
    ARRAY(sent_entity) sent; /* By ordinal. */
    const rtk_peer *server;  /* Null until its first snapshot. */
    uint32_t scene_generation;
    rtk_tick captured; /* The tick of the last snapshot. */
    rtk_tick horizon;  /* Earlier ticks are forgotten. */
} value_checks;

/* Leaves it empty, and fit for another server. */
void values_clear(value_checks *self);
rtk_result values_captured(value_checks *self, const rtk_peer *host, rtk_error *error);
rtk_result values_decoded(const value_checks *self, const rtk_peer *guest, const predicted_set *set, rtk_error *error);

#endif
