/* What the files that pick a predicted set share: selection.c decides who is in it, and delay_goals.c where between
 * the clocks each body should be drawn. */
#ifndef SELECT_SELECTION_STATE_H
#define SELECT_SELECTION_STATE_H

#include "select/delay_log.h"
#include "select/paces.h"
#include "select/sieve.h"

/* As a candidate's `seconds`, later than any meeting: it merely drifts back, or is a machine that nothing will meet. */
#define DRIFTING_SECONDS 100.0f
#define MACHINE_SECONDS 200.0f

/* A body that one client draws, or may soon draw, ahead of its interpolation clock. */
typedef struct candidate {
    entity *subject;
    float before, goal, delay; /* At the last snapshot; what it heads for; and at this one. */
    float seconds;             /* Until it may come near a body that attracts it. */
    float rank;                /* Until it may touch one; the least is the first to get room in the set. */
    rtk_tick awake_tick;
    uint8_t awake_sets; /* In how many sets in a row it has been awake, while that is few. */
    bool was_member, is_member;
    bool is_fresh;   /* The client has yet to see it move, so it can start at any delay. */
    bool is_struck;  /* It keeps to the time of a body that is hitting or carrying it. */
    bool is_pinned;  /* The game wants it in the present. */
    bool is_machine; /* See movers.h. */
    bool is_placed;  /* `delay` is decided. */
} candidate;

/* What all clients' selections share in one snapshot. Choosing a set only reads it. */
typedef struct selector {
    rtk_world *world;
    float enter_distance, leave_distance, view_blend_seconds;
    uint64_t snapshots; /* So far. In a pause, several have the same tick. */
    movers moving;
    sieve sieve;
    entity_list young; /* Recent spawns that a client may have predicted. */
} selector;

/* The memory in which a set is chosen. Nothing in it belongs to one client. All zero is an empty one. */
typedef struct selection_scratch {
    entity_list chosen;  /* The last set, most important first, */
    ARRAY(float) delays; /* and their delays. */
    ARRAY(candidate) candidates;
    ARRAY(uint32_t) places; /* By entity index: its place in `candidates`. A stale one is told by its subject. */
    ARRAY(keyed) order;
    woken_movers woken;
    paces paces;
} selection_scratch;

typedef struct selection_request {
    rtk_client_id client;
    bool owned_only;
    bool bodies; /* Whether the client can simulate them. */
    uint32_t max_awake;
    float span_seconds; /* From the client's interpolation clock to its present. */
    float newest_delay; /* The delay at which its snapshots end. */
    bool (*can_see)(const void *snapshot_sender, const entity *subject);
    const void *snapshot_sender;
} selection_request;

/* The working state while one client's set is chosen. */
typedef struct choice {
    const selector *self;
    selection_scratch *scratch;
    rtk_world *world;
    const selection_request *request;
    entity *avatar;     /* The client's; may be null. */
    rtk_tick last_tick; /* Of its last snapshot. */
    bool is_joining;    /* It has seen nothing move yet. */
    float per_pace;     /* What a pace of 1 does to a delay between the last snapshot and this. */
    uint32_t awake, left_out;
    bool has_newcomers;
} choice;

static inline candidate *candidate_in(const selection_scratch *scratch, const entity *subject) {
    const uint32_t place = scratch->places.items[subject->index];
    if (place >= scratch->candidates.count) return NULL;
    return scratch->candidates.items[place].subject == subject ? &scratch->candidates.items[place] : NULL;
}

static inline candidate *candidate_of(const choice *run, const entity *subject) {
    return candidate_in(run->scratch, subject);
}

static inline uint32_t choice_span_ticks(const choice *run) {
    return (uint32_t)(run->request->span_seconds * (float)run->world->tick_rate);
}

static inline float choice_pace(const choice *run, entity *subject) {
    return paces_of(&run->scratch->paces, run->world, subject, choice_span_ticks(run));
}

/* delay_goals.c: decides where between a client's clocks each body should be drawn, and how fast it may get there.
 *
 * What the client owns is drawn in the present. Any other body needs to be there only when it meets such a body, so it
 * is attracted just early enough to arrive at a pace that doesn't show, and drifts back afterwards. A player or a
 * machine that is on its way is a leader too, and attracts what it will meet. */
/* Finds or makes an entity's candidate. Null for what the client can't be sent. */
candidate *candidate_add(choice *run, entity *subject);
/* Decides its delay for this snapshot, unless that is done. */
void candidate_place(const choice *run, candidate *body);
/* Gives goals to the bodies around the set's first members: `owned_count` that the client owns, and then those that
 * the game has marked as predicted, up to `pinned_count`. */
void delay_goals_find(choice *run, uint32_t owned_count, uint32_t pinned_count);

#endif
