/* One client's snapshot, in order: the predicted set is costed, messages go, then the set, then shared chunks. */
#include "base/assert.h"
#include "replicate/server/state.h"

enum {
    RATIONED_SNAPSHOTS = 32,      /* A client is rationed for this long after a budget fell short. */
    MAX_BACKLOG_BYTES = 64 << 10, /* Spawns wait while more than this is unacknowledged. */
    BEAT_CLIENTS = 16,            /* With fewer rationed clients than this, few have the same round trip. */
    MAX_SETS_MISSED = 4,
    FIRST_BYTES_AN_ENTRY = 6,
    LEAST_CUT_BYTES = 48, /* A chunk isn't cut to fit less than this; the budget is left to grow. */
    OVERSIZED_BYTES = 256 /* An entity that takes more than this, and more than the budget, goes as a message. */
};

snapshot_sender *sender_create(replicator *owner, rtk_client_id client) {
    const rtk_allocator *allocator = &owner->world->allocator;
    snapshot_sender *self = memory_new(allocator, 1, sizeof *self);
    if (!self) return NULL;
    const snapshot_number current = owner->capture_log.current;
    *self = (snapshot_sender){.owner = owner,
                              .visibility = {.interest_index = &owner->interest_index, .client = client},
                              .packet_writer.allocator = allocator,
                              .joined = current};
    self->bytes_an_entry = FIRST_BYTES_AN_ENTRY;
    if (acks_init(&self->ack_table, allocator, current, capture_log_tick(&owner->capture_log, current)) &&
        array_push(allocator, &owner->senders, self))
        return self;
    sender_destroy(self);
    return NULL;
}

void sender_destroy(snapshot_sender *self) {
    if (!self) return;
    replicator *owner = self->owner;
    const rtk_allocator *allocator = &owner->world->allocator;
    for (uint32_t i = owner->senders.count; i-- > 0;)
        if (owner->senders.items[i] == self) array_remove_swap(&owner->senders, i);
    visibility_free(&self->visibility, allocator);
    spawn_stream_free(&self->spawn_stream, allocator);
    acks_free(&self->ack_table);
    packet_writer_free(&self->packet_writer);
    set_history_free(&self->sets.history, allocator);
    array_free(allocator, &self->oversized);
    memory_free(allocator, self);
}

void sender_set_room(snapshot_sender *self, uint32_t room) {
    self->visibility.review_all = self->visibility.review_all || room != self->visibility.room;
    self->visibility.room = room;
}

void sender_set_focus(snapshot_sender *self, rtk_entity focus) { self->visibility.focus = focus; }

void sender_fetch_ahead(const snapshot_sender *next, const snapshot_sender *after_next) {
    if (after_next) fetch_members(after_next, owner, visibility.switches);
    if (after_next) fetch_members(after_next, spawn_stream, sets);
    if (!next) return;
    fetch_ahead(next->ack_table.spans.items, next->ack_table.spans.count * sizeof(span));
    fetch_ahead(next->packet_writer.sent_items.items, next->packet_writer.sent_items.count * sizeof(sent_item));
    if (next->sets.baseline) fetch_ahead(&next->sets, sizeof next->sets);
    if (!next->visibility.has_centre || next->owner->interest_index.leave_square == 0) return;
    fetch_ahead(next->visibility.near.items, next->visibility.near.count * sizeof(uint64_t));
    fetch_ahead(next->spawn_stream.spawned.items, next->spawn_stream.spawned.count * sizeof(uint64_t));
    fetch_ahead(next->spawn_stream.spawn_changes.items, next->spawn_stream.spawn_changes.count * sizeof(spawn_change));
    fetch_ahead(next->spawn_stream.deliveries.items, next->spawn_stream.deliveries.count * sizeof(awaited_delivery));
}

