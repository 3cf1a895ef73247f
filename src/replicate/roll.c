/* The stream of spawns and despawns. A late join is the same stream, only longer. */
#include "replicate/roll.h"

#include "base/hash.h"
#include "replicate/secrecy.h"
#include "world/replica.h"

enum {
    SETTLE_SNAPSHOTS = 10, /* A newcomer is kept until the newest baseline is this far past it. */
    MAX_RECEIPTS = 64,
    FIRST_BYTES_A_SPAWN = 32,
    DESPAWNS_A_MESSAGE = 512
};

void roll_free(roll *self, const rtk_allocator *allocator) {
    array_free(allocator, &self->spawned);
    array_free(allocator, &self->newcomers);
    array_free(allocator, &self->receipts);
    array_free(allocator, &self->meshes);
}

void roll_confirm(roll *self, const ledger *acks, uint64_t messages_delivered) {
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
        if (each.since > self->confirmed || each.since + SETTLE_SNAPSHOTS > ledger_find(acks, each.ordinal)->newest)
            self->newcomers.items[kept++] = each;
        else if (each.since > self->settled)
            self->settled = each.since;
    }
    self->newcomers.count = kept;
}

/* When there are too many receipts, the last one stands for the later snapshots too. */
void roll_await(roll *self, snapshot_number now, const snapshot_request *request, const post *out) {
    if (out->count == 0) return;
    self->receipts.count -= self->receipts.count == MAX_RECEIPTS;
    self->receipts.items[self->receipts.count++] = (receipt){now, request->messages_queued + out->count};
}

float roll_progress(const roll *self, const sight *view) {
    uint32_t held = self->spawned_count < view->visible_count ? self->spawned_count : view->visible_count;
    for (uint32_t i = 0; i < self->newcomers.count && held > 0; i++)
        held -= self->newcomers.items[i].spawned && self->newcomers.items[i].since > self->confirmed;
    return !self->introduced ? 0 : view->visible_count ? (float)held / (float)view->visible_count : 1;
}

/* There is room among the newcomers. */
static void enrol(roll *self, uint32_t ordinal, bool spawned, snapshot_number now) {
    bitset_put(&self->spawned, ordinal, spawned);
    self->spawned_hash ^= hash_mix(0, ordinal);
    self->spawned_count = spawned ? self->spawned_count + 1 : self->spawned_count - 1;
    self->newcomers.items[self->newcomers.count++] = (newcomer){ordinal, spawned, now};
}

static void begin_message(workbench *bench, message_kind kind) {
    writer_clear(&bench->message);
    write_u8(&bench->message, kind);
    if (kind != WIRE_MESH) write_varint(&bench->message, archive_tick(bench->archive, bench->archive->now));
}

static bool tell_room(roll *self, uint32_t room, workbench *bench, post *out) {
    if (self->told_room == room) return true;
    begin_message(bench, WIRE_ROOM);
    write_varint(&bench->message, room);
    bench->bytes.framing += bench->message.size;
    self->told_room = room;
    return post_message(out, bench);
}

static bool post_despawns(roll *self, workbench *bench, const uint32_t *ordinals, uint32_t count, post *out) {
    if (!array_reserve(&bench->world->allocator, &self->newcomers, (size_t)self->newcomers.count + count)) return false;
    const rtk_tick tick = archive_tick(bench->archive, bench->archive->now);
    begin_message(bench, WIRE_DESPAWNS);
    for (uint32_t i = 0; i < count; i++) {
        const track *known = &bench->archive->tracks.items[ordinals[i]];
        write_varint(&bench->message, ordinals[i]);
        write_varint(&bench->message, !known->subject && known->died < tick ? tick - known->died : 0);
    }
    if (!post_message(out, bench)) return false;
    bench->bytes.framing += bench->message.size;
    for (uint32_t i = 0; i < count; i++) enrol(self, ordinals[i], false, bench->archive->now);
    return true;
}

static bool despawn_turned(roll *self, sight *view, workbench *bench, post *out) {
    uint32_t ordinals[SIGHT_TURNED], count = 0;
    for (uint32_t i = 0; i < view->turned_count; i++) {
        const uint32_t ordinal = view->turned[i];
        if (bitset_has(&self->spawned, ordinal) &&
            (!bitset_has(&view->visible, ordinal) || bitset_has(&view->ended, ordinal)))
            ordinals[count++] = ordinal;
    }
    if (count > 0 && !post_despawns(self, bench, ordinals, count, out)) return false;
    for (uint32_t i = 0; i < view->turned_count; i++) bitset_put(&view->ended, view->turned[i], false);
    return true;
}

