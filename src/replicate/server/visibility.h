/* What each client may see: by room, by distance and by the game's rule. The interest index is shared, and notes what
 * could change an answer; each client's visibility then looks only at that, and at what moves near it. */
#ifndef REPLICATE_SERVER_VISIBILITY_H
#define REPLICATE_SERVER_VISIBILITY_H

#include "replicate/server/interest_index.h"

enum { VISIBILITY_FLIPPED = 24, VISIBILITY_SWITCHES = 128 };

/* An entity became visible, or was hidden while it lived. Lag compensation looks back through these. */
typedef struct visibility_switch {
    rtk_tick tick;
    entity_ref ref;
    bool visible;
} visibility_switch;

/* One client's. The bitsets are by ordinal. */
typedef struct visibility {
    const interest_index *interest_index;
    rtk_client_id client;
    uint32_t room;
    rtk_entity focus;
    bool has_centre;
    rtk_vec3 centre;

    bitset visible;
    bitset ended; /* Ordinals whose entity is gone or replaced. The spawn stream clears them, and `flipped_count`. */
    /* The ordinals whose bit in either has changed. Past VISIBILITY_FLIPPED they are only counted. */
    uint32_t flipped_count, flipped[VISIBILITY_FLIPPED];
    uint32_t visible_count;

    /* The entities that records may name: the visible, and those that were so when they ended. */
    bitset disclosed;
    bitset
        redisclosed; /* Named ordinals for which that answer has changed. The spawn stream clears them, and the flag. */
    bool has_redisclosed;

    bitset near, asked, allowed; /* A leader is within the distance; the game's rule has answered; it said yes. */
    snapshot_number updated;
    snapshot_number surveyed; /* When resting entities were last measured too, */
    rtk_vec3 surveyed_from;   /* and from where. */
    bitset to_ask_again;      /* What the game's rule is to be asked about again; see visibility_forget. */
    bool review_all, must_ask_again;
    uint64_t switch_count;
    visibility_switch switches[VISIBILITY_SWITCHES]; /* The latest, in a ring. */
} visibility;

void visibility_free(visibility *self, const rtk_allocator *allocator);
/* False when memory runs out; the next call catches up. */
bool visibility_update(visibility *self);
/* Has the game's rule asked again at the next update. A null entity stands for all. */
void visibility_forget(visibility *self, const entity *subject);
/* The square of the distance from the client's focus to the entity's bounds; 0 when either has no place. */
float visibility_distance_square(const visibility *self, const entity *subject);

static inline bool visibility_sees(const visibility *self, const entity *subject) {
    return subject->networked && entity_exists(subject) && bitset_has(&self->visible, ref_ordinal(subject->ref));
}
static inline bool visibility_owns(const visibility *self, const entity *subject) {
    return subject->networked && record_owner(subject->state) == self->client;
}
/* Whether the client owns it or one of its descendants. */
bool visibility_owns_any(const visibility *self, const entity *top);
/* The same for a whole, with the parts that no outside entity holds. False for an entity with no parts. */
bool visibility_owns_a_part(const visibility *self, const entity *whole);

#endif
