/* The client's side: decodes messages and packets, keeps baselines, and hands records to the world. */
#include "base/error.h"
#include "replicate/bitset.h"
#include "replicate/chunk_coding.h"
#include "replicate/client/baselines.h"
#include "replicate/client/set_receiver.h"
#include "world/replica.h"
#include "world/state.h"

enum { COVERAGE_KEPT = 64, SPARE_SNAPSHOTS = 8 };

/* The mean gap between records follows about this many snapshots, and no gap counts as longer than so many seconds. */
static const float GAP_SNAPSHOTS = 16, LONGEST_GAP_SECONDS = 0.5f;

/* A chunk that was decoded. What it left out of its range was unchanged at its tick. */
typedef struct coverage {
    rtk_tick tick;
    uint32_t first, end;
} coverage;

typedef struct replica_slot {
    entity_ref ref; /* Null unless the server has spawned it, and not despawned it. */
    rtk_tick spawned;
} replica_slot;

struct snapshot_receiver {
    rtk_world *world;
    rtk_tick newest_tick;
    uint32_t spare_ticks;      /* Baselines are kept this long past their use, for packets that come late. */
    ARRAY(replica_slot) slots; /* By ordinal. */
    uint32_t spawned_count, waiting_count;
    bool spawns_begun; /* A message of spawns has come, even if empty. */
    samples samples;
    bitset moving; /* The ordinals whose two newest samples have different poses, until a chunk leaves them out. */
    coverage covered[COVERAGE_KEPT];
    uint32_t next_covered;
    float gap_seconds;
    float gaps_sum_seconds; /* Of the records since the newest tick last changed. */
    uint32_t gap_count;
    set_receiver sets;
    replicate_bytes bytes;

    /* The chunk being decoded. */
    rtk_tick tick, covered_last;
    bool is_spawning;
    uint32_t decoded_count;
    sample *decoded[CHUNK_MAX_ENTRIES];
    chunk chunk;
    chunk_cost cost;
    codec codec;
};

rtk_result receiver_create(rtk_world *world, const replicate_def *def, rtk_tick tick, snapshot_receiver **created,
                           rtk_error *error) {
    snapshot_receiver *self = *created = memory_new(&world->allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "replication");
    self->world = world;
    self->newest_tick = tick;
    world->local_room = 0;
    const uint32_t send_rate = def->send_rate ? def->send_rate : world->tick_rate;
    self->spare_ticks = SPARE_SNAPSHOTS * ((world->tick_rate + send_rate - 1) / send_rate);
    self->samples.allocator = self->samples.blocks.allocator = &world->allocator;
    codec_init_for(&self->codec, def, world);
    set_receiver_init(&self->sets, world, &self->codec.tables, &self->bytes);
    return RTK_OK;
}

void receiver_destroy(snapshot_receiver *self) {
    if (!self) return;
    samples_free(&self->samples);
    set_receiver_free(&self->sets);
    array_free(&self->world->allocator, &self->slots);
    array_free(&self->world->allocator, &self->moving);
    memory_free(&self->world->allocator, self);
}

static rtk_tick ticks_before(rtk_tick tick, uint64_t age) { return tick > age ? tick - age : 0; }

static bool find_expected(void *user, chunk *read) {
    const snapshot_receiver *self = user;
    read->expected_count = CHUNK_MAX_ENTRIES;
    return read->ages[1] <= self->tick &&
           samples_moved(&self->samples, read->first, read->end, self->tick - read->ages[1], self->tick - read->ages[0],
                         read->expected, &read->expected_count);
}

static bool find_baselines(void *user, chunk *read, uint32_t index) {
    const snapshot_receiver *self = user;
    pose_job *job = &read->jobs[index];
    read->details_before[index] = NULL;
    for (uint32_t i = 0; i < job->depth; i++) {
        if (read->ages[i] > self->tick) return false;
        const sample *found = samples_at(&self->samples, read->ordinals[index], self->tick - read->ages[i]);
        if (!found) return false;
        job->baselines[i] = &found->pose;
        if (i == 0) read->details_before[index] = sample_details(found);
    }
    return true;
}

