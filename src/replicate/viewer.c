/* One client's snapshot, in order: the predicted set is costed, messages go, then the set, then shared chunks. */
#include "replicate/server.h"

enum {
    RATION_SNAPSHOTS = 32,
    MAX_BACKLOG_BYTES = 64 << 10, /* Spawns wait while more than this is unacknowledged. */
    MAX_SETS_MISSED = 4,
    FIRST_BYTES_AN_ENTRY = 6,
    LEAST_CUT_BYTES = 48, /* A chunk isn't cut to fit less than this; the budget is left to grow. */
    BULKY_BYTES = 256     /* An entity that takes more than this, and more than the budget, goes as a message. */
};

viewer *viewer_create(replicator *owner, rtk_client_id client) {
    const rtk_allocator *allocator = &owner->world->allocator;
    viewer *self = memory_new(allocator, 1, sizeof *self);
    if (!self) return NULL;
    const snapshot_number now = owner->archive.now;
    *self = (viewer){.owner = owner,
                     .sight = {.census = &owner->census, .client = client},
                     .courier.allocator = allocator,
                     .joined = now};
    self->bytes_an_entry = FIRST_BYTES_AN_ENTRY;
    if (ledger_init(&self->ledger, allocator, now, archive_tick(&owner->archive, now)) &&
        array_push(allocator, &owner->viewers, self))
        return self;
    viewer_destroy(self);
    return NULL;
}

void viewer_destroy(viewer *self) {
    if (!self) return;
    replicator *owner = self->owner;
    const rtk_allocator *allocator = &owner->world->allocator;
    for (uint32_t i = owner->viewers.count; i-- > 0;)
        if (owner->viewers.items[i] == self) array_remove_swap(&owner->viewers, i);
    sight_free(&self->sight, allocator);
    roll_free(&self->roll, allocator);
    ledger_free(&self->ledger);
    courier_free(&self->courier);
    set_history_free(&self->sets.history, allocator);
    array_free(allocator, &self->bulky);
    memory_free(allocator, self);
}

void viewer_set_room(viewer *self, uint32_t room) {
    self->sight.review_all = self->sight.review_all || room != self->sight.room;
    self->sight.room = room;
}

void viewer_set_focus(viewer *self, rtk_entity focus) { self->sight.focus = focus; }

void viewer_fetch_ahead(const viewer *next, const viewer *after_next) {
    if (after_next) fetch_ahead(after_next, offsetof(viewer, sets));
    if (!next) return;
    fetch_ahead(next->ledger.spans.items, next->ledger.spans.count * sizeof(span));
    fetch_ahead(next->courier.parcels.items, next->courier.parcels.count * sizeof(parcel));
    if (next->sets.baseline) fetch_ahead(&next->sets, sizeof next->sets);
    if (!next->sight.has_centre || next->owner->census.leave_square == 0) return;
    fetch_ahead(next->sight.near.items, next->sight.near.count * sizeof(uint64_t));
    fetch_ahead(next->roll.spawned.items, next->roll.spawned.count * sizeof(uint64_t));
    fetch_ahead(next->roll.newcomers.items, next->roll.newcomers.count * sizeof(newcomer));
    fetch_ahead(next->roll.receipts.items, next->roll.receipts.count * sizeof(receipt));
}

void viewer_update_interest(viewer *self) {
    if (self->owner->captured) sight_update(&self->sight);
}

bool viewer_can_see(const viewer *self, const entity *subject) { return sight_sees(&self->sight, subject); }

const struct sight *viewer_sight(const viewer *self) { return &self->sight; }

float viewer_progress(const viewer *self) { return roll_progress(&self->roll, &self->sight); }

bool viewer_is_rationed(const viewer *self) { return self->rationed > 0; }

void viewer_acked(viewer *self, uint64_t sequence) {
    for (parcel acked; courier_take_acked(&self->courier, sequence, &acked);) {
        if (acked.end == 0)
            set_sender_acked(&self->sets, &acked);
        else
            ledger_ack(&self->ledger, acked.first, acked.end, acked.number, acked.tick);
    }
}

/* Shows the press the client's newcomers, or takes them away again. */
static void lend_newcomers(const viewer *self, bool lent) {
    for (uint32_t i = 0; i < self->roll.newcomers.count; i++) {
        const newcomer *each = &self->roll.newcomers.items[i];
        self->owner->bench.since.items[each->ordinal] = lent ? each->since : 0;
    }
}

/* A chunk with no baselines can't fail to decode, so its delivery is as good as an ack. */
static bool post_bulky(viewer *self, bulky_entry *entry, post *out) {
    workbench *bench = &self->owner->bench;
    const chunk_order order = {.first = entry->ordinal, .end = entry->ordinal + 1};
    pressed_chunk made;
    if (!press_chunk(&self->owner->press, bench, &self->roll, &order, ENTRY_MAX_BYTES, &made) || made.count == 0)
        return false;
    entry->tick = archive_tick(bench->archive, bench->archive->now);
    writer_clear(&bench->message);
    write_u8(&bench->message, WIRE_CHUNK);
    write_varint(&bench->message, entry->tick);
    write_bytes(&bench->message, made.data, made.size);
    if (!post_message(out, bench)) return false;
    press_tally(bench, &made);
    entry->number = bench->archive->now;
    return true;
}

