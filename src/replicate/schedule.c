/* Sections and their priority. */
#include "replicate/schedule.h"

#include "base/hash.h"

/* Moving entities in a section. A chunk learns its model afresh, so large ones are cheaper; but three should fill a
 * packet, and a lost one should spoil little. The cuts depend only on what the client holds, so that clients with
 * different acks still share the chunks that they agree on. */
enum { SECTION_ENTITIES = 128, RATIONED_SECTION_ENTITIES = 32 };

/* An entity this far away counts half. */
#define HALF_WEIGHT_METRES 8.0f
/* So that the least of entities waits at most so many times as long as the greatest. */
#define LEAST_WEIGHT (1.0f / 64)
#define MOST_WEIGHT 64.0f

void schedule_free(schedule *self, const rtk_allocator *allocator) {
    array_free(allocator, &self->sections);
    array_free(allocator, &self->cut);
}

static uint32_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
}

static void cut_sections(schedule *self, const archive *past, const bitset *spawned, uint32_t wanted) {
    section open = {.members_hash = 1};
    uint32_t moving = 0;
    self->cut.count = 0;
    for (uint32_t word = 0; word < spawned->count; word++) {
        const uint64_t warm = spawned->items[word] & past->warm.members.items[word];
        if (moving >= wanted && warm) {
            open.end = word * 64;
            self->cut.items[self->cut.count++] = open;
            open = (section){.first = open.end, .start = open.end, .members_hash = 1};
            moving = 0;
        }
        open.members_hash += hash_scramble(warm) * (2 * (uint64_t)word + 0x9e3779b97f4a7c15U);
        moving += count_bits(warm & past->hot.members.items[word]);
    }
    /* A short last section isn't worth a chunk of its own. */
    if (self->cut.count > 0 && moving < wanted * 3 / 4) {
        const section *previous = &self->cut.items[--self->cut.count];
        open.first = open.start = previous->first;
        open.members_hash += previous->members_hash;
    }
    open.end = WIRE_ORDINAL_END;
    self->cut.items[self->cut.count++] = open;
}

static void note_newcomers(schedule *self, const roll *members) {
    for (uint32_t i = 0; i < members->newcomers.count; i++) {
        const newcomer *each = &members->newcomers.items[i];
        uint32_t low = 0;
        for (uint32_t high = self->sections.count; high - low > 1;) {
            const uint32_t middle = (low + high) / 2;
            *(self->sections.items[middle].first <= each->ordinal ? &low : &high) = middle;
        }
        section *home = &self->sections.items[low];
        const bool confirmed = each->since <= members->confirmed;
        home->newcomers_hash += hash_mix(each->ordinal, 2 * each->since + confirmed);
        if (each->since > home->disturbed) home->disturbed = each->since;
        if (!confirmed) home->disturbed = UINT64_MAX;
    }
}

/* The game's weight, by nearness and by motion. A change that is already on its way counts least. */
static float weight_of(const track *known, const sight *view, snapshot_number sent, snapshot_number now) {
    const float metres = sqrtf(sight_distance_square(view, known->subject));
    const float speed = vec3_length(known->subject->state->motion.velocity);
    const float motion = known->changed <= sent ? 0.25f : known->moved < now ? 1 : 1 + float_min(speed / 4, 2);
    return known->subject->priority * motion / (1 + metres / HALF_WEIGHT_METRES);
}

/* Priority accumulates: it is the section's greatest weight, times how long the section has waited. */
static void weigh(section *self, const archive *past, const roll *members, const sight *view, const ledger *acks) {
    snapshot_number sent;
    self->start = ledger_stalest(acks, self->first, self->end, &sent);
    float weight = LEAST_WEIGHT;
    for (uint32_t word = self->first / 64; word < members->spawned.count && word * 64 < self->end; word++)
        for (uint64_t bits = members->spawned.items[word] & past->warm.members.items[word]; bits;) {
            const track *known = &past->tracks.items[bits_pop(&bits, word)];
            if (known->changed + HOT_SNAPSHOTS > sent)
                weight = float_max(weight, weight_of(known, view, sent, past->now));
        }
    self->urgency = float_min(weight, MOST_WEIGHT) * (float)(past->now - sent);
}

static void sort_by_urgency(schedule *self) {
    section *all = self->sections.items;
    for (uint32_t i = 1; i < self->sections.count; i++) {
        const section each = all[i];
        uint32_t at = i;
        for (; at > 0 && all[at - 1].urgency < each.urgency; at--) all[at] = all[at - 1];
        all[at] = each;
    }
}

bool schedule_make(schedule *self, const workbench *bench, const roll *members, const sight *view, const ledger *acks,
                   schedule_kind kind) {
    const bool rationed = kind == SCHEDULE_RATIONED;
    const archive *past = bench->archive;
    const size_t most = (size_t)members->spawned.count + 1;
    if (!array_reserve(&bench->world->allocator, &self->cut, most) ||
        !array_reserve(&bench->world->allocator, &self->sections, most))
        return false;
    if (kind == SCHEDULE_WHOLE) {
        self->cut.items[0] = (section){.end = WIRE_ORDINAL_END, .members_hash = members->spawned_hash};
        self->cut.count = 1;
        self->cut_number = 0;
    } else if (self->cut_number != past->now || self->cut_for != members->spawned_hash || self->cut_fine != rationed) {
        cut_sections(self, past, &members->spawned, rationed ? RATIONED_SECTION_ENTITIES : SECTION_ENTITIES);
        self->cut_number = past->now;
        self->cut_for = members->spawned_hash;
        self->cut_fine = rationed;
    }
    self->sections.count = self->cut.count;
    memcpy(self->sections.items, self->cut.items, self->cut.count * sizeof(section));
    note_newcomers(self, members);
    if (!rationed) return true;
    for (uint32_t i = 0; i < self->sections.count; i++) weigh(&self->sections.items[i], past, members, view, acks);
    sort_by_urgency(self);
    return true;
}
