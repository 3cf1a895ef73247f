/* The stream of spawns and despawns. A late join is the same stream, only longer. */
#include "replicate/server/spawn_stream.h"

#include "base/hash.h"
#include "replicate/server/secrecy.h"
#include "world/replica.h"

enum {
    SETTLE_SNAPSHOTS = 10, /* A newcomer is kept until the newest baseline is this far past it. */
    MAX_RECEIPTS = 64,
    FIRST_BYTES_A_SPAWN = 32,
    DESPAWNS_A_MESSAGE = 512
};

void spawn_stream_free(spawn_stream *self, const rtk_allocator *allocator) {
    array_free(allocator, &self->spawned);
    array_free(allocator, &self->newcomers);
    array_free(allocator, &self->receipts);
    array_free(allocator, &self->meshes);
}

void spawn_stream_confirm(spawn_stream *self, const ack_table *acks, uint64_t messages_delivered) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->receipts.count; i++) {
        if (self->receipts.items[i].messages <= messages_delivered)
            self->confirmed = self->receipts.items[i].number;
        else
            self->receipts.items[kept++] = self->receipts.items[i];
    }
    self->receipts.count = kept;

    kept = 0;
    for (uint32_t i = 0; i < self->newcomers.count; i++) {
        const newcomer each = self->newcomers.items[i];
        if (each.since > self->confirmed || each.since + SETTLE_SNAPSHOTS > acks_find(acks, each.ordinal)->newest)
            self->newcomers.items[kept++] = each;
        else if (each.since > self->last_forgotten)
            self->last_forgotten = each.since;
    }
    self->newcomers.count = kept;
}

/* When there are too many receipts, the last one stands for the later snapshots too. */
void spawn_stream_await(spawn_stream *self, snapshot_number now, const snapshot_request *request, const post *out) {
    if (out->count == 0) return;
    self->receipts.count -= self->receipts.count == MAX_RECEIPTS;
    self->receipts.items[self->receipts.count++] = (receipt){now, request->messages_queued + out->count};
}

float spawn_stream_progress(const spawn_stream *self, const visibility *view) {
    uint32_t held = self->spawned_count < view->visible_count ? self->spawned_count : view->visible_count;
    for (uint32_t i = 0; i < self->newcomers.count && held > 0; i++)
        held -= self->newcomers.items[i].spawned && self->newcomers.items[i].since > self->confirmed;
    return !self->introduced ? 0 : view->visible_count ? (float)held / (float)view->visible_count : 1;
}

/* There is room among the newcomers. */
static void enrol(spawn_stream *self, uint32_t ordinal, bool spawned, snapshot_number now) {
    bitset_put(&self->spawned, ordinal, spawned);
    self->spawned_hash ^= hash_mix(0, ordinal);
    self->spawned_count = spawned ? self->spawned_count + 1 : self->spawned_count - 1;
    self->newcomers.items[self->newcomers.count++] = (newcomer){ordinal, spawned, now};
}

static void begin_message(send_scratch *scratch, message_kind kind) {
    writer_clear(&scratch->message);
    write_u8(&scratch->message, kind);
    if (kind != WIRE_MESH)
        write_varint(&scratch->message, capture_log_tick(scratch->capture_log, scratch->capture_log->now));
}

static bool tell_room(spawn_stream *self, uint32_t room, send_scratch *scratch, post *out) {
    if (self->told_room == room) return true;
    begin_message(scratch, WIRE_ROOM);
    write_varint(&scratch->message, room);
    scratch->bytes.framing += scratch->message.size;
    self->told_room = room;
    return post_message(out, scratch);
}

static bool post_despawns(spawn_stream *self, send_scratch *scratch, const uint32_t *ordinals, uint32_t count,
                          post *out) {
    if (!array_reserve(&scratch->world->allocator, &self->newcomers, (size_t)self->newcomers.count + count))
        return false;
    const rtk_tick tick = capture_log_tick(scratch->capture_log, scratch->capture_log->now);
    begin_message(scratch, WIRE_DESPAWNS);
    for (uint32_t i = 0; i < count; i++) {
        const track *known = &scratch->capture_log->tracks.items[ordinals[i]];
        write_varint(&scratch->message, ordinals[i]);
        write_varint(&scratch->message, !known->subject && known->died < tick ? tick - known->died : 0);
    }
    if (!post_message(out, scratch)) return false;
    scratch->bytes.framing += scratch->message.size;
    for (uint32_t i = 0; i < count; i++) enrol(self, ordinals[i], false, scratch->capture_log->now);
    return true;
}

static bool despawn_turned(spawn_stream *self, visibility *view, send_scratch *scratch, post *out) {
    uint32_t ordinals[VISIBILITY_TURNED], count = 0;
    for (uint32_t i = 0; i < view->turned_count; i++) {
        const uint32_t ordinal = view->turned[i];
        if (bitset_has(&self->spawned, ordinal) &&
            (!bitset_has(&view->visible, ordinal) || bitset_has(&view->ended, ordinal)))
            ordinals[count++] = ordinal;
    }
    if (count > 0 && !post_despawns(self, scratch, ordinals, count, out)) return false;
    for (uint32_t i = 0; i < view->turned_count; i++) bitset_put(&view->ended, view->turned[i], false);
    return true;
}

