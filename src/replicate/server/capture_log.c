/* Taking each changed entity's pose and details into its track. */
#include "replicate/server/capture_log.h"

#include "world/overrides.h"
#include "world/replica.h"

/* Old details are cut off in batches, since that walks the whole chain. */
enum { MAX_VERSIONS = CAPTURE_LOG_DEPTH + 16 };
/* In snapshots; poses this recent are fetched ahead for the clients. */
enum { USUAL_BASELINE_AGE = 16 };

void capture_log_init(capture_log *self, const rtk_allocator *allocator, const pose_grid *grid) {
    *self = (capture_log){
        .allocator = allocator, .grid = grid, .blocks.allocator = allocator, .current = CAPTURE_LOG_DEPTH + 1};
}

static void recency_free(recency *self, const rtk_allocator *allocator) {
    array_free(allocator, &self->members);
    array_free(allocator, &self->next);
}

void capture_log_free(capture_log *self) {
    pool_destroy(&self->blocks);
    array_free(self->allocator, &self->tracks);
    array_free(self->allocator, &self->remeshed);
    recency_free(&self->warm, self->allocator);
    recency_free(&self->hot, self->allocator);
}

static bool recency_grow(recency *self, const rtk_allocator *allocator, uint32_t words) {
    return bitset_grow(allocator, &self->members, words) && bitset_grow(allocator, &self->next, words);
}

static void recency_age(recency *self, uint32_t words) {
    for (uint32_t i = 0; i < words; i++) {
        self->members.items[i] = self->next.items[i];
        self->next.items[i] = 0;
    }
}

static void recency_add(recency *self, uint32_t ordinal) {
    bitset_put(&self->members, ordinal, true);
    bitset_put(&self->next, ordinal, true);
}

bool capture_log_begin(capture_log *self, const rtk_world *world) {
    const uint32_t words = (world->refs[RANGE_NETWORK].count + 63) / 64;
    self->ticks[++self->current % CAPTURE_LOG_DEPTH] = world->tick;
    if (self->current % CAPTURE_LOG_DEPTH == 0) recency_age(&self->warm, capture_log_words(self));
    if (self->current % HOT_SNAPSHOTS == 0) recency_age(&self->hot, capture_log_words(self));
    if (words <= capture_log_words(self)) return true;
    if (!recency_grow(&self->warm, self->allocator, words) || !recency_grow(&self->hot, self->allocator, words) ||
        !array_reserve(self->allocator, &self->tracks, (size_t)words * 64))
        return false;
    self->tracks.count = words * 64;
    return true;
}

static void free_versions(capture_log *self, details_version *first) {
    for (details_version *older; first; first = older) {
        older = first->older;
        pool_give(&self->blocks, first, sizeof *first + details_size(version_details(first)));
    }
}

static void end_track(capture_log *self, track *ended, rtk_tick died) {
    free_versions(self, ended->versions);
    pool_give(&self->blocks, ended->ring, sizeof *ended->ring);
    *ended = (track){.died = died};
}

static void note_change(capture_log *self, track *changed) {
    const uint32_t ordinal = (uint32_t)(changed - self->tracks.items);
    changed->changed = self->current;
    recency_add(&self->warm, ordinal);
    recency_add(&self->hot, ordinal);
}

static bool add_details(capture_log *self, track *to, const details *latest) {
    details_version *added = pool_take(&self->blocks, sizeof *added + details_size(latest));
    if (!added) return false;
    *added = (details_version){to->versions, self->current};
    memcpy(added + 1, latest, details_size(latest));
    to->versions = added;
    to->detailed = self->current;
    if (++to->version_count == MAX_VERSIONS) {
        details_version *last = added;
        for (to->version_count = 1; to->version_count < CAPTURE_LOG_DEPTH; to->version_count++) last = last->older;
        free_versions(self, last->older);
        last->older = NULL;
    }
    return true;
}

static bool make_ring(capture_log *self, track *of) {
    if (of->ring) return true;
    of->ring = pool_take(&self->blocks, sizeof *of->ring);
    if (!of->ring) return false;
    of->ring->poses[0] = of->pose;
    of->ring->since[0] = of->moved;
    return true;
}

