/* The stream of spawns and despawns. A late join is the same stream, only longer. */
#include "replicate/server/spawn_stream.h"

#include "base/hash.h"
#include "replicate/server/secrecy.h"
#include "world/overrides.h"
#include "world/replica.h"

enum {
    KEPT_SNAPSHOTS = 10, /* A spawn change is kept until the newest baseline is this far past it. */
    MAX_DELIVERIES = 64,
    FIRST_BYTES_A_SPAWN = 32,
    DESPAWNS_A_MESSAGE = 512
};

void spawn_stream_free(spawn_stream *self, const rtk_allocator *allocator) {
    array_free(allocator, &self->spawned);
    array_free(allocator, &self->spawn_changes);
    array_free(allocator, &self->deliveries);
    array_free(allocator, &self->meshes);
}

void spawn_stream_confirm(spawn_stream *self, const ack_table *acks, uint64_t messages_delivered) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->deliveries.count; i++) {
        if (self->deliveries.items[i].messages <= messages_delivered)
            self->confirmed = self->deliveries.items[i].number;
        else
            self->deliveries.items[kept++] = self->deliveries.items[i];
    }
    self->deliveries.count = kept;

    kept = 0;
    for (uint32_t i = 0; i < self->spawn_changes.count; i++) {
        const spawn_change each = self->spawn_changes.items[i];
        if (each.since > self->confirmed || each.since + KEPT_SNAPSHOTS > acks_find(acks, each.ordinal)->newest)
            self->spawn_changes.items[kept++] = each;
        else if (each.since > self->last_forgotten)
            self->last_forgotten = each.since;
    }
    self->spawn_changes.count = kept;
}

/* When too many deliveries are awaited, the last one stands for the later snapshots too. */
void spawn_stream_await(spawn_stream *self, snapshot_number current, const snapshot_request *request,
                        const message_batch *out) {
    if (out->count == 0) return;
    self->deliveries.count -= self->deliveries.count == MAX_DELIVERIES;
    self->deliveries.items[self->deliveries.count++] =
        (awaited_delivery){current, request->messages_queued + out->count};
}

float spawn_stream_progress(const spawn_stream *self, const visibility *interest) {
    uint32_t held = self->spawned_count < interest->visible_count ? self->spawned_count : interest->visible_count;
    for (uint32_t i = 0; i < self->spawn_changes.count && held > 0; i++)
        held -= self->spawn_changes.items[i].spawned && self->spawn_changes.items[i].since > self->confirmed;
    return !self->spawns_begun ? 0 : interest->visible_count ? (float)held / (float)interest->visible_count : 1;
}

/* Notes a spawn or despawn that has been sent. The caller has reserved room for it. */
static void set_spawned(spawn_stream *self, uint32_t ordinal, bool spawned, snapshot_number current) {
    bitset_put(&self->spawned, ordinal, spawned);
    self->spawned_hash ^= hash_mix(0, ordinal);
    self->spawned_count = spawned ? self->spawned_count + 1 : self->spawned_count - 1;
    self->spawn_changes.items[self->spawn_changes.count++] = (spawn_change){ordinal, spawned, current};
}

static void begin_message(send_scratch *scratch, message_kind kind) {
    writer_clear(&scratch->message);
    write_u8(&scratch->message, kind);
    if (kind != WIRE_MESH)
        write_varint(&scratch->message, capture_log_tick(scratch->capture_log, scratch->capture_log->current));
}

static bool tell_room(spawn_stream *self, uint32_t room, send_scratch *scratch, message_batch *out) {
    if (self->told_room == room) return true;
    begin_message(scratch, WIRE_ROOM);
    write_varint(&scratch->message, room);
    scratch->bytes.framing += scratch->message.size;
    self->told_room = room;
    return message_batch_send(out, scratch);
}

static bool send_despawns(spawn_stream *self, send_scratch *scratch, const uint32_t *ordinals, uint32_t count,
                          message_batch *out) {
    if (!array_reserve(&scratch->world->allocator, &self->spawn_changes, (size_t)self->spawn_changes.count + count))
        return false;
    const rtk_tick tick = capture_log_tick(scratch->capture_log, scratch->capture_log->current);
    begin_message(scratch, WIRE_DESPAWNS);
    for (uint32_t i = 0; i < count; i++) {
        const track *known = &scratch->capture_log->tracks.items[ordinals[i]];
        write_varint(&scratch->message, ordinals[i]);
        write_varint(&scratch->message, !known->subject && known->died < tick ? tick - known->died : 0);
    }
    if (!message_batch_send(out, scratch)) return false;
    scratch->bytes.framing += scratch->message.size;
    for (uint32_t i = 0; i < count; i++) set_spawned(self, ordinals[i], false, scratch->capture_log->current);
    return true;
}

