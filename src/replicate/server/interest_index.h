/* What interest knows of each networked entity, for all clients: its place, family and owner, and what has changed that
 * could change who sees it. */
#ifndef REPLICATE_SERVER_INTEREST_INDEX_H
#define REPLICATE_SERVER_INTEREST_INDEX_H

#include "replicate/server/capture_log.h"
#include "replicate/server/interest_grid.h"
#include "world/bounds.h"
#include "world/parts.h"
#include "world/state.h"

/* One ordinal's. */
typedef struct interest_entry {
    entity_ref ref;        /* Of the ordinal's latest holder, which may be gone. */
    snapshot_number since; /* When that one was first captured. */
    rtk_client_id owner;
    uint32_t leader; /* The ordinal of its family's head, which may be its own. */
    bounds bounds;   /* Of a leader. */
} interest_entry;

typedef struct interest_index {
    rtk_world *world;
    const capture_log *capture_log;
    const replicate_def *def;
    float enter_square, leave_square; /* Of the distances; 0 when distance hides nothing. */
    interest_grid interest_grid;
    ARRAY(interest_entry) entries; /* By ordinal. */
    ARRAY(uint32_t) events;        /* The ordinals that this capture calls into question for everyone. */
    bitset namers, named; /* The entities whose records have named another, and the ordinals that they have named. */
} interest_index;

bool interest_index_init(interest_index *self, rtk_world *world, const capture_log *captures, const replicate_def *def);
void interest_index_free(interest_index *self);
/* After capture_log_begin. */
bool interest_index_begin(interest_index *self);
/* After capture_log_take. */
void interest_index_take(interest_index *self, const entity *subject, unsigned changes);

static inline bool interest_index_measures(const interest_index *self) { return self->leave_square > 0; }

/* False for an entity that isn't networked, or was spawned since the last capture. */
static inline bool interest_index_tracks(const interest_index *self, const entity *subject) {
    const uint32_t ordinal = ref_ordinal(subject->ref);
    return subject->networked && ordinal < self->capture_log->tracks.count &&
           self->capture_log->tracks.items[ordinal].subject == subject;
}

/* For priority, an entity smaller than this is taken to be a point. */
#define POINT_METRES 2.0f

/* Whether the distance to a tracked entity is that to its own position. */
static inline bool interest_index_is_point(const interest_index *self, const entity *subject) {
    return !subject->parent && !subject->blueprint.def.placeless &&
           self->entries.items[ref_ordinal(subject->ref)].bounds.radius < POINT_METRES;
}

/* Its topmost networked ancestor, or itself. */
static inline const entity *entity_leader(const entity *subject) {
    const entity *leader = subject;
    for (const entity *above = subject->parent; above; above = above->parent)
        if (above->networked) leader = above;
    return leader;
}

/* A family is decided together: a leader, its descendants, and the parts of any whole among them, with theirs. This is
 * the leader at its top. Where a whole hangs on its own part, any leader in that loop will do. */
static inline const entity *entity_family_head(const rtk_world *world, const entity *subject) {
    const entity *head = entity_leader(subject);
    for (int step = 0; head->is_with_whole && step < MAX_HIERARCHY_DEPTH; step++)
        head = entity_leader(entity_whole(world, head));
    return head;
}

#endif
