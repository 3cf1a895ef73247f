/* Sections and their priority. */
#include "replicate/server/schedule.h"

#include "base/hash.h"

/* Moving entities in a section. A chunk learns its model afresh, so large ones are cheaper; but three should fill a
 * packet, and a lost one should spoil little. The cuts depend only on what the client holds, so that clients with
 * different acks still share the chunks that they agree on. */
enum { SECTION_ENTITIES = 128 };

/* What a chunk costs before its first entry. */
static const float CHUNK_HEAD_BYTES = 8;
/* Rationed neighbours are joined up to this size, so that three chunks fill a packet. */
static const float JOINED_BYTES = 340;

void schedule_free(schedule *self, const rtk_allocator *allocator) {
    array_free(allocator, &self->sections);
    array_free(allocator, &self->cut);
    array_free(allocator, &self->ranks);
    array_free(allocator, &self->predicted);
}

static uint64_t hash_of_word(uint64_t bits, uint32_t word) {
    return hash_scramble(bits) * (2 * (uint64_t)word + 0x9e3779b97f4a7c15U);
}

static void cut_sections(schedule *self, const capture_log *captures, const bitset *spawned) {
    section open = {.entities_hash = 1};
    uint32_t moving = 0;
    self->cut.count = 0;
    for (uint32_t word = 0; word < spawned->count; word++) {
        const uint64_t warm = spawned->items[word] & captures->warm.members.items[word];
        if (moving >= SECTION_ENTITIES && warm) {
            open.end = word * 64;
            self->cut.items[self->cut.count++] = open;
            open = (section){.first = open.end, .start = open.end, .entities_hash = 1};
            moving = 0;
        }
        open.entities_hash += hash_of_word(warm, word);
        moving += count_bits(warm & captures->hot.members.items[word]);
    }
    /* A short last section isn't worth a chunk of its own. */
    if (self->cut.count > 0 && moving < SECTION_ENTITIES * 3 / 4) {
        const section *previous = &self->cut.items[--self->cut.count];
        open.first = open.start = previous->first;
        open.entities_hash += previous->entities_hash;
    }
    open.end = WIRE_ORDINAL_END;
    self->cut.items[self->cut.count++] = open;
}

static void note_spawn_changes(schedule *self, const spawn_stream *spawns) {
    for (uint32_t i = 0; i < spawns->spawn_changes.count; i++) {
        const spawn_change *each = &spawns->spawn_changes.items[i];
        uint32_t after;
        LOWER_BOUND(after, self->sections.count, self->sections.items[after].first <= each->ordinal);
        section *home = &self->sections.items[after ? after - 1 : 0];
        const bool confirmed = each->since <= spawns->confirmed;
        home->spawn_changes_hash += hash_mix(each->ordinal, 2 * each->since + confirmed);
        if (each->since > home->last_spawn_change) home->last_spawn_change = each->since;
        if (!confirmed) home->last_spawn_change = UINT64_MAX;
    }
}

static bool reserve(schedule *self, const send_scratch *scratch, size_t sections) {
    const rtk_allocator *allocator = &scratch->world->allocator;
    return array_reserve(allocator, &self->cut, sections) && array_reserve(allocator, &self->sections, sections) &&
           array_reserve(allocator, &self->ranks, sections);
}

/* The most that any kind of schedule needs, so that a steady world allocates nothing when the budget falls short. */
static size_t most_sections(const spawn_stream *spawns) {
    return 3 * (size_t)spawns->spawned.count * 64 / RATIONED_BLOCK + 1;
}

bool schedule_whole(schedule *self, const send_scratch *scratch, const spawn_stream *spawns) {
    if (!reserve(self, scratch, most_sections(spawns))) return false;
    self->sections.items[0] = (section){.end = WIRE_ORDINAL_END, .entities_hash = spawns->spawned_hash};
    self->sections.count = 1;
    note_spawn_changes(self, spawns);
    return true;
}

