/* Keeping and coding predicted sets. */
#include "replicate/set_coding.h"

#include "world/grid.h"

_Static_assert(sizeof(exact_motion) == sizeof(grid_motion) && (int)EXACT_STEPS == (int)GRID_STEPS_PER_METRE &&
                   (int)EXACT_ROTATION_STEPS == (int)GRID_ROTATION_STEPS,
               "the codec's exact motion is the simulation's grid");

const set_entry *set_next(set_image image, uint32_t *offset) {
    if (*offset >= image.size) return NULL;
    const set_entry *entry = (const set_entry *)(const void *)(image.data + *offset);
    *offset += (uint32_t)(sizeof *entry + details_size(entry_details(entry)));
    return entry;
}

void set_append(byte_writer *image, const record *state, entity_ref ref, uint32_t delay) {
    set_entry *entry =
        (void *)write_space(image, sizeof *entry + sizeof(details) + state->word_count * sizeof(int32_t));
    if (!entry) return;
    const grid_motion packed = grid_pack(&state->motion);
    entry->ordinal = ref_ordinal(ref);
    entry->delay = delay;
    memcpy(&entry->motion, &packed, sizeof packed);
    details_from_record((details *)(entry + 1), state, ref);
}

entity_ref set_entry_to_record(const set_entry *self, record *state) {
    grid_motion packed;
    memcpy(&packed, &self->motion, sizeof packed);
    details_to_record(entry_details(self), state);
    state->motion = grid_unpack(&packed);
    return ref_make(RANGE_NETWORK, self->ordinal, details_generation(entry_details(self)) & REF_MAX_GENERATION);
}

void set_history_free(set_history *self, const rtk_allocator *allocator) { memory_free(allocator, self->data); }

static bool widen(set_history *self, const rtk_allocator *allocator, uint32_t size) {
    const uint32_t stride = (size + size / 2 + 512) & ~63U;
    uint8_t *data = memory_new(allocator, SET_HISTORY, stride);
    if (!data) return false;
    for (size_t i = 0; i < SET_HISTORY; i++)
        if (self->slots[i].size) memcpy(data + i * stride, self->data + i * self->stride, self->slots[i].size);
    memory_free(allocator, self->data);
    self->data = data;
    self->stride = stride;
    return true;
}

bool set_history_put(set_history *self, const rtk_allocator *allocator, rtk_tick tick, set_image image) {
    size_t oldest = 0;
    for (size_t i = 0; i < SET_HISTORY && self->slots[oldest].used; i++) {
        if (self->slots[i].used && self->slots[i].tick == tick) return true;
        if (!self->slots[i].used || self->slots[i].tick < self->slots[oldest].tick) oldest = i;
    }
    if (self->slots[oldest].used && self->slots[oldest].tick > tick) return false;
    if (image.size > self->stride && !widen(self, allocator, image.size)) return false;
    if (image.size) memcpy(self->data + oldest * self->stride, image.data, image.size);
    self->slots[oldest] = (set_slot){true, tick, image.size};
    return true;
}

bool set_history_find(const set_history *self, rtk_tick tick, set_image *image) {
    for (size_t i = 0; i < SET_HISTORY; i++) {
        if (!self->slots[i].used || self->slots[i].tick != tick) continue;
        *image = (set_image){self->data ? self->data + i * self->stride : NULL, self->slots[i].size};
        return true;
    }
    return false;
}

enum { GAP_ORDER = 3, FLAGS_ORDER = 6, DELAY_BITS = 10, DELAY_MEMOS = 31, NO_DELAY = SET_DELAY_STEPS + 1 };
_Static_assert(1 << DELAY_BITS == SET_DELAY_STEPS, "the bits hold any delay but the largest, which is a candidate");

/* What became of a member that had this delay in the baseline. */
typedef struct delay_memo {
    bool used;
    uint16_t before, delay;
} delay_memo;

/* Members go in ascending order. Before each of the baseline's comes a run of new ones, each after a flag; then a flag
 * says whether it stays. A last run follows the baseline's last. */
typedef struct set_model {
    flag_model is_new, stays, delay_is[2][4], flags_are[3][4];
    delay_memo memos[DELAY_MEMOS];
    exact_model motion;
    details_model details;
    uint32_t last_delay, age_ticks, next_ordinal, motion_bits;
} set_model;

static void model_init(set_model *self, const set_coding *with) {
    *self = (set_model){.is_new = {-16000, 2},
                        .stays = {16000, 2},
                        .delay_is[1][0] = FLAG_ODDS(80, 4),
                        .flags_are = {[0][0] = FLAG_ODDS(92, 4), [1][0] = FLAG_ODDS(4, 4), [2][0] = FLAG_ODDS(4, 4)},
                        .motion = exact_model_make(with->tables, with->age_ticks, with->world->tick_rate),
                        .age_ticks = with->age_ticks};
    details_model_init(&self->details, with->tables, with->world->schema);
}

static void tally(const set_model *self, const set_coding *with, uint32_t bits) {
    const uint32_t counted = self->motion_bits / 8 + details_tally(&self->details, with->bytes->slots);
    with->bytes->motion += self->motion_bits / 8;
    with->bytes->framing += bits / 8 > counted ? bits / 8 - counted : 0;
}