/* These two despawn what the client holds and no longer sees: among the few that changed, or else among all. */
static bool despawn_flipped(spawn_stream *self, visibility *interest, send_scratch *scratch, message_batch *out) {
    uint32_t ordinals[VISIBILITY_FLIPPED], count = 0;
    for (uint32_t i = 0; i < interest->flipped_count; i++) {
        const uint32_t ordinal = interest->flipped[i];
        if (bitset_has(&self->spawned, ordinal) &&
            (!bitset_has(&interest->visible, ordinal) || bitset_has(&interest->ended, ordinal)))
            ordinals[count++] = ordinal;
    }
    if (count > 0 && !send_despawns(self, scratch, ordinals, count, out)) return false;
    for (uint32_t i = 0; i < interest->flipped_count; i++) bitset_put(&interest->ended, interest->flipped[i], false);
    return true;
}

static bool despawn_all_unseen(spawn_stream *self, visibility *interest, send_scratch *scratch, message_batch *out) {
    uint32_t ordinals[DESPAWNS_A_MESSAGE], count = 0;
    for (uint32_t word = 0; word < interest->visible.count; word++) {
        uint64_t bits = self->spawned.items[word] & (~interest->visible.items[word] | interest->ended.items[word]);
        while (bits) ordinals[count++] = bits_pop(&bits, word);
        if (count + 64 <= DESPAWNS_A_MESSAGE) continue;
        if (!send_despawns(self, scratch, ordinals, count, out)) return false;
        count = 0;
    }
    if (count > 0 && !send_despawns(self, scratch, ordinals, count, out)) return false;
    for (uint32_t word = 0; word < interest->ended.count; word++) interest->ended.items[word] = 0;
    return true;
}

static bool send_mesh(spawn_stream *self, send_scratch *scratch, const mesh *needed, message_batch *out) {
    if (!needed) return true;
    for (uint32_t i = 0; i < self->meshes.count; i++)
        if (self->meshes.items[i] == needed->hash) return true;
    if (!array_reserve(&scratch->world->allocator, &self->meshes, (size_t)self->meshes.count + 1)) return false;
    begin_message(scratch, WIRE_MESH);
    asset_write(needed, &scratch->message);
    if (!message_batch_send(out, scratch)) return false;
    scratch->bytes.framing += scratch->message.size;
    self->meshes.items[self->meshes.count++] = needed->hash;
    return true;
}

/* A record names a changed shape's mesh by its hash alone. */
static bool send_changed_meshes(spawn_stream *self, send_scratch *scratch, message_batch *out) {
    const capture_log *captures = scratch->capture_log;
    for (uint32_t word = 0; word < captures->remeshed.count && word < self->spawned.count; word++)
        for (uint64_t bits = captures->remeshed.items[word] & self->spawned.items[word]; bits;) {
            const entity *subject = captures->tracks.items[bits_pop(&bits, word)].subject;
            if (subject && !send_mesh(self, scratch, blueprint_mesh(&subject->blueprint), out)) return false;
        }
    return true;
}

