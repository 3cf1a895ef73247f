/* On a server: picks each client's predicted set, and plans the delay at which each body is drawn. */
#ifndef PREDICT_SELECTION_H
#define PREDICT_SELECTION_H

#include "predict/delay_log.h"
#include "predict/movers.h"

/* A body that one client draws, or may soon draw, ahead of its interpolation clock. */
typedef struct candidate {
    entity *subject;
    float before, goal, delay; /* At the last snapshot; what it heads for; and at this one. */
    float seconds;             /* Until it may meet a body that draws it in. The least goes first. */
    rtk_tick awake_tick;
    bool was_member, is_member;
    bool is_fresh; /* The client has yet to see it move, so it can start at any delay. */
    bool is_struck, is_pinned, is_placed, has_led;
} candidate;

/* What all clients' selections share in one snapshot. */
typedef struct selector {
    rtk_world *world;
    float enter_distance, leave_distance, view_blend_seconds;
    movers moving;
    entity_list young;   /* Recent spawns that a client may have predicted. */
    entity_list chosen;  /* The last selection, most important first, */
    ARRAY(float) delays; /* and their delays. */
    ARRAY(candidate) candidates;
    ARRAY(keyed) order;
} selector;

typedef struct kept_body {
    rtk_entity handle;
    rtk_tick awake_tick; /* When it was last awake, or joined. */
    float delay;
    bool is_member;
} kept_body;

/* One client's, from one snapshot to the next: the members, and former ones that are still on their way back. */
typedef struct selection {
    ARRAY(kept_body) bodies;
    delay_log changes;
    rtk_tick tick; /* Of the last snapshot; 0 before the first. */
    rtk_tick first_tick;
} selection;

typedef struct selection_request {
    rtk_client_id client;
    bool owned_only;
    bool bodies; /* Whether the client can simulate them. */
    uint32_t max_awake;
    float span_seconds; /* From the client's interpolation clock to its present. */
    float newest_delay; /* The delay at which its snapshots end. */
    bool (*can_see)(const void *viewer, const entity *subject);
    const void *viewer;
} selection_request;

typedef struct selection_result {
    uint32_t awake;
    uint32_t left_out; /* Bodies that are about to meet a predicted one, and found no room. */
} selection_result;

void selector_free(selector *self);
void selection_free(selection *self, const rtk_allocator *allocator);
/* Once a snapshot. */
void selector_prepare(selector *self);
/* Fills `chosen` and `delays`. */
selection_result selector_choose(selector *self, selection *kept, const selection_request *request);
/* Puts each body's delay, as of when the client's interpolation clock was at `past`, in its slot's `seen_delay`.
 * Returns the stamp that those slots have; any other body's delay was 1. */
uint64_t selection_rewind(const selection *self, rtk_world *world, moment past);

#endif