void sender_fetch_for_acks(const snapshot_sender *self, unsigned stage) {
    if (stage == 0) {
        fetch_members(self, ack_table, packet_writer.sink);
        __builtin_prefetch(&self->sets.baseline);
        return;
    }
    fetch_ahead(self->ack_table.spans.items, self->ack_table.spans.count * sizeof(span));
    fetch_ahead(self->packet_writer.sent_items.items, self->packet_writer.sent_items.count * sizeof(sent_item));
    if (self->sets.baseline) fetch_ahead(self->sets.sent, sizeof self->sets.sent);
}

void sender_update_interest(snapshot_sender *self) {
    if (self->owner->captured) visibility_update(&self->visibility);
}

bool sender_can_see(const snapshot_sender *self, const entity *subject) {
    return visibility_sees(&self->visibility, subject);
}

const struct visibility *sender_visibility(const snapshot_sender *self) { return &self->visibility; }

float sender_progress(const snapshot_sender *self) {
    return spawn_stream_progress(&self->spawn_stream, &self->visibility);
}

bool sender_is_rationed(const snapshot_sender *self) { return self->rationed > 0; }

void sender_acked(snapshot_sender *self, uint64_t sequence) {
    for (sent_item acked; packet_writer_take_acked(&self->packet_writer, sequence, &acked);) {
        ASSERT(acked.number <= self->packet_writer.number);
        if (acked.end == 0)
            set_sender_acked(&self->sets, &acked);
        else
            acks_ack(&self->ack_table, acked.first, acked.end, acked.number, acked.tick);
    }
}

/* Writes the client's recent spawns into the scratch's `since`, or clears them out of it again. */
static void mark_recent_spawns(const snapshot_sender *self, send_worker *worker, bool marked) {
    for (uint32_t i = 0; i < self->spawn_stream.spawn_changes.count; i++) {
        const spawn_change *each = &self->spawn_stream.spawn_changes.items[i];
        worker->scratch.since.items[each->ordinal] = marked ? each->since : 0;
    }
}

/* A chunk with no baselines can't fail to decode, so its delivery is as good as an ack. */
static bool send_oversized_entry(snapshot_sender *self, send_worker *worker, oversized_entry *entry,
                                 message_batch *out) {
    send_scratch *scratch = &worker->scratch;
    const chunk_spec spec = {.first = entry->ordinal, .end = entry->ordinal + 1};
    coded_chunk made;
    if (!chunk_cache_get(&self->owner->chunk_cache, scratch, &self->spawn_stream, &spec, ENTRY_MAX_BYTES, &made) ||
        made.count == 0)
        return false;
    entry->tick = capture_log_tick(scratch->capture_log, scratch->capture_log->current);
    writer_clear(&scratch->message);
    write_u8(&scratch->message, WIRE_CHUNK);
    write_varint(&scratch->message, entry->tick);
    write_bytes(&scratch->message, made.data, made.size);
    if (!message_batch_send(out, scratch)) return false;
    chunk_cache_tally(scratch, &made);
    entry->number = scratch->capture_log->current;
    return true;
}

static void send_oversized(snapshot_sender *self, send_worker *worker, uint32_t allowance, message_batch *out) {
    const uint32_t start_bytes = out->bytes;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->oversized.count; i++) {
        oversized_entry entry = self->oversized.items[i];
        if (entry.number && entry.number <= self->spawn_stream.confirmed)
            acks_ack(&self->ack_table, entry.ordinal, entry.ordinal + 1, entry.number, entry.tick);
        else if (entry.number || out->bytes - start_bytes >= allowance ||
                 send_oversized_entry(self, worker, &entry, out))
            self->oversized.items[kept++] = entry;
    }
    self->oversized.count = kept;
}

static void note_oversized(snapshot_sender *self, uint32_t ordinal) {
    for (uint32_t i = 0; i < self->oversized.count; i++)
        if (self->oversized.items[i].ordinal == ordinal) return;
    (void)array_push(&self->owner->world->allocator, &self->oversized, (oversized_entry){.ordinal = ordinal});
}