bool schedule_shared(schedule *self, const send_scratch *scratch, const spawn_stream *spawns) {
    if (!reserve(self, scratch, most_sections(spawns))) return false;
    if (self->cut_number != scratch->capture_log->current || self->cut_for != spawns->spawned_hash) {
        cut_sections(self, scratch->capture_log, &spawns->spawned);
        self->cut_number = scratch->capture_log->current;
        self->cut_for = spawns->spawned_hash;
    }
    self->sections.count = self->cut.count;
    memcpy(self->sections.items, self->cut.items, self->cut.count * sizeof(section));
    note_spawn_changes(self, spawns);
    return true;
}

/* Rationed clients share a chunk only if they were sent its range in the same snapshots. Where the budget lets blocks
 * go in every other snapshot or more, it hardly matters in which. So each pair of blocks has its beat, the odd
 * snapshots or the even, and counts for less when it would go twice running off that beat. By how much is fixed for
 * each pair, so that bytes to spare go on the same pairs for every client. It never costs a block more than one
 * snapshot. */
static float beat_weight(uint32_t first, snapshot_number sent, snapshot_number current) {
    static const float OFF_BEAT[] = {0.5f, 0.22f, 0.34f, 0.15f, 0.41f, 0.18f, 0.28f, 0.125f};
    const uint32_t pair = first / (2 * RATIONED_BLOCK);
    return sent + 1 == current && current % 2 != beat_of(first) ? OFF_BEAT[pair / 2 % COUNT_OF(OFF_BEAT)] : 1;
}

/* Adds a section that lies within one block. Neighbours that the client lacks nothing of become one. */
static void add_section(schedule *self, urgency_context *context, uint32_t first, uint32_t end, bool is_key,
                        bool keeps_beat) {
    if (first == end) return;
    const uint32_t word = first / 64;
    const uint64_t hash =
        hash_of_word(context->spawns->spawned.items[word] & context->capture_log->warm.members.items[word], word);
    const range_urgency found = urgency_of_range(context, first, end);
    section *added = &self->sections.items[self->sections.count];
    if (found.score == 0 && self->sections.count > 0 && added[-1].urgency == 0) {
        added[-1].end = end;
        added[-1].entities_hash += hash;
        return;
    }
    const float weight = keeps_beat ? beat_weight(first, found.sent, context->capture_log->current) : 1;
    *added = (section){.first = first,
                       .end = end,
                       .start = found.stalest,
                       .entities_hash = 1 + hash,
                       .is_key = is_key,
                       .keeps_beat = keeps_beat,
                       .entries = found.entries,
                       .urgency = weight * found.score};
    self->sections.count++;
}

/* The cuts stay where they are from one snapshot to the next. Ordinals that are sent apart get different baselines,
 * and then can't share a chunk, so cuts that wandered would soon leave only splinters. */
static void cut_blocks(schedule *self, urgency_context *context, bool keeps_beat) {
    const bitset *spawned = &context->spawns->spawned;
    self->sections.count = 0;
    for (uint32_t first = 0; first < spawned->count * 64; first += RATIONED_BLOCK) {
        const uint32_t end = first + RATIONED_BLOCK;
        const uint32_t keys =
            (uint32_t)((spawned->items[first / 64] & self->keys->ordinals.items[first / 64]) >> first % 64);
        const uint32_t keys_first = keys ? first + (uint32_t)__builtin_ctz(keys) : end;
        const uint32_t keys_end = keys ? first + bit_length(keys) : end;
        add_section(self, context, first, keys_first, false, keeps_beat);
        add_section(self, context, keys_first, keys_end, true, false);
        add_section(self, context, keys_end, end, false, keeps_beat);
    }
    self->sections.items[self->sections.count - 1].end = WIRE_ORDINAL_END;
}

static float bytes_of(const section *part, const chunk_budget *budget) {
    return CHUNK_HEAD_BYTES + (float)part->entries * budget->bytes_an_entry;
}

static uint32_t key_of(const section *part) { return part->urgency == 0 ? 0 : ~sort_key_of_float(part->urgency); }

