/* What all clients share on the server: capturing each snapshot once. */
#include "base/error.h"
#include "replicate/server.h"

enum { FIRST_STORE_BYTES = 64 << 10 };

rtk_result replicator_create(rtk_world *world, const replicate_def *def, replicator **created, rtk_error *error) {
    const rtk_allocator *allocator = &world->allocator;
    replicator *self = *created = memory_new(allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "replication");
    self->world = world;
    self->def = *def;
    codec_init_for(&self->codec, def, world);
    archive_init(&self->archive, allocator, &self->codec.grid);
    self->bench.world = world;
    self->bench.codec = &self->codec;
    self->bench.archive = &self->archive;
    self->bench.message = self->bench.coded = self->bench.redacted = self->press.store = writer_growing(allocator);
    self->draft.image = self->draft.coded = writer_growing(allocator);
    /* The world may be older than its replicator, and its changes already taken. */
    for (uint32_t ordinal = 0; ordinal < world->refs[RANGE_NETWORK].count; ordinal++)
        if (world_networked(world, ordinal) && !world_networked(world, ordinal)->changes[CHANGES_WIRE])
            world_mark(world, world_networked(world, ordinal), CHANGED_SCOPE);
    if (census_init(&self->census, world, &self->archive, &self->def) &&
        write_space(&self->press.store, FIRST_STORE_BYTES))
        return RTK_OK;
    replicator_destroy(self);
    *created = NULL;
    return error_no_memory(error, "replication");
}

void replicator_destroy(replicator *self) {
    if (!self) return;
    const rtk_allocator *allocator = &self->world->allocator;
    while (self->viewers.count > 0) viewer_destroy(self->viewers.items[self->viewers.count - 1]);
    array_free(allocator, &self->viewers);
    archive_free(&self->archive);
    census_free(&self->census);
    schedule_free(&self->schedule, allocator);
    writer_free(&self->draft.image);
    writer_free(&self->draft.coded);
    writer_free(&self->bench.message);
    writer_free(&self->bench.coded);
    writer_free(&self->press.store);
    writer_free(&self->bench.redacted);
    array_free(allocator, &self->bench.consulted);
    array_free(allocator, &self->bench.queue);
    array_free(allocator, &self->bench.since);
    memory_free(allocator, self);
}

/* Each stage follows a pointer that the one before has fetched. */
static void fetch_changes_ahead(const replicator *self, entity *const *next, uint32_t left) {
    const track *tracks = self->archive.tracks.items;
    if (left > 12) fetch_ahead(next[12], offsetof(entity, word_capacity));
    if (left > 8) fetch_ahead(next[8]->state, sizeof(record) + 64);
    if (left > 8 && ref_ordinal(next[8]->ref) < self->archive.tracks.count)
        fetch_ahead(&tracks[ref_ordinal(next[8]->ref)], sizeof(track));
    if (left <= 4 || ref_ordinal(next[4]->ref) >= self->archive.tracks.count) return;
    const track *soon = &tracks[ref_ordinal(next[4]->ref)];
    __builtin_prefetch(soon->versions);
    if (soon->ring) __builtin_prefetch(&soon->ring->poses[(soon->moves + 1) % ARCHIVE_DEPTH]);
}

static bool take_changes(replicator *self) {
    const entity_list *changed = &self->world->changed[CHANGES_WIRE];
    for (uint32_t i = 0; i < changed->count; i++) {
        entity *subject = changed->items[i];
        fetch_changes_ahead(self, changed->items + i, changed->count - i);
        if (!subject->ref || ref_range_of(subject->ref) != RANGE_NETWORK) continue;
        const unsigned changes = subject->changes[CHANGES_WIRE];
        if (!archive_take(&self->archive, self->world, subject, changes)) return false;
        census_take(&self->census, subject, changes);
    }
    return true;
}

/* After a failure the list of changes stays, and the next capture takes it again. No snapshot is written meanwhile. */
rtk_result replicator_capture(replicator *self, rtk_error *error) {
    writer_clear(&self->press.store);
    self->captured = archive_begin(&self->archive, self->world) && census_begin(&self->census) &&
                     array_reserve(&self->world->allocator, &self->bench.since, self->archive.tracks.count) &&
                     take_changes(self);
    if (!self->captured) return error_no_memory(error, "a snapshot");
    world_clear_changes(self->world, CHANGES_WIRE);
    /* When the clients between them see much of the world, reading its places in order beats meeting each cold. */
    size_t seen = 0;
    for (uint32_t i = 0; self->census.atlas.places.items && i < self->viewers.count; i++)
        seen += self->viewers.items[i]->sight.visible_count;
    if (seen > self->archive.tracks.count)
        fetch_ahead(self->census.atlas.places.items, self->archive.tracks.count * sizeof(place));
    return RTK_OK;
}

void replicator_refresh_interest(replicator *self, viewer *one, entity *subject) {
    if (one) sight_forget(&one->sight, subject);
    for (uint32_t i = 0; !one && i < self->viewers.count; i++) sight_forget(&self->viewers.items[i]->sight, subject);
}

const replicate_bytes *replicator_bytes(const replicator *self) { return &self->bench.bytes; }