/* The chunk from `first` on: it ends where the client's baselines change, or at `end`. */
static chunk_spec spec_for(const snapshot_sender *self, const section *part, uint32_t first, uint32_t end) {
    const snapshot_number recent = self->owner->capture_log.current - (CAPTURE_LOG_DEPTH - 1);
    snapshot_number oldest = self->joined + 1 > recent ? self->joined + 1 : recent;
    if (self->spawn_stream.last_forgotten > oldest) oldest = self->spawn_stream.last_forgotten;
    chunk_spec spec = {.first = first, .end = end};
    spec.from =
        acks_baselines(&self->ack_table, first, &spec.end, oldest, part->keeps_beat ? beat_of(first) : BEAT_NONE);
    const snapshot_number *numbers = spec.from.numbers;
    spec.has_expected = numbers[1] && part->last_spawn_change <= numbers[1];
    const snapshot_number last = numbers[2] ? numbers[2] : numbers[1] ? numbers[1] : numbers[0];
    const bool spawns_matter = part->last_spawn_change > known_until(last, self->owner->capture_log.current);
    if (numbers[0] >= recent) spec.entities_hash = part->entities_hash + spawns_matter * part->spawn_changes_hash;
    return spec;
}

/* A client carries a body on until it hears that the body has stopped: from a second record with the same pose, or
 * from a chunk that leaves it out. So a range may fall silent only once two snapshots since its last move are
 * acknowledged. `last_move` sees only so far back, unless the newest ack is older still. */
static bool knows_all_have_stopped(const snapshot_sender *self, const chunk_spec *spec, const coded_chunk *made) {
    const snapshot_number previous = acks_previous(&self->ack_table, spec->first, made->end);
    const snapshot_number current = self->packet_writer.number, newest = spec->from.numbers[0];
    if (newest == self->joined) return true;
    return made->last_move <= previous &&
           (previous + CAPTURE_LOG_DEPTH > current || newest + CAPTURE_LOG_DEPTH <= current);
}

/* Sends a chunk for the start of the spec, and returns where it ends; 0 when the budget has run out. Only a
 * snapshot's first chunk is cut to fit, so that the budget goes on few, large ones. */
static uint32_t send_chunk(snapshot_sender *self, send_worker *worker, const chunk_spec *spec) {
    packet_writer *out = &self->packet_writer;
    coded_chunk made;
    if (!chunk_cache_get(&self->owner->chunk_cache, &worker->scratch, &self->spawn_stream, spec, CHUNK_MAX_BYTES,
                         &made))
        return 0;
    const uint32_t room = packet_writer_room(out);
    if (made.size > room && made.count > 1 && self->chunk_bytes == 0 && room >= LEAST_CUT_BYTES &&
        !chunk_cache_get(&self->owner->chunk_cache, &worker->scratch, &self->spawn_stream, spec, room, &made))
        return 0;
    if (made.count == 0 && knows_all_have_stopped(self, spec, &made)) {
        acks_rest(&self->ack_table, spec->first, made.end, out->number, out->tick);
        return made.end;
    }
    if (made.count == 0 &&
        !chunk_cache_empty_chunk(&worker->scratch, &(chunk_spec){.first = spec->first, .end = made.end}, &made))
        return 0;
    if (made.size > CHUNK_MAX_BYTES || (made.count == 1 && made.size > room && made.size > OVERSIZED_BYTES)) {
        note_oversized(self, made.first_entry);
        acks_rest(&self->ack_table, spec->first, made.first_entry, out->number, out->tick);
        return made.first_entry + 1;
    }
    uint8_t *item = packet_writer_add(out, ITEM_CHUNK, made.size, spec->first, made.end);
    if (!item) return 0;
    memcpy(item, made.data, made.size);
    chunk_cache_tally(&worker->scratch, &made);
    self->chunk_bytes += made.size;
    if (self->rationed && made.count >= 4)
        self->bytes_an_entry += ((float)made.size / (float)made.count - self->bytes_an_entry) / 8;
    return made.end;
}