/* A short list is ranked by counting what comes before each item, which runs on vectors and mispredicts nothing. */
static void rank(schedule *self, const section *sections, uint32_t count) {
    enum { SHORT_LIST = 64, PADDING = 8 };
    if (count > SHORT_LIST) {
        for (uint32_t i = 0; i < count; i++) self->ranks.items[i] = (keyed){key_of(&sections[i]), i};
        sort_keyed(self->ranks.items, count);
        return;
    }
    const uint32_t padded = (count + PADDING - 1) / PADDING * PADDING;
    int32_t keys[SHORT_LIST];
    uint8_t ties[SHORT_LIST] = {0};
    for (uint32_t i = 0; i < padded; i++)
        keys[i] = i < count ? (int32_t)(key_of(&sections[i]) ^ 0x80000000U) : INT32_MAX;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t before = 0;
        for (uint32_t other = 0; other < padded; other++) before += keys[other] < keys[i];
        self->ranks.items[before + ties[before]++].index = i;
    }
}

/* Marks the sections that should fit, by what each is worth for its bytes. */
static void choose(schedule *self, const chunk_budget *budget) {
    section *all = self->sections.items;
    for (uint32_t i = 0; i < self->sections.count; i++) all[i].urgency /= bytes_of(&all[i], budget);
    rank(self, all, self->sections.count);
    float left = (float)budget->bytes;
    for (uint32_t i = 0; i < self->sections.count && left > 0; i++) {
        section *part = &all[self->ranks.items[i].index];
        if (part->urgency == 0) continue;
        left -= bytes_of(part, budget);
        part->is_chosen = left >= 0;
    }
}

static bool can_join(const section *before, const section *after, const chunk_budget *budget) {
    /* Clients that keep the beat would otherwise each join other pairs. */
    if (before->keeps_beat && beat_of(before->first) != beat_of(after->first)) return false;
    return before->is_chosen && after->is_chosen && !before->is_key && !after->is_key && after->start == after->first &&
           before->start == before->first && bytes_of(before, budget) + bytes_of(after, budget) <= JOINED_BYTES;
}

/* Neighbours that go together go as one, which saves a chunk's head and what its coder has to learn. */
static void join_into_cut(schedule *self, const chunk_budget *budget) {
    self->cut.count = 0;
    self->cut_number = 0;
    for (uint32_t i = 0; i < self->sections.count; i++) {
        const section *part = &self->sections.items[i];
        section *last = i > 0 ? &self->cut.items[self->cut.count - 1] : NULL;
        if (!last || !can_join(last, part, budget)) {
            self->cut.items[self->cut.count++] = *part;
            continue;
        }
        last->end = part->end;
        last->entities_hash += part->entities_hash;
        last->spawn_changes_hash += part->spawn_changes_hash;
        last->entries += part->entries;
        last->urgency = float_max(last->urgency, part->urgency);
        if (part->last_spawn_change > last->last_spawn_change) last->last_spawn_change = part->last_spawn_change;
    }
}

static void mark_predicted(schedule *self, const chunk_budget *budget, bool marked) {
    for (uint32_t i = 0; i < budget->predicted_count; i++)
        bitset_put(&self->predicted, ref_ordinal(budget->predicted[i]->ref), marked);
}

bool schedule_rationed(schedule *self, const send_scratch *scratch, const spawn_stream *spawns,
                       const visibility *interest, const ack_table *acks, chunk_budget budget) {
    if (spawns->spawned.count == 0) return schedule_whole(self, scratch, spawns);
    if (!reserve(self, scratch, most_sections(spawns))) return false;
    if (!bitset_grow(&scratch->world->allocator, &self->predicted, capture_log_words(scratch->capture_log)))
        return false;
    urgency_context context =
        urgency_begin(scratch, spawns, interest, acks, budget.newest_acked, &self->predicted, &self->samples);
    mark_predicted(self, &budget, true);
    cut_blocks(self, &context, budget.keeps_beat);
    mark_predicted(self, &budget, false);
    note_spawn_changes(self, spawns);
    choose(self, &budget);
    join_into_cut(self, &budget);
    rank(self, self->cut.items, self->cut.count);
    self->sections.count = self->cut.count;
    for (uint32_t i = 0; i < self->cut.count; i++)
        self->sections.items[i] = self->cut.items[self->ranks.items[i].index];
    return true;
}