/* Spawns the entities in `scratch->chunk.ordinals`, which may be none. */
static bool send_spawns(spawn_stream *self, const visibility *interest, send_scratch *scratch, message_batch *out) {
    chunk *batch = &scratch->chunk;
    track *tracks = scratch->capture_log->tracks.items;
    size_t capacity = 64;
    for (uint32_t i = 0; i < batch->count; i++) {
        track *known = &tracks[batch->ordinals[i]];
        batch->jobs[i] = (pose_job){.pose = &known->pose};
        batch->details[i] = version_details(known->versions);
        batch->details_before[i] = NULL;
        capacity += 2 * details_size(batch->details[i]) + 128;
        if (!send_mesh(self, scratch, blueprint_mesh(entity_first_blueprint(known->subject)), out) ||
            !send_mesh(self, scratch, blueprint_mesh(&known->subject->blueprint), out))
            return false;
    }
    range_encoder coder;
    if (!send_scratch_redact(scratch) || !send_scratch_encoder(scratch, capacity, &coder) ||
        !array_reserve(&scratch->world->allocator, &self->spawn_changes,
                       (size_t)self->spawn_changes.count + batch->count))
        return false;
    memset(batch->ages, 0, sizeof batch->ages);
    chunk_put_entries(batch, scratch->codec, scratch->world->schema, &coder, &scratch->cost);

    const uint32_t waiting = interest->visible_count - self->spawned_count - batch->count;
    const ref_filter filter = secrecy_filter(interest);
    begin_message(scratch, WIRE_SPAWNS);
    write_varint(&scratch->message, waiting);
    write_varint(&scratch->message, batch->count);
    for (uint32_t i = 0; i < batch->count; i++)
        replica_write_spawn(scratch->world, tracks[batch->ordinals[i]].subject, &filter, &scratch->message);
    write_bytes(&scratch->message, coder.start, range_finish(&coder));
    if (!message_batch_send(out, scratch)) return false;

    chunk_tally(&scratch->cost, scratch->message.size, &scratch->bytes);
    for (uint32_t i = 0; i < batch->count; i++)
        set_spawned(self, batch->ordinals[i], true, scratch->capture_log->current);
    if (batch->count > 0) self->bytes_a_spawn = (self->bytes_a_spawn + scratch->message.size / batch->count + 2) / 2;
    self->told_waiting = waiting;
    self->spawns_begun = true;
    return true;
}

static bool respawn(spawn_stream *self, const visibility *interest, send_scratch *scratch, message_batch *out) {
    const chunk *batch = &scratch->chunk;
    if (!array_reserve(&scratch->world->allocator, &self->spawn_changes,
                       (size_t)self->spawn_changes.count + batch->count))
        return false;
    for (uint32_t i = 0; i < batch->count; i++)
        set_spawned(self, batch->ordinals[i], false, scratch->capture_log->current);
    return send_spawns(self, interest, scratch, out);
}