/* Returns how far it came. */
static uint32_t send_range(snapshot_sender *self, send_worker *worker, const section *part, uint32_t first,
                           uint32_t end) {
    while (first < end) {
        const chunk_spec spec = spec_for(self, part, first, end);
        const uint32_t reached = send_chunk(self, worker, &spec);
        if (reached == 0) break;
        first = reached;
    }
    return first;
}

/* Sends the schedule's sections, each from its `start` round to its `start`. False when the budget ran out. */
static bool send_sections(snapshot_sender *self, send_worker *worker) {
    const schedule *plan = &worker->schedule;
    const snapshot_number current = self->packet_writer.number;
    uint32_t from = 0, reached = 0;
    bool whole = true;
    for (uint32_t i = 0; whole && i < 2 * plan->sections.count; i++) {
        const section *part = &plan->sections.items[i / 2];
        const uint32_t first = i % 2 ? part->first : part->start, end = i % 2 ? part->start : part->end;
        if (first == end) continue;
        if (first != reached) {
            acks_sent(&self->ack_table, from, reached, current);
            from = first;
        }
        reached = send_range(self, worker, part, first, end);
        whole = reached == end;
    }
    acks_sent(&self->ack_table, from, reached, current);
    return whole;
}

static bool plan_sections(const snapshot_sender *self, send_worker *worker, const snapshot_request *request) {
    const bool holds_little = self->spawn_stream.spawned_count < self->owner->capture_log.tracks.count / 2;
    const bool keeps_beat = !holds_little && self->owner->rationed_count >= BEAT_CLIENTS;
    if (self->rationed)
        return schedule_rationed(&worker->schedule, &worker->scratch, &self->spawn_stream, &self->visibility,
                                 &self->ack_table,
                                 (chunk_budget){packet_writer_room(&self->packet_writer), self->bytes_an_entry,
                                                self->packet_writer.newest_acked, request->predicted,
                                                self->sets_missed ? 0 : request->predicted_count, keeps_beat});
    const bool is_small = self->chunk_bytes < CHUNK_MAX_BYTES / 2 && holds_little;
    return (is_small ? schedule_whole : schedule_shared)(&worker->schedule, &worker->scratch, &self->spawn_stream);
}

static void send_chunks(snapshot_sender *self, send_worker *worker, const snapshot_request *request) {
    const bool planned = plan_sections(self, worker, request);
    self->chunk_bytes = 0;
    if (!planned) return;
    mark_recent_spawns(self, worker, true);
    const bool whole = send_sections(self, worker);
    mark_recent_spawns(self, worker, false);
    self->rationed = whole ? self->rationed - (self->rationed > 0) : RATIONED_SNAPSHOTS;
    if (!whole) self->chunk_bytes = UINT32_MAX;
}

/* Spawns get what the chunks don't need, and at least half. */
static uint32_t spawn_allowance(const snapshot_sender *self, const snapshot_request *request, uint32_t set_bytes) {
    const uint32_t left = less(request->budget_bytes, set_bytes ? set_bytes : request->packet_overhead_bytes);
    const uint32_t share = left - (self->chunk_bytes < left / 2 ? self->chunk_bytes : left / 2);
    const uint32_t window = less(MAX_BACKLOG_BYTES, request->backlog_bytes);
    return share < window ? share : window;
}

/* False when memory runs out. */
static bool begin_turn(const snapshot_sender *self, send_worker *worker) {
    const capture_log *captures = &self->owner->capture_log;
    ASSERT(worker->scratch.capture_log == captures);
    worker->scratch.interest = &self->visibility;
    return array_reserve(&self->owner->world->allocator, &worker->scratch.since, captures->tracks.count);
}