static void send_bulky(viewer *self, uint32_t allowance, post *out) {
    const uint32_t start_bytes = out->bytes;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->bulky.count; i++) {
        bulky_entry entry = self->bulky.items[i];
        if (entry.number && entry.number <= self->roll.confirmed)
            ledger_ack(&self->ledger, entry.ordinal, entry.ordinal + 1, entry.number, entry.tick);
        else if (entry.number || out->bytes - start_bytes >= allowance || post_bulky(self, &entry, out))
            self->bulky.items[kept++] = entry;
    }
    self->bulky.count = kept;
}

static void note_bulky(viewer *self, uint32_t ordinal) {
    for (uint32_t i = 0; i < self->bulky.count; i++)
        if (self->bulky.items[i].ordinal == ordinal) return;
    (void)array_push(&self->owner->world->allocator, &self->bulky, (bulky_entry){.ordinal = ordinal});
}

static chunk_order order_for(const viewer *self, const section *part, uint32_t first, uint32_t end) {
    const snapshot_number recent = self->owner->archive.now - (ARCHIVE_DEPTH - 1);
    snapshot_number oldest = self->joined + 1 > recent ? self->joined + 1 : recent;
    if (self->roll.settled > oldest) oldest = self->roll.settled;
    chunk_order order = {.first = first, .end = end};
    order.from = ledger_baselines(&self->ledger, first, &order.end, oldest);
    const snapshot_number *numbers = order.from.numbers;
    order.has_expected = numbers[1] && part->disturbed <= numbers[1];
    const snapshot_number last = numbers[2] ? numbers[2] : numbers[1] ? numbers[1] : numbers[0];
    if (numbers[0] >= recent) order.members_hash = part->members_hash + (part->disturbed > last) * part->newcomers_hash;
    return order;
}

/* A client carries a body on until it hears that the body has stopped: from a second record with the same pose, or
 * from a chunk that leaves it out. So a range may fall silent only once two snapshots since its last move are
 * acknowledged. `last_move` sees only so far back, unless the newest ack is older still. */
static bool knows_all_have_stopped(const viewer *self, const chunk_order *order, const pressed_chunk *made) {
    const snapshot_number previous = ledger_previous(&self->ledger, order->first, made->end);
    const snapshot_number now = self->courier.number, newest = order->from.numbers[0];
    if (newest == self->joined) return true;
    return made->last_move <= previous && (previous + ARCHIVE_DEPTH > now || newest + ARCHIVE_DEPTH <= now);
}

/* Sends a chunk for the start of the order, and returns where it ends; 0 when the budget has run out. Only a
 * snapshot's first chunk is cut to fit, so that the budget goes on few, large ones. */
static uint32_t send_chunk(viewer *self, const chunk_order *order) {
    replicator *owner = self->owner;
    courier *out = &self->courier;
    pressed_chunk made;
    if (!press_chunk(&owner->press, &owner->bench, &self->roll, order, CHUNK_MAX_BYTES, &made)) return 0;
    const uint32_t room = courier_room(out);
    if (made.size > room && made.count > 1 && self->chunk_bytes == 0 && room >= LEAST_CUT_BYTES &&
        !press_chunk(&owner->press, &owner->bench, &self->roll, order, room, &made))
        return 0;
    if (made.count == 0 && knows_all_have_stopped(self, order, &made)) {
        ledger_rest(&self->ledger, order->first, made.end, out->number, out->tick);
        return made.end;
    }
    if (made.count == 0 &&
        !press_empty_chunk(&owner->bench, &(chunk_order){.first = order->first, .end = made.end}, &made))
        return 0;
    if (made.size > CHUNK_MAX_BYTES || (made.count == 1 && made.size > room && made.size > BULKY_BYTES)) {
        note_bulky(self, made.first_entry);
        ledger_rest(&self->ledger, order->first, made.first_entry, out->number, out->tick);
        return made.first_entry + 1;
    }
    uint8_t *item = courier_add(out, ITEM_CHUNK, made.size, order->first, made.end);
    if (!item) return 0;
    memcpy(item, made.data, made.size);
    press_tally(&owner->bench, &made);
    self->chunk_bytes += made.size;
    if (self->rationed && made.count >= 4)
        self->bytes_an_entry += ((float)made.size / (float)made.count - self->bytes_an_entry) / 8;
    return made.end;
}

