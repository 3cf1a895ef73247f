/* From the peer's list of entities to fragments in packets. */
#include "replicate/server/set_sender.h"

#include "replicate/server/secrecy.h"
#include "world/replica.h"

enum { FRAGMENT_HEADER_BYTES = 2, PACKET_HEADERS_GUESS = 14 };

static uint32_t fragments_in(uint32_t size) { return (size + SET_FRAGMENT_BYTES - 1) / SET_FRAGMENT_BYTES; }

/* Leaves the ordinals in the high halves of `scratch->queue`, ascending, and each one's place in the request in the
 * low. A set is small, so they are sorted by insertion. */
static bool sort_members(send_scratch *scratch, const visibility *interest, const snapshot_request *request) {
    const uint32_t most = request->predicted_count < SET_MAX_MEMBERS ? request->predicted_count : SET_MAX_MEMBERS;
    if (!array_reserve(&scratch->world->allocator, &scratch->queue, most)) return false;
    uint64_t *sorted = scratch->queue.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < most; i++) {
        const uint32_t ordinal = ref_ordinal(request->predicted[i]->ref);
        if (!bitset_has(&interest->visible, ordinal)) continue;
        uint32_t at = count++;
        for (; at > 0 && sorted[at - 1] >> 32 > ordinal; at--) sorted[at] = sorted[at - 1];
        sorted[at] = (uint64_t)ordinal << 32 | i;
    }
    scratch->queue.count = count;
    return true;
}

static bool make_image(set_draft *draft, send_scratch *scratch, const visibility *interest,
                       const snapshot_request *request) {
    writer_clear(&draft->image);
    if (!sort_members(scratch, interest, request)) return false;
    for (uint32_t i = 0; i < scratch->queue.count; i++) {
        const entity *member = scratch->capture_log->tracks.items[scratch->queue.items[i] >> 32].subject;
        const float delay = request->delays ? request->delays[(uint32_t)scratch->queue.items[i]] : 0;
        const bool owned = record_owner(member->state) == interest->client;
        record_buffer state;
        replica_record(scratch->world, member, owned ? AUDIENCE_OWNER : AUDIENCE_PREDICTOR, &state.record);
        secrecy_redact_member(interest, &state.record);
        set_append(&draft->image, &state.record, member->ref, (uint32_t)(delay * SET_DELAY_STEPS + 0.5f));
    }
    return !draft->image.failed && draft->image.size <= SET_MAX_BYTES;
}

/* Codes the draft's image against `before`, which is `age_ticks` old, or with an age of 0 against nothing. Returns the
 * stream's size; 0 when memory runs out. */
static uint32_t code_image(set_draft *draft, const send_scratch *scratch, set_image before, uint32_t age_ticks) {
    const uint32_t capacity = 2 * draft->image.size + 8 * SET_MAX_MEMBERS;
    draft->size = 0;
    writer_clear(&draft->coded);
    if (!write_space(&draft->coded, capacity + RANGE_SLACK)) return 0;

    draft->bytes = (replicate_bytes){0};
    const set_coding with = {.world = scratch->world,
                             .tables = &scratch->codec->tables,
                             .bytes = &draft->bytes,
                             .before = before,
                             .age_ticks = age_ticks};
    range_encoder coder = range_encoder_on(draft->coded.data, capacity);
    count_put(&coder, age_ticks);
    set_put(&coder, &with, (set_image){draft->image.data, draft->image.size});
    uint32_t size = range_finish(&coder);
    if (size == 0) coder.start[size++] = 0;
    if (size <= capacity && fragments_in(size) <= SET_MAX_FRAGMENTS) draft->size = size;
    return size;
}

uint32_t set_sender_draft(const set_sender *self, set_draft *draft, send_scratch *scratch, const visibility *interest,
                          const snapshot_request *request) {
    draft->size = 0;
    if (request->predicted_count == 0 || !make_image(draft, scratch, interest, request)) return 0;
    const snapshot_number current = scratch->capture_log->current;
    set_image before = {0};
    uint32_t age_ticks = 0;
    if (self->baseline + SET_HISTORY > current + 1 && set_history_find(&self->history, self->baseline_tick, &before))
        age_ticks = (uint32_t)(capture_log_tick(scratch->capture_log, current) - self->baseline_tick);
    const uint32_t size = code_image(draft, scratch, before, age_ticks);
    return size + fragments_in(size) * (request->packet_overhead_bytes + PACKET_HEADERS_GUESS);
}

