/* Gathering a chunk's entries, cutting it to size, and the cache. */
#include "replicate/server/chunk_cache.h"

#include "base/hash.h"

enum { FIRST_STORE_BYTES = 64 << 10, MAX_STORE_BYTES = 8 << 20, MAX_PROBES = 8 };

bool chunk_cache_begin(chunk_cache *self, const rtk_allocator *allocator) {
    const uint64_t last = self->wanted_bytes;
    const size_t wanted = last < FIRST_STORE_BYTES ? FIRST_STORE_BYTES
                          : last > MAX_STORE_BYTES ? MAX_STORE_BYTES
                                                   : (size_t)last;
    self->wanted_bytes = 0;
    return wanted <= self->capacity || memory_grow(allocator, &self->store, &self->capacity, wanted, 1);
}

void chunk_cache_free(chunk_cache *self, const rtk_allocator *allocator) { memory_free(allocator, self->store); }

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

/* What is the same for all of a chunk's steady movers: those that have moved in every snapshot since its oldest
 * baseline, and kept their details since its newest. */
typedef struct steady_plan {
    uint64_t moves; /* 0 when the chunk has no baseline. */
    uint32_t depth;
    size_t rows[MAX_BASELINES];
} steady_plan;

static steady_plan plan_steady(const snapshot_number numbers[MAX_BASELINES], snapshot_number current) {
    steady_plan plan = {0};
    if (numbers[0] + CAPTURE_LOG_DEPTH <= current || numbers[0] == current) return plan;
    for (; plan.depth < MAX_BASELINES && numbers[plan.depth]; plan.depth++) {
        plan.rows[plan.depth] = ring_row(numbers[plan.depth]);
        plan.moves = ((uint64_t)1 << (current - numbers[plan.depth])) - 1;
    }
    return plan;
}

/* Adds entries from the first of the ordinals on, as add_entry would, while they are steady movers that the client has
 * long held. Returns how many. */
static uint32_t add_steady_entries(send_scratch *scratch, const steady_plan *shared, const chunk_spec *spec,
                                   const uint32_t *ordinals, uint32_t most) {
    chunk *self = &scratch->chunk;
    track *const tracks = scratch->capture_log->tracks.items;
    const snapshot_number *const since = scratch->since.items;
    const snapshot_number current = scratch->capture_log->current, newest = spec->from.numbers[0];
    const steady_plan plan = *shared;
    const size_t first = self->count;
    uint32_t added = 0;
    for (; added < most; added++) {
        const uint32_t ordinal = ordinals[added];
        track *known = &tracks[ordinal];
        if (known->moved != current || (known->moves & plan.moves) != plan.moves || known->detailed > newest ||
            since[ordinal])
            break;
        const coded_pose *ring = known->ring;
        self->ordinals[first + added] = ordinal;
        self->jobs[first + added] =
            (pose_job){&known->pose, {ring + plan.rows[0], ring + plan.rows[1], ring + plan.rows[2]}, plan.depth};
        self->details[first + added] = self->details_before[first + added] = version_details(known->versions);
        for (unsigned i = 0; i < MAX_BASELINES; i++) __builtin_prefetch(ring + plan.rows[i]);
    }
    uint32_t expected = self->expected_count;
    for (size_t i = first; spec->has_expected && i < first + added; i++) {
        const coded_pose *last = self->jobs[i].baselines[0], *before = self->jobs[i].baselines[1];
        if (last->position[0] != before->position[0] || !pose_equal(last, before))
            self->expected[expected++] = self->ordinals[i];
    }
    self->expected_count = expected;
    self->count += added;
    return added;
}