static void add_pose(capture_log *self, track *to, const coded_pose *pose) {
    if (to->moved + 1 != self->current) to->run_start = self->current;
    to->moved = self->current;
    to->pose = *pose;
    /* The count stays small, and keeps its place in the ring. */
    to->moves = to->moves + 1 < 2 * CAPTURE_LOG_DEPTH ? to->moves + 1 : CAPTURE_LOG_DEPTH;
    to->ring->poses[to->moves % CAPTURE_LOG_DEPTH] = *pose;
    to->ring->since[to->moves % CAPTURE_LOG_DEPTH] = self->current;
    for (uint32_t back = 2; back <= USUAL_BASELINE_AGE; back += 2)
        __builtin_prefetch(&to->ring->poses[(to->moves - back) % CAPTURE_LOG_DEPTH], 0, 2);
}

static bool begin_track(capture_log *self, track *begun, entity *subject, const coded_pose *pose,
                        const details *first) {
    if (!add_details(self, begun, first)) return false;
    begun->subject = subject;
    begun->ref = subject->ref;
    begun->pose = *pose;
    begun->since = begun->moved = begun->run_start = begun->changed = self->current;
    return true;
}

static bool has_only_moved(const track *known, const record *state, unsigned changes) {
    return changes == CHANGED_MOTION && !(record_core_bits(state) & CORE_NO_SYNC_ROTATION) &&
           details_ignore_motion(version_details(known->versions), record_shared_detail(state), state->asleep);
}

static bool note_mesh(capture_log *self, const entity *subject) {
    const rtk_mesh *present = subject->blueprint.def.shape.mesh;
    if (!present || present == entity_first_blueprint(subject)->def.shape.mesh) return true;
    if (!bitset_grow(self->allocator, &self->remeshed, capture_log_words(self))) return false;
    bitset_put(&self->remeshed, ref_ordinal(subject->ref), true);
    return true;
}

bool capture_log_take(capture_log *self, const rtk_world *world, entity *subject, unsigned changes) {
    ASSERT(subject->networked && ref_ordinal(subject->ref) < self->tracks.count);
    track *known = &self->tracks.items[ref_ordinal(subject->ref)];
    if (known->ref == subject->ref && !entity_exists(subject)) end_track(self, known, subject->died);
    if (!entity_exists(subject)) return true;
    if (known->subject && known->ref != subject->ref) end_track(self, known, world->tick);

    coded_pose pose;
    details_buffer latest;
    bool detailed = false;
    if (known->subject && has_only_moved(known, subject->state, changes)) {
        pose = pose_quantize(self->grid, subject->state->motion.position, subject->state->motion.rotation);
    } else {
        if (subject->overrides && !note_mesh(self, subject)) return false;
        record_buffer shared;
        replica_record(world, subject, AUDIENCE_SHARED, &shared.record);
        shared_from_record(&pose, &latest.details, self->grid, &shared.record, subject->ref);
        if (!known->subject) return begin_track(self, known, subject, &pose, &latest.details);
        detailed = !details_equal(&latest.details, version_details(known->versions));
    }
    const bool moved = !pose_equal(&pose, &known->pose);
    if ((moved && !make_ring(self, known)) || (detailed && !add_details(self, known, &latest.details))) return false;
    if (moved) add_pose(self, known, &pose);
    if (moved || detailed) note_change(self, known);
    return true;
}

const details *track_details_at(const track *self, snapshot_number at) {
    const details_version *found = self->versions;
    while (found && found->since > at) found = found->older;
    return found ? version_details(found) : NULL;
}

const coded_pose *track_search(const track *self, snapshot_number at) {
    for (uint32_t back = 0; self->ring && back <= self->moves && back < CAPTURE_LOG_DEPTH; back++) {
        const uint32_t index = (self->moves - back) % CAPTURE_LOG_DEPTH;
        if (self->ring->since[index] <= at) return &self->ring->poses[index];
    }
    return NULL;
}
