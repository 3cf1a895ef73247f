/* Each ordinal's decoded samples, in the order of their ticks. */
#include "replicate/client/baselines.h"

#include "base/assert.h"

/* Twice what a server looks back over, which leaves room for packets that overtake each other. */
enum { MAX_SAMPLES = 128 };

void samples_free(samples *self) {
    pool_destroy(&self->blocks);
    array_free(self->allocator, &self->lists);
    array_free(self->allocator, &self->newest_ticks);
}

static sample *in_force(sample *from, rtk_tick tick) {
    while (from && from->tick > tick) from = from->older;
    return from;
}

const sample *samples_at(const samples *self, uint32_t ordinal, rtk_tick tick) {
    return ordinal < self->lists.count ? in_force(self->lists.items[ordinal].newest, tick) : NULL;
}

sample *samples_make(samples *self, uint32_t ordinal, rtk_tick tick, const coded_pose *pose, const details *rest) {
    if (ordinal >= self->lists.count) {
        const uint32_t blocks = ordinal / 64 + 1;
        if (!array_reserve(self->allocator, &self->lists, (size_t)blocks * 64) ||
            !array_reserve(self->allocator, &self->newest_ticks, blocks))
            return NULL;
        self->lists.count = blocks * 64;
    }
    sample *made = pool_take(&self->blocks, sizeof *made + details_size(rest));
    if (!made) return NULL;
    *made = (sample){.tick = tick, .pose = *pose};
    memcpy(made + 1, rest, details_size(rest));
    return made;
}

bool samples_insert(samples *self, uint32_t ordinal, sample *added) {
    ASSERT(ordinal < self->lists.count && !added->older && !added->newer);
    sample_list *list = &self->lists.items[ordinal];
    sample *older = in_force(list->newest, added->tick);
    if (older ? older->tick == added->tick : list->trimmed) return false;
    added->older = older;
    added->newer = older ? older->newer : list->oldest;
    *(older ? &older->newer : &list->oldest) = added;
    *(added->newer ? &added->newer->older : &list->newest) = added;
    list->count++;
    rtk_tick *newest_tick = &self->newest_ticks.items[ordinal / 64];
    if (added->tick > *newest_tick) *newest_tick = added->tick;
    return true;
}

void samples_discard(samples *self, sample *unlisted) {
    pool_give(&self->blocks, unlisted, sizeof *unlisted + details_size(sample_details(unlisted)));
}

bool samples_replace(samples *self, uint32_t ordinal, sample *coming) {
    sample_list *list = &self->lists.items[ordinal];
    sample *held = in_force(list->newest, coming->tick);
    if (!held || held->tick != coming->tick ||
        (pose_equal(&held->pose, &coming->pose) && details_equal(sample_details(held), sample_details(coming))))
        return false;
    coming->older = held->older;
    coming->newer = held->newer;
    *(held->older ? &held->older->newer : &list->oldest) = coming;
    *(held->newer ? &held->newer->older : &list->newest) = coming;
    samples_discard(self, held);
    return true;
}

void samples_trim(samples *self, uint32_t ordinal, rtk_tick tick) {
    sample_list *list = &self->lists.items[ordinal];
    while (list->count > 1 && (list->count > MAX_SAMPLES || list->oldest->newer->tick <= tick)) {
        sample *dropped = list->oldest;
        list->oldest = dropped->newer;
        list->oldest->older = NULL;
        list->count--;
        list->trimmed = true;
        samples_discard(self, dropped);
    }
    ASSERT((list->count == 0) == !list->newest && (list->count <= 1) == (list->oldest == list->newest));
}

bool samples_moved(const samples *self, uint32_t first, uint32_t end, rtk_tick from, rtk_tick to, uint32_t *ordinals,
                   uint32_t *count) {
    const uint32_t capacity = *count;
    *count = 0;
    for (uint32_t ordinal = first; ordinal < end && ordinal < self->lists.count; ordinal++) {
        if (self->newest_ticks.items[ordinal / 64] <= from) {
            ordinal |= 63;
            continue;
        }
        const sample_list *list = &self->lists.items[ordinal];
        sample *later = in_force(list->newest, to);
        const sample *earlier = in_force(later, from);
        if (!earlier && list->trimmed) return false;
        if (!earlier || earlier == later || pose_equal(&earlier->pose, &later->pose)) continue;
        if (*count == capacity) return false;
        ordinals[(*count)++] = ordinal;
    }
    return true;
}
