/* Gathering a chunk's entries, cutting it to size, and the cache. */
#include "replicate/server/chunk_cache.h"

#include "base/hash.h"

enum { MAX_STORE_BYTES = 8 << 20, MAX_PROBES = 8 };

/* `since` is when this client got the entity, if that was recent. */
static void add_entry(chunk *self, track *known, const baselines *from, snapshot_number since, bool usable) {
    const uint32_t index = self->count++;
    pose_job *job = &self->jobs[index];
    const details *latest = version_details(known->versions), *before = NULL;
    if (usable && from->numbers[0] >= since && from->numbers[0] > 0)
        before = known->detailed <= from->numbers[0] ? latest : track_details_at(known, from->numbers[0]);
    uint32_t depth = 0;
    for (; before && depth < MAX_BASELINES && from->numbers[depth] >= since && from->numbers[depth] > 0; depth++) {
        job->baselines[depth] = track_pose_at(known, from->numbers[depth]);
        if (!job->baselines[depth]) break;
        __builtin_prefetch(job->baselines[depth]);
    }
    job->pose = &known->pose;
    job->depth = depth;
    self->details[index] = latest;
    self->details_before[index] = depth > 0 ? before : NULL;
}

/* Fills `bench->chunk` with at most `most` entries. An ack that isn't recent still tells what may be left out, but is
 * no baseline: the client may have had to drop it for all that came since. Returns the last move of those that
 * it leaves out. */
static snapshot_number gather(send_scratch *scratch, const spawn_stream *members, const chunk_order *order,
                              uint32_t most) {
    const capture_log *past = scratch->capture_log;
    const snapshot_number *numbers = order->from.numbers, held = known_until(numbers[0], past->now);
    const bool recent = numbers[0] + CAPTURE_LOG_DEPTH > past->now, any_newcomers = members->newcomers.count > 0;
    chunk *self = &scratch->chunk;
    self->count = self->expected_count = 0;
    self->end = order->end;
    snapshot_number last_move = 0;
    bitset_walk walk;
    bitset_walk_begin(&walk, &members->spawned, recent ? &past->warm.members : NULL, order->first, order->end);
    while (bitset_walk_next(&walk)) {
        for (uint32_t i = 0; i < walk.count && i < most; i++) __builtin_prefetch(&past->tracks.items[walk.ordinals[i]]);
        for (uint32_t i = 0; i < walk.count; i++) {
            const uint32_t ordinal = walk.ordinals[i];
            track *known = &past->tracks.items[ordinal];
            const snapshot_number since = any_newcomers ? scratch->since.items[ordinal] : 0;
            const bool changed = known->changed > held && known->changed > since;
            if ((changed && self->count == most) || self->expected_count == CHUNK_MAX_ENTRIES) {
                self->end = ordinal;
                return last_move;
            }
            if (order->has_expected && known->moved > numbers[1] &&
                !pose_equal(track_pose_at(known, numbers[0]), track_pose_at(known, numbers[1])))
                self->expected[self->expected_count++] = ordinal;
            if (!changed) {
                if (known->moved > last_move && known->moved > known->since) last_move = known->moved;
                continue;
            }
            self->ordinals[self->count] = ordinal;
            add_entry(self, known, &order->from, since, recent && since <= members->confirmed);
        }
    }
    return last_move;
}

static void set_header(chunk *self, const capture_log *past, const chunk_order *order) {
    const rtk_tick tick = capture_log_tick(past, past->now);
    self->first = order->first;
    self->has_expected = order->has_expected;
    for (unsigned i = 0; i < MAX_BASELINES; i++) {
        const rtk_tick then = i == 0 ? order->from.newest_tick : capture_log_tick(past, order->from.numbers[i]);
        self->ages[i] = order->from.numbers[i] ? (uint32_t)(tick - then) : 0;
    }
}

static bool make(chunk_cache *self, send_scratch *scratch, const spawn_stream *members, const chunk_order *order,
                 uint32_t most_bytes, coded_chunk *made) {
    chunk *draft = &scratch->chunk;
    set_header(draft, scratch->capture_log, order);
    for (uint32_t most = CHUNK_MAX_ENTRIES;;) {
        const snapshot_number last_move = gather(scratch, members, order, most);
        *made = (coded_chunk){.end = draft->end, .count = draft->count, .last_move = last_move};
        scratch->consulted.count = 0;
        if (draft->count == 0) return true;
        range_encoder coder;
        if (!send_scratch_redact(scratch) || !send_scratch_encoder(scratch, ENTRY_MAX_BYTES, &coder)) return false;
        chunk_put(draft, scratch->codec, scratch->world->schema, &coder, &scratch->cost);
        made->size = range_finish(&coder);
        made->data = coder.start;
        made->first_entry = draft->ordinals[0];
        if (made->size <= most_bytes || draft->count == 1) break;
        const uint32_t share = (uint32_t)((uint64_t)draft->count * most_bytes / made->size);
        most = share > 1 ? share - share / 16 : 1;
    }
    made->motion_bytes = scratch->cost.motion_bytes;
    if (!scratch->cost.has_details) return true;
    self->tally = (replicate_bytes){0};
    chunk_tally(&scratch->cost, made->size, &self->tally);
    made->tally = (const uint8_t *)&self->tally;
    return true;
}