static uint32_t least_of(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* Fills `scratch->chunk` with at most `most` entries. An ack that isn't recent still tells what may be left out, but is
 * no baseline: the client may have had to drop it for all that came since. Returns the last move of those that
 * it leaves out. */
static snapshot_number gather(send_scratch *scratch, const spawn_stream *spawns, const chunk_spec *spec,
                              uint32_t most) {
    const capture_log *captures = scratch->capture_log;
    const snapshot_number *numbers = spec->from.numbers, held = known_until(numbers[0], captures->current);
    const bool recent = numbers[0] + CAPTURE_LOG_DEPTH > captures->current,
               any_spawn_changes = spawns->spawn_changes.count > 0;
    chunk *self = &scratch->chunk;
    self->count = self->expected_count = 0;
    self->end = spec->end;
    snapshot_number last_move = 0;
    const steady_plan steady = plan_steady(numbers, captures->current);
    bitset_walk walk;
    bitset_walk_begin(&walk, &spawns->spawned, recent ? &captures->warm.members : NULL, spec->first, spec->end);
    while (bitset_walk_next(&walk)) {
        for (uint32_t i = 0; i < walk.count; i++) {
            const uint32_t room = least_of(most - self->count, CHUNK_MAX_ENTRIES - self->expected_count);
            if (steady.moves)
                i += add_steady_entries(scratch, &steady, spec, walk.ordinals + i, least_of(room, walk.count - i));
            if (i == walk.count) break;
            const uint32_t ordinal = walk.ordinals[i];
            track *known = &captures->tracks.items[ordinal];
            const snapshot_number since = any_spawn_changes ? scratch->since.items[ordinal] : 0;
            const bool changed = known->changed > held && known->changed > since;
            if ((changed && self->count == most) || self->expected_count == CHUNK_MAX_ENTRIES) {
                self->end = ordinal;
                return last_move;
            }
            if (spec->has_expected && known->moved > numbers[1] &&
                !pose_equal(track_pose_at(known, numbers[0]), track_pose_at(known, numbers[1])))
                self->expected[self->expected_count++] = ordinal;
            if (!changed) {
                if (known->moved > last_move && known->moved > known->since) last_move = known->moved;
                continue;
            }
            self->ordinals[self->count] = ordinal;
            add_entry(self, known, &spec->from, since, recent && since <= spawns->confirmed);
        }
    }
    return last_move;
}

static void set_header(chunk *self, const capture_log *captures, const chunk_spec *spec) {
    const rtk_tick tick = capture_log_tick(captures, captures->current);
    self->first = spec->first;
    self->has_expected = spec->has_expected;
    for (unsigned i = 0; i < MAX_BASELINES; i++) {
        const rtk_tick then = i == 0 ? spec->from.newest_tick : capture_log_tick(captures, spec->from.numbers[i]);
        self->ages[i] = spec->from.numbers[i] ? (uint32_t)(tick - then) : 0;
    }
}

/* Codes as many of the spec's entries as fit `most_bytes`, and at least one. It guesses how many from the size of a
 * try that was too large. False when memory runs out. */
static bool make(send_scratch *scratch, const spawn_stream *spawns, const chunk_spec *spec, uint32_t most_bytes,
                 coded_chunk *made) {
    chunk *draft = &scratch->chunk;
    set_header(draft, scratch->capture_log, spec);
    for (uint32_t most = CHUNK_MAX_ENTRIES;;) {
        const snapshot_number last_move = gather(scratch, spawns, spec, most);
        *made = (coded_chunk){.end = draft->end, .count = draft->count, .last_move = last_move};
        scratch->ref_answers.count = 0;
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
    scratch->tally = (replicate_bytes){0};
    chunk_tally(&scratch->cost, made->size, &scratch->tally);
    made->tally = (const uint8_t *)&scratch->tally;
    return true;
}

static bool same_spec(const chunk_spec *a, const chunk_spec *b) {
    return a->entities_hash == b->entities_hash && a->first == b->first && a->end == b->end &&
           a->has_expected == b->has_expected && memcmp(a->from.numbers, b->from.numbers, sizeof a->from.numbers) == 0;
}

static cached_chunk *probe(chunk_cache *self, const chunk_spec *spec, unsigned step) {
    const snapshot_number *numbers = spec->from.numbers;
    const uint64_t key = spec->entities_hash + spec->first + (numbers[0] << 20 ^ numbers[1] << 30 ^ numbers[2] << 40);
    return &self->entries[(hash_scramble(key) + step) % CHUNK_CACHE_ENTRIES];
}

static const cached_chunk *find_entry(chunk_cache *self, const send_scratch *scratch, const chunk_spec *spec) {
    const snapshot_number current = scratch->capture_log->current;
    for (unsigned step = 0; spec->entities_hash && step < MAX_PROBES; step++) {
        const cached_chunk *entry = probe(self, spec, step);
        const uint64_t stamp = __atomic_load_n(&entry->stamp, __ATOMIC_ACQUIRE);
        if (stamp / 2 != current) break;
        if (stamp % 2 && same_spec(&entry->spec, spec) &&
            send_scratch_redacts_alike(scratch, self->store + entry->answers_offset, entry->answer_count))
            return entry;
    }
    return NULL;
}

/* Null when the spec's places are all taken. */
static cached_chunk *claim_entry(chunk_cache *self, const chunk_spec *spec, snapshot_number current) {
    for (unsigned step = 0; step < MAX_PROBES; step++) {
        cached_chunk *entry = probe(self, spec, step);
        uint64_t stamp = __atomic_load_n(&entry->stamp, __ATOMIC_RELAXED);
        if (stamp / 2 != current &&
            __atomic_compare_exchange_n(&entry->stamp, &stamp, 2 * current, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return entry;
    }
    return NULL;
}

static void keep_chunk(chunk_cache *self, const send_scratch *scratch, const chunk_spec *spec,
                       const coded_chunk *made) {
    const snapshot_number current = scratch->capture_log->current;
    const uint32_t answers_at = made->size + (made->tally ? (uint32_t)sizeof(replicate_bytes) : 0);
    const size_t size = answers_at + scratch->ref_answers.count * sizeof(uint32_t);
    const uint64_t offset = __atomic_fetch_add(&self->wanted_bytes, size, __ATOMIC_RELAXED);
    cached_chunk *entry = offset + size <= self->capacity ? claim_entry(self, spec, current) : NULL;
    if (!entry) return;
    byte_writer space = writer_on(self->store + offset, size);
    write_bytes(&space, made->data, made->size);
    if (made->tally) write_bytes(&space, made->tally, sizeof(replicate_bytes));
    write_bytes(&space, scratch->ref_answers.items, size - answers_at);
    entry->spec = *spec;
    entry->chunk = *made;
    entry->chunk.data = space.data;
    entry->chunk.tally = made->tally ? space.data + made->size : NULL;
    entry->answers_offset = (uint32_t)offset + answers_at;
    entry->answer_count = scratch->ref_answers.count;
    __atomic_store_n(&entry->stamp, 2 * current + 1, __ATOMIC_RELEASE);
}

/* Codes the chunk again, which changes only the scratch. */
static bool would_be_made_alike(send_scratch *scratch, const spawn_stream *spawns, const chunk_spec *spec,
                                const coded_chunk *found) {
    coded_chunk own;
    if (!make(scratch, spawns, spec, CHUNK_MAX_BYTES, &own)) return true;
    return own.end == found->end && own.count == found->count && own.last_move == found->last_move &&
           own.size == found->size && (own.size == 0 || memcmp(own.data, found->data, own.size) == 0);
}

bool chunk_cache_get(chunk_cache *self, send_scratch *scratch, const spawn_stream *spawns, const chunk_spec *spec,
                     uint32_t most_bytes, coded_chunk *made) {
    const cached_chunk *entry = find_entry(self, scratch, spec);
    if (entry && entry->chunk.size <= most_bytes) {
        *made = entry->chunk;
        ASSERT(would_be_made_alike(scratch, spawns, spec, made));
        return true;
    }
    if (!make(scratch, spawns, spec, most_bytes, made)) return false;
    if (!entry && spec->entities_hash && most_bytes == CHUNK_MAX_BYTES) keep_chunk(self, scratch, spec, made);
    return true;
}

bool chunk_cache_empty_chunk(send_scratch *scratch, const chunk_spec *spec, coded_chunk *made) {
    chunk *draft = &scratch->chunk;
    set_header(draft, scratch->capture_log, &(chunk_spec){.first = spec->first});
    draft->end = spec->end;
    draft->count = 0;
    range_encoder coder;
    if (!send_scratch_encoder(scratch, ENTRY_MAX_BYTES, &coder)) return false;
    chunk_put(draft, scratch->codec, scratch->world->schema, &coder, &scratch->cost);
    *made = (coded_chunk){.end = spec->end, .size = range_finish(&coder), .data = coder.start};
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
