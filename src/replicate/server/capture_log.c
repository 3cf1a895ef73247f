/* Taking each changed entity's pose and details into its track. */
#include "replicate/server/capture_log.h"

#include "base/tasks.h"
#include "codec/pose_batch.h"
#include "world/overrides.h"
#include "world/replica.h"

/* Old details are cut off in batches, since that walks the whole chain. */
enum { MAX_VERSIONS = CAPTURE_LOG_DEPTH + 16 };
/* The changes that are quantised together, and those that are worth a worker. */
enum { MOVES_A_BATCH = 32, MOVES_A_TASK = 1024 };

void capture_log_init(capture_log *self, const rtk_allocator *allocator, const codec *shared) {
    *self = (capture_log){
        .allocator = allocator, .codec = shared, .blocks.allocator = allocator, .current = CAPTURE_LOG_DEPTH + 1};
}

static void recency_free(recency *self, const rtk_allocator *allocator) {
    array_free(allocator, &self->members);
    array_free(allocator, &self->next);
}

void capture_log_free(capture_log *self) {
    pool_destroy(&self->blocks);
    pose_rings_free(&self->rings, self->allocator);
    array_free(self->allocator, &self->outcomes);
    array_free(self->allocator, &self->changed_now);
    array_free(self->allocator, &self->fresh);
    array_free(self->allocator, &self->prominent);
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

static void recency_add(recency *self, uint32_t word, uint64_t bits) {
    self->members.items[word] |= bits;
    self->next.items[word] |= bits;
}

bool capture_log_begin(capture_log *self, const rtk_world *world) {
    const uint32_t words = (world->refs[RANGE_NETWORK].count + 63) / 64;
    self->ticks[++self->current % CAPTURE_LOG_DEPTH] = world->tick;
    if (self->current % CAPTURE_LOG_DEPTH == 0) recency_age(&self->warm, capture_log_words(self));
    if (self->current % HOT_SNAPSHOTS == 0) recency_age(&self->hot, capture_log_words(self));
    for (uint32_t i = 0; i < capture_log_words(self); i++) {
        self->fresh.items[i] = self->changed_now.items[i];
        self->changed_now.items[i] = 0;
    }
    if (words <= capture_log_words(self)) return true;
    if (!recency_grow(&self->warm, self->allocator, words) || !recency_grow(&self->hot, self->allocator, words) ||
        !bitset_grow(self->allocator, &self->changed_now, words) ||
        !bitset_grow(self->allocator, &self->fresh, words) || !bitset_grow(self->allocator, &self->prominent, words) ||
        !array_reserve(self->allocator, &self->tracks, (size_t)words * 64))
        return false;
    self->tracks.count = words * 64;
    return true;
}

void capture_log_end(capture_log *self) {
    for (uint32_t i = 0; i < capture_log_words(self); i++) {
        const uint64_t bits = self->changed_now.items[i];
        self->fresh.items[i] |= bits;
        recency_add(&self->warm, i, bits);
        recency_add(&self->hot, i, bits);
    }
}

static void free_versions(capture_log *self, details_version *first) {
    for (details_version *older; first; first = older) {
        older = first->older;
        pool_give(&self->blocks, first, sizeof *first + details_size(version_details(first)));
    }
}

static void end_track(capture_log *self, track *ended, rtk_tick died) {
    free_versions(self, ended->versions);
    if (ended->ring) pose_rings_give(&self->rings, ended->ring);
    bitset_put(&self->prominent, ref_ordinal(ended->ref), false);
    *ended = (track){.died = died};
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
    if (!of->ring) of->ring = pose_rings_take(&self->rings, self->allocator);
    return of->ring != NULL;
}

static void add_pose(track *to, const coded_pose *pose, snapshot_number current) {
    ASSERT(current > to->moved);
    to->ring[ring_row(current - 1)] = to->pose;
    to->moves = (current - to->moved < 64 ? to->moves << (current - to->moved) : 0) | 1;
    to->moved = to->changed = current;
    to->pose = *pose;
}

static bool begin_track(capture_log *self, track *begun, entity *subject, const coded_pose *pose,
                        const details *first) {
    if (!add_details(self, begun, first)) return false;
    begun->subject = subject;
    begun->ref = subject->ref;
    begun->pose = *pose;
    begun->since = begun->moved = begun->changed = self->current;
    return true;
}

static bool has_only_moved(const track *known, const entity *subject, unsigned changes) {
    return changes == CHANGED_MOTION && known->subject == subject && known->is_plain &&
           known->asleep == subject->state->asleep;
}

static void note_traits(capture_log *self, track *of, const entity *subject) {
    const record *state = subject->state;
    of->asleep = state->asleep;
    of->is_plain = !(record_core_bits(state) & CORE_NO_SYNC_ROTATION) &&
                   details_ignore_motion(version_details(of->versions), record_shared_detail(state), state->asleep);
    bitset_put(&self->prominent, ref_ordinal(subject->ref),
               subject->priority > 1 || record_core_bits(state) & CORE_AVATAR);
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
    if (has_only_moved(known, subject, changes)) {
        pose = pose_quantize(&self->codec->grid, subject->state->motion.position, subject->state->motion.rotation);
    } else {
        if (subject->overrides && !note_mesh(self, subject)) return false;
        record_buffer shared;
        replica_record(world, subject, AUDIENCE_SHARED, &shared.record);
        shared_from_record(&pose, &latest.details, &self->codec->grid, &shared.record, subject->ref);
        if (!known->subject && !begin_track(self, known, subject, &pose, &latest.details)) return false;
        detailed = !details_equal(&latest.details, version_details(known->versions));
    }
    const bool moved = !pose_equal(&pose, &known->pose);
    if ((moved && !make_ring(self, known)) || (detailed && !add_details(self, known, &latest.details))) return false;
    if (moved) add_pose(known, &pose, self->current);
    if (detailed) known->changed = self->current;
    if (moved || detailed) bitset_put(&self->changed_now, ref_ordinal(subject->ref), true);
    note_traits(self, known, subject);
    return true;
}

typedef struct move_pass {
    capture_log *log;
    const entity_list *changed;
} move_pass;

/* Null for a change that is more than a move, or is the entity's first. */
static track *track_of_move(const capture_log *self, const entity *subject) {
    if (ref_range_of(subject->ref) != RANGE_NETWORK || !subject->ref) return NULL;
    track *known = &self->tracks.items[ref_ordinal(subject->ref)];
    return has_only_moved(known, subject, subject->changes[CHANGES_WIRE]) && known->ring ? known : NULL;
}

/* Each stage follows a pointer that the one before has fetched. */
FETCHER fetch_changes_ahead(const capture_log *self, entity *const *next, uint32_t left) {
    if (left <= 24) return;
    __builtin_prefetch(next[24]);
    const entity *soon = next[12];
    fetch_ahead(soon->state, sizeof(record));
    __builtin_prefetch(&soon->state->asleep);
    if (ref_ordinal(soon->ref) < self->tracks.count)
        fetch_ahead(&self->tracks.items[ref_ordinal(soon->ref)], sizeof(track));
}

/* It writes only the outcomes and tracks of its own changes. */
static void take_moves(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const move_pass *pass = context;
    const capture_log *self = pass->log;
    const snapshot_number current = self->current;
    entity *const *changed = pass->changed->items;
    while (begin < end) {
        const rtk_motion *motions[MOVES_A_BATCH];
        track *tracks[MOVES_A_BATCH];
        uint32_t *outcomes[MOVES_A_BATCH], count = 0;
        for (; begin < end && count < MOVES_A_BATCH; begin++) {
            fetch_changes_ahead(self, changed + begin, pass->changed->count - begin);
            track *known = track_of_move(self, changed[begin]);
            self->outcomes.items[begin] = OUTCOME_NOT_TAKEN;
            if (!known) continue;
            __builtin_prefetch(&known->ring[ring_row(current - 1)], 1);
            motions[count] = &changed[begin]->state->motion;
            outcomes[count] = &self->outcomes.items[begin];
            tracks[count++] = known;
        }
        coded_pose poses[MOVES_A_BATCH];
        if (count > 0) poses_quantize(self->codec, motions, count, poses);
        for (uint32_t i = 0; i < count; i++) {
            const bool moved = !pose_equal(&poses[i], &tracks[i]->pose);
            if (moved) add_pose(tracks[i], &poses[i], current);
            *outcomes[i] = ref_ordinal(tracks[i]->ref) * OUTCOME_KINDS + (moved ? OUTCOME_MOVED : OUTCOME_UNMOVED);
        }
    }
}

bool capture_log_take_moves(capture_log *self, const rtk_world *world) {
    const entity_list *changed = &world->changed[CHANGES_WIRE];
    if (!array_reserve(self->allocator, &self->outcomes, changed->capacity)) return false;
    tasks_for_ranges(&world->workers, changed->count, MOVES_A_TASK, take_moves, &(move_pass){self, changed});
    for (uint32_t i = 0; i < changed->count; i++)
        if (self->outcomes.items[i] % OUTCOME_KINDS == OUTCOME_MOVED)
            bitset_put(&self->changed_now, self->outcomes.items[i] / OUTCOME_KINDS, true);
    return true;
}

const details *track_details_at(const track *self, snapshot_number at) {
    const details_version *found = self->versions;
    while (found && found->since > at) found = found->older;
    return found ? version_details(found) : NULL;
}