/* Bodies that touch share a delay, so those that had the same one mostly have the same one again. */
static uint32_t code_delay(duplex io, set_model *model, uint32_t delay, const set_entry *before) {
    const uint32_t old = before ? before->delay : NO_DELAY;
    delay_memo *memo = &model->memos[old % DELAY_MEMOS];
    const bool is_known = memo->used && memo->before == old;
    const uint32_t likely[] = {is_known ? memo->delay
                               : before ? old
                                        : SET_DELAY_STEPS,
                               model->last_delay, 0, SET_DELAY_STEPS};
    if (!duplex_among(io, model->delay_is[is_known], likely, COUNT_OF(likely), &delay))
        delay = duplex_bits(io, delay, DELAY_BITS);
    *memo = (delay_memo){true, (uint16_t)old, (uint16_t)delay};
    return model->last_delay = delay;
}

/* A member is moving, asleep, or has gone on resting since the baseline. */
static int32_t code_flags(duplex io, set_model *model, int32_t flags, const set_entry *entry, const set_entry *before) {
    const uint32_t old = before ? (uint32_t)entry_details(before)->head[HEAD_FLAGS] : 0;
    const uint32_t rested = old & FLAG_ASLEEP ? old : old + (model->age_ticks << FLAG_REST_SHIFT);
    const uint32_t likely[] = {0, rested, FLAG_ASLEEP, old};
    const unsigned context = !exact_is_still(&entry->motion) ? 0 : old ? 1 : 2;
    uint32_t value = (uint32_t)flags;
    if (!duplex_among(io, model->flags_are[context], likely, COUNT_OF(likely), &value))
        value = duplex_count(io, value, FLAGS_ORDER);
    return (int32_t)value;
}

/* A new member's details are coded against those of the member before it. */
static void put_member(range_encoder *coder, set_model *model, const set_entry *entry, const set_entry *before,
                       const set_entry *previous) {
    const uint32_t start = range_bits_put(coder);
    exact_put(coder, &model->motion, &entry->motion, before ? &before->motion : NULL);
    model->motion_bits += range_bits_put(coder) - start;
    const duplex io = {.out = coder};
    code_delay(io, model, entry->delay, before);
    const set_entry *like = before ? before : previous;
    details_put(coder, &model->details, entry_details(entry), like ? entry_details(like) : NULL);
    code_flags(io, model, entry_details(entry)->head[HEAD_FLAGS], entry, before);
    model->next_ordinal = entry->ordinal + 1;
}

void set_put(range_encoder *coder, const set_coding *with, set_image image) {
    set_model model;
    model_init(&model, with);
    uint32_t at = 0, at_before = 0;
    const set_entry *entry = set_next(image, &at), *before = set_next(with->before, &at_before), *previous = NULL;
    for (;;) {
        const bool is_new = entry && (!before || entry->ordinal < before->ordinal);
        flag_put(coder, &model.is_new, is_new);
        if (!is_new && !before) break;
        const bool stays = !is_new && entry && entry->ordinal == before->ordinal;
        if (is_new)
            duplex_count((duplex){.out = coder}, entry->ordinal - model.next_ordinal, GAP_ORDER);
        else
            flag_put(coder, &model.stays, stays);
        if (is_new || stays) {
            put_member(coder, &model, entry, stays ? before : NULL, previous);
            previous = entry;
            entry = set_next(image, &at);
        }
        if (!is_new) before = set_next(with->before, &at_before);
    }
    tally(&model, with, range_bits_put(coder));
}

static void take_member(range_decoder *coder, set_model *model, uint32_t ordinal, const set_entry *before,
                        byte_writer *image, uint32_t *last_offset) {
    set_entry entry = {.ordinal = ordinal};
    const uint32_t start = range_bits_taken(coder);
    exact_take(coder, &model->motion, &entry.motion, before ? &before->motion : NULL);
    model->motion_bits += range_bits_taken(coder) - start;
    const duplex io = {.in = coder};
    entry.delay = code_delay(io, model, 0, before);
    const set_entry *like = before ? before : set_next((set_image){image->data, image->size}, last_offset);
    details_buffer decoded;
    details_take(coder, &model->details, &decoded.details, like ? entry_details(like) : NULL);
    decoded.details.head[HEAD_FLAGS] = code_flags(io, model, 0, &entry, before);
    *last_offset = image->size;
    write_bytes(image, &entry, sizeof entry);
    write_bytes(image, &decoded.details, details_size(&decoded.details));
    model->next_ordinal = ordinal + 1;
}

bool set_take(range_decoder *coder, const set_coding *with, byte_writer *image) {
    set_model model;
    model_init(&model, with);
    writer_clear(image);
    uint32_t at_before = 0, last_offset = 0, count = 0;
    const set_entry *before = set_next(with->before, &at_before);
    while (!coder->failed && !image->failed && count <= SET_MAX_MEMBERS && image->size <= SET_MAX_BYTES) {
        if (flag_take(coder, &model.is_new)) {
            const uint64_t ordinal = (uint64_t)model.next_ordinal + duplex_count((duplex){.in = coder}, 0, GAP_ORDER);
            if (ordinal >= (before ? before->ordinal : WIRE_ORDINAL_END)) return false;
            take_member(coder, &model, (uint32_t)ordinal, NULL, image, &last_offset);
            count++;
        } else if (before) {
            const bool stays = flag_take(coder, &model.stays);
            if (stays) take_member(coder, &model, before->ordinal, before, image, &last_offset);
            count += stays;
            before = set_next(with->before, &at_before);
        } else {
            tally(&model, with, range_bits_taken(coder) - 64);
            return !coder->failed;
        }
    }
    return false;
}