void set_sender_send(set_sender *self, const set_draft *draft, send_scratch *scratch, packet_writer *out) {
    const set_image image = {draft->image.data, draft->image.size};
    if (!set_history_put(&self->history, &scratch->world->allocator, out->tick, image)) return;
    const uint32_t fragments = fragments_in(draft->size);
    self->sent[out->number % SET_HISTORY] = (sent_set){out->number, fragments};
    for (uint32_t index = 0; index < fragments; index++) {
        const uint32_t offset = index * SET_FRAGMENT_BYTES;
        const uint32_t size = index + 1 < fragments ? SET_FRAGMENT_BYTES : draft->size - offset;
        uint8_t *item = packet_writer_add(out, ITEM_SET_FRAGMENT, FRAGMENT_HEADER_BYTES + size, 0, 0);
        if (!item) return;
        item[0] = (uint8_t)index;
        item[1] = (uint8_t)(fragments - 1);
        memcpy(item + FRAGMENT_HEADER_BYTES, draft->coded.data + 1 + offset, size);
    }
    replicate_bytes_add(&scratch->bytes, &draft->bytes, scratch->world->schema);
}

void set_sender_acked(set_sender *self, const sent_item *fragment) {
    sent_set *whole = &self->sent[fragment->number % SET_HISTORY];
    if (whole->number != fragment->number || --whole->fragments_unacked > 0 || whole->number < self->baseline) return;
    self->baseline = whole->number;
    self->baseline_tick = fragment->tick;
}

/* Sends the draft's image. With no baseline it can't fail to decode, so its delivery is as good as an ack. */
static bool send_as_message(set_draft *draft, send_scratch *scratch, rtk_tick tick, message_batch *out) {
    (void)code_image(draft, scratch, (set_image){0}, 0);
    if (draft->size == 0) return false;
    writer_clear(&scratch->message);
    write_u8(&scratch->message, WIRE_SET);
    write_varint(&scratch->message, tick);
    write_bytes(&scratch->message, draft->coded.data + 1, draft->size);
    if (!message_batch_send(out, scratch)) return false;
    replicate_bytes_add(&scratch->bytes, &draft->bytes, scratch->world->schema);
    return true;
}

void set_sender_post(set_sender *self, set_draft *draft, send_scratch *scratch, message_batch *out) {
    const rtk_tick tick = capture_log_tick(scratch->capture_log, scratch->capture_log->current);
    const set_image image = {draft->image.data, draft->image.size};
    if (self->posted || draft->size == 0 || !set_history_put(&self->history, &scratch->world->allocator, tick, image) ||
        !send_as_message(draft, scratch, tick, out))
        return;
    self->posted = scratch->capture_log->current;
    self->posted_tick = tick;
}

/* A set that has gone at this tick may yet be a baseline, so the client must get no other for it. */
void set_sender_repeat(set_sender *self, set_draft *draft, send_scratch *scratch, const visibility *interest,
                       const snapshot_request *request, message_batch *out) {
    const rtk_tick tick = capture_log_tick(scratch->capture_log, scratch->capture_log->current);
    set_image sent;
    if (set_history_find(&self->history, tick, &sent)) {
        writer_clear(&draft->image);
        write_bytes(&draft->image, sent.data, sent.size);
    } else if (!make_image(draft, scratch, interest, request)) {
        return;
    }
    if (!draft->image.failed && send_as_message(draft, scratch, tick, out))
        self->repeated = scratch->capture_log->current;
}

/* No set has gone since, so however long the message took, it is the newest in the client's history. */
void set_sender_confirm(set_sender *self, snapshot_number confirmed, snapshot_number current) {
    if (!self->posted || self->posted > confirmed) return;
    self->baseline = current - 1;
    self->baseline_tick = self->posted_tick;
    self->posted = 0;
}