/* A spawn of what the client already holds gives it the whole record, and ends the use of older baselines. */
static bool respawn_outdated(spawn_stream *self, visibility *interest, send_scratch *scratch, message_batch *out) {
    if (!interest->has_redisclosed) return true;
    chunk *batch = &scratch->chunk;
    batch->count = 0;
    for (uint32_t word = 0; word < self->spawned.count; word++)
        for (uint64_t bits = self->spawned.items[word] & interest->interest_index->namers.items[word]; bits;) {
            const uint32_t ordinal = bits_pop(&bits, word);
            if (secrecy_outdates(interest, ordinal, self->updated)) batch->ordinals[batch->count++] = ordinal;
            if (batch->count < SPAWNS_MAX_ENTRIES) continue;
            if (!respawn(self, interest, scratch, out)) return false;
            batch->count = 0;
        }
    if (batch->count > 0 && !respawn(self, interest, scratch, out)) return false;
    for (uint32_t word = 0; word < interest->redisclosed.count; word++) interest->redisclosed.items[word] = 0;
    interest->has_redisclosed = false;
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
static uint64_t queue_key(const visibility *interest, const send_scratch *scratch, uint32_t ordinal) {
    const float square = visibility_distance_square(interest, scratch->capture_log->tracks.items[ordinal].subject);
    return (uint64_t)float_bits(square) << 32 | ordinal;
}

/* A heap of what waits. Usually that is only what has just become visible. */
static bool queue_waiting(const spawn_stream *self, const visibility *interest, send_scratch *scratch) {
    if (!array_reserve(&scratch->world->allocator, &scratch->queue, scratch->capture_log->tracks.count)) return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < interest->flipped_count && i < VISIBILITY_FLIPPED; i++)
        if (bitset_has(&interest->visible, interest->flipped[i]) && !bitset_has(&self->spawned, interest->flipped[i]))
            scratch->queue.items[count++] = queue_key(interest, scratch, interest->flipped[i]);
    if (self->spawned_count + count < interest->visible_count) {
        count = 0;
        for (uint32_t word = 0; word < interest->visible.count; word++)
            for (uint64_t bits = interest->visible.items[word] & ~self->spawned.items[word]; bits;)
                scratch->queue.items[count++] = queue_key(interest, scratch, bits_pop(&bits, word));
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

static bool is_waiting(const spawn_stream *self, const visibility *interest, const entity *subject) {
    return interest_index_tracks(interest->interest_index, subject) && visibility_sees(interest, subject) &&
           !bitset_has(&self->spawned, ref_ordinal(subject->ref));
}

/* Adds an entity that waits to the batch. A whole and its parts go in one message, whatever the allowance, so the batch
 * may be sent first to make room. */
static bool add_to_batch(spawn_stream *self, const visibility *interest, send_scratch *scratch, uint32_t ordinal,
                         message_batch *out) {
    _Static_assert(RTK_MAX_PARTS < SPAWNS_MAX_ENTRIES, "a whole and its parts must fit one message");
    chunk *batch = &scratch->chunk;
    if (!bitset_has(&interest->visible, ordinal) || bitset_has(&self->spawned, ordinal)) return true;
    const entity *subject = scratch->capture_log->tracks.items[ordinal].subject;
    if (!entity_is_grouped(subject)) {
        batch->ordinals[batch->count++] = ordinal;
        return true;
    }
    for (uint32_t i = 0; i < batch->count; i++)
        if (batch->ordinals[i] == ordinal) return true;
    const entity *whole = entity_whole(scratch->world, subject);
    uint32_t count = 0;
    for (const entity *member = whole; member; member = member->next_part) count += is_waiting(self, interest, member);
    if (batch->count + count > SPAWNS_MAX_ENTRIES) {
        if (!send_spawns(self, interest, scratch, out)) return false;
        batch->count = 0;
    }
    for (const entity *member = whole; member; member = member->next_part)
        if (is_waiting(self, interest, member)) batch->ordinals[batch->count++] = ref_ordinal(member->ref);
    return true;
}

static bool spawn_predicted(spawn_stream *self, const visibility *interest, send_scratch *scratch,
                            const snapshot_request *request, message_batch *out) {
    chunk *batch = &scratch->chunk;
    for (uint32_t next = 0; next < request->predicted_count;) {
        for (batch->count = 0; next < request->predicted_count && batch->count < SPAWNS_MAX_ENTRIES; next++)
            if (!add_to_batch(self, interest, scratch, ref_ordinal(request->predicted[next]->ref), out)) return false;
        if (batch->count > 0 && !send_spawns(self, interest, scratch, out)) return false;
    }
    return true;
}

static bool spawn_nearest(spawn_stream *self, const visibility *interest, send_scratch *scratch, uint32_t allowance,
                          message_batch *out) {
    if (out->bytes >= allowance) return true;
    if (!queue_waiting(self, interest, scratch)) return false;
    chunk *batch = &scratch->chunk;
    for (bool first = true; scratch->queue.count > 0 && out->bytes < allowance; first = false) {
        uint32_t fitting = (allowance - out->bytes) / self->bytes_a_spawn;
        if (fitting == 0 && !first) break;
        fitting = fitting < 1 ? 1 : fitting > SPAWNS_MAX_ENTRIES ? SPAWNS_MAX_ENTRIES : fitting;
        for (batch->count = 0; batch->count < fitting && scratch->queue.count > 0;)
            if (!add_to_batch(self, interest, scratch, take_nearest(scratch), out)) return false;
        if (batch->count > 0 && !send_spawns(self, interest, scratch, out)) return false;
    }
    return true;
}

bool spawn_stream_update(spawn_stream *self, visibility *interest, send_scratch *scratch,
                         const snapshot_request *request, uint32_t allowance, message_batch *out) {
    const rtk_allocator *allocator = &scratch->world->allocator;
    if (!bitset_grow(allocator, &self->spawned, interest->visible.count) ||
        !array_reserve(allocator, &self->deliveries, MAX_DELIVERIES) || !tell_room(self, interest->room, scratch, out))
        return false;
    if (!self->spawns_begun) self->bytes_a_spawn = FIRST_BYTES_A_SPAWN;
    if (!(interest->flipped_count > VISIBILITY_FLIPPED ? despawn_all_unseen : despawn_flipped)(self, interest, scratch,
                                                                                               out) ||
        !respawn_outdated(self, interest, scratch, out) || !send_changed_meshes(self, scratch, out))
        return false;
    self->updated = scratch->capture_log->current;
    if (self->spawned_count < interest->visible_count && !(spawn_predicted(self, interest, scratch, request, out) &&
                                                           spawn_nearest(self, interest, scratch, allowance, out)))
        return false;
    interest->flipped_count = 0;
    /* The client's progress must reach 1 also when there is nothing, or nothing more, to spawn. */
    if (self->spawns_begun && (self->told_waiting == 0 || self->spawned_count < interest->visible_count)) return true;
    scratch->chunk.count = 0;
    return send_spawns(self, interest, scratch, out);
}