/* Samples join their lists only once the whole chunk has decoded. */
static const details *store(void *user, uint32_t index, const coded_pose *pose, const details *entry) {
    snapshot_receiver *self = user;
    sample *made = samples_make(&self->samples, self->chunk.ordinals[index], self->tick, pose, entry);
    if (made) self->decoded[self->decoded_count++] = made;
    return made ? sample_details(made) : NULL;
}

static entity *replica_of(const snapshot_receiver *self, uint32_t ordinal) {
    const bool spawned = ordinal < self->slots.count && self->slots.items[ordinal].ref;
    return spawned ? world_by_ref(self->world, self->slots.items[ordinal].ref) : NULL;
}

/* A sample of an earlier or later holder of the ordinal isn't for this one. */
static bool deliver(snapshot_receiver *self, uint32_t ordinal, const sample *given, rtk_tick held_until) {
    entity *subject = replica_of(self, ordinal);
    if (!subject || given->tick < self->slots.items[ordinal].spawned ||
        details_generation(sample_details(given)) != ref_generation(self->slots.items[ordinal].ref))
        return true;
    record_buffer state;
    shared_to_record(&given->pose, sample_details(given), &self->codec.grid, &state.record);
    return replica_receive(self->world, subject, given->tick, held_until, &state.record);
}

/* The last tick at which the sample before is known to have held: its own, the chunk's baseline, or that of a chunk
 * which left the entity out. */
static rtk_tick held_until(const snapshot_receiver *self, uint32_t ordinal, const sample *added, bool has_baseline) {
    if (!added->older) return 0;
    rtk_tick held = added->older->tick;
    if (has_baseline && self->tick - self->chunk.ages[0] > held) held = self->tick - self->chunk.ages[0];
    for (uint32_t i = 0; held < self->covered_last && i < COVERAGE_KEPT; i++) {
        const coverage *each = &self->covered[i];
        if (each->tick > held && each->tick < added->tick && each->first <= ordinal && ordinal < each->end)
            held = each->tick;
    }
    return held;
}

static bool note_motion(snapshot_receiver *self, uint32_t ordinal) {
    const sample *newest = self->samples.lists.items[ordinal].newest;
    if (!bitset_grow(&self->world->allocator, &self->moving, ordinal / 64 + 1)) return false;
    bitset_put(&self->moving, ordinal, newest->older && !pose_equal(&newest->pose, &newest->older->pose));
    return true;
}

/* What was moving, and is left out of the chunk just read, has stopped at its newest record. */
static void note_stops(snapshot_receiver *self) {
    bitset_walk walk;
    bitset_walk_begin(&walk, &self->moving, NULL, self->chunk.first, self->chunk.end);
    while (bitset_walk_next(&walk))
        for (uint32_t i = 0; i < walk.count; i++) {
            const uint32_t ordinal = walk.ordinals[i];
            const rtk_tick newest = self->samples.lists.items[ordinal].newest->tick;
            if (newest >= self->tick) continue;
            entity *subject = replica_of(self, ordinal);
            bitset_put(&self->moving, ordinal, false);
            if (!subject || subject->life == LIFE_RELEASED) continue;
            subject->stopped_at = newest;
            world_mark_in(self->world, CHANGES_WIRE, subject, CHANGED_MOTION);
        }
}

static void note_gap(snapshot_receiver *self, rtk_tick ticks) {
    self->gaps_sum_seconds += float_min((float)ticks * self->world->dt, LONGEST_GAP_SECONDS);
    self->gap_count++;
}

static void end_gaps(snapshot_receiver *self) {
    const float mean = self->gap_count ? self->gaps_sum_seconds / (float)self->gap_count : 0;
    self->gap_seconds += (mean - self->gap_seconds) / GAP_SNAPSHOTS;
    self->gaps_sum_seconds = 0;
    self->gap_count = 0;
}