static bool despawn_all_unseen(roll *self, sight *view, workbench *bench, post *out) {
    uint32_t ordinals[DESPAWNS_A_MESSAGE], count = 0;
    for (uint32_t word = 0; word < view->visible.count; word++) {
        uint64_t bits = self->spawned.items[word] & (~view->visible.items[word] | view->ended.items[word]);
        while (bits) ordinals[count++] = bits_pop(&bits, word);
        if (count + 64 <= DESPAWNS_A_MESSAGE) continue;
        if (!post_despawns(self, bench, ordinals, count, out)) return false;
        count = 0;
    }
    if (count > 0 && !post_despawns(self, bench, ordinals, count, out)) return false;
    for (uint32_t word = 0; word < view->ended.count; word++) view->ended.items[word] = 0;
    return true;
}

static bool send_mesh(roll *self, workbench *bench, const mesh *needed, post *out) {
    for (uint32_t i = 0; needed && i < self->meshes.count; i++)
        if (self->meshes.items[i] == needed->hash) return true;
    if (!needed) return true;
    if (!array_reserve(&bench->world->allocator, &self->meshes, (size_t)self->meshes.count + 1)) return false;
    begin_message(bench, WIRE_MESH);
    mesh_write(needed, &bench->message);
    if (!post_message(out, bench)) return false;
    bench->bytes.framing += bench->message.size;
    self->meshes.items[self->meshes.count++] = needed->hash;
    return true;
}

/* Spawns the entities in `bench->chunk.ordinals`, which may be none. */
static bool post_spawns(roll *self, const sight *view, workbench *bench, post *out) {
    chunk *batch = &bench->chunk;
    track *tracks = bench->archive->tracks.items;
    size_t capacity = 64;
    for (uint32_t i = 0; i < batch->count; i++) {
        track *known = &tracks[batch->ordinals[i]];
        batch->jobs[i] = (pose_job){.pose = &known->pose};
        batch->details[i] = version_details(known->versions);
        batch->details_before[i] = NULL;
        capacity += 2 * details_size(batch->details[i]) + 128;
        if (!send_mesh(self, bench, blueprint_mesh(&known->subject->blueprint), out)) return false;
    }
    range_encoder coder;
    if (!workbench_redact(bench) || !workbench_encoder(bench, capacity, &coder) ||
        !array_reserve(&bench->world->allocator, &self->newcomers, (size_t)self->newcomers.count + batch->count))
        return false;
    memset(batch->ages, 0, sizeof batch->ages);
    chunk_put_entries(batch, bench->codec, bench->world->schema, &coder, &bench->cost);

    const uint32_t waiting = view->visible_count - self->spawned_count - batch->count;
    const ref_filter filter = secrecy_filter(view);
    begin_message(bench, WIRE_SPAWNS);
    write_varint(&bench->message, waiting);
    write_varint(&bench->message, batch->count);
    for (uint32_t i = 0; i < batch->count; i++)
        replica_write_spawn(bench->world, tracks[batch->ordinals[i]].subject, &filter, &bench->message);
    write_bytes(&bench->message, coder.start, range_finish(&coder));
    if (!post_message(out, bench)) return false;

    chunk_tally(&bench->cost, bench->message.size, &bench->bytes);
    for (uint32_t i = 0; i < batch->count; i++) enrol(self, batch->ordinals[i], true, bench->archive->now);
    if (batch->count > 0) self->bytes_a_spawn = (self->bytes_a_spawn + bench->message.size / batch->count + 2) / 2;
    self->told_waiting = waiting;
    self->introduced = true;
    return true;
}

static bool respawn(roll *self, const sight *view, workbench *bench, post *out) {
    const chunk *batch = &bench->chunk;
    if (!array_reserve(&bench->world->allocator, &self->newcomers, (size_t)self->newcomers.count + batch->count))
        return false;
    for (uint32_t i = 0; i < batch->count; i++) enrol(self, batch->ordinals[i], false, bench->archive->now);
    return post_spawns(self, view, bench, out);
}