/* All goes in messages. The packet is for the peer's header. */
static void write_repeat(snapshot_sender *self, send_worker *worker, const snapshot_request *request,
                         const snapshot_sink *sink) {
    send_scratch *scratch = &worker->scratch;
    const snapshot_number current = scratch->capture_log->current;
    message_batch messages = {.sink = sink};
    const uint32_t allowance = spawn_allowance(self, request, 0);
    const bool spawns_sent =
        spawn_stream_update(&self->spawn_stream, &self->visibility, scratch, request, allowance, &messages);
    if (spawns_sent && allowance > 0 && self->sets.repeated <= self->spawn_stream.confirmed)
        set_sender_repeat(&self->sets, &worker->draft, scratch, &self->visibility, request, &messages);
    spawn_stream_await(&self->spawn_stream, current, request, &messages);
    if (!spawns_sent || messages.failed) return;
    packet_writer_begin(&self->packet_writer, sink, current, capture_log_tick(scratch->capture_log, current),
                        request->budget_bytes, request->packet_overhead_bytes, false);
    scratch->bytes.framing += packet_writer_end(&self->packet_writer);
}

uint32_t sender_write(snapshot_sender *self, send_worker *worker, const snapshot_request *request,
                      const snapshot_sink *sink) {
    const replicator *owner = self->owner;
    send_scratch *scratch = &worker->scratch;
    const snapshot_number current = owner->capture_log.current;
    if (!owner->captured || self->visibility.updated != current || !begin_turn(self, worker)) return 0;
    spawn_stream_confirm(&self->spawn_stream, &self->ack_table, request->messages_delivered);
    if (request->repeats_tick) {
        write_repeat(self, worker, request, sink);
        return 0;
    }
    set_sender_confirm(&self->sets, self->spawn_stream.confirmed, current);
    const uint32_t set_bytes = set_sender_draft(&self->sets, &worker->draft, scratch, &self->visibility, request);
    const bool set_fits = set_bytes <= request->budget_bytes;
    const bool is_missed = request->skips_set ? self->sets_missed > 0 : !set_fits;
    self->sets_missed = is_missed ? self->sets_missed + 1 : 0;
    if (!is_missed && !request->skips_set) set_sender_overtake(&self->sets);
    /* The budget is saved up for a set that doesn't fit, but not for ever. Then it goes as a message. */
    const bool saving = !set_fits && self->sets_missed <= MAX_SETS_MISSED;
    const uint32_t reserved = set_fits || saving ? set_bytes : 0;

    message_batch messages = {.sink = sink};
    const uint32_t allowance = spawn_allowance(self, request, reserved);
    const bool spawns_sent =
        spawn_stream_update(&self->spawn_stream, &self->visibility, scratch, request, allowance, &messages);
    if (spawns_sent) send_oversized(self, worker, allowance, &messages);
    const uint32_t spawn_bytes = messages.bytes;
    if (spawns_sent && !set_fits && !saving && allowance > 0)
        set_sender_post(&self->sets, &worker->draft, scratch, &messages);
    spawn_stream_await(&self->spawn_stream, current, request, &messages);
    if (!spawns_sent || messages.failed) return set_bytes;

    /* The link paces messages itself, so they may overdraw the budget, but never at the set's expense. */
    const uint32_t least = !set_fits ? 0 : set_bytes ? set_bytes : request->packet_overhead_bytes + LEAST_CUT_BYTES;
    uint32_t budget = less(request->budget_bytes, spawn_bytes);
    if (budget < least) budget = least < request->budget_bytes ? least : request->budget_bytes;
    packet_writer_begin(&self->packet_writer, sink, current, capture_log_tick(&owner->capture_log, current), budget,
                        request->packet_overhead_bytes, request->predicted_count == 0 && !request->skips_set);
    if (set_fits && worker->draft.size > 0) set_sender_send(&self->sets, &worker->draft, scratch, &self->packet_writer);
    if (!saving) send_chunks(self, worker, request);
    scratch->bytes.framing += packet_writer_end(&self->packet_writer);
    return set_bytes;
}