static bool keep_entry(snapshot_receiver *self, uint32_t index, rtk_tick horizon) {
    const uint32_t ordinal = self->chunk.ordinals[index];
    sample *added = self->decoded[index];
    /* In a pause an entity may be spawned again at one tick, and have changed. */
    const bool listed = samples_insert(&self->samples, ordinal, added) ||
                        (self->is_spawning && samples_replace(&self->samples, ordinal, added));
    const rtk_tick held = listed ? held_until(self, ordinal, added, self->chunk.jobs[index].depth > 0) : 0;
    if (listed && added->older && !self->is_spawning) note_gap(self, added->tick - held);
    bool delivered = deliver(self, ordinal, added, held) && (!listed || note_motion(self, ordinal));
    if (self->is_spawning) {
        /* Chunks may have overtaken the spawn. */
        const sample *last = samples_at(&self->samples, ordinal, self->tick);
        for (const sample *later = last ? last->newer : self->samples.lists.items[ordinal].oldest; later && delivered;
             later = later->newer)
            delivered = deliver(self, ordinal, later, later->older ? later->older->tick : 0);
    }
    if (!listed) samples_discard(&self->samples, added);
    samples_trim(&self->samples, ordinal, horizon);
    return delivered;
}

/* Moves the entries just decoded into the baselines and the world, or discards them if their chunk failed. False
 * unless all are kept. */
static bool keep_entries(snapshot_receiver *self, bool decoded, uint32_t size) {
    const chunk *read = &self->chunk;
    uint64_t oldest_age = 0;
    for (unsigned i = 0; i < MAX_BASELINES; i++) oldest_age = read->ages[i] ? read->ages[i] : oldest_age;
    const rtk_tick horizon = oldest_age ? ticks_before(self->tick, oldest_age + self->spare_ticks) : 0;
    self->covered_last = 0;
    for (uint32_t i = 0; i < COVERAGE_KEPT; i++)
        if (self->covered[i].tick < self->tick && self->covered[i].tick > self->covered_last)
            self->covered_last = self->covered[i].tick;

    bool kept = decoded;
    for (uint32_t i = 0; i < self->decoded_count; i++) {
        if (decoded)
            kept = keep_entry(self, i, horizon) && kept;
        else
            samples_discard(&self->samples, self->decoded[i]);
    }
    self->decoded_count = 0;
    if (decoded) chunk_tally(&self->cost, size, &self->bytes);
    return kept;
}

static bool read_chunk(snapshot_receiver *self, rtk_tick tick, byte_reader *in) {
    const uint32_t size = reader_left(in);
    range_decoder coder = range_decoder_on(read_bytes(in, size), size);
    const chunk_reader reader = {self, find_expected, find_baselines, store};
    self->tick = tick;
    self->is_spawning = false;
    const bool decoded = chunk_take(&self->chunk, &self->codec, self->world->schema, &coder, &reader, &self->cost);
    if (!keep_entries(self, decoded, size)) return false;
    note_stops(self);
    self->covered[self->next_covered++ % COVERAGE_KEPT] = (coverage){tick, self->chunk.first, self->chunk.end};
    return true;
}

static bool read_spawn(snapshot_receiver *self, rtk_tick tick, byte_reader *in, uint32_t *ordinal) {
    const entity *subject = replica_read_spawn(self->world, in);
    if (!subject) return false;
    *ordinal = ref_ordinal(subject->ref);
    if (!array_extend(&self->world->allocator, &self->slots, (size_t)*ordinal + 1)) return false;
    self->spawned_count += !self->slots.items[*ordinal].ref;
    self->slots.items[*ordinal] = (replica_slot){subject->ref, tick};
    return true;
}

static bool read_spawns(snapshot_receiver *self, rtk_tick tick, byte_reader *in) {
    chunk *batch = &self->chunk;
    self->waiting_count = read_count(in, WIRE_ORDINAL_END);
    self->spawns_begun = true;
    batch->count = read_count(in, SPAWNS_MAX_ENTRIES);
    memset(batch->ages, 0, sizeof batch->ages);
    for (uint32_t i = 0; i < batch->count; i++) {
        if (!read_spawn(self, tick, in, &batch->ordinals[i])) return false;
        batch->jobs[i].depth = 0;
        batch->details_before[i] = NULL;
    }
    if (in->failed) return false;
    const uint32_t size = reader_left(in);
    range_decoder coder = range_decoder_on(read_bytes(in, size), size);
    const chunk_reader reader = {.user = self, .store = store};
    self->tick = tick;
    self->is_spawning = true;
    return keep_entries(
        self, chunk_take_entries(batch, &self->codec, self->world->schema, &coder, &reader, &self->cost), in->size);
}