static bool despawn_all_unseen(spawn_stream *self, visibility *view, send_scratch *scratch, post *out) {
    uint32_t ordinals[DESPAWNS_A_MESSAGE], count = 0;
    for (uint32_t word = 0; word < view->visible.count; word++) {
        uint64_t bits = self->spawned.items[word] & (~view->visible.items[word] | view->ended.items[word]);
        while (bits) ordinals[count++] = bits_pop(&bits, word);
        if (count + 64 <= DESPAWNS_A_MESSAGE) continue;
        if (!post_despawns(self, scratch, ordinals, count, out)) return false;
        count = 0;
    }
    if (count > 0 && !post_despawns(self, scratch, ordinals, count, out)) return false;
    for (uint32_t word = 0; word < view->ended.count; word++) view->ended.items[word] = 0;
    return true;
}

static bool send_mesh(spawn_stream *self, send_scratch *scratch, const mesh *needed, post *out) {
    for (uint32_t i = 0; needed && i < self->meshes.count; i++)
        if (self->meshes.items[i] == needed->hash) return true;
    if (!needed) return true;
    if (!array_reserve(&scratch->world->allocator, &self->meshes, (size_t)self->meshes.count + 1)) return false;
    begin_message(scratch, WIRE_MESH);
    mesh_write(needed, &scratch->message);
    if (!post_message(out, scratch)) return false;
    scratch->bytes.framing += scratch->message.size;
    self->meshes.items[self->meshes.count++] = needed->hash;
    return true;
}

/* Spawns the entities in `bench->chunk.ordinals`, which may be none. */
static bool post_spawns(spawn_stream *self, const visibility *view, send_scratch *scratch, post *out) {
    chunk *batch = &scratch->chunk;
    track *tracks = scratch->capture_log->tracks.items;
    size_t capacity = 64;
    for (uint32_t i = 0; i < batch->count; i++) {
        track *known = &tracks[batch->ordinals[i]];
        batch->jobs[i] = (pose_job){.pose = &known->pose};
        batch->details[i] = version_details(known->versions);
        batch->details_before[i] = NULL;
        capacity += 2 * details_size(batch->details[i]) + 128;
        if (!send_mesh(self, scratch, blueprint_mesh(&known->subject->blueprint), out)) return false;
    }
    range_encoder coder;
    if (!send_scratch_redact(scratch) || !send_scratch_encoder(scratch, capacity, &coder) ||
        !array_reserve(&scratch->world->allocator, &self->newcomers, (size_t)self->newcomers.count + batch->count))
        return false;
    memset(batch->ages, 0, sizeof batch->ages);
    chunk_put_entries(batch, scratch->codec, scratch->world->schema, &coder, &scratch->cost);

    const uint32_t waiting = view->visible_count - self->spawned_count - batch->count;
    const ref_filter filter = secrecy_filter(view);
    begin_message(scratch, WIRE_SPAWNS);
    write_varint(&scratch->message, waiting);
    write_varint(&scratch->message, batch->count);
    for (uint32_t i = 0; i < batch->count; i++)
        replica_write_spawn(scratch->world, tracks[batch->ordinals[i]].subject, &filter, &scratch->message);
    write_bytes(&scratch->message, coder.start, range_finish(&coder));
    if (!post_message(out, scratch)) return false;

    chunk_tally(&scratch->cost, scratch->message.size, &scratch->bytes);
    for (uint32_t i = 0; i < batch->count; i++) enrol(self, batch->ordinals[i], true, scratch->capture_log->now);
    if (batch->count > 0) self->bytes_a_spawn = (self->bytes_a_spawn + scratch->message.size / batch->count + 2) / 2;
    self->told_waiting = waiting;
    self->introduced = true;
    return true;
}

static bool respawn(spawn_stream *self, const visibility *view, send_scratch *scratch, post *out) {
    const chunk *batch = &scratch->chunk;
    if (!array_reserve(&scratch->world->allocator, &self->newcomers, (size_t)self->newcomers.count + batch->count))
        return false;
    for (uint32_t i = 0; i < batch->count; i++) enrol(self, batch->ordinals[i], false, scratch->capture_log->now);
    return post_spawns(self, view, scratch, out);
}

/* A spawn of what the client already holds gives it the whole record, and ends the use of older baselines. */
static bool respawn_outdated(spawn_stream *self, visibility *view, send_scratch *scratch, post *out) {
    if (!view->has_redisclosed) return true;
    chunk *batch = &scratch->chunk;
    batch->count = 0;
    for (uint32_t word = 0; word < self->spawned.count; word++)
        for (uint64_t bits = self->spawned.items[word] & view->interest_index->namers.items[word]; bits;) {
            const uint32_t ordinal = bits_pop(&bits, word);
            if (secrecy_outdates(view, ordinal, self->updated)) batch->ordinals[batch->count++] = ordinal;
            if (batch->count < SPAWNS_MAX_ENTRIES) continue;
            if (!respawn(self, view, scratch, out)) return false;
            batch->count = 0;
        }
    if (batch->count > 0 && !respawn(self, view, scratch, out)) return false;
    for (uint32_t word = 0; word < view->redisclosed.count; word++) view->redisclosed.items[word] = 0;
    view->has_redisclosed = false;
    return true;
}

