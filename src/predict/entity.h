/* What prediction keeps for one entity, on a client. */
#ifndef PREDICT_ENTITY_H
#define PREDICT_ENTITY_H

#include "draw/coast.h"

typedef struct forecast_state {
    rtk_tick steered_tick;
    rtk_tick heard_tick;  /* Of the record whose components it has. */
    rtk_tick impact_tick; /* 0 when it has had none. */
    rtk_vec3 blocks[3];   /* The directions in which the last step found the ground or a wall. */
    uint32_t block_count;
    float nearest; /* Its error when it last made progress. */
    uint32_t stuck_ticks;
    bool is_parked; /* It has been put on a target at rest, and is still near it. */
    bool explained; /* The log has said why it isn't forecast. */
} forecast_state;

enum { SLOT_MOST_MISSES = 16 };

typedef struct predict_slot {
    forecast_state forecast;
    bool caught_up;     /* Its live state is its newest record. */
    bool drifting;      /* Its prediction may be slightly off, for no fault of the game's. */
    bool restored;      /* It was put back to the server's state, but not to the server's contact cache. */
    uint8_t misses;     /* Up 2 with each snapshot that contradicts it, and down 1 with any other. */
    bool input_changed; /* Since it last matched, its input turned out to differ from what was assumed. */
} predict_slot;

typedef struct predicted_entity {
    coasting_entity base;
    predict_slot slot;
} predicted_entity;

static inline predict_slot *entity_predict(const entity *subject) { return &((predicted_entity *)subject)->slot; }

#endif