static bool read_despawns(snapshot_receiver *self, rtk_tick tick, byte_reader *in) {
    while (reader_left(in) > 0) {
        const uint32_t ordinal = read_count(in, WIRE_ORDINAL_END - 1);
        const rtk_tick died = ticks_before(tick, read_varint(in));
        if (in->failed || ordinal >= self->slots.count || !self->slots.items[ordinal].ref) return false;
        entity *subject = replica_of(self, ordinal);
        if (subject) replica_despawn(self->world, subject, died);
        self->slots.items[ordinal].ref = 0;
        self->spawned_count--;
    }
    self->bytes.framing += in->size;
    return true;
}

bool receiver_message(snapshot_receiver *self, const uint8_t *data, uint32_t size) {
    byte_reader in = reader_on(data, size);
    const uint8_t kind = read_u8(&in);
    if (in.failed) return false;
    if (kind == WIRE_MESH) {
        self->bytes.framing += size;
        if (asset_read(&self->world->assets, &in, &self->world->error) != RTK_OK) return false;
        world_find_late_meshes(self->world);
        return true;
    }
    const rtk_tick tick = read_varint(&in);
    if (in.failed || tick == TICK_NEVER) return false;
    if (kind == WIRE_ROOM) {
        self->world->local_room = read_count(&in, UINT32_MAX);
        return !in.failed;
    }
    if (kind == WIRE_DESPAWNS) return read_despawns(self, tick, &in);
    if (kind == WIRE_SPAWNS) return read_spawns(self, tick, &in);
    if (kind == WIRE_SET) return set_receiver_message(&self->sets, tick, &in);
    return kind == WIRE_CHUNK && read_chunk(self, tick, &in);
}

void receiver_skip_to(snapshot_receiver *self, rtk_tick tick) {
    if (tick > self->newest_tick) self->newest_tick = tick;
}

/* An item that fails doesn't stop the others, which are sound by themselves. */
bool receiver_packet(snapshot_receiver *self, byte_reader *in, rtk_tick *tick) {
    const uint32_t header = read_u16(in);
    *tick = counter_unwrap(header & ((1U << WIRE_TICK_BITS) - 1), WIRE_TICK_BITS, self->newest_tick);
    if (in->failed) return false;
    if (header >> WIRE_TICK_BITS) set_receiver_empty(&self->sets, *tick);
    self->bytes.framing += 2;
    bool stored = true;
    while (reader_left(in) > 0) {
        const uint32_t start = in->at, tag = read_count(in, 2 * CHUNK_MAX_BYTES + 1);
        self->bytes.framing += in->at - start;
        byte_reader item = reader_on(read_bytes(in, tag / 2), tag / 2);
        if (in->failed) return false;
        stored = (tag % 2 == ITEM_CHUNK ? read_chunk(self, *tick, &item)
                                        : set_receiver_fragment(&self->sets, *tick, &item)) &&
                 stored;
    }
    if (stored && *tick > self->newest_tick) {
        self->newest_tick = *tick;
        end_gaps(self);
    }
    return stored;
}

const predicted_set *receiver_take_set(snapshot_receiver *self) { return set_receiver_take(&self->sets); }

float receiver_gap_seconds(const snapshot_receiver *self) { return self->gap_seconds; }

float receiver_progress(const snapshot_receiver *self) {
    if (self->waiting_count == 0) return self->spawns_begun ? 1 : 0;
    return (float)self->spawned_count / (float)(self->spawned_count + self->waiting_count);
}

const replicate_bytes *receiver_bytes(const snapshot_receiver *self) { return &self->bytes; }
