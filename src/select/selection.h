/* On a server: picks each client's predicted set, and plans the delay at which each body is drawn. */
#ifndef SELECT_SELECTION_H
#define SELECT_SELECTION_H

#include "select/selection_state.h"

typedef struct kept_body {
    rtk_entity handle;
    rtk_tick awake_tick; /* When it was last awake, or joined. */
    float delay;
    bool is_member;
    uint8_t awake_sets; /* See candidate. */
} kept_body;

/* One client's, from one snapshot to the next: the members, and former ones that are still on their way back. */
typedef struct selection {
    ARRAY(kept_body) bodies;
    delay_log changes;
    rtk_tick tick; /* Of the last snapshot; 0 before the first. */
    rtk_tick first_tick;
} selection;

typedef struct selection_result {
    uint32_t awake;
    uint32_t left_out;  /* Bodies that are about to meet a predicted one, and found no room. */
    bool is_contested;  /* Another player, whose next move the client can't know, is about to meet its avatar. */
    bool has_newcomers; /* See selection_is_newcomer. */
    bool lacked_memory;
} selection_result;

void selector_free(selector *self);
void selection_scratch_free(selection_scratch *self, const rtk_allocator *allocator);
void selection_free(selection *self, const rtk_allocator *allocator);
/* Once a snapshot. */
void selector_prepare(selector *self);
/* Chooses one client's set, into the scratch's `chosen` and `delays`: first what it owns and what the game has marked,
 * and then, while there is room, the bodies that will meet those soonest. It writes only to `scratch` and `kept`. */
selection_result selector_choose(const selector *self, selection_scratch *scratch, selection *kept,
                                 const selection_request *request);
/* Whether the body has only just come to be awake in the set that was last chosen. Null hasn't. */
bool selection_is_newcomer(const selection_scratch *scratch, const entity *subject);
/* Puts each body's delay, as of when the client's interpolation clock was at `past`, in its slot's `seen_delay`.
 * Returns the stamp that those slots have; any other body's delay was 1. */
uint64_t selection_rewind(const selection *self, rtk_world *world, moment past);

#endif
