/* Splitting and merging spans, and choosing baselines. */
#include "replicate/server/acks.h"

/* How many snapshots the middle and oldest baselines lie behind the newest. Close ones follow a change of course, and
 * distant ones average out the rounding. */
enum { MIDDLE_GAP = 2, OLDEST_GAP = 7, FIRST_SPANS = 64 };

bool acks_init(ack_table *self, const rtk_allocator *allocator, snapshot_number current, rtk_tick tick) {
    *self = (ack_table){.allocator = allocator};
    const span whole = {.newest = current, .newest_tick = tick, .acked = 1, .sent = current, .sent_before = current};
    return array_reserve(allocator, &self->spans, FIRST_SPANS) && array_push(allocator, &self->spans, whole);
}

void acks_free(ack_table *self) { array_free(self->allocator, &self->spans); }

static uint32_t index_of(const ack_table *self, uint32_t ordinal) {
    uint32_t low = 0;
    for (uint32_t left = self->spans.count; left > 1; left -= left / 2)
        low += left / 2 & (0 - (uint32_t)(self->spans.items[low + left / 2].first <= ordinal));
    ASSERT(self->spans.items[low].first <= ordinal);
    ASSERT(low + 1 == self->spans.count || self->spans.items[low + 1].first > ordinal);
    return low;
}

const span *acks_find(const ack_table *self, uint32_t ordinal) { return &self->spans.items[index_of(self, ordinal)]; }

/* The first acknowledged snapshot that is at least `gap` behind the newest, as its distance; 0 for none. */
static unsigned first_behind(uint64_t acked, unsigned gap) {
    return gap < 64 && acked >> gap ? gap + (unsigned)__builtin_ctzll(acked >> gap) : 0;
}

static unsigned oldest_behind(uint64_t acked, unsigned middle) {
    return first_behind(acked, middle + MIDDLE_GAP > OLDEST_GAP ? middle + MIDDLE_GAP : OLDEST_GAP);
}

static baselines baselines_of(const span *self, snapshot_number oldest, beat preferred) {
    ASSERT(self->acked & 1);
    baselines chosen = {{self->newest}, self->newest_tick};
    if (self->newest <= oldest) return chosen;
    const uint64_t reach = self->newest - oldest;
    const uint64_t acked = reach < 63 ? self->acked & (((uint64_t)2 << reach) - 1) : self->acked;
    /* Every client gets the snapshots on the beat, whichever others it got. */
    if (preferred != BEAT_NONE) {
        const uint64_t on_beat = acked & (uint64_t)0x5555555555555555U << (self->newest + preferred) % 2;
        const unsigned middle = first_behind(on_beat, MIDDLE_GAP), last = first_behind(on_beat, OLDEST_GAP - 1);
        if (middle <= MIDDLE_GAP + 1 && last > 0 && middle < last)
            return (baselines){{self->newest, self->newest - middle, self->newest - last}, self->newest_tick};
    }
    const unsigned last = bit_length(acked >> 1), spaced = first_behind(acked, MIDDLE_GAP);
    const unsigned middle = spaced ? spaced : last, wanted = oldest_behind(acked, middle);
    if (middle) chosen.numbers[1] = self->newest - middle;
    if (last > middle) chosen.numbers[2] = self->newest - (wanted ? wanted : last);
    return chosen;
}

baselines acks_baselines(const ack_table *self, uint32_t first, uint32_t *end, snapshot_number oldest, beat preferred) {
    uint32_t index = index_of(self, first);
    const baselines chosen = baselines_of(&self->spans.items[index], oldest, preferred);
    while (++index < self->spans.count && self->spans.items[index].first < *end) {
        const baselines next = baselines_of(&self->spans.items[index], oldest, preferred);
        if (memcmp(next.numbers, chosen.numbers, sizeof next.numbers) != 0) *end = self->spans.items[index].first;
    }
    return chosen;
}