static bool same_order(const chunk_order *a, const chunk_order *b) {
    return a->members_hash == b->members_hash && a->first == b->first && a->end == b->end &&
           a->has_expected == b->has_expected && memcmp(a->from.numbers, b->from.numbers, sizeof a->from.numbers) == 0;
}

/* The shelf that holds the order, or else a free one, or null. */
static cached_chunk *find_shelf(chunk_cache *self, const send_scratch *scratch, const chunk_order *order,
                                snapshot_number now) {
    const snapshot_number *numbers = order->from.numbers;
    const uint64_t key = order->members_hash + order->first + (numbers[0] << 20 ^ numbers[1] << 30 ^ numbers[2] << 40);
    const uint64_t start = hash_scramble(key);
    for (uint64_t probe = 0; order->members_hash && probe < MAX_PROBES; probe++) {
        cached_chunk *shelf = &self->shelves[(start + probe) % CHUNK_CACHE_BUCKETS];
        if (shelf->number != now) return shelf;
        if (same_order(&shelf->order, order) &&
            send_scratch_redacts_alike(scratch, self->store.data + shelf->consulted_offset, shelf->consulted_count))
            return shelf;
    }
    return NULL;
}

static void shelve(chunk_cache *self, const send_scratch *scratch, cached_chunk *shelf, const chunk_order *order,
                   const coded_chunk *made, snapshot_number now) {
    const uint32_t offset = self->store.size;
    if (offset > MAX_STORE_BYTES) return;
    write_bytes(&self->store, made->data, made->size);
    if (made->tally) write_bytes(&self->store, made->tally, sizeof(replicate_bytes));
    const uint32_t consulted_offset = self->store.size, consulted = scratch->consulted.count;
    write_bytes(&self->store, scratch->consulted.items, consulted * sizeof(uint32_t));
    if (!self->store.failed)
        *shelf = (cached_chunk){now, *order, *made, offset, consulted_offset, consulted, made->tally != NULL};
}

bool chunk_cache_get(chunk_cache *self, send_scratch *scratch, const spawn_stream *members, const chunk_order *order,
                     uint32_t most_bytes, coded_chunk *made) {
    const snapshot_number now = scratch->capture_log->now;
    cached_chunk *shelf = find_shelf(self, scratch, order, now);
    const bool shelved = shelf && shelf->number == now;
    if (shelved && shelf->chunk.size <= most_bytes) {
        *made = shelf->chunk;
        if (made->count == 0) return true;
        made->data = self->store.data + shelf->offset;
        made->tally = shelf->has_tally ? made->data + made->size : NULL;
        return true;
    }
    if (!make(self, scratch, members, order, most_bytes, made)) return false;
    if (shelf && !shelved && most_bytes == CHUNK_MAX_BYTES) shelve(self, scratch, shelf, order, made, now);
    return true;
}

bool chunk_cache_empty_chunk(send_scratch *scratch, const chunk_order *order, coded_chunk *made) {
    chunk *draft = &scratch->chunk;
    set_header(draft, scratch->capture_log, &(chunk_order){.first = order->first});
    draft->end = order->end;
    draft->count = 0;
    range_encoder coder;
    if (!send_scratch_encoder(scratch, ENTRY_MAX_BYTES, &coder)) return false;
    chunk_put(draft, scratch->codec, scratch->world->schema, &coder, &scratch->cost);
    *made = (coded_chunk){.end = order->end, .size = range_finish(&coder), .data = coder.start};
    return true;
}

void chunk_cache_tally(send_scratch *scratch, const coded_chunk *sent) {
    scratch->bytes.framing += sent->size < 64 ? 1 : 2;
    if (sent->tally) {
        replicate_bytes tally;
        memcpy(&tally, sent->tally, sizeof tally);
        replicate_bytes_add(&scratch->bytes, &tally, scratch->world->schema);
    } else {
        const uint32_t motion = sent->motion_bytes < sent->size ? sent->motion_bytes : sent->size;
        scratch->bytes.motion += motion;
        scratch->bytes.framing += sent->size - motion;
    }
}