static void sift_down(uint64_t *heap, uint32_t count, uint32_t at) {
    const uint64_t key = heap[at];
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] >= key) break;
        heap[at] = heap[child];
    }
    heap[at] = key;
}

/* The distance's bits, which order like the distance, above the ordinal. */
static uint64_t queue_key(const visibility *view, const send_scratch *scratch, uint32_t ordinal) {
    const float square = visibility_distance_square(view, scratch->capture_log->tracks.items[ordinal].subject);
    return (uint64_t)float_bits(square) << 32 | ordinal;
}

/* A heap of what waits. Usually that is only what has just come into sight. */
static bool queue_waiting(const spawn_stream *self, const visibility *view, send_scratch *scratch) {
    if (!array_reserve(&scratch->world->allocator, &scratch->queue, scratch->capture_log->tracks.count)) return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < view->turned_count && i < VISIBILITY_TURNED; i++)
        if (bitset_has(&view->visible, view->turned[i]) && !bitset_has(&self->spawned, view->turned[i]))
            scratch->queue.items[count++] = queue_key(view, scratch, view->turned[i]);
    if (self->spawned_count + count < view->visible_count) {
        count = 0;
        for (uint32_t word = 0; word < view->visible.count; word++)
            for (uint64_t bits = view->visible.items[word] & ~self->spawned.items[word]; bits;)
                scratch->queue.items[count++] = queue_key(view, scratch, bits_pop(&bits, word));
    }
    for (uint32_t i = count / 2; i-- > 0;) sift_down(scratch->queue.items, count, i);
    scratch->queue.count = count;
    return true;
}

static uint32_t take_nearest(send_scratch *scratch) {
    const uint32_t ordinal = (uint32_t)scratch->queue.items[0];
    scratch->queue.items[0] = scratch->queue.items[--scratch->queue.count];
    sift_down(scratch->queue.items, scratch->queue.count, 0);
    return ordinal;
}

static bool spawn_predicted(spawn_stream *self, const visibility *view, send_scratch *scratch,
                            const snapshot_request *request, post *out) {
    chunk *batch = &scratch->chunk;
    for (uint32_t next = 0; next < request->predicted_count;) {
        for (batch->count = 0; next < request->predicted_count && batch->count < SPAWNS_MAX_ENTRIES; next++) {
            const uint32_t ordinal = ref_ordinal(request->predicted[next]->ref);
            if (bitset_has(&view->visible, ordinal) && !bitset_has(&self->spawned, ordinal))
                batch->ordinals[batch->count++] = ordinal;
        }
        if (batch->count > 0 && !post_spawns(self, view, scratch, out)) return false;
    }
    return true;
}

static bool spawn_nearest(spawn_stream *self, const visibility *view, send_scratch *scratch, uint32_t allowance,
                          post *out) {
    if (out->bytes >= allowance) return true;
    if (!queue_waiting(self, view, scratch)) return false;
    chunk *batch = &scratch->chunk;
    for (bool first = true; scratch->queue.count > 0 && out->bytes < allowance; first = false) {
        uint32_t fitting = (allowance - out->bytes) / self->bytes_a_spawn;
        if (fitting == 0 && !first) break;
        fitting = fitting < 1 ? 1 : fitting > SPAWNS_MAX_ENTRIES ? SPAWNS_MAX_ENTRIES : fitting;
        for (batch->count = 0; batch->count < fitting && scratch->queue.count > 0;)
            batch->ordinals[batch->count++] = take_nearest(scratch);
        if (!post_spawns(self, view, scratch, out)) return false;
    }
    return true;
}

bool spawn_stream_update(spawn_stream *self, visibility *view, send_scratch *scratch, const snapshot_request *request,
                         uint32_t allowance, post *out) {
    const rtk_allocator *allocator = &scratch->world->allocator;
    if (!bitset_grow(allocator, &self->spawned, view->visible.count) ||
        !array_reserve(allocator, &self->receipts, MAX_RECEIPTS) || !tell_room(self, view->room, scratch, out))
        return false;
    if (!self->introduced) self->bytes_a_spawn = FIRST_BYTES_A_SPAWN;
    if (!(view->turned_count > VISIBILITY_TURNED ? despawn_all_unseen : despawn_turned)(self, view, scratch, out) ||
        !respawn_outdated(self, view, scratch, out))
        return false;
    self->updated = scratch->capture_log->now;
    if (self->spawned_count < view->visible_count &&
        !(spawn_predicted(self, view, scratch, request, out) && spawn_nearest(self, view, scratch, allowance, out)))
        return false;
    view->turned_count = 0;
    /* The client's progress must reach 1 also when there is nothing, or nothing more, to spawn. */
    if (self->introduced && (self->told_waiting == 0 || self->spawned_count < view->visible_count)) return true;
    scratch->chunk.count = 0;
    return post_spawns(self, view, scratch, out);
}
