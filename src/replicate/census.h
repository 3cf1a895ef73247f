/* What interest knows of each networked entity, for all clients: its place, family and owner, and what has changed that
 * could change who sees it. */
#ifndef REPLICATE_CENSUS_H
#define REPLICATE_CENSUS_H

#include "replicate/archive.h"
#include "replicate/atlas.h"
#include "world/bounds.h"

typedef struct scope {
    entity_ref ref;        /* Of the ordinal's latest holder, which may be gone. */
    snapshot_number since; /* When that one was first captured. */
    rtk_client_id owner;
    uint32_t leader; /* The ordinal of its topmost networked ancestor, or its own. Distance is measured to that one. */
    bounds bounds;   /* Of a leader. */
} scope;

typedef struct census {
    rtk_world *world;
    const archive *archive;
    const replicate_def *def;
    float enter_square, leave_square; /* Of the distances; 0 when distance hides nothing. */
    atlas atlas;
    ARRAY(scope) scopes;    /* By ordinal. */
    ARRAY(uint32_t) events; /* The ordinals that this capture calls into question for everyone. */
    bitset namers, named;   /* The entities whose records have named another, and the ordinals that they have named. */
} census;

bool census_init(census *self, rtk_world *world, const archive *past, const replicate_def *def);
void census_free(census *self);
/* After archive_begin. */
bool census_begin(census *self);
/* After archive_take. */
void census_take(census *self, const entity *subject, unsigned changes);

static inline bool census_measures(const census *self) { return self->leave_square > 0; }

/* False for an entity that isn't networked, or was spawned since the last capture. */
static inline bool census_tracks(const census *self, const entity *subject) {
    const uint32_t ordinal = ref_ordinal(subject->ref);
    return subject->networked && ordinal < self->archive->tracks.count &&
           self->archive->tracks.items[ordinal].subject == subject;
}

/* Its topmost networked ancestor, or itself. */
static inline const entity *entity_leader(const entity *subject) {
    const entity *leader = subject;
    for (const entity *above = subject->parent; above; above = above->parent)
        if (above->networked) leader = above;
    return leader;
}

#endif