/* A spawn of what the client already holds gives it the whole record, and ends the use of older baselines. */
static bool respawn_outdated(roll *self, sight *view, workbench *bench, post *out) {
    if (!view->has_redisclosed) return true;
    chunk *batch = &bench->chunk;
    batch->count = 0;
    for (uint32_t word = 0; word < self->spawned.count; word++)
        for (uint64_t bits = self->spawned.items[word] & view->census->namers.items[word]; bits;) {
            const uint32_t ordinal = bits_pop(&bits, word);
            if (secrecy_outdates(view, ordinal, self->updated)) batch->ordinals[batch->count++] = ordinal;
            if (batch->count < SPAWNS_MAX_ENTRIES) continue;
            if (!respawn(self, view, bench, out)) return false;
            batch->count = 0;
        }
    if (batch->count > 0 && !respawn(self, view, bench, out)) return false;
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
static uint64_t queue_key(const sight *view, const workbench *bench, uint32_t ordinal) {
    const float square = sight_distance_square(view, bench->archive->tracks.items[ordinal].subject);
    return (uint64_t)float_bits(square) << 32 | ordinal;
}

/* A heap of what waits. Usually that is only what has just come into sight. */
static bool queue_waiting(const roll *self, const sight *view, workbench *bench) {
    if (!array_reserve(&bench->world->allocator, &bench->queue, bench->archive->tracks.count)) return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < view->turned_count && i < SIGHT_TURNED; i++)
        if (bitset_has(&view->visible, view->turned[i]) && !bitset_has(&self->spawned, view->turned[i]))
            bench->queue.items[count++] = queue_key(view, bench, view->turned[i]);
    if (self->spawned_count + count < view->visible_count) {
        count = 0;
        for (uint32_t word = 0; word < view->visible.count; word++)
            for (uint64_t bits = view->visible.items[word] & ~self->spawned.items[word]; bits;)
                bench->queue.items[count++] = queue_key(view, bench, bits_pop(&bits, word));
    }
    for (uint32_t i = count / 2; i-- > 0;) sift_down(bench->queue.items, count, i);
    bench->queue.count = count;
    return true;
}

static uint32_t take_nearest(workbench *bench) {
    const uint32_t ordinal = (uint32_t)bench->queue.items[0];
    bench->queue.items[0] = bench->queue.items[--bench->queue.count];
    sift_down(bench->queue.items, bench->queue.count, 0);
    return ordinal;
}

static bool spawn_predicted(roll *self, const sight *view, workbench *bench, const snapshot_request *request,
                            post *out) {
    chunk *batch = &bench->chunk;
    for (uint32_t next = 0; next < request->predicted_count;) {
        for (batch->count = 0; next < request->predicted_count && batch->count < SPAWNS_MAX_ENTRIES; next++) {
            const uint32_t ordinal = ref_ordinal(request->predicted[next]->ref);
            if (bitset_has(&view->visible, ordinal) && !bitset_has(&self->spawned, ordinal))
                batch->ordinals[batch->count++] = ordinal;
        }
        if (batch->count > 0 && !post_spawns(self, view, bench, out)) return false;
    }
    return true;
}

static bool spawn_nearest(roll *self, const sight *view, workbench *bench, uint32_t allowance, post *out) {
    if (out->bytes >= allowance) return true;
    if (!queue_waiting(self, view, bench)) return false;
    chunk *batch = &bench->chunk;
    for (bool first = true; bench->queue.count > 0 && out->bytes < allowance; first = false) {
        uint32_t fitting = (allowance - out->bytes) / self->bytes_a_spawn;
        if (fitting == 0 && !first) break;
        fitting = fitting < 1 ? 1 : fitting > SPAWNS_MAX_ENTRIES ? SPAWNS_MAX_ENTRIES : fitting;
        for (batch->count = 0; batch->count < fitting && bench->queue.count > 0;)
            batch->ordinals[batch->count++] = take_nearest(bench);
        if (!post_spawns(self, view, bench, out)) return false;
    }
    return true;
}

bool roll_update(roll *self, sight *view, workbench *bench, const snapshot_request *request, uint32_t allowance,
                 post *out) {
    const rtk_allocator *allocator = &bench->world->allocator;
    if (!bitset_grow(allocator, &self->spawned, view->visible.count) ||
        !array_reserve(allocator, &self->receipts, MAX_RECEIPTS) || !tell_room(self, view->room, bench, out))
        return false;
    if (!self->introduced) self->bytes_a_spawn = FIRST_BYTES_A_SPAWN;
    if (!(view->turned_count > SIGHT_TURNED ? despawn_all_unseen : despawn_turned)(self, view, bench, out) ||
        !respawn_outdated(self, view, bench, out))
        return false;
    self->updated = bench->archive->now;
    if (self->spawned_count < view->visible_count &&
        !(spawn_predicted(self, view, bench, request, out) && spawn_nearest(self, view, bench, allowance, out)))
        return false;
    view->turned_count = 0;
    /* The client's progress must reach 1 also when there is nothing, or nothing more, to spawn. */
    if (self->introduced && (self->told_waiting == 0 || self->spawned_count < view->visible_count)) return true;
    bench->chunk.count = 0;
    return post_spawns(self, view, bench, out);
}
