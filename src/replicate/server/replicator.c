/* What all clients share on the server: capturing each snapshot once. */
#include "base/error.h"
#include "replicate/server/state.h"

/* With no client, the world is still captured once in this many snapshots, so that what has come to rest costs nothing.
 */
enum { IDLE_SNAPSHOTS = 64 };

rtk_result replicator_create(rtk_world *world, const replicate_def *def, replicator **created, rtk_error *error) {
    const rtk_allocator *allocator = &world->allocator;
    replicator *self = *created = memory_new(allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "replication");
    self->world = world;
    self->def = *def;
    codec_init_for(&self->codec, def, world);
    capture_log_init(&self->capture_log, allocator, &self->codec);
    /* The world may be older than its replicator, and its changes already taken. */
    for (uint32_t ordinal = 0; ordinal < world->refs[RANGE_NETWORK].count; ordinal++)
        if (world_networked(world, ordinal) && !world_networked(world, ordinal)->changes[CHANGES_WIRE])
            world_mark(world, world_networked(world, ordinal), CHANGED_SCOPE);
    if (interest_index_init(&self->interest_index, world, &self->capture_log, &self->def)) return RTK_OK;
    replicator_destroy(self);
    *created = NULL;
    return error_no_memory(error, "replication");
}

void replicator_destroy(replicator *self) {
    if (!self) return;
    const rtk_allocator *allocator = &self->world->allocator;
    while (self->senders.count > 0) sender_destroy(self->senders.items[self->senders.count - 1]);
    array_free(allocator, &self->senders);
    capture_log_free(&self->capture_log);
    interest_index_free(&self->interest_index);
    array_free(allocator, &self->keys.ordinals);
    chunk_cache_free(&self->chunk_cache, allocator);
    memory_free(allocator, self);
}

static bool take_changes(replicator *self) {
    const entity_list *changed = &self->world->changed[CHANGES_WIRE];
    if (!capture_log_take_moves(&self->capture_log, self->world)) return false;
    const uint32_t *outcomes = self->capture_log.outcomes.items;
    const bool measures = interest_index_measures(&self->interest_index);
    for (uint32_t i = 0; i < changed->count; i++) {
        entity *subject = changed->items[i];
        if (outcomes[i] != OUTCOME_NOT_TAKEN) {
            if (measures) interest_index_take(&self->interest_index, subject, CHANGED_MOTION);
            continue;
        }
        if (!subject->ref || ref_range_of(subject->ref) != RANGE_NETWORK) continue;
        const unsigned changes = subject->changes[CHANGES_WIRE];
        if (!capture_log_take(&self->capture_log, self->world, subject, changes)) return false;
        interest_index_take(&self->interest_index, subject, changes);
    }
    return true;
}

/* With no client, the changes mostly stay in their list, where each entity is only once however often it moves. But an
 * entity that is gone can't be freed until it has left the list. */
static bool can_wait(const replicator *self) {
    if (self->senders.count > 0 || self->capture_log.current % IDLE_SNAPSHOTS == 0) return false;
    FOR_EACH_ENTITY (subject, self->world->changed[CHANGES_WIRE])
        if (subject->changes[CHANGES_WIRE] & CHANGED_LIFE) return false;
    return true;
}

static bool prepare_rationing(replicator *self) {
    self->rationed_count = 0;
    for (uint32_t i = 0; i < self->senders.count; i++) self->rationed_count += self->senders.items[i]->rationed > 0;
    return self->rationed_count == 0 || key_entities_update(&self->keys, &self->capture_log);
}

/* After a failure the list of changes stays, and the next capture takes it again. No snapshot is written meanwhile. */
rtk_result replicator_capture(replicator *self, rtk_error *error) {
    self->captured = capture_log_begin(&self->capture_log, self->world) && interest_index_begin(&self->interest_index);
    if (self->captured && can_wait(self)) return RTK_OK;
    self->captured = self->captured && take_changes(self);
    capture_log_end(&self->capture_log);
    self->captured =
        self->captured && prepare_rationing(self) && chunk_cache_begin(&self->chunk_cache, &self->world->allocator);
    if (!self->captured) return error_no_memory(error, "a snapshot");
    world_clear_changes(self->world, CHANGES_WIRE);
    /* When the clients between them see much of the world, reading its places in order beats meeting each cold. */
    size_t seen = 0;
    for (uint32_t i = 0; self->interest_index.interest_grid.places.items && i < self->senders.count; i++)
        seen += self->senders.items[i]->visibility.visible_count;
    if (seen > self->capture_log.tracks.count)
        fetch_ahead(self->interest_index.interest_grid.places.items, self->capture_log.tracks.count * sizeof(place));
    return RTK_OK;
}

void replicator_refresh_interest(replicator *self, snapshot_sender *one, entity *subject) {
    if (one) visibility_forget(&one->visibility, subject);
    for (uint32_t i = 0; !one && i < self->senders.count; i++)
        visibility_forget(&self->senders.items[i]->visibility, subject);
}