/* Returns how far it came. */
static uint32_t send_range(viewer *self, const section *part, uint32_t first, uint32_t end) {
    while (first < end) {
        const chunk_order order = order_for(self, part, first, end);
        const uint32_t reached = send_chunk(self, &order);
        if (reached == 0) break;
        first = reached;
    }
    return first;
}

/* False when the budget ran out. */
static bool send_sections(viewer *self) {
    const schedule *plan = &self->owner->schedule;
    const snapshot_number now = self->courier.number;
    uint32_t from = 0, reached = 0;
    bool whole = true;
    for (uint32_t i = 0; whole && i < 2 * plan->sections.count; i++) {
        const section *part = &plan->sections.items[i / 2];
        const uint32_t first = i % 2 ? part->first : part->start, end = i % 2 ? part->start : part->end;
        if (first == end) continue;
        if (first != reached) {
            ledger_sent(&self->ledger, from, reached, now);
            from = first;
        }
        reached = send_range(self, part, first, end);
        whole = reached == end;
    }
    ledger_sent(&self->ledger, from, reached, now);
    return whole;
}

static bool plan_sections(const viewer *self, const snapshot_request *request) {
    replicator *owner = self->owner;
    if (self->rationed)
        return schedule_rationed(&owner->schedule, &owner->bench, &self->roll, &self->sight, &self->ledger,
                                 (ration){courier_room(&self->courier), self->bytes_an_entry,
                                          self->courier.newest_acked, request->predicted,
                                          self->sets_missed ? 0 : request->predicted_count});
    const bool is_slight =
        self->chunk_bytes < CHUNK_MAX_BYTES / 2 && self->roll.spawned_count < owner->archive.tracks.count / 2;
    return (is_slight ? schedule_whole : schedule_shared)(&owner->schedule, &owner->bench, &self->roll);
}

static void send_chunks(viewer *self, const snapshot_request *request) {
    const bool planned = plan_sections(self, request);
    self->chunk_bytes = 0;
    if (!planned) return;
    lend_newcomers(self, true);
    const bool whole = send_sections(self);
    lend_newcomers(self, false);
    self->rationed = whole ? self->rationed - (self->rationed > 0) : RATION_SNAPSHOTS;
    if (!whole) self->chunk_bytes = UINT32_MAX;
}

static uint32_t less(uint32_t from, uint32_t taken) { return from > taken ? from - taken : 0; }

/* Spawns get what the chunks don't need, and at least half. */
static uint32_t spawn_allowance(const viewer *self, const snapshot_request *request, uint32_t set_bytes) {
    const uint32_t left = less(request->budget_bytes, set_bytes ? set_bytes : request->packet_overhead_bytes);
    const uint32_t share = left - (self->chunk_bytes < left / 2 ? self->chunk_bytes : left / 2);
    const uint32_t window = less(MAX_BACKLOG_BYTES, request->backlog_bytes);
    return share < window ? share : window;
}

uint32_t viewer_write(viewer *self, const snapshot_request *request, const snapshot_sink *sink) {
    replicator *owner = self->owner;
    workbench *bench = &owner->bench;
    if (!owner->captured || !sight_update(&self->sight)) return 0;
    bench->view = &self->sight;
    const snapshot_number now = owner->archive.now;
    const uint32_t set_bytes = set_sender_draft(&self->sets, &owner->draft, bench, &self->sight, request);
    const bool set_fits = set_bytes <= request->budget_bytes;
    self->sets_missed = set_fits ? 0 : self->sets_missed + 1;
    /* The budget is saved up for a set that doesn't fit, but not for ever. */
    const bool saving = !set_fits && self->sets_missed <= MAX_SETS_MISSED;
    const uint32_t reserved = set_fits || saving ? set_bytes : 0;

    post messages = {.sink = sink};
    const uint32_t allowance = spawn_allowance(self, request, reserved);
    roll_confirm(&self->roll, &self->ledger, request->messages_delivered);
    const bool rolled = roll_update(&self->roll, &self->sight, bench, request, allowance, &messages);
    if (rolled) send_bulky(self, allowance, &messages);
    roll_await(&self->roll, now, request, &messages);
    if (!rolled || messages.failed) return set_bytes;

    /* The link paces messages itself, so they may overdraw the budget, but never at the set's expense. */
    const uint32_t least = !set_fits ? 0 : set_bytes ? set_bytes : request->packet_overhead_bytes + LEAST_CUT_BYTES;
    uint32_t budget = less(request->budget_bytes, messages.bytes);
    if (budget < least) budget = least < request->budget_bytes ? least : request->budget_bytes;
    courier_begin(&self->courier, sink, now, archive_tick(&owner->archive, now), budget, request->packet_overhead_bytes,
                  request->predicted_count == 0 && !request->skips_set);
    if (set_fits && owner->draft.size > 0) set_sender_send(&self->sets, &owner->draft, bench, &self->courier);
    if (!saving) send_chunks(self, request);
    bench->bytes.framing += courier_end(&self->courier);
    return set_bytes;
}
