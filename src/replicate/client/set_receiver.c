/* From fragments to the records that prediction compares with. */
#include "replicate/client/set_receiver.h"

void set_receiver_init(set_receiver *self, const rtk_world *world, const residual_tables *tables,
                       replicate_bytes *bytes) {
    *self = (set_receiver){.world = world, .tables = tables, .bytes = bytes};
    self->image = self->records = writer_growing(&world->allocator);
    for (unsigned i = 0; i < SET_ASSEMBLIES; i++) self->assemblies[i].bytes = writer_growing(&world->allocator);
}

void set_receiver_free(set_receiver *self) {
    for (unsigned i = 0; i < SET_ASSEMBLIES; i++) writer_free(&self->assemblies[i].bytes);
    writer_free(&self->image);
    writer_free(&self->records);
    set_history_free(&self->history, &self->world->allocator);
    array_free(&self->world->allocator, &self->members);
}

static bool is_newest(const set_receiver *self, rtk_tick tick) { return !self->has_newest || tick > self->newest.tick; }

static void offer(set_receiver *self, rtk_tick tick, uint32_t count) {
    self->newest = (predicted_set){tick, self->members.items, count};
    self->has_newest = self->untaken = true;
}

void set_receiver_empty(set_receiver *self, rtk_tick tick) {
    if (is_newest(self, tick)) offer(self, tick, 0);
}

const predicted_set *set_receiver_take(set_receiver *self) {
    const bool untaken = self->untaken;
    self->untaken = false;
    return untaken ? &self->newest : NULL;
}

/* A record with its padding is never more than twice its entry, so the records don't move as they are added. */
static bool unpack(set_receiver *self, rtk_tick tick, set_image image) {
    self->untaken = false;
    self->members.count = self->newest.count = 0;
    writer_clear(&self->records);
    uint8_t *space = write_space(&self->records, 2 * (size_t)image.size + 1);
    if (!space) return false;
    uint32_t at = 0;
    for (const set_entry *entry; (entry = set_next(image, &at));) {
        record *state = (record *)(void *)space;
        const set_member member = {set_entry_to_record(entry, state), state, (float)entry->delay / SET_DELAY_STEPS};
        if (state->detail != DETAIL_EXACT || !record_is_valid(state, self->world->schema) ||
            !array_push(&self->world->allocator, &self->members, member))
            return false;
        space += (record_size(state) + 7) & ~(size_t)7;
    }
    offer(self, tick, self->members.count);
    return true;
}

static bool decode(set_receiver *self, rtk_tick tick, const uint8_t *data, uint32_t size) {
    range_decoder coder = range_decoder_on(data, size);
    set_coding with = {.world = self->world, .tables = self->tables, .bytes = self->bytes};
    with.age_ticks = count_take(&coder);
    if (with.age_ticks && !set_history_find(&self->history, tick - with.age_ticks, &with.before)) return false;
    if (!set_take(&coder, &with, &self->image)) return false;
    const set_image image = {self->image.data, self->image.size};
    return (!is_newest(self, tick) || unpack(self, tick, image)) &&
           set_history_put(&self->history, &self->world->allocator, tick, image);
}

bool set_receiver_message(set_receiver *self, rtk_tick tick, byte_reader *in) {
    const uint32_t size = reader_left(in);
    if (self->has_newest && tick < self->newest.tick) return true;
    /* A pause repeats its tick's set until the client has joined, since the first may come before its clocks are set.
     */
    self->has_newest = false;
    return decode(self, tick, read_bytes(in, size), size);
}

/* A new tick takes the place of the oldest. So a set that was given up is never begun again. */
static set_assembly *assembly_for(set_receiver *self, rtk_tick tick, uint32_t fragments) {
    set_assembly *oldest = self->assemblies;
    for (set_assembly *each = self->assemblies; each < self->assemblies + SET_ASSEMBLIES; each++) {
        if (each->used && each->tick == tick) return each->fragments == fragments ? each : NULL;
        if (oldest->used && (!each->used || each->tick < oldest->tick)) oldest = each;
    }
    if (oldest->used && oldest->tick > tick) return NULL;
    *oldest = (set_assembly){true, tick, fragments, fragments, .bytes = oldest->bytes};
    writer_clear(&oldest->bytes);
    write_space(&oldest->bytes, (size_t)fragments * SET_FRAGMENT_BYTES);
    return oldest;
}

bool set_receiver_fragment(set_receiver *self, rtk_tick tick, byte_reader *in) {
    const uint32_t index = read_u8(in), last = read_u8(in), size = reader_left(in);
    const uint8_t *data = read_bytes(in, size);
    if (!data || index > last || size > SET_FRAGMENT_BYTES || (index < last && size < SET_FRAGMENT_BYTES)) return false;
    if (last == 0) return decode(self, tick, data, size);

    set_assembly *parts = assembly_for(self, tick, last + 1);
    const uint64_t bit = (uint64_t)1 << index % 64;
    if (!parts || parts->bytes.failed || parts->received[index / 64] & bit) return false;
    parts->received[index / 64] |= bit;
    memcpy(parts->bytes.data + (size_t)index * SET_FRAGMENT_BYTES, data, size);
    parts->size += size;
    return --parts->missing > 0 || decode(self, tick, parts->bytes.data, parts->size);
}