/* Makes a span start at the ordinal, and returns its index. */
static uint32_t split_at(ack_table *self, uint32_t ordinal) {
    if (ordinal >= WIRE_ORDINAL_END) return self->spans.count;
    ASSERT(self->spans.count < self->spans.capacity);
    const uint32_t index = index_of(self, ordinal);
    span *found = &self->spans.items[index];
    if (found->first == ordinal) return index;
    memmove(found + 1, found, (self->spans.count++ - index) * sizeof *found);
    found[1].first = ordinal;
    return index + 1;
}

typedef struct span_range {
    span *first, *end;
} span_range;

static span_range open_range(ack_table *self, uint32_t first, uint32_t end) {
    if (first >= end || !array_reserve(self->allocator, &self->spans, (size_t)self->spans.count + 2))
        return (span_range){self->spans.items, self->spans.items};
    const uint32_t from = split_at(self, first), to = split_at(self, end);
    return (span_range){self->spans.items + from, self->spans.items + to};
}

/* Merges what has become equal, in the range and at its two ends. */
static void close_range(ack_table *self, span_range range) {
    span *const end = self->spans.items + self->spans.count;
    span *kept = range.first > self->spans.items ? range.first - 1 : range.first, *next = kept + 1;
    for (; next < end && next <= range.end; next++)
        if (next->newest != kept->newest || next->acked != kept->acked || next->sent != kept->sent ||
            next->sent_before != kept->sent_before)
            *++kept = *next;
    if (next == kept + 1) return;
    memmove(kept + 1, next, (size_t)(end - next) * sizeof *next);
    self->spans.count -= (uint32_t)(next - (kept + 1));
}

static void advance(span *self, snapshot_number number, rtk_tick tick) {
    if (number <= self->newest) return;
    self->acked = number - self->newest < 64 ? self->acked << (number - self->newest) : 0;
    self->newest = number;
    self->newest_tick = tick;
}

/* What lies behind the oldest baseline will never be chosen, and would keep spans from merging. */
static void forget_unusable(span *self) {
    const unsigned oldest = oldest_behind(self->acked, first_behind(self->acked, MIDDLE_GAP));
    if (oldest) self->acked &= ((uint64_t)2 << oldest) - 1;
}

void acks_ack(ack_table *self, uint32_t first, uint32_t end, snapshot_number number, rtk_tick tick) {
    const span_range range = open_range(self, first, end);
    for (span *each = range.first; each < range.end; each++) {
        advance(each, number, tick);
        if (each->newest - number < 64) each->acked |= (uint64_t)1 << (each->newest - number);
        forget_unusable(each);
    }
    close_range(self, range);
}

void acks_rest(ack_table *self, uint32_t first, uint32_t end, snapshot_number current, rtk_tick tick) {
    const span_range range = open_range(self, first, end);
    for (span *each = range.first; each < range.end; each++) {
        ASSERT(current >= each->newest);
        const uint64_t rested = current - each->newest;
        advance(each, current, tick);
        each->acked |= rested < 64 ? ((uint64_t)1 << rested) - 1 : UINT64_MAX;
        forget_unusable(each);
    }
    close_range(self, range);
}

void acks_sent(ack_table *self, uint32_t first, uint32_t end, snapshot_number current) {
    const span_range range = open_range(self, first, end);
    for (span *each = range.first; each < range.end; each++) {
        ASSERT(current >= each->sent);
        if (each->sent != current) each->sent_before = each->sent;
        each->sent = current;
    }
    close_range(self, range);
}

snapshot_number acks_previous(const ack_table *self, uint32_t first, uint32_t end) {
    uint32_t index = index_of(self, first);
    snapshot_number earliest = span_previous(&self->spans.items[index]);
    while (++index < self->spans.count && self->spans.items[index].first < end)
        if (span_previous(&self->spans.items[index]) < earliest) earliest = span_previous(&self->spans.items[index]);
    return earliest;
}
