/* What each client may see: by room, by distance and by the game's rule. The census is shared, and notes what could
 * change an answer; each sight then looks only at that, and at what moves near it. */
#ifndef REPLICATE_INTEREST_H
#define REPLICATE_INTEREST_H

#include "replicate/archive.h"
#include "replicate/atlas.h"

typedef struct scope {
    rtk_client_id owner;
    uint32_t leader; /* The ordinal of its topmost networked ancestor, or its own. It goes with that one. */
} scope;

typedef struct census {
    rtk_world *world;
    const archive *archive;
    const replicate_def *def;
    float enter_square, leave_square; /* Of the distances; 0 when distance hides nothing. */
    atlas atlas;
    ARRAY(scope) scopes;    /* By ordinal. */
    ARRAY(uint32_t) events; /* The ordinals that this capture calls into question for everyone. */
} census;

enum { SIGHT_TURNED = 24 };

typedef struct sight {
    rtk_client_id client;
    uint32_t room;
    rtk_entity focus;
    bool has_centre;
    rtk_vec3 centre;

    bitset visible;
    bitset ended; /* Ordinals whose entity is gone or replaced. The reader clears them, and `turned_count`. */
    /* The ordinals whose bit in either has changed. Past SIGHT_TURNED they are only counted. */
    uint32_t turned_count, turned[SIGHT_TURNED];
    uint32_t visible_count;

    bitset near, asked, allowed; /* Of leaders: within the distance; the game's rule has answered; it said yes. */
    snapshot_number updated, surveyed;
    rtk_vec3 surveyed_from;
    bitset doubted; /* What sight_forget named. */
    bool review_all, has_doubts;
} sight;

bool census_init(census *self, rtk_world *world, const archive *past, const replicate_def *def);
void census_free(census *self);
/* After archive_begin. */
bool census_begin(census *self);
/* After archive_take. */
void census_take(census *self, const entity *subject, unsigned changes);

void sight_free(sight *self, const rtk_allocator *allocator);
/* False when memory runs out; the next call catches up. */
bool sight_update(sight *self, const census *shared);
/* Has the game's rule asked again at the next update. A null entity stands for all. */
void sight_forget(sight *self, const entity *subject);
/* The square of the distance from the client's focus; 0 when either has no place. */
float sight_distance_square(const sight *self, const entity *subject);

#endif
