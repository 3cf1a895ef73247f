/* On a server: picks each client's predicted set. */
#ifndef PREDICT_SELECTION_H
#define PREDICT_SELECTION_H

#include "predict/slot.h"

/* A body that may join a set, laid out for a quick scan. */
typedef struct mover {
    rtk_vec3 position, velocity;
    float radius;
    entity *subject;
} mover;

/* What all clients' selections share in one snapshot. */
typedef struct selector {
    rtk_world *world;
    float enter_distance, leave_distance;
    ARRAY(mover) movers; /* Awake `auto` bodies, by x. */
    ARRAY(mover) unsorted;
    float largest_radius, largest_speed;
    entity_list young;  /* Recent spawns that a client may have predicted. */
    entity_list chosen; /* The last selection. */
    entity_list near;
    ARRAY(keyed) order;
} selector;

typedef struct past_member {
    rtk_entity handle;
    rtk_tick awake_tick; /* When it was last awake, or joined. */
} past_member;

/* One client's set, from one snapshot to the next. */
typedef struct selection {
    ARRAY(past_member) members, spare;
} selection;

typedef struct selection_request {
    rtk_client_id client;
    bool owned_only;
    bool bodies; /* Whether the client can simulate them. */
    uint32_t max_awake;
    float horizon_seconds; /* The client's lead, and two snapshots. */
    bool (*can_see)(const void *viewer, const entity *subject);
    const void *viewer;
} selection_request;

void selector_free(selector *self);
void selection_free(selection *self, const rtk_allocator *allocator);
/* Once a snapshot. */
void selector_prepare(selector *self);
/* Fills `chosen`, most important first, and returns how many of them are awake. */
uint32_t selector_choose(selector *self, selection *kept, const selection_request *request);

#endif
