/* What prediction keeps for one entity on a client, and the forecast view. */
#ifndef PREDICT_ENTITY_H
#define PREDICT_ENTITY_H

#include "draw/coast.h"
#include "draw/display.h"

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

/* forecast.c: in the forecast view a client simulates the body, and steers it toward the server's last word, carried
 * forward. */
/* Whether the entity's newest record asks for this view, and it can be given. Where the entity is of the wrong kind,
 * the log is told, once. */
bool forecast_applies(rtk_world *world, entity *subject);
/* Puts the entity under CONTROL_FORECAST, without a jump in where it is drawn. */
void forecast_begin(display *shown, entity *subject);
/* Before the physics of each new tick. A halted world has no physics to steer with, so its bodies are placed. */
void forecast_steer(rtk_world *world, bool halted);
/* After it. */
void forecast_note_contacts(rtk_world *world);

#endif
